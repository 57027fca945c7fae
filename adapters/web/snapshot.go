package web

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/uidebug/uidebug/adapters"
)

const frameLoading = "a frame of the page is still loading"

// fatal reports whether an error from one frame should end the whole call. A frame that comes or goes is left out.
func fatal(err error) bool {
	return err != nil && !errors.Is(err, ErrMoved) && !errors.Is(err, adapters.ErrStale)
}

// Snapshot reads the current window, across all its frames.
func (b *Browser) Snapshot(ctx context.Context, q adapters.Query) (*adapters.Snapshot, error) {
	for tries := 1; ; tries++ {
		snapshot, err := b.snapshot(ctx, q)
		var dialog *adapters.DialogError
		switch {
		case errors.As(err, &dialog):
			return &adapters.Snapshot{URL: Locked(b, func() string { return b.current.Top().URL }), Dialog: &dialog.Dialog}, nil
		case !errors.Is(err, ErrMoved):
			return snapshot, err
		case tries == 4:
			return nil, &adapters.NotReadyError{Why: ErrMoved.Error()}
		}
		b.delegate.CatchUp()
	}
}

func (b *Browser) snapshot(ctx context.Context, q adapters.Query) (*adapters.Snapshot, error) {
	if err := b.blockingDialog(); err != nil {
		return nil, err
	}
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	var snapshot *adapters.Snapshot
	switch {
	case q.Header:
		snapshot, err = docs[0].read(ctx, q)
	case q.Find != nil:
		snapshot, err = findAcross(ctx, docs, q)
	default:
		snapshot, err = treeAcross(ctx, docs, q)
	}
	if err != nil {
		return nil, err
	}
	if len(docs) == maxFrames {
		snapshot.Partial = "the page has more frames than are read"
	} else if q.Find != nil && b.awaitsFrame(ctx, docs) {
		snapshot.Partial = frameLoading
	}
	// The protocol's address cannot be forged by the page, and is the one that failed when Chrome shows an error page.
	b.delegate.CatchUp()
	snapshot.URL, snapshot.Document = Locked(b, func() string { return docs[0].Frame.URL }), docs[0].ID
	return snapshot, nil
}

func (d *Document) read(ctx context.Context, q adapters.Query) (*adapters.Snapshot, error) {
	var result struct {
		adapters.Snapshot
		SuspectsRoots, Parsing bool
	}
	if err := d.Ask(ctx, "snapshot", q, &result); err != nil {
		return nil, err
	}
	missed := q.Find != nil && q.Find.Ref == 0 && len(result.Nodes) == 0
	if (result.SuspectsRoots || missed) && d.adoptClosedRoots(ctx) {
		return d.read(ctx, q)
	}
	if result.Parsing {
		result.Partial = "the page is still loading"
	}
	return &result.Snapshot, nil
}

func treeAcross(ctx context.Context, docs []*Document, q adapters.Query) (*adapters.Snapshot, error) {
	start := docs[0]
	from := map[*Document]int{}
	if ref := max(q.Root, q.From); ref != 0 {
		d, err := holder(ctx, docs, ref)
		if err != nil {
			return nil, err
		}
		if q.Root != 0 {
			start = d
		}
		// To resume inside a frame, each document above it resumes at the frame's element.
		for from[d] = q.From; q.From != 0 && d.parent != nil; d = d.parent {
			if _, err := d.place(ctx, nil); err != nil {
				return nil, err
			}
			from[d.parent] = d.owner
		}
	}
	return start.tree(ctx, docs, q, from)
}

// tree reads d's tree, with that of each of its frames below the frame's element.
func (d *Document) tree(ctx context.Context, docs []*Document, q adapters.Query, from map[*Document]int) (*adapters.Snapshot, error) {
	q.From = from[d]
	snapshot, err := d.read(ctx, q)
	if err != nil {
		return nil, err
	}
	q.Root = 0
	for _, child := range docs {
		if child.parent != d {
			continue
		}
		place, err := child.place(ctx, nil)
		at := slices.IndexFunc(snapshot.Nodes, func(n adapters.Node) bool { return n.Ref == child.owner && n.Role == "iframe" })
		var inner *adapters.Snapshot
		if err == nil && at >= 0 && place.Shown {
			inner, err = child.tree(ctx, docs, q, from)
		}
		if fatal(err) {
			return nil, err
		}
		if inner == nil {
			continue
		}
		for i := range inner.Nodes {
			inner.Nodes[i].Depth += snapshot.Nodes[at].Depth + 1
			inner.Nodes[i].Box = place.rect(inner.Nodes[i].Box)
		}
		if inner.Next != 0 {
			snapshot.Nodes, snapshot.Next = snapshot.Nodes[:at+1], inner.Next
		}
		snapshot.Nodes = slices.Insert(snapshot.Nodes, at+1, inner.Nodes...)
	}
	return snapshot, nil
}

func findAcross(ctx context.Context, docs []*Document, q adapters.Query) (*adapters.Snapshot, error) {
	snapshot, err := docs[0].find(ctx, docs, q)
	if err == nil && q.Find.Focused && len(snapshot.Nodes) > 1 {
		snapshot.Nodes = snapshot.Nodes[len(snapshot.Nodes)-1:]
	}
	return snapshot, err
}

// find searches d and then its frames, and puts what a frame returns in terms of d.
func (d *Document) find(ctx context.Context, docs []*Document, q adapters.Query) (*adapters.Snapshot, error) {
	snapshot, err := d.read(ctx, q)
	if err != nil {
		return nil, err
	}
	for i := range snapshot.Nodes {
		snapshot.Nodes[i].Origin = d.Origin
	}
	for _, child := range docs {
		if child.parent != d || q.Find.At != nil {
			continue
		}
		inner, err := child.findAsFrame(ctx, docs, q, snapshot.Nodes)
		if fatal(err) {
			return nil, err
		}
		if inner != nil {
			snapshot.Nodes, snapshot.Next = append(snapshot.Nodes, inner.Nodes...), max(snapshot.Next, inner.Next)
			snapshot.Partial = cmp.Or(snapshot.Partial, inner.Partial)
		}
	}
	return snapshot, nil
}

func (d *Document) findAsFrame(ctx context.Context, docs []*Document, q adapters.Query, inParent []adapters.Node) (*adapters.Snapshot, error) {
	place, err := d.place(ctx, nil)
	if err != nil {
		return nil, err
	}
	find := *q.Find
	if find.Focused && !slices.ContainsFunc(inParent, func(n adapters.Node) bool { return n.Ref == d.owner }) {
		return &adapters.Snapshot{}, nil
	}
	if slices.Contains(place.Path, find.Within) {
		find.Within = 0
	}
	q.Find = &find
	inner, err := d.find(ctx, docs, q)
	if err != nil {
		return nil, err
	}
	if !place.Shown {
		inner.Partial = ""
	} else if inner.Partial != "" {
		inner.Partial = frameLoading
	}
	for i := range inner.Nodes {
		n := &inner.Nodes[i]
		n.Box, n.Path, n.Hidden = place.rect(n.Box), slices.Concat(place.Path, n.Path), n.Hidden || !place.Shown
	}
	return inner, nil
}

// HTML returns the markup of an element, or of the window's document.
func (b *Browser) HTML(ctx context.Context, ref int) (string, error) {
	if b.options.LookOnly {
		return "", adapters.ErrLookOnly
	}
	docs, err := b.documents(ctx)
	if err != nil {
		return "", err
	}
	d := docs[0]
	if ref != 0 {
		if d, err = holder(ctx, docs, ref); err != nil {
			return "", err
		}
	}
	var html string
	err = d.Ask(ctx, "markup", map[string]any{"ref": ref}, &html)
	return html, err
}
