package audit

import (
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/internal/urls"
)

// This file is the order in which tasks are taken.

const (
	// leaves is the rank of a link to another page.
	leaves = 4
	// worthJoining is how many tasks a page must have left for a second tab to go there.
	worthJoining = 8
	// worthReturning is how many a spot must have left to be returned to before new pages are seen.
	worthReturning = 3
)

// rank orders what is on one screen: last come what hides other controls, and then what leaves the page.
func (a *agenda) rank(t *task) int {
	switch c := t.Control; {
	case navigates(c) && pageOf(c.Address) != pageOf(a.spotOf(t).Page):
		return leaves
	case risky(c):
		return 3
	case dismisses(c):
		return 2
	case searches(c):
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
// is there. With leaving set, the screen is of use only for what a risky step brought up. Other tabs are on the occupied pages.
func (a *agenda) next(screen Screen, leaving bool, occupied []string) *task {
	here := map[string]bool{}
	for _, c := range screen.Controls {
		here[keyOf(c, screen.URL)] = !c.Disabled
	}
	open := slices.DeleteFunc(slices.Clone(a.Tasks), func(t *task) bool { return !t.open() })
	ranks, left, atSpot := make([]int, len(open)), map[string]int{}, map[int]int{}
	for i, t := range open {
		if ranks[i] = a.rank(t); ranks[i] != leaves {
			left[pageOf(a.spotOf(t).Page)]++
			atSpot[t.Spot]++
		}
	}
	var best *task
	var bestScore []int
	for i, t := range open {
		// A page is tried before any link is followed, and links are followed in the order found.
		at, score := a.spotOf(t), []int{1, t.Spot}
		switch visible := here[t.Key] && (!leaving || at.AfterRisk); {
		case ranks[i] == leaves:
			unseen := 1
			if visible {
				unseen = 0
			}
			// A link that only changes the query sorts, filters or turns this page.
			elsewhere := 1
			if urls.RoutePath(t.Control.Address) == urls.RoutePath(at.Page) {
				elsewhere = 0
			}
			score = []int{2, a.Series[t.Series].staleness(), t.Spot, elsewhere, a.staleness(t), unseen}
		// What every page has comes after what this one has, unless a step has just brought it up.
		case t.Control.Shared && at.Opener == nil && (len(at.Way) == 1 || at.Way[len(at.Way)-1].Link != nil):
			if score = []int{2, 0, t.Spot, 1, 1, 2}; !visible && slices.Contains(occupied, pageOf(at.Page)) {
				continue
			}
		// The fifth row's control is much like the first four.
		case inRecord.MatchString(t.Control.Kind) && !t.Control.Heads && a.Kinds[t.Control.Kind] >= sample:
			if score = []int{3, t.Spot}; visible {
				score[1] = -1
			}
		case visible:
			score = []int{0, ranks[i] / 3, -t.Spot, ranks[i] / 2, a.staleness(t), ranks[i]}
		case slices.Contains(occupied, pageOf(at.Page)):
			if score = []int{4, t.Spot, -i}; left[pageOf(at.Page)] < worthJoining {
				continue
			}
		case at.mayReopen(screen) && here[at.Opener.Key] && !leaving:
			score = []int{0, 2, t.Spot}
		// A new page gives more for its loading than a fresh start for one more option does.
		case atSpot[t.Spot] < worthReturning && t.Control.Role != "button":
			score[0] = 3
		}
		if best == nil || slices.Compare(score, bestScore) < 0 {
			best, bestScore = t, score
		}
	}
	return best
}
