package web

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// maxFrames bounds how many frames of one page are read and waited for.
const maxFrames = 30

// Frame is a window's own frame or an iframe. Its fields are guarded by the browser's lock.
type Frame struct {
	ID, URL  string
	Document *Document

	parent string
	order  int
	// asked is when a navigation was asked for that has not begun, and may never. loading is when one began.
	asked, loading time.Time
	formGet        bool
	// awaiting is the address of a page that has been requested and has not arrived. Until it does, a browser may hold
	// back every command for the frame.
	awaiting string
}

func (w *Window) frame(id string) *Frame {
	if w.frames[id] == nil {
		w.browser.nextFrame++
		w.frames[id] = &Frame{ID: id, order: w.browser.nextFrame}
	}
	return w.frames[id]
}

func (w *Window) removeChildren(parent string) {
	for id, f := range w.frames {
		if f.parent == parent {
			w.FrameDetached(id)
		}
	}
}

// FrameAttached tells of an iframe (browsingContext.contextCreated).
func (w *Window) FrameAttached(id, parent string) { w.frame(id).parent = parent }

// FrameDetached tells that one has gone (browsingContext.contextDestroyed).
func (w *Window) FrameDetached(id string) {
	delete(w.frames, id)
	w.removeChildren(id)
}

// NavigationAsked tells that a frame may be about to get a new page. formGet marks a form with the GET method.
func (w *Window) NavigationAsked(id string, formGet bool) {
	w.browser.work.effect = true
	if f := w.frames[id]; f != nil {
		f.asked, f.formGet = time.Now(), formGet
	}
}

// LoadStarted tells that it is on its way (browsingContext.navigationStarted).
func (w *Window) LoadStarted(id string) {
	if f := w.frames[id]; f != nil {
		f.asked, f.loading = time.Time{}, time.Now()
	}
}

// LoadEnded tells that it has loaded, or never will (browsingContext.load, navigationFailed, navigationAborted).
func (w *Window) LoadEnded(id string) {
	if f := w.frames[id]; f != nil {
		f.loading, f.awaiting = time.Time{}, ""
	}
}

// Navigated tells that a frame has its new page (browsingContext.navigationCommitted).
func (w *Window) Navigated(id, parent, address, navigation string) {
	f := w.frame(id)
	f.parent, f.URL, f.awaiting, f.asked = parent, address, "", time.Time{}
	w.removeChildren(id)
	w.browser.giveUp(func(r *Request) bool {
		return r.Frame == id && r.Navigation != navigation && r.Navigation != "" || r.StartsWorker && r.window.ID == id
	})
	w.moved(f, adapters.Navigation{URL: address, FormGet: f.formGet})
}

// NavigatedWithin tells of a new address for the same page (browsingContext.fragmentNavigated, historyUpdated).
func (w *Window) NavigatedWithin(id, address string) {
	if f := w.frames[id]; f != nil {
		if f.asked = (time.Time{}); f.URL != address {
			f.URL = address
			w.moved(f, adapters.Navigation{URL: address, SameDocument: true})
		}
	}
}

func (w *Window) moved(f *Frame, n adapters.Navigation) {
	f.formGet = false
	if f == w.Top() && w.IsCurrent() && !strings.HasSuffix(n.URL, LobbyPath) {
		w.browser.work.effect = true
		w.browser.Emit(n)
	}
}

// RealmCreated tells of a frame's new document (script.realmCreated).
func (w *Window) RealmCreated(frame string, d *Document) {
	if origins := w.browser.storage.origins; isWeb(d.Origin) && len(origins) < maxFrames {
		origins[d.Origin] = true
	}
	d.browser, d.Frame = w.browser, w.frame(frame)
	d.Frame.Document = d
}

// RealmsDestroyed tells that some documents have gone (script.realmDestroyed).
func (w *Window) RealmsDestroyed(gone func(*Document) bool) {
	for _, f := range w.frames {
		if f.Document != nil && gone(f.Document) {
			f.Document = nil
		}
	}
}

// documents returns the current window's documents, its own first, and each frame's after that of its parent.
func (b *Browser) documents(ctx context.Context) ([]*Document, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 500*time.Millisecond, ErrMoved)
	defer cancel()
	var docs []*Document
	var awaiting string
	err := b.WaitFor(ctx, func() bool {
		top := b.current.Top()
		if awaiting = top.awaiting; top.Document == nil || awaiting != "" {
			return false
		}
		docs = []*Document{top.Document}
		for i := 0; i < len(docs); i++ {
			start := len(docs)
			for _, f := range b.current.frames {
				if f.parent == docs[i].Frame.ID && f.Document != nil && f.awaiting == "" {
					docs = append(docs, f.Document)
					f.Document.setParent(docs[i])
				}
			}
			slices.SortFunc(docs[start:], func(x, y *Document) int { return x.Frame.order - y.Frame.order })
		}
		return true
	})
	if err != nil && awaiting != "" && context.Cause(ctx) != nil {
		return nil, &adapters.NotReadyError{Why: "the window is still waiting for the server to send " + awaiting}
	}
	return docs[:min(len(docs), maxFrames)], err
}

// awaitsFrame reports whether one of the documents shows a frame whose server has yet to answer.
func (b *Browser) awaitsFrame(ctx context.Context, docs []*Document) bool {
	var awaited []*Document
	b.Mu.Lock()
	for _, f := range b.current.frames {
		if i := slices.IndexFunc(docs, func(d *Document) bool { return d.Frame.ID == f.parent }); i >= 0 && f.awaiting != "" {
			awaited = append(awaited, &Document{Frame: f, parent: docs[i]})
		}
	}
	b.Mu.Unlock()
	return slices.ContainsFunc(awaited, func(d *Document) bool {
		place, err := d.place(ctx, nil)
		return err == nil && place.Shown
	})
}

func (d *Document) setParent(parent *Document) {
	if d.parent != parent {
		d.parent, d.owner = parent, 0
	}
}

// placement is where a frame's content lies in its parent.
type placement struct {
	X, Y, Scale float64
	Shown       bool
	Path        []int
}

func (p placement) point(at adapters.Point) adapters.Point {
	return adapters.Point{X: p.X + at.X*p.Scale, Y: p.Y + at.Y*p.Scale}
}

func (p placement) rect(r adapters.Rect) adapters.Rect {
	return adapters.Rect{X: p.X + r.X*p.Scale, Y: p.Y + r.Y*p.Scale, W: r.W * p.Scale, H: r.H * p.Scale}
}

// place finds the frame in its parent. Given a point in the frame, it fails if something in the parent covers it.
func (d *Document) place(ctx context.Context, at *adapters.Point) (placement, error) {
	var p placement
	if d.owner == 0 {
		owner, err := d.parent.Realm.FrameElement(ctx, d.Frame.ID)
		if err == nil {
			err = d.parent.Ask(ctx, "adopt", owner, &d.owner)
		}
		if err != nil {
			return p, err
		}
	}
	query := map[string]any{"ref": d.owner}
	if at != nil {
		query["at"] = at
	}
	err := d.parent.Ask(ctx, "frameOffset", query, &p)
	return p, err
}

// holder returns the document that has the node.
func holder(ctx context.Context, docs []*Document, ref int) (*Document, error) {
	if len(docs) == 1 {
		return docs[0], nil // It will say so itself if the ref is stale.
	}
	for _, d := range docs {
		var has bool
		if err := d.Ask(ctx, "has", ref, &has); has || fatal(err) {
			return d, err
		}
	}
	return nil, adapters.ErrStale
}

// HolderOf returns the document that has a node, among those of the current window.
func (b *Browser) HolderOf(ctx context.Context, ref int) (*Document, error) {
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	return holder(ctx, docs, ref)
}
