package browser

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// maxFrames bounds how many frames of one page are read and waited for.
const maxFrames = 30

// frame is the page's own frame or an iframe. Its fields are guarded by the browser's lock.
type frame struct {
	id, parent proto.PageFrameID
	order      int
	url        string
	document   *document
	// asked is when a navigation was asked for that has not begun, and may never. loading is when one began.
	asked, loading time.Time
	formGet        bool
	// awaiting is the address of a page that has been requested and has not arrived. Until it does, Chrome holds back
	// every command for the frame.
	awaiting string
}

// document is the content of a frame, with the agent in it.
type document struct {
	session   *session
	frame     *frame
	contextID proto.RuntimeExecutionContextID
	uniqueID  string
	origin    string

	// The rest is touched only by the call in progress.

	// parent and owner are the document and the ref of the iframe element that holds this one, once they are known.
	parent        *document
	owner         int
	searchedRoots bool
}

func (p *page) frame(id proto.PageFrameID) *frame {
	f := p.frames[id]
	if f == nil {
		p.browser.nextFrame++
		f = &frame{id: id, order: p.browser.nextFrame}
		p.frames[id] = f
	}
	return f
}

func (p *page) removeChildren(parent proto.PageFrameID) {
	for id, f := range p.frames {
		if f.parent == parent {
			delete(p.frames, id)
			p.removeChildren(id)
		}
	}
}

// readFrameTree learns of the frames that were there before we attached.
func (s *session) readFrameTree() {
	var result proto.PageGetFrameTreeResult
	if s.call(s.alive, "Page.getFrameTree", nil, &result) != nil {
		return
	}
	s.page.browser.mu.Lock()
	defer s.page.browser.mu.Unlock()
	for queue := []*proto.PageFrameTree{result.FrameTree}; len(queue) > 0; queue = queue[1:] {
		s.page.frame(queue[0].Frame.ID).parent = queue[0].Frame.ParentID
		queue = append(queue, queue[0].ChildFrames...)
	}
}

func (s *session) onFrameAttached(e *proto.PageFrameAttached) {
	s.page.frame(e.FrameID).parent = e.ParentFrameID
}

func (s *session) onFrameDetached(e *proto.PageFrameDetached) {
	if e.Reason != proto.PageFrameDetachedReasonSwap {
		delete(s.page.frames, e.FrameID)
		s.page.removeChildren(e.FrameID)
	}
}

func (s *session) onNavigationRequested(e *proto.PageFrameRequestedNavigation) {
	w := &s.page.browser.work
	w.effect = true
	if e.Disposition != proto.PageClientNavigationDispositionCurrentTab {
		w.popupAsked, w.popupURL = time.Now(), e.URL
	} else if f := s.page.frames[e.FrameID]; f != nil {
		f.asked, f.formGet = time.Now(), e.Reason == proto.PageClientNavigationReasonFormSubmissionGet
	}
}

func (s *session) onStartedLoading(e *proto.PageFrameStartedLoading) {
	if f := s.page.frames[e.FrameID]; f != nil {
		f.asked, f.loading = time.Time{}, time.Now()
	}
}

func (s *session) onStoppedLoading(e *proto.PageFrameStoppedLoading) {
	if f := s.page.frames[e.FrameID]; f != nil {
		f.loading, f.awaiting = time.Time{}, ""
	}
}

func (s *session) onNavigated(e *proto.PageFrameNavigated) {
	f := s.page.frame(e.Frame.ID)
	f.parent, f.url, f.awaiting, f.asked = e.Frame.ParentID, e.Frame.URL+e.Frame.URLFragment, "", time.Time{}
	if e.Frame.UnreachableURL != "" {
		f.url = e.Frame.UnreachableURL
	}
	s.page.removeChildren(f.id)
	s.page.browser.network.abandon(s.page.browser, f.id, e.Frame.LoaderID)
	s.page.moved(f, adapters.Navigation{URL: f.url, FormGet: f.formGet})
}

func (s *session) onNavigatedWithin(e *proto.PageNavigatedWithinDocument) {
	if f := s.page.frames[e.FrameID]; f != nil {
		f.asked = time.Time{}
		if f.url != e.URL {
			f.url = e.URL
			s.page.moved(f, adapters.Navigation{URL: f.url, SameDocument: true})
		}
	}
}

func (p *page) moved(f *frame, n adapters.Navigation) {
	f.formGet = false
	if f == p.top() && p == p.browser.current && !strings.HasSuffix(n.URL, lobbyPath) {
		p.browser.work.effect = true
		p.browser.emit(n)
	}
}

type contextCreated struct {
	Context struct {
		ID               proto.RuntimeExecutionContextID
		UniqueID, Origin string
		AuxData          struct {
			IsDefault bool
			FrameID   proto.PageFrameID
		}
	}
}

func (s *session) onContextCreated(e *contextCreated) {
	if e.Context.AuxData.IsDefault || e.Context.AuxData.FrameID == "" {
		s.contexts = append(s.contexts[max(0, len(s.contexts)-4*maxFrames):], e.Context.ID)
	}
	if c := e.Context; c.AuxData.IsDefault && c.AuxData.FrameID != "" {
		if origins := s.page.browser.storage.origins; isWeb(c.Origin) && len(origins) < maxFrames {
			origins[c.Origin] = true
		}
		f := s.page.frame(c.AuxData.FrameID)
		f.document = &document{session: s, frame: f, contextID: c.ID, uniqueID: c.UniqueID, origin: c.Origin}
	}
}

func (s *session) onContextDestroyed(e *proto.RuntimeExecutionContextDestroyed) {
	for _, f := range s.page.frames {
		if f.document != nil && f.document.uniqueID == e.ExecutionContextUniqueID {
			f.document = nil
		}
	}
}

func (s *session) onContextsCleared(*struct{}) {
	for _, f := range s.page.frames {
		if f.document != nil && f.document.session == s {
			f.document = nil
		}
	}
	s.debugger.scripts, s.contexts = nil, nil
}

// documents returns the current window's documents, its own first, and each frame's after that of its parent.
func (b *Browser) documents(ctx context.Context) ([]*document, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, 500*time.Millisecond, errMoved)
	defer cancel()
	var docs []*document
	var awaiting string
	err := b.waitFor(ctx, func() bool {
		top := b.current.top()
		if awaiting = top.awaiting; top.document == nil || awaiting != "" {
			return false
		}
		docs = []*document{top.document}
		for i := 0; i < len(docs); i++ {
			start := len(docs)
			for _, f := range b.current.frames {
				if f.parent == docs[i].frame.id && f.document != nil && f.awaiting == "" {
					docs = append(docs, f.document)
					f.document.setParent(docs[i])
				}
			}
			slices.SortFunc(docs[start:], func(x, y *document) int { return x.frame.order - y.frame.order })
		}
		return true
	})
	if err != nil && awaiting != "" && context.Cause(ctx) != nil {
		return nil, &adapters.NotReadyError{Why: "the window is still waiting for the server to send " + awaiting}
	}
	return docs[:min(len(docs), maxFrames)], err
}

// awaitsFrame reports whether one of the documents shows a frame whose server has yet to answer.
func (b *Browser) awaitsFrame(ctx context.Context, docs []*document) bool {
	var awaited []*document
	b.mu.Lock()
	for _, f := range b.current.frames {
		if i := slices.IndexFunc(docs, func(d *document) bool { return d.frame.id == f.parent }); i >= 0 && f.awaiting != "" {
			awaited = append(awaited, &document{frame: f, parent: docs[i]})
		}
	}
	b.mu.Unlock()
	return slices.ContainsFunc(awaited, func(d *document) bool {
		place, err := d.place(ctx, nil)
		return err == nil && place.Shown
	})
}

func (d *document) setParent(parent *document) {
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
func (d *document) place(ctx context.Context, at *adapters.Point) (placement, error) {
	var p placement
	if d.owner == 0 {
		var owner proto.DOMGetFrameOwnerResult
		err := d.parent.call(ctx, "DOM.getFrameOwner", proto.DOMGetFrameOwner{FrameID: d.frame.id}, &owner)
		if err == nil {
			d.owner, err = d.parent.adopt(ctx, owner.BackendNodeID)
		}
		if err != nil {
			return p, err
		}
	}
	query := map[string]any{"ref": d.owner}
	if at != nil {
		query["at"] = at
	}
	err := d.parent.ask(ctx, "frameOffset", query, &p)
	return p, err
}

// holder returns the document that has the node.
func holder(ctx context.Context, docs []*document, ref int) (*document, error) {
	if len(docs) == 1 {
		return docs[0], nil // It will say so itself if the ref is stale.
	}
	for _, d := range docs {
		var has bool
		if err := d.ask(ctx, "has", ref, &has); has || fatal(err) {
			return d, err
		}
	}
	return nil, adapters.ErrStale
}
