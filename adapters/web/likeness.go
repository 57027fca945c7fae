package web

import (
	"cmp"
	"context"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// The most of a page that a likeness pictures.
const (
	likenessWidth  = 2560
	likenessHeight = 6000
)

// Freeze has each page to come begin at the same time, and with the same luck.
func (b *Browser) Freeze(ctx context.Context, at time.Time, seed int, anew bool) (err error) {
	if b.thaw != nil {
		b.thaw()
	}
	window := b.Current().Context
	if b.thaw, err = window.Preload(ctx, page.Freeze(at, seed)); err != nil {
		return err
	}
	return cmp.Or(window.BypassCache(ctx, anew), window.Point(ctx, []Pointer{{Type: "move"}}))
}

// Likeness holds the current window still, and takes down how it looks.
func (b *Browser) Likeness(ctx context.Context, pose adapters.Pose) (*adapters.Likeness, error) {
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range docs {
		defer d.tell("unpose", nil)
		if err := d.Ask(ctx, "pose", pose, nil); fatal(err) {
			return nil, err
		}
	}
	var likeness adapters.Likeness
	if err := docs[0].Ask(ctx, "features", pose, &likeness); err != nil {
		return nil, err
	}
	window := b.Current().Context
	layout, err := window.Layout(ctx)
	if err != nil {
		return nil, err
	}
	if likeness.Area = layout.View; !pose.AsItStands {
		likeness.Area = layout.Content.Intersect(adapters.Rect{W: likenessWidth, H: likenessHeight})
	}
	c := Capture{Clip: &likeness.Area, Scale: 1 / layout.Density, PNG: true, Beyond: likeness.Area != layout.View}
	return &likeness, b.veiled(ctx, c.Beyond, func(bool) (err error) {
		likeness.Picture, err = window.Capture(ctx, c)
		return err
	})
}
