package web

import (
	"context"

	"github.com/uidebug/uidebug/adapters"
)

// maxHeight is the most that a browser draws in one piece.
const maxHeight = 16000

// leastScale is how far a picture of a whole page may be scaled down, and its text still be read.
const leastScale = 0.5

// Frame returns a picture of the current window as it was last painted.
func (b *Browser) Frame(ctx context.Context) (frame adapters.Frame) {
	err := b.veiled(ctx, false, func(stale bool) (err error) {
		window := b.Current().Context
		// The film lags behind the page, and a screenshot waits until the page as it is has been drawn.
		if stale {
			if _, err := window.Capture(ctx, Capture{Scale: 1, Quality: 1}); err != nil {
				return err
			}
		}
		frame, err = window.Film(ctx)
		return err
	})
	if err != nil {
		return adapters.Frame{}
	}
	frame.Data, _ = b.hideFields(ctx, frame.Data, adapters.Rect{W: frame.Width})
	return frame
}

// Screenshot takes a new picture of the current window.
func (b *Browser) Screenshot(ctx context.Context, shot adapters.Shot) (picture []byte, err error) {
	window := b.Current().Context
	layout, err := window.Layout(ctx)
	if err != nil {
		return nil, err
	}
	view, clip, c := layout.View, layout.View, Capture{Scale: 1, PNG: shot.PNG, Quality: shot.Quality}
	if r := shot.Clip; r != nil {
		c.Beyond = r.X < 0 || r.Y < 0 || r.X+r.W > view.W || r.Y+r.H > view.H
		clip = adapters.Rect{X: max(0, view.X+r.X), Y: max(0, view.Y+r.Y), W: max(1, r.W), H: max(1, r.H)}
	} else if shot.FullPage {
		clip, c.Beyond = adapters.Rect{W: layout.Content.W, H: min(layout.Content.H, maxHeight)}, true
		if shot.MaxSide > 0 {
			clip.H = min(clip.H, float64(shot.MaxSide)/leastScale)
		}
		// Of a longer page, it is the part from the viewport on.
		if clip.Y = min(view.Y, layout.Content.H-clip.H); shot.Part != nil {
			*shot.Part = adapters.Part{From: clip.Y, To: clip.Y + clip.H, Of: layout.Content.H}
		}
	}
	if longest := max(clip.W, clip.H) * layout.Density; shot.MaxSide > 0 && longest > float64(shot.MaxSide) {
		c.Scale = float64(shot.MaxSide) / longest
	}
	if shot.Clip != nil || shot.FullPage || c.Scale != 1 {
		c.Clip = &clip
	}
	err = b.veiled(ctx, c.Beyond, func(bool) (err error) {
		picture, err = window.Capture(ctx, c)
		return err
	})
	if err != nil {
		return nil, err
	}
	return b.hideFields(ctx, picture, adapters.Rect{X: clip.X - view.X, Y: clip.Y - view.Y, W: clip.W})
}
