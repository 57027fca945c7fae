package cdp

import (
	"context"
	"errors"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// callLimit bounds any one command. The watchdog frees a page that loops long before it is reached.
const callLimit = 40 * time.Second

// session is our connection to one process's part of a page: the page itself, a cross-site frame, or a worker. That
// of the page itself is its window's web.Context.
type session struct {
	*Browser
	id string
	// window is nil for a service worker or a shared worker.
	window *web.Window
	// foreign marks the worker of an extension, or of the browser itself.
	worker, foreign bool
	film            film
	attached        time.Time
	// heard holds the requests that began while we were attaching.
	heard map[string]bool
	// alive ends when the target goes away.
	alive    context.Context
	end      context.CancelFunc
	debugger debugger
	traced   chan proto.IOStreamHandle
	sheets   map[string]sheetHeader
	// modifiers is the keys that are down, and clockScript the script that sets the clock. Only the call in progress
	// touches them.
	modifiers   int
	clockScript proto.PageAddScriptToEvaluateOnNewDocumentResult
	// contexts are the newest in which the app's scripts run.
	contexts []proto.RuntimeExecutionContextID
}

// idOf returns a session's id, or "" for the browser itself.
func idOf(s *session) string {
	if s == nil {
		return ""
	}
	return s.id
}

func (s *session) isMain() bool { return s.window != nil && s.window.Context == web.Context(s) }

func (s *session) post(method string, params any) { s.wire.post(s.id, method, params) }

// call sends a command and waits for its answer, or for a dialog, behind which the page answers nothing.
func (s *session) call(ctx context.Context, method string, params, out any) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	unblocked := s.Unblocked()
	if err := context.Cause(unblocked); err != nil {
		return err
	}
	defer context.AfterFunc(unblocked, func() { cancel(context.Cause(unblocked)) })()
	defer context.AfterFunc(s.alive, func() { cancel(web.ErrMoved) })()
	defer time.AfterFunc(callLimit, func() { cancel(errors.New("the page does not respond")) }).Stop()
	return s.wire.call(ctx, s.id, method, params, out)
}

func (b *Browser) onAttached(parent *session, e *proto.TargetAttachedToTarget) {
	s := &session{Browser: b, id: string(e.SessionID), attached: time.Now(), heard: map[string]bool{}, traced: make(chan proto.IOStreamHandle, 1)}
	background := e.TargetInfo.Type == "service_worker" || e.TargetInfo.Type == "shared_worker"
	s.worker = background || e.TargetInfo.Type == "worker"
	switch {
	case background:
	case e.TargetInfo.Type == "other" && !e.WaitingForDebugger:
		return // It is the clipboard's pad.
	case parent != nil:
		s.window = parent.window
	case b.owns(e.TargetInfo) && !b.settled:
		s.window = b.WindowFound(string(e.TargetInfo.TargetID), e.TargetInfo.URL, s, string(e.TargetInfo.TargetID) == b.wanted)
	case b.owns(e.TargetInfo):
		s.window = b.WindowOpened(string(e.TargetInfo.TargetID), e.TargetInfo.URL, s)
	default:
		b.wire.post(s.id, "Runtime.runIfWaitingForDebugger", nil)
		b.wire.post("", "Target.detachFromTarget", proto.TargetDetachFromTarget{SessionID: e.SessionID})
		return
	}
	s.alive, s.end = context.WithCancel(b.wire.closed)
	if b.sessions[s.id] = s; background {
		b.attachWorker(s, e.TargetInfo)
		return
	}
	s.post("Runtime.enable", nil)
	if s.tap(s.worker); !s.worker {
		s.setUpFrames(e.WaitingForDebugger)
	} else {
		s.post("Target.setAutoAttach", autoAttach("worker"))
	}
	if !s.worker && !b.options.LookOnly {
		go b.Contained(s.watch)
	}
	s.post("Network.enable", map[string]any{"maxTotalBufferSize": 16 << 20, "maxResourceBufferSize": 2 << 20, "maxPostDataSize": web.MaxBody})
	s.surround()
	s.post("Runtime.runIfWaitingForDebugger", nil)
}

// owns reports whether a new window is the run's. In an attached browser the user's other tabs are not.
func (b *Browser) owns(t *proto.TargetTargetInfo) bool {
	return b.process != nil || b.options.App && isApps(t) || string(t.TargetID) == b.wanted || b.Window(string(t.OpenerID)) != nil
}

func (s *session) setUpFrames(fresh bool) {
	b := s.Browser
	s.post("Page.enable", nil)
	s.post("Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": page.Agent, "runImmediately": true})
	s.post("Log.enable", nil)
	children := []string{"iframe", "worker"}
	if b.process == nil && (b.options.InterceptAll || b.options.CDPURL != "") {
		children = append(children, "service_worker")
	}
	s.post("Target.setAutoAttach", autoAttach(children...))
	// A page in an endless loop can be paused only if the debugger was on beforehand. With breakpoints off, the app's
	// own `debugger` statements do nothing.
	s.post("Debugger.enable", map[string]any{"maxScriptsCacheSize": 1})
	// A request library sends from a promise's callback, so the app's own call is only in an earlier stack.
	s.post("Debugger.setAsyncCallStackDepth", map[string]any{"maxDepth": 2})
	s.post("Debugger.setBreakpointsActive", map[string]any{"active": false})
	s.cover()
	if b.process != nil {
		s.post("Page.setInterceptFileChooserDialog", map[string]any{"enabled": true})
	}
	if !b.options.LookOnly {
		s.post("DOMStorage.enable", nil)
	}
	if !fresh {
		go s.readFrameTree()
	}
	b.intercept(s.id)
	if !s.isMain() {
		return
	}
	if !b.options.LookOnly {
		s.post("Emulation.setFocusEmulationEnabled", map[string]any{"enabled": true})
	}
	if b.options.IgnoreHTTPSErrors {
		s.post("Security.setIgnoreCertificateErrors", map[string]any{"ignore": true})
	}
}

func (b *Browser) onDetached(_ *session, e *proto.TargetDetachedFromTarget) {
	s := b.sessions[string(e.SessionID)]
	if s == nil {
		return
	}
	s.end()
	if delete(b.sessions, s.id); !s.worker {
		b.reclaimRegion()
	}
	s.onContextsCleared(nil)
	if b.ProcessGone(s); s.isMain() {
		s.window.Closed()
	}
}

func (s *session) onCrashed(*struct{}) {
	if s.window == nil {
		return // It has only gone to sleep.
	}
	s.end()
	if s.onContextsCleared(nil); s.isMain() {
		if s.options.App {
			s.Emit(adapters.Crash{What: "the renderer process of a window ended", Detail: s.window.Top().URL})
		}
		s.Lose("the page's process crashed")
	}
}

// Titles returns the title of each window by its id.
func (b *Browser) Titles(ctx context.Context) (map[string]string, error) {
	var listed proto.TargetGetTargetsResult
	err := b.wire.call(ctx, "", "Target.getTargets", nil, &listed)
	titles := map[string]string{}
	for _, t := range listed.TargetInfos {
		titles[string(t.TargetID)] = t.Title
	}
	return titles, err
}
