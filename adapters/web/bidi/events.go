package bidi

import (
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

// frame is a browsing context. It is guarded by the browser's lock.
type frame struct {
	id     string
	window *web.Window
	parent *frame
	realm  *realm
	// leaving is set while its document is about to be replaced.
	leaving bool
}

// handler deals with one event, with the browser's lock held.
type handler func(b *Browser, params json.RawMessage)

func on[E any](f func(*Browser, *E)) handler {
	return func(b *Browser, params json.RawMessage) {
		var e E
		if json.Unmarshal(params, &e) == nil {
			f(b, &e)
		}
	}
}

// frameEvent has the fields of all events about one frame.
type frameEvent struct {
	Context, Parent, URL, Navigation    string
	Realm, Origin, Type, Sandbox        string
	Message, DefaultValue               string
	SuggestedFilename, Filepath, Status string
	Element                             node
}

// inFrame leaves out the events of a context that is none of the run's.
func inFrame(f func(*Browser, *frame, *frameEvent)) handler {
	return on(func(b *Browser, e *frameEvent) {
		if in := b.frames[e.Context]; in != nil {
			f(b, in, e)
		}
	})
}

var handlers = map[string]handler{
	"browsingContext.contextCreated":      on(func(b *Browser, e *frameEvent) { b.found(e.Context, e.Parent, e.URL) }),
	"browsingContext.contextDestroyed":    inFrame((*Browser).onDestroyed),
	"browsingContext.navigationStarted":   inFrame((*Browser).onLoadStarted),
	"browsingContext.navigationCommitted": inFrame((*Browser).onCommitted),
	"browsingContext.navigationFailed":    inFrame((*Browser).onLoadEnded),
	"browsingContext.load":                inFrame((*Browser).onLoadEnded),
	"browsingContext.fragmentNavigated":   inFrame((*Browser).onMovedWithin),
	"browsingContext.historyUpdated":      inFrame((*Browser).onMovedWithin),
	"browsingContext.userPromptOpened":    inFrame((*Browser).onPrompt),
	"browsingContext.userPromptClosed":    inFrame(func(_ *Browser, f *frame, _ *frameEvent) { f.window.DialogClosed() }),
	"browsingContext.downloadWillBegin":   on((*Browser).onDownloadBegins),
	"browsingContext.downloadEnd":         on((*Browser).onDownloadEnds),
	"input.fileDialogOpened":              inFrame((*Browser).onPicker),

	"script.realmCreated":   inFrame((*Browser).onRealmCreated),
	"script.realmDestroyed": on((*Browser).onRealmDestroyed),
	"script.message":        on((*Browser).onMessage),
	"log.entryAdded":        on((*Browser).onLogEntry),

	"network.beforeRequestSent": on((*Browser).onRequest),
	"network.responseStarted":   on((*Browser).onResponse),
	"network.responseCompleted": on((*Browser).onLoaded),
	"network.fetchError":        on((*Browser).onFailed),
	"network.authRequired":      on((*Browser).onAuthRequired),
}

func (b *Browser) readEvents() {
	for events := b.wire.take(); events != nil; events = b.wire.take() {
		for _, e := range events {
			if e.passed != nil {
				close(e.passed)
			} else if handle := handlers[e.Method]; handle != nil {
				b.Contained(func() {
					b.Mu.Lock()
					defer b.Mu.Unlock()
					handle(b, e.Params)
					b.Announce()
				})
			}
		}
	}
	b.Mu.Lock()
	defer b.Mu.Unlock()
	b.Lose("the browser has closed")
}

// meanwhile lets go of the lock while a handler waits for the browser. Later events wait too, and so stay in order.
func (b *Browser) meanwhile(ask func(ctx context.Context)) {
	b.Mu.Unlock()
	defer b.Mu.Lock()
	ctx, cancel := context.WithTimeout(b.Alive(), callLimit)
	defer cancel()
	ask(ctx)
}

// found returns the frame with an id, which may be new.
func (b *Browser) found(id, parent, address string) *frame {
	f := &frame{id: id, parent: b.frames[parent]}
	switch {
	case b.frames[id] != nil:
		return b.frames[id]
	case f.parent != nil:
		f.window = f.parent.window
		f.window.FrameAttached(id, parent)
	case parent != "":
		return nil
	case b.settled:
		f.window = b.WindowOpened(id, address, &window{Browser: b, id: id})
	default:
		f.window = b.WindowFound(id, address, &window{Browser: b, id: id}, false)
	}
	b.frames[id] = f
	return f
}

func (b *Browser) onDestroyed(f *frame, _ *frameEvent) {
	if b.forget(f); f.parent == nil {
		f.window.Closed()
	} else {
		f.window.FrameDetached(f.id)
	}
}

func (b *Browser) forget(f *frame) {
	for _, child := range b.frames {
		if child.parent == f {
			b.forget(child)
		}
	}
	f.dropRealm()
	b.ProcessGone(f)
	delete(b.frames, f.id)
}

func (f *frame) dropRealm() {
	if r := f.realm; r != nil {
		r.end(web.ErrMoved)
		f.window.RealmsDestroyed(func(d *web.Document) bool { return d.ID == r.id })
	}
	f.realm = nil
}

func (b *Browser) onLoadStarted(f *frame, _ *frameEvent) {
	f.leaving = true
	f.window.LoadStarted(f.id)
}

func (b *Browser) onLoadEnded(f *frame, _ *frameEvent) {
	f.leaving = false
	f.window.LoadEnded(f.id)
}

func (b *Browser) onMovedWithin(f *frame, e *frameEvent) { f.window.NavigatedWithin(f.id, e.URL) }

func (b *Browser) onCommitted(f *frame, e *frameEvent) {
	parent := ""
	if f.parent != nil {
		parent = f.parent.id
	}
	f.window.Navigated(f.id, parent, shownAddress(e.URL), e.Navigation)
}

// shownAddress returns the address that one of Firefox's error pages stands for, and any other as it is.
func shownAddress(address string) string {
	if name, query, _ := strings.Cut(address, "?"); slices.Contains([]string{"about:neterror", "about:certerror"}, name) {
		if values, _ := url.ParseQuery(query); values.Has("u") {
			return values.Get("u")
		}
	}
	return address
}

func (b *Browser) onRealmCreated(f *frame, e *frameEvent) {
	if e.Type != "window" || e.Sandbox != "" {
		return
	}
	f.dropRealm()
	f.leaving, f.realm = false, &realm{Browser: b, id: e.Realm, frame: f.id}
	f.realm.alive, f.realm.end = context.WithCancelCause(b.Alive())
	f.window.RealmCreated(f.id, &web.Document{ID: e.Realm, Origin: e.Origin, Process: b, Realm: f.realm})
}

func (b *Browser) onRealmDestroyed(e *frameEvent) {
	for _, f := range b.frames {
		if f.realm != nil && f.realm.id == e.Realm {
			f.dropRealm()
		}
	}
}

func (b *Browser) onPrompt(f *frame, e *frameEvent) {
	f.window.DialogOpened(web.Prompt{
		Dialog: adapters.Dialog{Kind: e.Type, Message: e.Message}, Preset: e.DefaultValue,
		Answer: func(ctx context.Context, accept bool, text string) error {
			return b.wire.call(ctx, "browsingContext.handleUserPrompt", object{"context": f.id, "accept": accept, "userText": text}, nil)
		},
	})
}

func (b *Browser) onPicker(f *frame, e *frameEvent) {
	b.PickerOpened(func(ctx context.Context, path string) error { return b.setFile(ctx, f.id, e.Element, path) })
}

type scriptMessage struct {
	Channel string
	Data    struct{ Value string }
	Source  source
}

// source is the document that something came from.
type source struct{ Context, Realm string }

// isLeft reports whether a document has gone, or is about to.
func (b *Browser) isLeft(s source) bool {
	f := b.frames[s.Context]
	left := f == nil || f.realm == nil || f.realm.id != s.Realm
	for ; f != nil && !left; f = f.parent {
		left = f.leaving
	}
	return left
}

func (b *Browser) onMessage(e *scriptMessage) {
	switch said := json.RawMessage(e.Data.Value); e.Channel {
	case hostChannel:
		on(func(b *Browser, news *hostNews) { b.onHostNews(*news) })(b, said)
	case probeChannel:
		on(func(b *Browser, news *probeNews) { b.onProbeNews(e.Source, news) })(b, said)
	case tapChannel:
		// A ruling is for this realm alone, and not for the next in its frame.
		b.Tapped(e.Data.Value, func(script string) {
			b.wire.post("script.evaluate", object{"expression": script, "target": object{"realm": e.Source.Realm}, "awaitPromise": false})
		})
	}
}
