package web

import (
	"context"
	"errors"

	"github.com/uidebug/uidebug/adapters"
)

// Inspect says how a node stands, in its own frame and in those around it.
func (b *Browser) Inspect(ctx context.Context, ref int) (*adapters.Inspection, error) {
	var found *adapters.Inspection
	var in *Document
	look := func(d *Document) error {
		var here *adapters.Inspection
		err := d.Ask(ctx, "inspect", map[string]any{"ref": ref}, &here)
		if here != nil {
			found, in = here, d
		}
		return err
	}
	d, err := b.HolderOf(ctx, ref)
	if ref == 0 {
		err = b.eachShown(ctx, look)
	} else if err == nil {
		err = look(d)
	}
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, errors.New("the pointer is not on the page; give a target, or hover over one first")
	}
	for found.Node.Origin = in.Origin; in.parent != nil; in = in.parent {
		place, err := in.place(ctx, nil)
		if err != nil {
			return nil, err
		}
		if found.Node.Box = place.rect(found.Node.Box); found.Cause != adapters.CauseNone {
			continue
		}
		box := found.Node.Box
		query := map[string]any{"ref": in.owner, "at": adapters.Point{X: box.X + box.W/2, Y: box.Y + box.H/2}}
		if err := in.parent.Ask(ctx, "inspectFrame", query, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// Reacquire looks for the element in every frame.
func (b *Browser) Reacquire(ctx context.Context, was adapters.Identity) (*adapters.Reacquired, error) {
	var best *adapters.Reacquired
	err := b.eachShown(ctx, func(d *Document) error {
		var here *adapters.Reacquired
		err := d.Ask(ctx, "reacquire", was, &here)
		if here != nil && (best == nil || best.Node.Identity.Label != was.Label && here.Node.Identity.Label == was.Label && was.Tag != "body") {
			best, here.Node.Origin = here, d.Origin
		}
		return err
	})
	return best, err
}
