package browser

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// The tap is a script in every page and worker, for what the protocol cannot intercept: it asks before each message
// that a socket sends, and tells when the app reads an answer of ours.

const (
	tapBinding = "__uidebugTap"
	tapObject  = `globalThis[Symbol.for('uidebug.tap')]`
)

// tap installs the tap in a session's pages, or in its worker.
func (s *session) tap(worker bool) {
	b := s.page.browser
	if !b.options.InterceptAll {
		return
	}
	source := tapScript(tapBinding, ownAnswer, b.process != nil)
	s.post("Runtime.addBinding", map[string]any{"name": tapBinding})
	if worker {
		s.post("Runtime.evaluate", map[string]any{"expression": source, "silent": true})
	} else {
		s.post("Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": source, "runImmediately": true})
	}
}

// untap lets the sockets of an attached browser send freely again, since nobody will be there to ask. The lock is held.
func (b *Browser) untap() {
	for _, s := range b.sessions {
		for _, context := range s.contexts {
			s.post("Runtime.evaluate", map[string]any{"expression": tapObject + "?.remove()", "contextId": context, "silent": true})
		}
	}
}

func (s *session) onTap(e *proto.RuntimeBindingCalled) {
	b := s.page.browser
	var said struct {
		Kind, URL, Protocol, Data string
		ID                        int
	}
	if e.Name != tapBinding || b.options.Intercept == nil || json.Unmarshal([]byte(e.Payload), &said) != nil {
		return
	}
	switch said.Kind {
	case "read":
		b.emit(adapters.Noticed{})
	case "blocking":
		b.intercepted.blocking = true
		b.unpark()
	case "message":
		ruling := b.options.Intercept(adapters.Request{
			Kind: adapters.KindMessage, Method: "WS", URL: said.URL, Body: said.Data, Headers: map[string]string{"Sec-WebSocket-Protocol": said.Protocol},
		})
		rule := func() {
			call := fmt.Sprintf("%s.rule(%d, %t)", tapObject, said.ID, !ruling.Fail && ruling.Answer == nil)
			s.post("Runtime.evaluate", map[string]any{"expression": call, "contextId": e.ExecutionContextID, "silent": true})
		}
		if b.work.said = true; ruling.Delay > 0 {
			b.when(time.After(ruling.Delay), nil, rule)
		} else {
			rule()
		}
	}
}

// attachWorker takes on a service worker or a shared worker. Those belong to no one page, and only what they send matters.
func (b *Browser) attachWorker(s *session, t *proto.TargetTargetInfo) {
	s.background = true
	if t.Type == "service_worker" {
		b.intercept(s.id)
		s.post("Inspector.enable", nil)
	}
	s.post("Runtime.enable", nil)
	s.onRestarted(nil)
}

// onRestarted prepares a worker that waits at its start, as a service worker does again each time that it wakes.
func (s *session) onRestarted(*struct{}) {
	if s.background {
		s.tap(true)
		s.post("Runtime.runIfWaitingForDebugger", nil)
	}
}
