package browser

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// callLimit bounds any one command. The watchdog frees a page that loops long before it is reached.
const callLimit = 40 * time.Second

// page is a window or tab.
type page struct {
	browser *Browser
	number  int
	target  proto.TargetTargetID
	main    *session
	frames  map[proto.PageFrameID]*frame
	film    film
}

// session is our connection to one process's part of a page: the page itself, a cross-site frame, or a worker.
type session struct {
	id       string
	page     *page
	attached time.Time
	// alive ends when the target goes away.
	alive    context.Context
	end      context.CancelFunc
	debugger debugger
	traced   chan proto.IOStreamHandle
	sheets   map[string]sheetHeader
	// contexts are the newest in which the app's scripts run.
	contexts []proto.RuntimeExecutionContextID
	// background marks a service worker or a shared worker.
	background bool
}

func (p *page) top() *frame { return p.frame(proto.PageFrameID(p.target)) }

func (s *session) post(method string, params any) { s.page.browser.wire.post(s.id, method, params) }

// call sends a command and waits for its answer, or for a dialog, behind which the page answers nothing.
func (s *session) call(ctx context.Context, method string, params, out any) error {
	b := s.page.browser
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	unblocked := locked(b, func() context.Context { return b.dialog.unblocked })
	if err := context.Cause(unblocked); err != nil {
		return err
	}
	defer context.AfterFunc(unblocked, func() { cancel(context.Cause(unblocked)) })()
	defer context.AfterFunc(s.alive, func() { cancel(errMoved) })()
	defer time.AfterFunc(callLimit, func() { cancel(errors.New("the page does not respond")) }).Stop()
	return b.wire.call(ctx, s.id, method, params, out)
}

func (b *Browser) onAttached(parent *session, e *proto.TargetAttachedToTarget) {
	s := &session{id: string(e.SessionID), attached: time.Now(), traced: make(chan proto.IOStreamHandle, 1)}
	background := e.TargetInfo.Type == "service_worker" || e.TargetInfo.Type == "shared_worker"
	switch {
	case parent != nil:
		s.page = parent.page
	case background:
		s.page = &page{browser: b}
	case b.owns(e.TargetInfo):
		s.page = b.addPage(s, e.TargetInfo)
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
	if s.tap(e.TargetInfo.Type == "worker"); e.TargetInfo.Type != "worker" {
		s.setUpFrames(e.WaitingForDebugger)
	} else if b.options.InterceptAll {
		s.post("Target.setAutoAttach", autoAttach("worker"))
	}
	if e.TargetInfo.Type != "worker" && !b.options.LookOnly {
		go b.contained(s.watch)
	}
	s.post("Network.enable", map[string]any{"maxTotalBufferSize": 16 << 20, "maxResourceBufferSize": 2 << 20, "maxPostDataSize": maxBody})
	s.post("Runtime.runIfWaitingForDebugger", nil)
}

// owns reports whether a new window is the run's. In an attached browser the user's other tabs are not.
func (b *Browser) owns(t *proto.TargetTargetInfo) bool {
	return b.process != nil || b.options.App && isApps(t) || t.TargetID == b.wanted || slices.ContainsFunc(b.pages, func(p *page) bool { return p.target == t.OpenerID })
}

func (b *Browser) addPage(s *session, t *proto.TargetTargetInfo) *page {
	b.windows++
	p := &page{browser: b, number: b.windows, target: t.TargetID, main: s, frames: map[proto.PageFrameID]*frame{}}
	p.top().url = t.URL
	b.pages = append(b.pages, p)
	if b.current == nil || b.options.App && !b.settled {
		if b.current == nil || t.TargetID == b.wanted {
			b.current = p
		}
		return p
	}
	b.work.effect = true
	b.work.popupAsked = time.Time{}
	p.top().asked = time.Now()
	b.emit(adapters.WindowChange{Number: p.number, URL: b.work.popupURL})
	return p
}

func (s *session) setUpFrames(fresh bool) {
	b := s.page.browser
	s.post("Page.enable", nil)
	s.post("Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": agentScript, "runImmediately": true})
	s.post("Log.enable", nil)
	children := []string{"iframe", "worker"}
	if b.process == nil && b.options.InterceptAll {
		children = append(children, "service_worker")
	}
	s.post("Target.setAutoAttach", autoAttach(children...))
	// A page in an endless loop can be paused only if the debugger was on beforehand. With breakpoints off, the app's
	// own `debugger` statements do nothing.
	s.post("Debugger.enable", map[string]any{"maxScriptsCacheSize": 1})
	// A request library sends from a promise's callback, so the app's own call is only in an earlier stack.
	s.post("Debugger.setAsyncCallStackDepth", map[string]any{"maxDepth": 2})
	s.post("Debugger.setBreakpointsActive", map[string]any{"active": false})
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
	if s != s.page.main {
		return
	}
	if !b.options.LookOnly {
		s.post("Emulation.setFocusEmulationEnabled", map[string]any{"enabled": true})
	}
	if b.options.Width > 0 {
		s.post("Emulation.setDeviceMetricsOverride", metrics(b.options.Width, b.options.Height))
	}
	if b.options.IgnoreHTTPSErrors {
		s.post("Security.setIgnoreCertificateErrors", map[string]any{"ignore": true})
	}
}

func metrics(width, height int) proto.EmulationSetDeviceMetricsOverride {
	return proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: 1}
}

func (b *Browser) onDetached(_ *session, e *proto.TargetDetachedFromTarget) {
	s := b.sessions[string(e.SessionID)]
	if s == nil {
		return
	}
	s.end()
	delete(b.sessions, s.id)
	s.onContextsCleared(nil)
	b.network.forget(s)
	p := s.page
	if s != p.main {
		return
	}
	b.pages = slices.DeleteFunc(b.pages, func(other *page) bool { return other == p })
	if b.dialog.session == s {
		b.dialog = noDialog()
	}
	if len(b.pages) == 0 {
		b.lose("the browser's last window was closed")
		return
	}
	if b.current == p {
		b.current = b.pages[len(b.pages)-1]
	}
	b.work.effect = true
	b.emit(adapters.WindowChange{Number: p.number, URL: p.top().url, Closed: true})
}

func (s *session) onCrashed(*struct{}) {
	if s.background {
		return // It has only gone to sleep.
	}
	s.end()
	s.onContextsCleared(nil)
	if b := s.page.browser; s == s.page.main {
		if b.options.App {
			b.emit(adapters.Crash{What: "the renderer process of a window ended", Detail: s.page.top().url})
		}
		b.lose("the page's process crashed")
	}
}

func (s *session) onWindowOpen(e *proto.PageWindowOpen) {
	w := &s.page.browser.work
	w.effect, w.popupAsked, w.popupURL = true, time.Now(), e.URL
}

// Windows lists the run's windows.
func (b *Browser) Windows(ctx context.Context) ([]adapters.Window, error) {
	var listed proto.TargetGetTargetsResult
	if err := b.wire.call(ctx, "", "Target.getTargets", nil, &listed); err != nil {
		return nil, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	var windows []adapters.Window
	for _, p := range b.pages {
		w := adapters.Window{Number: p.number, URL: p.top().url, Current: p == b.current}
		if i := slices.IndexFunc(listed.TargetInfos, func(t *proto.TargetTargetInfo) bool { return t.TargetID == p.target }); i >= 0 {
			w.Title = listed.TargetInfos[i].Title
		}
		windows = append(windows, w)
	}
	return windows, nil
}

func (b *Browser) switchWindow(ctx context.Context, number int) error {
	b.mu.Lock()
	i := slices.IndexFunc(b.pages, func(p *page) bool { return p.number == number })
	if i < 0 {
		b.mu.Unlock()
		return errors.New("that window has closed")
	}
	b.current = b.pages[i]
	b.mu.Unlock()
	return b.page().main.call(ctx, "Page.bringToFront", nil, nil)
}
