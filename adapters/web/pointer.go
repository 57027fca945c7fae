package web

import (
	"cmp"
	"context"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// aiming says how an element must be reachable. See aim in page/aim.js.
type aiming struct {
	Ref      int  `json:"ref"`
	Field    bool `json:"field"`
	AnyState bool `json:"anyState"`
	Stay     bool `json:"stay"`
}

type aimed struct {
	adapters.Point
	Box      adapters.Rect
	Scrolled bool
	document *Document
}

// aim brings an element into view, and returns a point in the window at which the pointer hits it.
func (a *Act) aim(ctx context.Context, how aiming, at *adapters.Point) (aimed, error) {
	if at != nil {
		return aimed{Point: *at, Box: adapters.Rect{X: at.X - 10, Y: at.Y - 10, W: 20, H: 20}}, nil
	}
	d, err := holder(ctx, a.docs, how.Ref)
	target := aimed{document: d}
	if err == nil {
		err = d.Ask(ctx, "aim", how, &target)
	}
	for ; err == nil && d.parent != nil; d = d.parent {
		// Scrolling crosses into a parent's process in its own time, and clicks are routed by what was last painted.
		if d.Process != d.parent.Process {
			_ = d.parent.Ask(ctx, "nextPaint", nil, nil)
		}
		var place placement
		place, err = d.place(ctx, &target.Point)
		target.Point, target.Box = place.point(target.Point), place.rect(target.Box)
	}
	return target, err
}

// aimAndBegin aims at the action's own element, and begins the action.
func (a *Act) aimAndBegin(ctx context.Context, how aiming) (aimed, error) {
	how.Ref = a.Ref
	target, err := a.aim(ctx, how, a.At)
	if err == nil {
		a.Outcome.Box, a.Outcome.Scrolled = &target.Box, target.Scrolled
		a.Begin(ctx)
	}
	return target, err
}

func moveTo(p adapters.Point) Pointer { return Pointer{Type: "move", Point: p} }

func buttonDown(p adapters.Point, button string, count int) Pointer {
	return Pointer{Type: "down", Point: p, Button: button, Clicks: count}
}

func buttonUp(p adapters.Point, button string, count int) Pointer {
	return Pointer{Type: "up", Point: p, Button: button, Clicks: count}
}

func (a *Act) mouse(ctx context.Context, events ...Pointer) error {
	return a.Window.Context.Point(ctx, events)
}

// clickGap is the least that a hand takes between two clicks. An app may need a frame to disable its button.
const clickGap = 60 * time.Millisecond

func (a *Act) click(ctx context.Context) error {
	t, err := a.aimAndBegin(ctx, aiming{})
	if err != nil {
		return err
	}
	button := "left"
	if a.Verb == adapters.RightClick {
		button = "right"
	}
	events := []Pointer{moveTo(t.Point), buttonDown(t.Point, button, 1), buttonUp(t.Point, button, 1)}
	if a.Verb == adapters.DoubleClick {
		if err := cmp.Or(a.mouse(ctx, events...), adapters.Sleep(ctx, clickGap)); err != nil {
			return err
		}
		events = []Pointer{buttonDown(t.Point, button, 2), buttonUp(t.Point, button, 2)}
	}
	return a.mouse(ctx, events...)
}

func (a *Act) longPress(ctx context.Context) error {
	t, err := a.aimAndBegin(ctx, aiming{})
	if err == nil {
		err = a.mouse(ctx, moveTo(t.Point), buttonDown(t.Point, "left", 1))
	}
	if err == nil {
		err = adapters.Sleep(ctx, 800*time.Millisecond)
	}
	if err != nil {
		return err
	}
	return a.mouse(ctx, buttonUp(t.Point, "left", 1))
}

func (a *Act) hover(ctx context.Context) error {
	t, err := a.aimAndBegin(ctx, aiming{AnyState: true})
	if err != nil {
		return err
	}
	return a.mouse(ctx, moveTo(t.Point))
}

// drag serves both kinds: a browser turns these events into native drag and drop when the element is draggable.
func (a *Act) drag(ctx context.Context) error {
	drop := aiming{Ref: a.ToRef, AnyState: true}
	if _, err := a.aim(ctx, drop, a.ToAt); err != nil {
		return err
	}
	from, err := a.aimAndBegin(ctx, aiming{})
	if err != nil {
		return err
	}
	// While something is being dragged it covers the drop zone, so the zone is found first if it is in view.
	drop.Stay = true
	to, outOfView := a.aim(ctx, drop, a.ToAt)
	if err := a.mouse(ctx, moveTo(from.Point), buttonDown(from.Point, "left", 1)); err != nil {
		return err
	}
	at := adapters.Point{X: from.X + 6, Y: from.Y + 6}
	err = a.carry(ctx, from.Point, at, 2)
	if drop.Stay, drop.Field = false, true; err == nil && outOfView != nil {
		to, err = a.aim(ctx, drop, a.ToAt)
	}
	if err == nil {
		err, at = a.carry(ctx, at, to.Point, 8), to.Point
	}
	if err == nil {
		err = a.carry(ctx, at, at, 1) // A drop zone accepts a drop only after a second event over it.
	}
	if released := a.mouse(ctx, buttonUp(at, "left", 1)); err == nil {
		return released
	}
	return finalError{err}
}

// finalError hides an error's kind, so that an action that was partly sent is not tried again.
type finalError struct{ error }

func (a *Act) carry(ctx context.Context, from, to adapters.Point, moves int) error {
	for i := 1; i <= moves; i++ {
		part := float64(i) / float64(moves)
		at := adapters.Point{X: from.X + (to.X-from.X)*part, Y: from.Y + (to.Y-from.Y)*part}
		if err := a.mouse(ctx, Pointer{Type: "move", Point: at, Button: "left"}); err != nil {
			return err
		}
	}
	return nil
}

func (a *Act) scroll(ctx context.Context) error {
	d := a.docs[0]
	var err error
	if a.Ref != 0 {
		if d, err = holder(ctx, a.docs, a.Ref); err != nil {
			return err
		}
	}
	a.Begin(ctx)
	a.AwaitPaint()
	var scrolled bool
	if err := d.Ask(ctx, "scrollArea", map[string]any{"ref": a.Ref, "direction": a.Option}, &scrolled); err != nil || scrolled {
		return err
	}
	// Nothing scrolls natively, so the app may be listening for the wheel, as maps and custom lists do.
	page, err := a.docs[0].read(ctx, adapters.Query{Header: true})
	if err != nil {
		return err
	}
	at := aimed{Point: adapters.Point{X: page.Viewport.W / 2, Y: page.Viewport.H / 2}}
	if a.Ref != 0 {
		if at, err = a.aim(ctx, aiming{Ref: a.Ref, AnyState: true}, nil); err != nil {
			return err
		}
	}
	return a.mouse(ctx, moveTo(at.Point), Pointer{Type: "wheel", Point: at.Point, Delta: adapters.Point{
		X: map[string]float64{"left": -500, "right": 500}[a.Option],
		Y: map[string]float64{"up": -500, "down": 500, "top": -1e5, "bottom": 1e5}[a.Option],
	}})
}
