package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// aiming says how an element must be reachable. See aim in page/aim.js.
type aiming struct {
	Ref      int    `json:"ref"`
	Field    bool   `json:"field"`
	AnyState bool   `json:"anyState"`
	Stay     bool   `json:"stay"`
	Part     string `json:"part"`
	Press    bool   `json:"press"`
}

type aimed struct {
	adapters.Point
	Box      adapters.Rect
	Scrolled bool
	// Heeds is set if a script hears of the pointer's coming.
	Heeds    bool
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

// aimPress is aimAndBegin for a press, which the page keeps from whatever comes between as the pointer arrives. Only
// where a script hears of that is it given time to answer first.
func (a *Act) aimPress(ctx context.Context) (aimed, error) {
	t, err := a.aimAndBegin(ctx, aiming{Press: true})
	// What is in the way may yield to the pointer, and a control may take presses only while its row is pointed at.
	if blocked := (*adapters.BlockedError)(nil); errors.As(err, &blocked) && !a.begun {
		if near, err := a.aim(ctx, aiming{Ref: a.Ref, Part: "revealer", AnyState: true, Field: true, Stay: true}, nil); err == nil && a.mouse(ctx, moveTo(near.Point)) == nil {
			_ = near.document.Ask(ctx, "keepPace", 0, nil)
		}
		t, err = a.aimAndBegin(ctx, aiming{Press: true})
	}
	if err != nil || t.document == nil {
		return t, err
	}
	d := t.document
	if t.Heeds {
		if err := cmp.Or(a.mouse(ctx, moveTo(t.Point)), d.Ask(ctx, "keepPace", 0, nil)); err != nil {
			return t, err
		}
	}
	a.then = func(ctx context.Context) {
		var stopped bool
		if a.isAtHand(d) && d.Ask(ctx, "endPress", nil, &stopped) == nil && stopped {
			a.unsent = &adapters.NotReadyError{Why: "something else came under the pointer as it arrived"}
		} else if !a.Outcome.Effect && a.Linger > 0 {
			a.Outcome.Effect = a.reachedOthers(ctx)
		}
	}
	return t, nil
}

// isAtHand reports whether a document would answer at once.
func (a *Act) isAtHand(d *Document) bool {
	b := a.browser
	return Locked(b, func() bool { return d.Frame.Document == d && d.Frame.awaiting == "" && b.dialog.window == nil })
}

// reachedOthers reports whether another window has changed, or been told something, since the action began.
func (a *Act) reachedOthers(ctx context.Context) bool {
	b := a.browser
	var others []*Document
	b.Mu.Lock()
	started := b.work.started
	for _, w := range b.windows {
		if d := w.Top().Document; w != a.Window && d != nil && !w.Paused {
			others = append(others, d)
		}
	}
	b.Mu.Unlock()
	return slices.ContainsFunc(others, func(d *Document) bool {
		var ago float64
		return a.isAtHand(d) && d.Ask(ctx, "sinceStirred", nil, &ago) == nil && ago < float64(time.Since(started).Milliseconds())
	})
}

func moveTo(p adapters.Point) Pointer { return Pointer{Type: "move", Point: p} }

func buttonDown(p adapters.Point, button string, count int) Pointer {
	return Pointer{Type: "down", Point: p, Button: button, Clicks: count}
}

func buttonUp(p adapters.Point, button string, count int) Pointer {
	return Pointer{Type: "up", Point: p, Button: button, Clicks: count}
}

// IsClick reports whether events are a whole, plain click, which on a touch screen is a tap.
func IsClick(events []Pointer) bool {
	at := events[0].Point
	return slices.Equal(events, []Pointer{moveTo(at), buttonDown(at, "left", 1), buttonUp(at, "left", 1)})
}

func (a *Act) mouse(ctx context.Context, events ...Pointer) error {
	return a.Window.Context.Point(ctx, events)
}

// ClickGap is the least that a hand takes between two clicks. An app may need a frame to disable its button.
const ClickGap = 60 * time.Millisecond

func (a *Act) click(ctx context.Context) error {
	t, err := a.aimPress(ctx)
	if err != nil {
		return err
	}
	button := "left"
	if a.Verb == adapters.RightClick {
		button = "right"
	}
	events := []Pointer{moveTo(t.Point), buttonDown(t.Point, button, 1), buttonUp(t.Point, button, 1)}
	if a.Verb == adapters.DoubleClick {
		events = append(events, Pointer{Type: "pause"}, buttonDown(t.Point, button, 2), buttonUp(t.Point, button, 2))
	}
	return a.mouse(ctx, events...)
}

func (a *Act) longPress(ctx context.Context) error {
	t, err := a.aimPress(ctx)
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
	how := aiming{AnyState: true}
	if a.Option == adapters.ItsHolder {
		how.Part = "revealer"
	}
	t, err := a.aimAndBegin(ctx, how)
	if err != nil {
		return err
	}
	return a.mouse(ctx, moveTo(t.Point))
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
	if a.Sought != nil {
		return a.seek(ctx, d)
	}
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

// seek searches the lists around the action's element, which is in d, or with no element those of each frame in turn.
func (a *Act) seek(ctx context.Context, d *Document) error {
	docs := a.docs
	if a.Ref != 0 {
		docs = []*Document{d}
	}
	for _, d := range docs {
		err := d.Ask(ctx, "seek", map[string]any{"find": a.Sought, "ref": a.Ref, "everywhere": a.Option == "to"}, &a.Outcome.Result)
		if fatal(err) || a.Outcome.Result == adapters.Found || a.Outcome.Result == adapters.Unfinished {
			return err
		}
	}
	return nil
}
