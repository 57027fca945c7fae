package bidi

import (
	"cmp"
	"context"
	"encoding/base64"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// maxCollected is the largest body that the browser keeps for us.
const maxCollected = 16 << 20

// traffic is what is known of requests beside what web keeps. It is guarded by the browser's lock.
type traffic struct {
	// senders holds the stack of the last script that asked for each address.
	senders map[string]sender
	// challenged holds the requests that have been given the login.
	challenged map[string]bool
}

type sender struct {
	stack  []adapters.Location
	ticked bool
}

func newTraffic() traffic {
	return traffic{senders: map[string]sender{}, challenged: map[string]bool{}}
}

// put adds to a map that must not grow without end.
func put[K comparable, V any](in map[K]V, key K, value V) {
	if len(in) >= web.MaxOpen {
		clear(in)
	}
	in[key] = value
}

func (b *Browser) noteSender(address, stack string) {
	put(b.traffic.senders, withoutFragment(address), sender{parseStack(stack), strings.Contains(stack, "\n"+page.TickFrame+"@"+page.URL)})
}

func withoutFragment(address string) string {
	address, _, _ = strings.Cut(address, "#")
	return address
}

type bytesValue struct {
	Type  string `json:"type"`
	Value string `json:"value"`
}

func textValue(text string) bytesValue { return bytesValue{"string", text} }

func (v bytesValue) text() string {
	if v.Type != "base64" {
		return v.Value
	}
	decoded, _ := base64.StdEncoding.DecodeString(v.Value)
	return string(decoded)
}

type header struct {
	Name  string     `json:"name"`
	Value bytesValue `json:"value"`
}

// joined has a line for each value of a header.
func joined(headers []header) map[string]string {
	all := map[string]string{}
	for _, h := range headers {
		all[h.Name] = strings.TrimPrefix(all[h.Name]+"\n"+h.Value.text(), "\n")
	}
	return all
}

type requestEvent struct {
	Context, Navigation, ErrorText string
	IsBlocked                      bool
	Request                        struct {
		Request, URL, Method       string
		Destination, InitiatorType string
		Headers                    []header
		BodySize                   int
	}
	Response struct {
		Status               int
		StatusText, MimeType string
		Headers              []header
		FromCache            bool
		BodySize             int
	}
}

// kind is the request's Type.
func (e *requestEvent) kind() string {
	switch r := e.Request; {
	case e.Navigation != "":
		return "document"
	case r.Method == "OPTIONS" && adapters.Header(joined(r.Headers), "access-control-request-method") != "":
		return "preflight"
	case r.Destination != "":
		return cmp.Or(map[string]string{
			"style": "stylesheet", "worker": "script", "sharedworker": "script", "audio": "media", "video": "media", "iframe": "document", "report": "ping",
		}[r.Destination], r.Destination)
	case adapters.Header(joined(r.Headers), "accept") == "text/event-stream" && r.InitiatorType == "other":
		return "eventsource"
	default:
		return cmp.Or(map[string]string{"fetch": "fetch", "xmlhttprequest": "xhr", "beacon": "ping", "ping": "ping"}[r.InitiatorType], "other")
	}
}

// body returns that of a "request" or a "response". One that is too large, or whose page has gone, is simply not there.
func (b *Browser) body(ctx context.Context, of, request string) string {
	var got struct{ Bytes bytesValue }
	_ = b.wire.call(ctx, "network.getData", object{"dataType": of, "request": request}, &got)
	return got.Bytes.text()
}

func (b *Browser) onRequest(e *requestEvent) {
	r := &web.Request{Key: e.Request.Request, Frame: e.Context, Navigation: e.Navigation, Exchange: adapters.Exchange{
		Method: e.Request.Method, URL: withoutFragment(e.Request.URL), Type: e.kind(), Started: time.Now(), RequestHeaders: joined(e.Request.Headers),
	}}
	body := ""
	if e.Request.BodySize > 0 && e.Request.BodySize <= 4*web.MaxBody {
		b.meanwhile(func(ctx context.Context) { body = b.body(ctx, "request", r.Key) })
	}
	if r.RequestBody = body; body == "" && e.Request.BodySize > 0 {
		r.RequestBody = "(a file, or a large body)"
	}
	f := b.frames[e.Context]
	// A new window asks for its page before it is told of.
	if f == nil && e.Request.Destination == "document" {
		f = b.found(e.Context, "", "about:blank")
	}
	if earlier := b.Request(r.Key); earlier != nil {
		b.RequestEnded(earlier)
	}
	b.HeadersSeen(r.RequestHeaders)
	if f != nil && !isHandshake(r.RequestHeaders) {
		r.Process, r.StartsWorker = f, strings.HasSuffix(e.Request.Destination, "worker")
		b.findSender(r)
		f.window.RequestSent(r)
	}
	if e.IsBlocked {
		b.onBlocked(e, f, body)
	}
}

func isHandshake(headers map[string]string) bool {
	return adapters.Header(headers, "sec-websocket-key") != ""
}

// findSender is tried again as the answer comes, since the probe's word may follow the request.
func (b *Browser) findSender(r *web.Request) {
	if r.Initiator == nil && (r.Type == "fetch" || r.Type == "xhr" || r.Type == "ping") {
		by := b.traffic.senders[r.URL]
		r.Initiator, r.Ticked = by.stack, by.ticked
	}
}

func (b *Browser) onResponse(e *requestEvent) {
	headers := joined(e.Response.Headers)
	b.HeadersSeen(headers)
	if r := b.Request(e.Request.Request); r != nil {
		mime, _, _ := strings.Cut(e.Response.MimeType, ";")
		r.Status, r.ResponseHeaders, r.Mime = e.Response.Status, headers, mime
		b.findSender(r)
		b.ResponseStarted(r, e.Response.StatusText)
	}
}

func (b *Browser) onLoaded(e *requestEvent) {
	r := b.Request(e.Request.Request)
	if r == nil || r.Reading {
		return
	}
	redirects := r.Status/100 == 3 && adapters.Header(r.ResponseHeaders, "location") != ""
	if !redirects {
		b.digest(r, e.Response.FromCache, e.Response.BodySize)
	}
	if r.Reading = !redirects && b.WantsBody(r); !r.Reading {
		b.RequestEnded(r)
		return
	}
	go b.EndWithBody(r, func(ctx context.Context) string {
		if e.Response.BodySize > 2<<20 {
			return ""
		}
		return b.body(ctx, "response", r.Key)
	})
}

func (b *Browser) onFailed(e *requestEvent) {
	r := b.Request(e.Request.Request)
	if r == nil || r.Reading {
		return
	}
	// NS_ERROR_ABORT is also how a request ends that we have failed.
	ours := b.gate.failed[r.Key]
	delete(b.gate.failed, r.Key)
	switch r.Failure = failureOf(e.ErrorText); {
	case ours && r.Type != "document":
		r.Failure = "net::ERR_FAILED"
	case r.Failure == aborted:
		r.Aborted, r.Failure = true, ""
	}
	b.findSender(r)
	b.RequestFailed(r)
}

const aborted = "net::ERR_ABORTED"

// failures gives Firefox's errors the names that Chrome has for them, so that a fault reads the same in both.
var failures = map[string]string{
	"NS_BINDING_ABORTED": aborted, "NS_ERROR_ABORT": aborted, "NS_BINDING_CANCELLED_OLD_LOAD": aborted, "NS_ERROR_PARSED_DATA_CACHED": aborted, "NS_OK": aborted,
	"NS_ERROR_CONNECTION_REFUSED": "net::ERR_CONNECTION_REFUSED", "NS_ERROR_UNKNOWN_HOST": "net::ERR_NAME_NOT_RESOLVED",
	"NS_ERROR_NET_RESET": "net::ERR_EMPTY_RESPONSE", "NS_ERROR_NET_EMPTY_RESPONSE": "net::ERR_EMPTY_RESPONSE", "NS_ERROR_NET_INTERRUPT": "net::ERR_CONNECTION_RESET",
	"NS_ERROR_NET_TIMEOUT": "net::ERR_TIMED_OUT", "NS_ERROR_REDIRECT_LOOP": "net::ERR_TOO_MANY_REDIRECTS", "NS_ERROR_PORT_ACCESS_NOT_ALLOWED": "net::ERR_UNSAFE_PORT",
	"NS_ERROR_NET_PARTIAL_TRANSFER": "net::ERR_CONTENT_LENGTH_MISMATCH", "NS_ERROR_NET_ERROR_RESPONSE": "net::ERR_HTTP_RESPONSE_CODE_FAILURE",
	"NS_ERROR_OFFLINE": adapters.NoNetwork, "NS_ERROR_DOM_BAD_URI": "blocked by CORS", "NS_ERROR_CSP_FRAME_ANCESTOR_VIOLATION": "blocked (csp)",
}

func failureOf(name string) string {
	if strings.Contains(name, "CERT") || strings.Contains(name, "ISSUER") || strings.Contains(name, "MODULE_SECURITY") {
		return "net::ERR_CERT_INVALID"
	}
	return cmp.Or(failures[name], name)
}

// onAuthRequired gives the login once. A server that asks again has refused it, and its answer then goes to the page.
func (b *Browser) onAuthRequired(e *requestEvent) {
	id, given := e.Request.Request, b.options.Credentials
	answer := object{"request": id, "action": "cancel"}
	if given.HasLogin() && e.Response.Status == 401 && given.For(e.Request.URL) && !b.traffic.challenged[id] {
		put(b.traffic.challenged, id, true)
		answer["action"], answer["credentials"] = "provideCredentials", object{"type": "password", "username": given.User, "password": given.Password}
	}
	b.wire.post("network.continueWithAuth", answer)
}
