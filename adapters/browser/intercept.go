package browser

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// This file is the one place where a request is stopped, ruled on and let go.

const (
	// nowhere is an address that Chrome refuses without connecting.
	nowhere = "http://127.0.0.1:1/"
	// ownAnswer is the status text of an answer that we made, by which tap/tap.js knows one. tagHeader has its tag,
	// which so survives a service worker that passes the answer on.
	ownAnswer = "Answered by uidebug"
	tagHeader = "X-Uidebug-Tag"
)

// interception is the requests that have been ruled on. It is guarded by the browser's lock.
type interception struct {
	// tags holds the tag of each request that has not ended, by its network id.
	tags map[string]string
	// parked holds the requests whose answers are being held, by the id of their pause.
	parked map[string]*parked
	// blocking is set once a script has made a request that it cannot go on without.
	blocking bool
}

// parked is a request that has been sent to nowhere, and that waits there for its answer. Chrome would send one that
// was merely paused if we died.
type parked struct {
	adapters.Request
	adapters.Ruling
	session string
	// arrived is set once it can be answered, and due once it should be.
	arrived, due bool
}

type requestPaused struct {
	RequestID, NetworkID, ResourceType, ResponseErrorReason string
	FrameID                                                 proto.PageFrameID
	Request                                                 struct {
		URL, Method, PostData string
		Headers               map[string]string
		HasPostData           bool
	}
}

// intercept turns interception on for a session, or with "" for the whole browser. Only the latter sees the requests
// of shared workers, and those that outlive their page.
func (b *Browser) intercept(session string) {
	if b.options.Intercept == nil || (session == "") != (b.process != nil) {
		return
	}
	patterns := []map[string]string{{"resourceType": "Document"}}
	if b.options.InterceptAll {
		for _, kind := range []string{"XHR", "Fetch", "Ping", "CSPViolationReport", "Other"} {
			patterns = append(patterns, map[string]string{"resourceType": kind})
		}
	}
	b.wire.post(session, "Fetch.enable", map[string]any{"patterns": patterns})
}

// windowOf returns the window whose own frame this is, or nil.
func (b *Browser) windowOf(frame proto.PageFrameID) *page {
	for _, p := range b.pages {
		if proto.PageFrameID(p.target) == frame {
			return p
		}
	}
	return nil
}

func (b *Browser) requestOf(e *requestPaused) adapters.Request {
	r := adapters.Request{Kind: adapters.KindFetch, Method: e.Request.Method, URL: e.Request.URL, Body: e.Request.PostData, Headers: e.Request.Headers}
	switch {
	case e.ResourceType == "Document" && b.windowOf(e.FrameID) != nil:
		r.Kind = adapters.KindWindow
	case e.ResourceType == "Document":
		r.Kind = adapters.KindFrame
	case e.ResourceType == "Ping" || e.ResourceType == "CSPViolationReport":
		r.Kind = adapters.KindBeacon
	}
	if e.Request.HasPostData && r.Body == "" {
		r.Body = "(a file or a stream) " + e.RequestID // No two are known to be the same.
	}
	return r
}

func (b *Browser) onRequestPaused(s *session, e *requestPaused) {
	session := ""
	if s != nil {
		session = s.id
	}
	if p := b.intercepted.parked[e.RequestID]; p != nil {
		p.arrived = true
		b.unpark()
		return
	}
	r := b.requestOf(e)
	// Whatever goes wrong below, the request is not sent.
	ruling := adapters.Ruling{Fail: true}
	defer func() { b.obey(session, e, r, ruling) }()
	if r.Kind == adapters.KindWindow && strings.HasSuffix(r.URL, lobbyPath) {
		ruling = adapters.Ruling{Answer: &adapters.Answer{Status: http.StatusOK, Type: "text/html", Body: lobbyPage}}
	} else {
		ruling = b.options.Intercept(r)
	}
}

func (b *Browser) obey(session string, e *requestPaused, r adapters.Request, ruling adapters.Ruling) {
	if ruling.Tag != "" && e.NetworkID != "" && len(b.intercepted.tags) < maxOpen {
		b.intercepted.tags[e.NetworkID] = ruling.Tag
	}
	if ruling.Fail || ruling.Answer != nil {
		b.work.ruled = true
	}
	if delay := ruling.Delay; delay > 0 {
		ruling.Delay = 0
		b.when(time.After(delay), nil, func() { b.obey(session, e, r, ruling) })
		return
	}
	id := e.RequestID
	switch {
	case ruling.Fail && (r.Kind == adapters.KindWindow || r.Kind == adapters.KindFrame):
		b.wire.post(session, "Fetch.failRequest", map[string]any{"requestId": id, "errorReason": "Aborted"})
		b.stopped(b.windowOf(e.FrameID), r.URL, ruling.Tag)
	case ruling.Fail:
		b.wire.post(session, "Fetch.failRequest", map[string]any{"requestId": id, "errorReason": "Failed"})
	case ruling.Answer == nil:
		b.wire.post(session, "Fetch.continueRequest", map[string]any{"requestId": id})
	case ruling.Hold == nil || b.intercepted.blocking:
		b.answer(session, id, r, ruling)
	default:
		p := &parked{Request: r, Ruling: ruling, session: session}
		b.intercepted.parked[id] = p
		b.wire.post(session, "Fetch.continueRequest", map[string]any{"requestId": id, "url": nowhere, "interceptResponse": true})
		b.tellWaived()
		b.when(nil, ruling.Hold, b.unpark)
	}
}

// when calls f, with the lock held, once either channel delivers, unless the browser has gone by then.
func (b *Browser) when(late <-chan time.Time, released <-chan struct{}, f func()) {
	go func() {
		select {
		case <-late:
		case <-released:
		case <-b.wire.closed.Done():
			return
		}
		b.mu.Lock()
		defer b.mu.Unlock()
		f()
		b.announce()
	}()
}

// unpark answers the parked requests that are due. The lock is held.
func (b *Browser) unpark() {
	for id, p := range b.intercepted.parked {
		select {
		case <-p.Hold:
			p.due = true
		default:
			p.due = b.intercepted.blocking
		}
		if p.due && p.arrived {
			delete(b.intercepted.parked, id)
			b.tellWaived()
			b.answer(p.session, id, p.Request, p.Ruling)
		}
	}
}

// tellWaived tells each document which requests no action is to wait for. The lock is held.
func (b *Browser) tellWaived() {
	labels := []string{}
	for _, p := range b.intercepted.parked {
		labels = append(labels, p.Method+" "+p.URL)
	}
	for _, f := range b.current.frames {
		if d := f.document; d != nil {
			d.tell("waive", labels)
		}
	}
}

func (b *Browser) answer(session, id string, r adapters.Request, ruling adapters.Ruling) {
	headers := []map[string]string{}
	for _, h := range [][2]string{
		{"Content-Type", ruling.Answer.Type}, {"Cache-Control", "no-store"}, {tagHeader, ruling.Tag},
		{"Access-Control-Allow-Origin", adapters.Header(r.Headers, "origin")}, {"Access-Control-Allow-Credentials", "true"},
	} {
		if h[1] != "" {
			headers = append(headers, map[string]string{"name": h[0], "value": h[1]})
		}
	}
	b.wire.post(session, "Fetch.fulfillRequest", map[string]any{
		"requestId": id, "responseCode": ruling.Answer.Status, "responsePhrase": ownAnswer, "responseHeaders": headers,
		"body": base64.StdEncoding.EncodeToString([]byte(ruling.Answer.Body)),
	})
}

// stopped follows the stopping of a window's navigation. A new window that is left with no page is closed.
func (b *Browser) stopped(p *page, address, tag string) {
	if p == nil {
		return
	}
	if tag == adapters.TagOutside {
		b.work.refused = address
		b.emit(adapters.Navigation{URL: address, Refused: true})
	}
	if p != b.current && slices.Contains([]string{"", "about:blank"}, p.top().url) {
		b.wire.post("", "Target.closeTarget", proto.TargetCloseTarget{TargetID: p.target})
	}
}
