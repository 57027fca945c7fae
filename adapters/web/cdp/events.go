package cdp

import "encoding/json"

// handler deals with one protocol event, with the browser's lock held. s is nil for the browser's own events.
type handler func(b *Browser, s *session, params json.RawMessage)

// on makes a handler from a method of a session.
func on[E any](f func(*session, *E)) handler {
	return onBrowser(func(_ *Browser, s *session, e *E) {
		if s != nil {
			f(s, e)
		}
	})
}

// inWindow leaves out the events of a worker that belongs to no window.
func inWindow(h handler) handler {
	return func(b *Browser, s *session, params json.RawMessage) {
		if s != nil && s.window != nil {
			h(b, s, params)
		}
	}
}

func onBrowser[E any](f func(*Browser, *session, *E)) handler {
	return func(b *Browser, s *session, params json.RawMessage) {
		var e E
		if json.Unmarshal(params, &e) == nil {
			f(b, s, &e)
		}
	}
}

var handlers = map[string]handler{
	"Target.attachedToTarget":            onBrowser((*Browser).onAttached),
	"Target.detachedFromTarget":          onBrowser((*Browser).onDetached),
	"Inspector.targetCrashed":            on((*session).onCrashed),
	"Inspector.targetReloadedAfterCrash": on((*session).onRestarted),

	"Page.frameAttached":                on((*session).onFrameAttached),
	"Page.frameDetached":                on((*session).onFrameDetached),
	"Page.frameRequestedNavigation":     on((*session).onNavigationRequested),
	"Page.frameStartedLoading":          on((*session).onStartedLoading),
	"Page.frameStoppedLoading":          on((*session).onStoppedLoading),
	"Page.frameNavigated":               on((*session).onNavigated),
	"Page.navigatedWithinDocument":      on((*session).onNavigatedWithin),
	"Runtime.executionContextCreated":   on((*session).onContextCreated),
	"Runtime.executionContextDestroyed": on((*session).onContextDestroyed),
	"Runtime.executionContextsCleared":  on((*session).onContextsCleared),

	"Page.windowOpen":              on((*session).onWindowOpen),
	"Page.javascriptDialogOpening": on((*session).onDialogOpened),
	"Page.javascriptDialogClosed":  on((*session).onDialogClosed),
	"Page.fileChooserOpened":       on((*session).onFileChooser),
	"Page.screencastFrame":         on((*session).onScreencastFrame),
	"Browser.downloadWillBegin":    onBrowser((*Browser).onDownloadBegins),
	"Browser.downloadProgress":     onBrowser((*Browser).onDownloadProgress),

	"Runtime.consoleAPICalled": on((*session).onConsole),
	"Runtime.exceptionThrown":  on((*session).onException),
	"Runtime.exceptionRevoked": on((*session).onExceptionRevoked),
	"Log.entryAdded":           on((*session).onLogEntry),
	"Debugger.paused":          on((*session).onPaused),
	"Debugger.resumed":         on((*session).onResumed),
	"Debugger.scriptParsed":    on((*session).onScriptParsed),
	"CSS.styleSheetAdded":      on((*session).onSheetAdded),
	"Tracing.tracingComplete":  on((*session).onTraceComplete),

	"Fetch.requestPaused":                onBrowser((*Browser).onRequestPaused),
	"Fetch.authRequired":                 onBrowser((*Browser).onAuthRequired),
	"DOMStorage.domStorageItemAdded":     on((*session).onStored),
	"DOMStorage.domStorageItemUpdated":   on((*session).onStored),
	"Runtime.bindingCalled":              on((*session).onTap),
	"Network.requestWillBeSentExtraInfo": on((*session).onCookies),
	"Network.responseReceivedExtraInfo":  on((*session).onCookies),
	"Network.requestWillBeSent":          inWindow(on((*session).onRequest)),
	"Network.responseReceived":           on((*session).onResponse),
	"Network.loadingFinished":            on((*session).onLoaded),
	"Network.loadingFailed":              on((*session).onFailed),
	"Network.webSocketCreated":           on(socketEvent("open")),
	"Network.webSocketFrameSent":         on(socketEvent("sent")),
	"Network.webSocketFrameReceived":     on(socketEvent("received")),
	"Network.webSocketFrameError":        on(socketEvent("error")),
	"Network.webSocketClosed":            on(socketEvent("closed")),
}

func (b *Browser) readEvents() {
	for {
		select {
		case <-b.caughtUp:
		case e, open := <-b.wire.client.Event():
			b.Mu.Lock()
			if !open {
				b.Lose("the browser crashed or was closed")
				b.Mu.Unlock()
				return
			}
			if handle := handlers[e.Method]; handle != nil {
				b.Contained(func() { handle(b, b.sessions[e.SessionID], e.Params) })
				b.Announce()
			}
			b.Mu.Unlock()
		}
	}
}
