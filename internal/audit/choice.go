package audit

import (
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/internal/urls"
)

// This file is the order in which tasks are taken.

const (
	// spoils is the rank of a control after which the page is opened afresh, and leaves that of a link to another page.
	spoils = 3
	leaves = 4
	// worthJoining is how many tasks a page must have left for a second tab to go there.
	worthJoining = 8
	// worthReturning is how many a spot must have left to be returned to before new pages are seen.
	worthReturning = 3
)

// What a tab may do next, best first.
const (
	staying   = iota // on the screen in hand
	returning        // to a spot, by a fresh start
	following        // a link
	leftOver         // that promises little
	joining          // another tab on its page
)

// rank orders what is on one screen: last come what hides other controls, and then what leaves the page.
func (a *agenda) rank(t *task) int {
	switch c := t.Control; {
	case navigates(c) && pageOf(c.Address) != pageOf(a.spotOf(t).Page):
		return leaves
	case risky(c):
		return spoils
	case dismisses(c):
		return 2
	case searches(c), c.Submits && searching.MatchString(c.Name):
		return 1
	}
	return 0
}

// staleness is how little a task promises beside its neighbours: by how many of its kind have been taken, and then by
// whether it is of the page's own content. A form's fields keep their order.
func (a *agenda) staleness(t *task) int {
	c := t.Control
	if c.Editable || c.Submits || c.Heads && a.Kinds[c.Kind] < fewTwins || c.Type == "select" || c.Checked != "" && !inRecord.MatchString(c.Kind) {
		return 0
	}
	stale := 2 * min(a.Kinds[c.Kind], 3)
	if c.Shared || c.Expanded != "" {
		stale++
	}
	return stale
}

// prune leaves out the links that are past the budget of pages, or that lead to more of the same.
func (a *agenda) prune(mostPages int) {
	for _, t := range a.Tasks {
		switch {
		case !t.open():
		case len(a.Pages) >= mostPages && !a.Pages[pageOf(t.Control.Address)] && a.rank(t) == leaves:
			t.skip(fmt.Sprintf("past the budget of %d pages (audit.maxPages)", mostPages))
		case a.Series[t.Series].isKnown():
			t.skip(lookAlike)
		}
	}
}

// next picks a task: one on the screen if there is one, newest first, so that what a step brings up is tried while it
// is there. With leaving set, the screen is of use only for what a risky step brought up. Other tabs are on the occupied
// pages. atHand is set if the task is one of the page in hand, and needs no fresh start.
func (a *agenda) next(screen Screen, leaving bool, occupied []string, f focus) (best *task, atHand bool) {
	here := map[string]bool{}
	for _, c := range screen.Controls {
		here[keyOf(c, screen.URL)] = !c.Disabled
	}
	open := slices.DeleteFunc(slices.Clone(a.Tasks), func(t *task) bool { return !t.open() || f.tier(a, t) == outOfScope })
	ranks, left, atSpot := make([]int, len(open)), map[string]int{}, map[int]int{}
	for i, t := range open {
		if ranks[i] = a.rank(t); ranks[i] != leaves {
			left[pageOf(a.spotOf(t).Page)]++
			atSpot[t.Spot]++
		}
	}
	var bestScore []int
	for i, t := range open {
		at, c := a.spotOf(t), t.Control
		visible, elsewhere := here[t.Key] && (!leaving || at.AfterRisk), slices.Contains(occupied, pageOf(at.Page))
		score := []int{returning, t.Spot}
		switch {
		case ranks[i] == leaves:
			// A link that only changes the query sorts, filters or turns this page.
			score = []int{following, a.Series[t.Series].staleness(), t.Spot, a.staleness(t), unless(urls.RoutePath(c.Address) == urls.RoutePath(at.Page)), unless(visible)}
		// The fifth row's control is much like the first four.
		case inRecord.MatchString(c.Kind) && !c.Heads && a.Kinds[c.Kind] >= sample:
			score = []int{leftOver, unless(visible), t.Spot}
		case visible && ranks[i] == spoils:
			score = []int{staying, 2, -t.Spot}
		// What every page has comes after what this one has, unless a step has just brought it up.
		case visible:
			score = []int{staying, unless(!c.Shared || at.Opener != nil), -t.Spot, ranks[i], a.staleness(t)}
		case elsewhere && left[pageOf(at.Page)] < worthJoining:
			continue
		case elsewhere:
			score = []int{joining, t.Spot, -i}
		case at.mayReopen(screen) && here[at.Opener.Key] && !leaving:
			score = []int{staying, 1, 1, t.Spot}
		// A new page gives more for its loading than a fresh start for one more option does.
		case atSpot[t.Spot] < worthReturning && c.Role != "button":
			score = []int{leftOver, 1, t.Spot}
		}
		if score = append([]int{f.tier(a, t)}, score...); best == nil || slices.Compare(score, bestScore) < 0 {
			best, bestScore = t, score
		}
	}
	return best, best != nil && bestScore[1] == staying
}

// unless puts what lacks something second.
func unless(has bool) int {
	if has {
		return 0
	}
	return 1
}
