package cdp

import (
	"context"
	"errors"
	"slices"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

// nowhere is an address that Chrome refuses without connecting.
const nowhere = "http://127.0.0.1:1/"

type requestPaused struct {
	RequestID, NetworkID, ResourceType, FrameID string
	Request                                     struct {
		URL, Method, PostData string
		Headers               map[string]string
		HasPostData           bool
	}
}

// intercept turns interception on for a session, or with "" for the whole browser. Only the latter sees the requests
// of shared workers, and those that outlive their page. Only the former can be turned on for a page that has loaded.
func (b *Browser) intercept(session string) {
	var patterns []map[string]string
	for _, kind := range b.ruledOn(session) {
		patterns = append(patterns, map[string]string{"resourceType": kind})
	}
	signs := b.signsOn(session)
	if signs {
		patterns = []map[string]string{{"urlPattern": "*"}}
	}
	if patterns != nil {
		b.wire.post(session, "Fetch.enable", map[string]any{"patterns": patterns, "handleAuthRequests": signs && b.options.Credentials.HasLogin()})
	}
}

// isUsual reports whether a session is the kind on which this browser is intercepted from the start.
func (b *Browser) isUsual(session string) bool { return (session == "") == (b.process != nil) }

// signsOn reports whether requests get their credentials on a session, which then stops all of them.
func (b *Browser) signsOn(session string) bool {
	return b.options.Credentials.Given() && b.isUsual(session)
}

// ruledOn lists the types of request that a session puts to the interceptor.
func (b *Browser) ruledOn(session string) (kinds []string) {
	usual := b.options.Intercept != nil && !b.options.InterceptLater && b.isUsual(session)
	if usual {
		kinds = append(kinds, "Document")
	}
	if usual && b.options.InterceptAll || b.diverted && session != "" {
		kinds = append(kinds, "XHR", "Fetch", "Ping", "CSPViolationReport", "Other")
	}
	return kinds
}

// divert widens interception to what scripts send.
func divert(a *web.Act, ctx context.Context) error {
	b := a.Window.Context.(*session).Browser
	if b.options.Intercept == nil {
		return errors.New("this target's requests cannot be intercepted")
	}
	b.Mu.Lock()
	if !b.diverted && !b.options.InterceptAll {
		b.diverted = true
		for id := range b.sessions {
			b.intercept(id)
		}
	}
	b.Mu.Unlock()
	// Commands are carried out in order.
	return a.Window.Context.(*session).call(ctx, "Page.getFrameTree", nil, nil)
}

func (b *Browser) onRequestPaused(s *session, e *requestPaused) {
	p := paused{wire: b.wire, session: idOf(s), id: e.RequestID, document: e.ResourceType == "Document"}
	if b.signsOn(p.session) {
		if p.headers = b.headersFor(e); !slices.Contains(b.ruledOn(p.session), e.ResourceType) {
			p.Continue()
			return
		}
	}
	r := web.Stopped{Paused: p, ID: e.RequestID, Key: e.NetworkID, Request: adapters.Request{
		Kind: adapters.KindFetch, Method: e.Request.Method, URL: e.Request.URL, Body: e.Request.PostData, Headers: e.Request.Headers,
	}}
	switch {
	case p.document && b.Window(e.FrameID) != nil:
		r.Kind, r.Window = adapters.KindWindow, b.Window(e.FrameID)
	case p.document:
		r.Kind = adapters.KindFrame
	case e.ResourceType == "Ping" || e.ResourceType == "CSPViolationReport":
		r.Kind = adapters.KindBeacon
	}
	if e.Request.HasPostData && r.Body == "" {
		r.Body = "(a file or a stream) " + e.RequestID // No two are known to be the same.
	}
	b.Intercepted(r)
}

type paused struct {
	wire        *wire
	session, id string
	document    bool
	// headers, if set, replace the request's own.
	headers []*proto.FetchHeaderEntry
}

func (p paused) Continue() {
	p.wire.post(p.session, "Fetch.continueRequest", proto.FetchContinueRequest{RequestID: proto.FetchRequestID(p.id), Headers: p.headers})
}

// Fail leaves a navigation's page as it was.
func (p paused) Fail() {
	p.wire.post(p.session, "Fetch.failRequest", map[string]any{"requestId": p.id, "errorReason": map[bool]string{true: "Aborted", false: "Failed"}[p.document]})
}

// Park sends the request to nowhere. Chrome would send one that was merely paused if we died.
func (p paused) Park() {
	p.wire.post(p.session, "Fetch.continueRequest", map[string]any{"requestId": p.id, "url": nowhere, "interceptResponse": true})
}

func (p paused) Answer(status int, phrase string, headers [][2]string, body string) {
	var entries []proto.FetchHeaderEntry
	for _, h := range headers {
		entries = append(entries, proto.FetchHeaderEntry{Name: h[0], Value: h[1]})
	}
	p.wire.post(p.session, "Fetch.fulfillRequest", map[string]any{"requestId": p.id, "responseCode": status, "responsePhrase": phrase, "responseHeaders": entries, "body": []byte(body)})
}
