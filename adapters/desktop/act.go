package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
)

// X11's numbers for buttons.
const (
	leftButton  = 1
	rightButton = 3
)

var wheels = map[string]int{"up": 4, "top": 4, "down": 5, "bottom": 5, "left": 6, "right": 7}

// act is one action in progress.
type act struct {
	*Desktop
	adapters.Action
	before  *flat.Tree
	item    *flat.Item
	at      adapters.Point
	outcome adapters.Outcome
	signs   signs
}

var verbs = map[adapters.Verb]func(*act, context.Context) error{
	adapters.Click:       (*act).leftClick,
	adapters.DoubleClick: func(a *act, _ context.Context) error { return a.click(leftButton, 2) },
	adapters.RightClick:  func(a *act, _ context.Context) error { return a.click(rightButton, 1) },
	adapters.Hover:       func(a *act, _ context.Context) error { return a.display.move(a.at) },
	adapters.LongPress:   (*act).longPress,
	adapters.Drag:        (*act).drag,
	adapters.Scroll:      (*act).scroll,
	adapters.Fill:        (*act).fill,
	adapters.Type:        func(a *act, ctx context.Context) error { return a.strike(ctx, typing(a.Text)) },
	adapters.Press:       (*act).press,
}

// Act does one thing with real input, and waits until the app has dealt with it.
func (d *Desktop) Act(ctx context.Context, action adapters.Action) (*adapters.Outcome, error) {
	a := &act{Desktop: d, Action: action}
	do, known := verbs[action.Verb]
	switch {
	case action.Verb == adapters.Open && action.Text == d.options.Address:
		if err := d.restart(ctx); err != nil {
			return nil, err
		}
		fallthrough
	case action.Verb == adapters.Settle:
		a.outcome.Effect = action.Verb == adapters.Open
		return &a.outcome, d.calm(ctx, time.Time{})
	case action.Verb == adapters.Forget:
		d.running().used = true
		return &a.outcome, nil
	case action.Verb == adapters.Open:
		return nil, errors.New("a desktop app has no addresses; `open /` starts it again")
	case action.Verb == adapters.SwitchWindow:
		d.current, do = action.Number, func(*act, context.Context) error { return nil }
	case !known:
		return nil, fmt.Errorf("a desktop app cannot %s", action.Verb)
	}
	if err := a.aim(ctx); err != nil {
		return nil, err
	}
	if a.Mask {
		d.Mask(a.before, a.Ref)
	}
	d.running().used, a.signs = true, a.readSigns(ctx)
	if err := do(a, ctx); err != nil {
		return nil, err
	}
	return &a.outcome, a.settle(ctx)
}

// aim brings the action's element into view and its window to the front, and picks the point to act on.
func (a *act) aim(ctx context.Context) (err error) {
	if a.before, err = a.Tree(ctx); err != nil {
		return err
	}
	switch {
	case a.At != nil:
		a.at, a.outcome.Box = *a.At, &adapters.Rect{X: a.At.X - 10, Y: a.At.Y - 10, W: 20, H: 20}
		return a.aimAt(a.at)
	case a.Ref == 0 && a.window() == nil:
		return &adapters.NotReadyError{Why: errExited.Error()}
	case a.Ref == 0:
		return a.display.focus(a.window().surface)
	}
	if a.item, err = a.before.Find(a.Ref); err != nil {
		return err
	}
	if err := a.item.Operable(); err != nil && (a.item.Inert || a.Verb != adapters.Hover && a.Verb != adapters.Scroll) {
		return err
	}
	if a.item.ReadOnly && a.Verb == adapters.Fill {
		return &adapters.NotReadyError{Why: "it is read-only"}
	}
	if _, unplaced := a.unplaced[a.item.Key]; unplaced && a.Verb == adapters.Click {
		return nil
	} else if unplaced {
		return errors.New("the toolkit does not say where this menu is, so its items can only be clicked; otherwise use keys, or look and at=X,Y")
	}
	index := slices.IndexFunc(a.before.Items, func(it flat.Item) bool { return it.Ref == a.Ref })
	for _, w := range a.windows {
		if index >= w.first && index < w.end {
			a.current, err = w.number, a.display.focus(w.surface)
		}
	}
	if err == nil {
		err = a.reveal(ctx)
	}
	if err != nil {
		return err
	}
	shown := a.item.Box.Intersect(a.item.View)
	// The middle of a wide check box may be empty, and the end of a field may have buttons.
	if a.at, a.outcome.Box = shown.Centre(), &shown; a.item.Editable || a.item.Role == "checkbox" || a.item.Role == "radio" {
		inset := 10.0
		if a.item.Role == "textbox" {
			inset = 40
		}
		a.at.X = shown.X + min(shown.W/2, inset)
	}
	return nil
}

// aimAt keeps a click at a position from reaching another app.
func (a *act) aimAt(at adapters.Point) error {
	own, err := a.ownSurfaces()
	for _, s := range slices.Backward(own) {
		if s.box.Contains(at) && s.popup {
			return nil
		} else if s.box.Contains(at) {
			return a.display.focus(s)
		}
	}
	if a.options.Wayland && a.options.Display == "" {
		return err // Sway does not say where menus are.
	}
	return cmp.Or(err, fmt.Errorf("at=%.0f,%.0f is outside the app's windows", at.X, at.Y))
}

// reveal turns the wheel until the element is in view.
func (a *act) reveal(ctx context.Context) (err error) {
	for turns := 0; ; turns++ {
		box := a.item.Box
		if shown := box.Intersect(a.item.View); shown.H >= min(box.H, 16) && shown.W >= min(box.W, 16) && shown.W > 0 {
			return nil
		}
		area := a.before.Above(a.item, func(it *flat.Item) bool { return it.Scrollable && it.Box.Intersect(it.View).W > 0 })
		if area == nil || turns > 300 {
			return &adapters.NotReadyError{Why: "it is off the screen, and no scrolling brings it in; a larger viewport may"}
		}
		view, was := area.Box.Intersect(area.View), a.before
		direction, distance := a.wayTo(view)
		a.outcome.Scrolled = true
		if err := a.turn(view.Centre(), direction, max(1, min(int(distance/80), 10))); err != nil {
			return err
		}
		if a.before, err = a.reread(ctx, time.Now()); err == nil {
			a.item, err = a.before.Find(a.Ref)
		}
		if err != nil {
			return err
		}
		if was.Same(a.before) && turns > 2 {
			turns += 100
		}
	}
}

// wayTo says where the element is from a view. GTK 3 gives no box for a row that is out of it, so the order must tell.
func (a *act) wayTo(view adapters.Rect) (direction string, distance float64) {
	switch box := a.item.Box; {
	case box.X < -1e6 || box.W <= 0:
		direction = "up"
		for _, it := range a.before.Items {
			if it.Ref == a.Ref {
				break
			}
			if it.View == a.item.View && view.Contains(it.Box.Centre()) {
				direction = "down"
			}
		}
		return direction, view.H * 0.8
	case box.Y < view.Y:
		return "up", view.Y - box.Y
	case box.Y+box.H > view.Y+view.H:
		return "down", box.Y + box.H - view.Y - view.H
	case box.X < view.X:
		return "left", view.X - box.X
	}
	return "right", a.item.Box.X - view.X - view.W
}

func (a *act) turn(at adapters.Point, direction string, notches int) error {
	a.at = at
	return a.click(wheels[direction], notches)
}

func (a *act) click(button, times int) error {
	err := a.display.move(a.at)
	for range times {
		err = errors.Join(err, a.display.button(button, true), a.display.button(button, false))
	}
	return err
}

// leftClick has the toolkit activate an item that the pointer cannot be aimed at.
func (a *act) leftClick(ctx context.Context) error {
	if a.item == nil || a.unplaced[a.item.Key] == (object{}) {
		return a.click(leftButton, 1)
	}
	var done bool
	if err := a.bus.call(ctx, a.unplaced[a.item.Key], "Action.DoAction", int32(0)).Store(&done); err != nil || !done {
		return errors.New("the toolkit neither says where this is, nor activates it; use keys, or look and at=X,Y")
	}
	return nil
}

func (a *act) longPress(ctx context.Context) error {
	return errors.Join(a.display.move(a.at), a.display.button(leftButton, true), adapters.Sleep(ctx, 900*time.Millisecond), a.display.button(leftButton, false))
}

func (a *act) drag(ctx context.Context) error {
	to := a.ToAt
	if to == nil {
		drop, err := a.before.Find(a.ToRef)
		if err != nil || drop.Box.Intersect(drop.View).W == 0 {
			return errors.New("the place to drop it is not in view")
		}
		to = new(drop.Box.Intersect(drop.View).Centre())
	}
	err := errors.Join(a.display.move(a.at), a.display.button(leftButton, true))
	for part := 0.1; part < 1.15; part += 0.1 {
		at := adapters.Point{X: a.at.X + (to.X-a.at.X)*min(part, 1), Y: a.at.Y + (to.Y-a.at.Y)*min(part, 1)}
		err = errors.Join(err, adapters.Sleep(ctx, 20*time.Millisecond), a.display.move(at))
	}
	return errors.Join(err, a.display.button(leftButton, false))
}

func (a *act) scroll(context.Context) error {
	if a.Option == "to" {
		return nil
	}
	if a.item == nil {
		// With no element, the window's largest scroll area is meant.
		w := a.window()
		area := w.surface.box
		largest := 0.0
		for _, it := range a.before.Items[w.first:w.end] {
			if shown := it.Box.Intersect(it.View); it.Scrollable && shown.W*shown.H > largest {
				area, largest = shown, shown.W*shown.H
			}
		}
		a.at = area.Centre()
	}
	notches := 5
	if a.Option == "top" || a.Option == "bottom" {
		notches = 400
	}
	return a.turn(a.at, a.Option, notches)
}

func (a *act) strike(ctx context.Context, strokes []stroke) error {
	return a.display.keys(strokes, func() { _ = a.calm(ctx, time.Now()) })
}

func (a *act) press(ctx context.Context) error {
	key, err := chord(a.Text)
	if err != nil {
		return err
	}
	return a.strike(ctx, []stroke{key})
}

func (a *act) fill(ctx context.Context) error {
	if !a.item.Focused {
		if err := errors.Join(a.click(leftButton, 1), a.calm(ctx, time.Now())); err != nil {
			return err
		}
	}
	strokes := []stroke{{symbol: 'a', modifiers: control}}
	if a.Text == "" {
		strokes = append(strokes, stroke{symbol: namedKeys["Backspace"]})
	}
	return a.strike(ctx, append(strokes, typing(a.Text)...))
}
