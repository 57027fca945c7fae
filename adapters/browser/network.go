package browser

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// maxBody bounds a body on its way to redaction, after which it is cut much shorter.
	maxBody = 64 << 10
	// maxOpen bounds the requests, and the sockets, that are followed at once.
	maxOpen = 3000
)

// network is what is in flight. It is guarded by the browser's lock.
type network struct {
	requests  map[string]*request
	sockets   map[string]string
	downloads map[string]*download
	count     int
	// served holds the last value that a server has given each cookie.
	served map[string]string
}

type request struct {
	adapters.Exchange
	session  *session
	frame    proto.PageFrameID
	loader   proto.NetworkLoaderID
	answered time.Time
	mime     string
	// loaded is set while the body is being fetched from the browser.
	loaded bool
}

// startsWorker reports whether it is for a worker's own script. The page is never told of the end of a shared worker's.
func (r *request) startsWorker() bool {
	return r.Type == "script" && r.loader == "" && r.session == r.session.page.main
}

func newNetwork() network {
	return network{requests: map[string]*request{}, sockets: map[string]string{}, downloads: map[string]*download{}, served: map[string]string{}}
}

// forget drops the requests of a target that has gone, of which no more will be heard.
func (n *network) forget(s *session) {
	n.giveUp(s.page.browser, func(r *request) bool { return r.session == s })
}

// abandon drops the requests of a frame's earlier documents.
func (n *network) abandon(b *Browser, frame proto.PageFrameID, current proto.NetworkLoaderID) {
	n.giveUp(b, func(r *request) bool {
		return r.frame == frame && r.loader != current && r.loader != "" || r.startsWorker() && proto.PageFrameID(r.session.page.target) == frame
	})
}

func (n *network) giveUp(b *Browser, gone func(*request) bool) {
	for id, r := range n.requests {
		if gone(r) && !r.loaded {
			r.Aborted = r.Status == 0
			n.finish(b, id, r)
		}
	}
}

func (n *network) finish(b *Browser, id string, r *request) {
	if n.requests[id] == r {
		delete(n.requests, id)
	}
	r.Done, r.Duration, r.Tag = true, time.Since(r.Started), cmp.Or(r.Tag, b.intercepted.tags[id])
	delete(b.intercepted.tags, id)
	b.emit(r.Exchange)
}

type response struct {
	Status               int
	Headers              map[string]string
	MimeType, StatusText string
}

type requestEvent struct {
	RequestID, Type string
	LoaderID        proto.NetworkLoaderID
	FrameID         proto.PageFrameID
	Request         struct {
		URL, Method, PostData string
		Headers               map[string]string
		HasPostData           bool
	}
	RedirectResponse, Response *response
	Initiator                  struct {
		URL                      string
		LineNumber, ColumnNumber int
		Stack                    *proto.RuntimeStackTrace
	}

	ErrorText, BlockedReason string
	Canceled                 bool
	CorsErrorStatus          *struct{ CorsError string }
	EncodedDataLength        float64
}

func (s *session) onRequest(e *requestEvent) {
	b := s.page.browser
	n := &b.network
	if earlier := n.requests[e.RequestID]; earlier != nil {
		if e.RedirectResponse == nil {
			return // A frame that moves to its own process tells of its request again.
		}
		earlier.Status, earlier.ResponseHeaders = e.RedirectResponse.Status, e.RedirectResponse.Headers
		n.finish(b, e.RequestID, earlier)
	}
	if !strings.HasPrefix(e.Request.URL, "http") && !strings.HasPrefix(e.Request.URL, "file:") || len(n.requests) >= maxOpen || strings.HasSuffix(e.Request.URL, lobbyPath) {
		return
	}
	n.count++
	r := &request{session: s, frame: e.FrameID, loader: e.LoaderID, Exchange: adapters.Exchange{
		ID: fmt.Sprint(n.count), Method: e.Request.Method, URL: textfmt.Head(e.Request.URL, 8<<10), Type: strings.ToLower(cmp.Or(e.Type, "other")),
		Started: time.Now(), RequestHeaders: e.Request.Headers, RequestBody: readable(e.Request.PostData),
	}}
	if from := e.Initiator; from.Stack != nil {
		r.Initiator = stackOf(from.Stack)
	} else if from.URL != "" && from.LineNumber+from.ColumnNumber > 0 {
		r.Initiator = []adapters.Location{{URL: textfmt.Head(from.URL, 2000), Line: from.LineNumber + 1, Column: from.ColumnNumber + 1}}
	}
	if e.Request.HasPostData && e.Request.PostData == "" {
		r.RequestBody = "(a file, or a large body)"
	}
	if b.options.LookOnly {
		r.RequestBody = ""
	}
	if f := s.page.frames[e.FrameID]; f != nil && r.Type == "document" {
		r.Top, f.awaiting = f == s.page.top(), r.URL
	}
	n.requests[e.RequestID] = r
	b.emit(r.Exchange)
}

func readable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return fmt.Sprintf("(%d bytes that are not text)", len(text))
	}
	return textfmt.Head(text, maxBody)
}

func (s *session) onResponse(e *requestEvent) {
	b := s.page.browser
	if r := b.network.requests[e.RequestID]; r != nil && e.Response != nil {
		r.Status, r.ResponseHeaders, r.mime = e.Response.Status, e.Response.Headers, e.Response.MimeType
		r.answered, r.Duration, r.Tag = time.Now(), time.Since(r.Started), b.intercepted.tags[e.RequestID]
		// Chrome says that a body has ended only once the page has read it, and ours is whole from the start.
		if e.Response.StatusText == ownAnswer {
			r.Tag = adapters.Header(r.ResponseHeaders, tagHeader)
			b.network.finish(b, e.RequestID, r)
			return
		}
		b.emit(r.Exchange)
	}
}

var textual = regexp.MustCompile(`^text/|json|xml|javascript|urlencoded|^$`)

func (s *session) onLoaded(e *requestEvent) {
	b := s.page.browser
	r := b.network.requests[e.RequestID]
	if r == nil || r.loaded {
		return
	}
	s.digest(e.RequestID, r, e.EncodedDataLength)
	wanted := r.Type == "fetch" || r.Type == "xhr" || r.Status >= 400
	if !wanted || b.options.LookOnly || !textual.MatchString(r.mime) || r.Status == 204 {
		b.network.finish(b, e.RequestID, r)
		return
	}
	r.loaded = true
	go func() {
		ctx, cancel := context.WithTimeout(s.alive, 2*time.Second)
		defer cancel()
		var result body
		// A body that is too large, or whose page has gone, is simply not there.
		_ = b.wire.call(ctx, s.id, "Network.getResponseBody", map[string]any{"requestId": e.RequestID}, &result)
		b.mu.Lock()
		defer b.mu.Unlock()
		r.ResponseBody = strings.Clone(readable(result.text()))
		b.network.finish(b, e.RequestID, r)
		b.announce()
	}()
}

func (s *session) onFailed(e *requestEvent) {
	b := s.page.browser
	r := b.network.requests[e.RequestID]
	if r == nil || r.loaded {
		return
	}
	if f := s.page.frames[r.frame]; f != nil && r.Type == "document" && f.awaiting == r.URL {
		f.awaiting = ""
	}
	r.Aborted = e.Canceled || e.ErrorText == "net::ERR_ABORTED"
	switch {
	case r.Aborted && r.Type == "document" && r.Status == 200 && b.process != nil:
		b.work.setAside = time.Now()
	case r.Aborted:
	case e.CorsErrorStatus != nil:
		r.Failure = "blocked by CORS (" + e.CorsErrorStatus.CorsError + ")"
	case e.BlockedReason != "" && e.BlockedReason != "other":
		r.Failure = "blocked (" + e.BlockedReason + ")"
	default:
		r.Failure = e.ErrorText
	}
	b.network.finish(b, e.RequestID, r)
}

type socketMessage struct {
	RequestID, URL, ErrorMessage string
	Response                     struct {
		Opcode      int
		PayloadData string
	}
}

func socketEvent(kind string) func(*session, *socketMessage) {
	return func(s *session, e *socketMessage) {
		sockets := s.page.browser.network.sockets
		if kind == "open" && len(sockets) < maxOpen {
			sockets[e.RequestID] = e.URL
		}
		data := e.Response.PayloadData + e.ErrorMessage
		if s.page.browser.options.LookOnly {
			data = e.ErrorMessage
		} else if e.Response.Opcode == 2 {
			data = fmt.Sprintf("(%d binary bytes)", base64.RawStdEncoding.DecodedLen(len(strings.TrimRight(data, "="))))
		}
		s.page.browser.emit(adapters.SocketMessage{URL: sockets[e.RequestID], Kind: kind, Data: textfmt.Head(data, maxText)})
		if kind == "closed" {
			delete(sockets, e.RequestID)
		}
	}
}

// onCookies hears of the cookies that a request carries or a response sets, which their other events leave out.
func (s *session) onCookies(e *struct{ Headers map[string]string }) {
	b := s.page.browser
	for _, name := range []string{"cookie", "set-cookie", "authorization"} {
		if value := adapters.Header(e.Headers, name); value != "" {
			b.emit(adapters.Carried{Name: name, Value: value})
		}
	}
	for line := range strings.Lines(adapters.Header(e.Headers, "set-cookie")) {
		if c, err := http.ParseSetCookie(strings.TrimSpace(line)); err == nil && len(b.network.served) < maxOpen {
			b.network.served[c.Name] = c.Value
		}
	}
}
