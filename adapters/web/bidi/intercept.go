package bidi

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file puts requests to the interceptor: those that the protocol stops, and those that only host.js's gate does.

// gate is how interception stands. It is guarded by the browser's lock.
type gate struct {
	// on is set once requests are stopped, all once what scripts send is ruled on too, and shut once nothing may pass.
	on, all, shut bool
	// blocked holds the requests that the protocol is holding, and failed those that we have failed.
	blocked, failed map[string]bool
	// told holds, by the host's number for them, the writes that the protocol has stopped.
	told map[string]bool
}

func newGate() gate {
	return gate{blocked: map[string]bool{}, failed: map[string]bool{}, told: map[string]bool{}}
}

// intercept has each navigation ruled on from now on, and with all, what scripts send too.
func (b *Browser) intercept(ctx context.Context, all bool) error {
	if all && b.options.Intercept == nil {
		return errors.New("this target's requests cannot be intercepted")
	}
	b.Mu.Lock()
	was := b.gate.on
	b.gate.on, b.gate.all = true, all
	b.Mu.Unlock()
	if !was {
		if err := b.wire.call(ctx, "network.addIntercept", object{"phases": []string{"beforeRequestSent"}}, nil); err != nil {
			return err
		}
	}
	return b.askHost(ctx, nil, "setGate", object{"watching": all || len(b.options.Credentials.Headers) > 0})
}

// shutGate fails every request that is waiting, and all that follow.
func (b *Browser) shutGate(ctx context.Context) error {
	locked(b, func() bool { b.gate.shut = true; return true })
	err := b.askHost(ctx, nil, "setGate", object{"shut": true})
	b.CatchUp()
	for _, id := range locked(b, func() []string { return slices.Collect(maps.Keys(b.gate.blocked)) }) {
		if failed := b.wire.call(ctx, "network.failRequest", object{"request": id}, nil); !errors.As(failed, new(*refusal)) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

// unknownBody is that of a request whose body cannot be read. No two are known to be the same.
func unknownBody(id string) string { return "(a file or a stream) " + id }

func (b *Browser) onBlocked(e *requestEvent, f *frame, body string) {
	id, kind := e.Request.Request, e.kind()
	if number, _, _ := strings.Cut(id, "-"); e.Request.Method != "GET" {
		put(b.gate.told, number, true)
	}
	b.gate.blocked[id] = true
	r := web.Stopped{ID: id, Key: id, Request: adapters.Request{
		Kind: adapters.KindFetch, Method: e.Request.Method, URL: withoutFragment(e.Request.URL), Body: body, Headers: joined(e.Request.Headers),
	}}
	r.Paused = &blocked{Browser: b, request: &r, headers: e.Request.Headers}
	if body == "" && e.Request.BodySize > 0 {
		r.Body = unknownBody(id)
	}
	switch {
	case kind == "document" && f != nil && f.parent == nil:
		r.Kind, r.Window = adapters.KindWindow, f.window
	case kind == "document":
		r.Kind = adapters.KindFrame
	case kind == "ping":
		r.Kind = adapters.KindBeacon
	}
	bySender := b.gate.all && (r.Method != "GET" || slices.Contains([]string{"fetch", "xhr", "ping", "other"}, kind))
	byWindow := kind == "document" && b.options.Intercept != nil && (!b.options.InterceptLater || b.gate.all)
	b.rule(r, (bySender || byWindow) && strings.HasPrefix(r.URL, "http") && kind != "preflight")
}

func (b *Browser) rule(r web.Stopped, asks bool) {
	switch {
	case b.gate.shut:
		r.Fail()
	case asks:
		b.Intercepted(r)
	default:
		r.Continue()
	}
}

// park tells of a request again at once. One that Firefox is holding stays held if we die, and goes when the browser does.
func (b *Browser) park(r web.Stopped) {
	go locked(b, func() bool { b.Intercepted(r); b.Announce(); return true })
}

// extraHeaders returns those of the target that an address may have.
func (b *Browser) extraHeaders(address string) (all [][2]string) {
	if given := b.options.Credentials; len(given.Headers) > 0 && given.For(address) {
		for name, value := range given.Headers {
			all = append(all, [2]string{name, value})
		}
	}
	return all
}

// blocked is a request that the protocol is holding.
type blocked struct {
	*Browser
	request *web.Stopped
	headers []header
}

func (p *blocked) release(method string, params object) {
	params["request"] = p.request.ID
	delete(p.gate.blocked, p.request.ID)
	p.wire.post("network."+method, params)
}

func (p *blocked) Continue() {
	extra := p.extraHeaders(p.request.URL)
	if extra == nil {
		p.release("continueRequest", object{})
		return
	}
	own := slices.DeleteFunc(p.headers, func(h header) bool { return adapters.Header(p.options.Credentials.Headers, h.Name) != "" })
	p.release("continueRequest", object{"headers": append(own, headersOf(extra)...)})
}

func (p *blocked) Fail() {
	put(p.gate.failed, p.request.ID, true)
	p.release("failRequest", object{})
}

func (p *blocked) Park() { p.park(*p.request) }

func (p *blocked) Answer(status int, phrase string, headers [][2]string, body string) {
	p.release("provideResponse", object{
		"statusCode": status, "reasonPhrase": phrase, "headers": headersOf(headers), "body": bytesValue{"base64", base64.StdEncoding.EncodeToString([]byte(body))},
	})
}

func headersOf(pairs [][2]string) (all []header) {
	for _, pair := range pairs {
		all = append(all, header{pair[0], textValue(pair[1])})
	}
	return all
}

// onGate takes a request that waits at the host's gate. If the protocol is holding it too, that hold decides.
func (b *Browser) onGate(e hostNews) {
	id := strconv.Itoa(e.ID)
	if b.gate.told[id] {
		delete(b.gate.told, id)
		b.tellHost("rule", e.ID, object{})
		return
	}
	var told struct {
		adapters.Request
		IsBeacon, HasBody bool
	}
	var err error
	b.meanwhile(func(ctx context.Context) { err = b.askHost(ctx, &told, "describe", e.ID) })
	r := web.Stopped{ID: id, Request: told.Request}
	r.Paused = gated{Browser: b, request: &r, number: e.ID}
	if r.Kind = adapters.KindFetch; told.IsBeacon {
		r.Kind = adapters.KindBeacon
	}
	if told.HasBody && r.Body == "" {
		r.Body = unknownBody(id)
	}
	if err != nil {
		r.Fail()
		return
	}
	b.rule(r, b.gate.all)
}

// onWorkerSocket has a worker's socket ruled on as a whole, since no tap can be put in a worker.
func (b *Browser) onWorkerSocket(e hostNews) {
	ruling, address := adapters.Ruling{}, strings.Replace(e.URL, "http", "ws", 1)
	if b.options.InterceptAll {
		ruling = b.options.Intercept(adapters.Request{Kind: adapters.KindSocket, Method: "WS", URL: address})
	}
	socket := gated{Browser: b, request: &web.Stopped{Request: adapters.Request{URL: e.URL}}, number: e.ID}
	if !ruling.Fail && ruling.Answer == nil && !b.gate.shut {
		socket.Continue()
	} else if socket.Fail(); ruling.GiveUp {
		address, _, _ = strings.Cut(address, "?")
		b.Lose(fmt.Sprintf("a worker opens a socket (%s), and Firefox cannot hold back what it sends; use --browser chromium, "+
			"or list the socket in audit.reads if it only reads, or add --writes if the app's data can be lost", textfmt.Clip(address, 200)))
	}
}

// gated is a request that only the host's gate is holding.
type gated struct {
	*Browser
	request *web.Stopped
	number  int
}

func (p gated) Continue() {
	p.tellHost("rule", p.number, object{"headers": p.extraHeaders(p.request.URL)})
}
func (p gated) Fail() { p.tellHost("rule", p.number, object{"fail": true}) }
func (p gated) Park() { p.park(*p.request) }

func (p gated) Answer(status int, phrase string, headers [][2]string, body string) {
	p.tellHost("rule", p.number, object{"status": status, "phrase": phrase, "headers": headers, "body": []byte(body)})
}
