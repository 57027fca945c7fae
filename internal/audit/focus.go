package audit

import (
	"slices"

	"github.com/uidebug/uidebug/internal/explain/covered"
)

// This file is what an audit does first, and what it leaves, when it has a diff.

const (
	untouched = "on pages that the diff does not touch"
	// scoutedPages is the usual budget of an audit that opens most pages only to see what runs on them.
	scoutedPages = 100
)

// How pressing a task is, most first.
const (
	onChange = iota
	toHint
	onHint
	scouting
	nearChange
	elsewhere
	outOfScope = -1
)

// focus is a diff as it bears on the agenda just now. Without a tracker, all tasks are alike.
type focus struct {
	*covered.Tracker
	covered.Scope
	// retraces is set on the base, which goes where the run itself has been.
	retraces bool
}

func (c *crew) focus() focus {
	if t := c.run.Covered; t != nil {
		return focus{t, t.Scope(), c.run.Spec.Aside}
	}
	return focus{}
}

// passesBy reports whether a page is only opened to see what runs on it.
func (f focus) passesBy(address string) bool {
	return f.Tracker != nil && f.Narrows() && f.Nearness(address) > covered.Beside
}

// pages is the usual budget of pages.
func (f focus) pages() int {
	if f.Tracker != nil && f.Narrows() {
		return scoutedPages
	}
	return usualPages
}

// follows reports whether a hint is still being followed, which may soon leave most of the agenda out of scope.
func (f focus) follows(a *agenda) bool {
	return f.Tracker != nil && f.Narrows() && slices.ContainsFunc(a.Tasks, func(t *task) bool { return (t.open() || t.taken) && f.tier(a, t) == toHint })
}

func (f focus) tier(a *agenda, t *task) int {
	if f.Tracker == nil {
		return onChange
	}
	page, leads := a.spotOf(t).Page, a.rank(t) == leaves
	switch near := f.Nearness(page); {
	// A link may itself be what has changed, unless it is in a menu that only happens to be beside that.
	case near == covered.Touched && (!leads || !t.Control.Shared):
		return onChange
	case leads && (f.Suggests(t.Control.Address) || f.retraces && f.Visited(t.Control.Address)):
		return toHint
	case leads && f.Scouting:
		return scouting
	case leads, near > f.UpTo:
		return outOfScope
	case near == covered.Around, f.Suggests(page):
		return onHint
	case near < covered.Apart:
		return nearChange
	}
	return elsewhere
}

// widen takes up the links that were left as look-alikes, where the change may be behind one.
func (f focus) widen(a *agenda) {
	if f.Tracker == nil {
		return
	}
	lost := f.Narrows() && f.UpTo == covered.Apart && !slices.ContainsFunc(a.Tasks, func(t *task) bool { return (t.open() || t.taken) && a.rank(t) == leaves })
	for _, t := range a.Tasks {
		if t.Left == lookAlike && !t.Widened && a.rank(t) == leaves && (lost || f.Suggests(t.Control.Address)) {
			t.Left, t.Series, t.Widened = "", "", true
		}
	}
}

// draw moves to a page that is near the change the tasks of its own controls, whose doubles were first seen further off.
func (f focus) draw(a *agenda, screen Screen, at *spot) {
	if f.Tracker == nil || f.Nearness(screen.URL) > covered.Around {
		return
	}
	for _, t := range a.Tasks {
		if !t.open() || f.Nearness(a.spotOf(t).Page) <= f.Nearness(screen.URL) {
			continue
		}
		if c, here := t.on(screen); here && !c.Shared {
			if a.Spots[len(a.Spots)-1] != at {
				a.Spots = append(a.Spots, at)
			}
			t.Spot, t.Way = len(a.Spots)-1, 0
		}
	}
}

// close says of each task that is out of scope why it was left.
func (f focus) close(a *agenda) {
	for _, t := range a.Tasks {
		if t.open() && f.tier(a, t) == outOfScope {
			t.skip(untouched)
		}
	}
}
