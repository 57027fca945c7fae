package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// This file is the one place where a request is stopped, ruled on and let go.

const (
	// ownAnswer is the status text of an answer that we made, by which page/tap.js knows one. tagHeader has its tag,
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

// Stopped is a request that has not been sent yet.
type Stopped struct {
	adapters.Request
	Paused
	// ID is the same if it is told of again, and Key is that of its Request.
	ID, Key string
	// Window is set on a window's own navigation.
	Window *Window
}

// parked is a request that waits for its answer where it can no longer be sent.
type parked struct {
	Stopped
	ruling adapters.Ruling
	// arrived is set once it can be answered, and due once it should be.
	arrived, due bool
}

// Intercepted tells of a request that waits to be ruled on (network.beforeRequestSent, with isBlocked).
func (b *Browser) Intercepted(r Stopped) {
	if p := b.intercepted.parked[r.ID]; p != nil {
		p.arrived = true
		b.unpark()
		return
	}
	// Whatever goes wrong below, the request is not sent.
	ruling := adapters.Ruling{Fail: true}
	defer func() { b.obey(r, ruling) }()
	if r.Window != nil && strings.HasSuffix(r.URL, LobbyPath) {
		ruling = adapters.Ruling{Answer: &adapters.Answer{Status: http.StatusOK, Type: "text/html", Body: lobbyPage}}
	} else {
		ruling = b.options.Intercept(r.Request)
	}
}

func (b *Browser) obey(r Stopped, ruling adapters.Ruling) {
	if ruling.Tag != "" && r.Key != "" && len(b.intercepted.tags) < MaxOpen {
		b.intercepted.tags[r.Key] = ruling.Tag
	}
	b.work.ruled = b.work.ruled || ruling.Fail || ruling.Answer != nil
	switch delay := ruling.Delay; {
	case delay > 0:
		ruling.Delay = 0
		b.when(time.After(delay), nil, func() { b.obey(r, ruling) })
	case ruling.Fail:
		r.Fail()
		b.stopped(r.Window, r.URL, ruling.Tag)
	case ruling.Answer == nil:
		r.Continue()
	case ruling.Hold == nil || b.intercepted.blocking:
		r.answer(ruling)
	default:
		b.intercepted.parked[r.ID] = &parked{Stopped: r, ruling: ruling}
		r.Park()
		b.tellWaived()
		b.when(nil, ruling.Hold, b.unpark)
	}
}

func (r Stopped) answer(ruling adapters.Ruling) {
	headers := slices.DeleteFunc([][2]string{
		{"Content-Type", ruling.Answer.Type}, {"Cache-Control", "no-store"}, {tagHeader, ruling.Tag},
		{"Access-Control-Allow-Origin", adapters.Header(r.Headers, "origin")}, {"Access-Control-Allow-Credentials", "true"},
	}, func(h [2]string) bool { return h[1] == "" })
	r.Answer(ruling.Answer.Status, ownAnswer, headers, ruling.Answer.Body)
}

// when calls f, with the lock held, once either channel delivers, unless the browser has gone by then.
func (b *Browser) when(late <-chan time.Time, released <-chan struct{}, f func()) {
	go func() {
		select {
		case <-late:
		case <-released:
		case <-b.alive.Done():
			return
		}
		b.Mu.Lock()
		defer b.Mu.Unlock()
		f()
		b.Announce()
	}()
}

// unpark answers the parked requests that are due. The lock is held.
func (b *Browser) unpark() {
	for id, p := range b.intercepted.parked {
		select {
		case <-p.ruling.Hold:
			p.due = true
		default:
			p.due = b.intercepted.blocking
		}
		if p.due && p.arrived {
			delete(b.intercepted.parked, id)
			b.tellWaived()
			p.answer(p.ruling)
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
		if d := f.Document; d != nil {
			d.tell("waive", labels)
		}
	}
}

// stopped follows the stopping of a window's navigation. A new window that is left with no page is closed.
func (b *Browser) stopped(p *Window, address, tag string) {
	if p == nil {
		return
	}
	if tag == adapters.TagOutside {
		b.work.refused = address
		b.Emit(adapters.Navigation{URL: address, Refused: true})
	}
	if p != b.current && slices.Contains([]string{"", blank}, p.Top().URL) {
		p.Context.Close()
	}
}

// Tap returns the script for what no protocol can intercept, which is to run in every page and worker, or "" if there
// is no need. It calls the function named binding before each message that a socket sends, and when the app reads an
// answer of ours.
func (b *Browser) Tap(binding string) string {
	if !b.options.InterceptAll {
		return ""
	}
	return page.Tap(binding, ownAnswer, b.options.Own)
}

// Tapped tells what the tap has said (script.message). run runs a script where it did.
func (b *Browser) Tapped(payload string, run func(script string)) {
	var said struct {
		Kind, URL, Protocol, Data string
		ID                        int
	}
	if b.options.Intercept == nil || json.Unmarshal([]byte(payload), &said) != nil {
		return
	}
	switch said.Kind {
	case "read":
		b.Emit(adapters.Noticed{})
	case "blocking":
		b.intercepted.blocking = true
		b.unpark()
	case "message":
		ruling := b.options.Intercept(adapters.Request{
			Kind: adapters.KindMessage, Method: "WS", URL: said.URL, Body: said.Data, Headers: map[string]string{"Sec-WebSocket-Protocol": said.Protocol},
		})
		rule := func() {
			run(fmt.Sprintf("%s.rule(%d, %t)", page.TapObject, said.ID, !ruling.Fail && ruling.Answer == nil))
		}
		if b.work.said = true; ruling.Delay > 0 {
			b.when(time.After(ruling.Delay), nil, rule)
		} else {
			rule()
		}
	}
}
