package web

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"slices"

	"github.com/uidebug/uidebug/adapters"
)

// LookOnlyCapabilities lists the extras of a browser that only looks.
func LookOnlyCapabilities() []adapters.Capability {
	return slices.DeleteFunc(Capabilities(), func(c adapters.Capability) bool {
		return slices.Contains([]adapters.Capability{adapters.CanStorage, adapters.CanEval, adapters.CanProfile, adapters.CanHTML, adapters.CanHold, adapters.CanEmulate, adapters.CanDebug}, c)
	})
}

// hideFields paints over the fields that have something in them. shown is the part of the viewport that the picture has.
func (b *Browser) hideFields(ctx context.Context, picture []byte, shown adapters.Rect) ([]byte, error) {
	if !b.options.LookOnly {
		return picture, nil
	}
	top := Locked(b, func() *Document { return b.current.Top().Document })
	if top == nil {
		return nil, ErrMoved
	}
	var boxes []adapters.Rect
	if err := top.Ask(ctx, "filledBoxes", nil, &boxes); err != nil {
		return nil, err
	}
	decoded, format, err := image.Decode(bytes.NewReader(picture))
	if err != nil {
		return nil, err
	}
	covered := image.NewRGBA(decoded.Bounds())
	draw.Draw(covered, covered.Rect, decoded, image.Point{}, draw.Src)
	scale := float64(covered.Rect.Dx()) / shown.W
	for _, r := range boxes {
		x, y := r.X-shown.X, r.Y-shown.Y
		draw.Draw(covered, image.Rect(int(x*scale), int(y*scale), int((x+r.W)*scale), int((y+r.H)*scale)), image.NewUniform(color.Gray{Y: 120}), image.Point{}, draw.Src)
	}
	var encoded bytes.Buffer
	if format == "png" {
		err = png.Encode(&encoded, covered)
	} else {
		err = jpeg.Encode(&encoded, covered, &jpeg.Options{Quality: 80})
	}
	return encoded.Bytes(), err
}

// portraitAsItStands is Portrait without scrolling, and so only of what is in view.
func (b *Browser) portraitAsItStands(ctx context.Context, ref int) (*adapters.Portrait, error) {
	page, err := b.Snapshot(ctx, adapters.Query{Find: &adapters.Find{Ref: ref}})
	if err != nil {
		return nil, err
	}
	if len(page.Nodes) == 0 || page.Nodes[0].Box.Intersect(adapters.Rect{W: page.Viewport.W, H: page.Viewport.H}).W == 0 {
		return nil, adapters.ErrStale
	}
	data, err := b.Screenshot(ctx, adapters.Shot{Quality: 90})
	return &adapters.Portrait{Frame: adapters.Frame{Data: data, Width: page.Viewport.W}, Box: page.Nodes[0].Box}, err
}
