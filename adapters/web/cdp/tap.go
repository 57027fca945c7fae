package cdp

import (
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters/web/page"
)

const tapBinding = "__uidebugTap"

// tap installs the tap in a session's pages, or in its worker.
func (s *session) tap(worker bool) {
	source := s.Tap(tapBinding)
	if source == "" {
		return
	}
	s.post("Runtime.addBinding", map[string]any{"name": tapBinding})
	if worker {
		s.post("Runtime.evaluate", map[string]any{"expression": source, "silent": true})
	} else {
		s.post("Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": source, "runImmediately": true})
	}
}

func (s *session) onTap(e *proto.RuntimeBindingCalled) {
	if e.Name == tapBinding {
		s.Tapped(e.Payload, func(script string) {
			s.post("Runtime.evaluate", map[string]any{"expression": script, "contextId": e.ExecutionContextID, "silent": true})
		})
	}
}

// untap lets the sockets of an attached browser send freely again, since nobody will be there to ask. The lock is held.
func (b *Browser) untap() {
	for _, s := range b.sessions {
		for _, context := range s.contexts {
			s.post("Runtime.evaluate", map[string]any{"expression": page.TapObject + "?.remove()", "contextId": context, "silent": true})
		}
	}
}

// attachWorker takes on a service worker or a shared worker. Those belong to no one page.
func (b *Browser) attachWorker(s *session, t *proto.TargetTargetInfo) {
	s.foreign = strings.HasPrefix(t.URL, "chrome")
	if t.Type == "service_worker" {
		b.intercept(s.id)
		s.post("Inspector.enable", nil)
	}
	s.post("Runtime.enable", nil)
	s.onRestarted(nil)
}

// onRestarted prepares a worker that waits at its start, as a service worker does again each time that it wakes.
func (s *session) onRestarted(*struct{}) {
	if s.window == nil {
		s.tap(true)
		s.surround()
		s.post("Runtime.runIfWaitingForDebugger", nil)
	}
}
