package web

import (
	"context"
	"math"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// A press is held for the timers that it sets, since some things lift only then. One that is longer than briefHold may
// as well be that of a long press, and is waited for only on request.
const briefHold, longHold = 400, 1000

// drag serves both kinds: a browser turns these events into native drag and drop when the element is draggable.
func (a *Act) drag(ctx context.Context) error {
	drop := aiming{Ref: a.ToRef, AnyState: true}
	if _, err := a.aim(ctx, drop, a.ToAt); err != nil {
		return err
	}
	from, err := a.aimAndBegin(ctx, aiming{Part: "grip"})
	if err != nil {
		return err
	}
	// While something is being dragged it covers the drop zone, so the zone is found first if it is in view.
	drop.Stay = true
	to, outOfView := a.aim(ctx, drop, a.ToAt)
	if err := a.mouse(ctx, moveTo(from.Point), buttonDown(from.Point, "left", 1)); err != nil {
		return err
	}
	d := a.docs[0]
	if from.document != nil {
		d = from.document
	}
	hold, unwaited := briefHold, 0.0
	if a.Option == adapters.AfterHold {
		hold = longHold
	}
	_ = d.Ask(ctx, "holdStill", hold, &unwaited)
	a.Outcome.Hold = time.Duration(unwaited) * time.Millisecond

	at := adapters.Point{X: from.X + 6, Y: from.Y + 6}
	err = a.carry(ctx, from.Point, at, 2)
	if drop.Stay, drop.Field = false, true; err == nil && outOfView != nil {
		to, err = a.aim(ctx, drop, a.ToAt)
	}
	if err == nil && a.ToAt == nil {
		// A list tells "before" from "after" by the middle of a row.
		to.X, to.Y = to.X+past(from.X, to.X, to.Box.W), to.Y+past(from.Y, to.Y, to.Box.H)
	}
	if err == nil {
		err, at = a.carry(ctx, at, to.Point, 8), to.Point
	}
	if err == nil {
		_ = d.Ask(ctx, "keepPace", 50, nil)
		err = a.carry(ctx, at, at, 1) // A drop zone accepts a drop only after a second event over it.
	}
	if released := a.mouse(ctx, buttonUp(at, "left", 1)); err == nil {
		return released
	}
	return finalError{err}
}

// past is how much further to go on the way from one place to the middle of a box of some size.
func past(from, to, size float64) float64 {
	if math.Abs(to-from) < size/2 {
		return 0
	}
	return math.Copysign(min(2, size/10), to-from)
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
