package screens

import (
	"fmt"
	"slices"
	"strings"
)

// This file is how one cause on many screens comes to be one change.

// Change is the edits that the same screens have. The first of those shows them best.
type Change struct {
	Screens []*Difference
	// Edits are those of the first screen. What they pushed about comes last.
	Edits []*Edit
}

// Cause is the same for edits that have one, on whatever screen.
func (e *Edit) Cause() string { return strings.Join(e.causes(), "; ") }

// Group sorts the differences of several screens into changes.
func Group(all []*Difference) (changes []Change) {
	reasons := reasonsOf(all)
	var order []string
	on := map[string][]int{}
	for i := range all {
		for _, cause := range reasons[i] {
			if on[cause] == nil {
				order = append(order, cause)
			}
			if !slices.Contains(on[cause], i) {
				on[cause] = append(on[cause], i)
			}
		}
	}
	var sets []string
	causes := map[string][]string{}
	for _, cause := range order {
		set := fmt.Sprint(on[cause])
		if causes[set] == nil {
			sets = append(sets, set)
		}
		causes[set] = append(causes[set], cause)
	}
	for _, set := range sets {
		screens := slices.Clone(on[causes[set][0]])
		slices.SortStableFunc(screens, func(a, b int) int { return len(reasons[a]) - len(reasons[b]) })
		var c Change
		for _, i := range screens {
			c.Screens = append(c.Screens, all[i])
		}
		c.Edits = editsOf(c.Screens[0], causes[set], reasons[screens[0]])
		changes = append(changes, c)
	}
	return changes
}

// editsOf returns the edits of a screen that have some of its reasons, and then what those have pushed. A move with no
// reason of its own is put down to the last edit before it that pushes, or else to the first after it.
func editsOf(d *Difference, wanted, reasons []string) (edits []*Edit) {
	isWanted := func(e *Edit) bool {
		return slices.ContainsFunc(e.causes(), func(cause string) bool { return slices.Contains(wanted, cause) })
	}
	pushes := func(e *Edit) bool { return e.pushes() || !e.isOwn() && slices.Contains(reasons, e.Cause()) }
	var pushed []*Edit
	pusher := slices.IndexFunc(d.Edits, pushes)
	for i, e := range d.Edits {
		if pushes(e) {
			pusher = i
		}
		if isWanted(e) {
			edits = append(edits, e)
		} else if !e.isOwn() && pusher >= 0 && isWanted(d.Edits[pusher]) {
			pushed = append(pushed, e)
		}
	}
	return append(edits, pushed...)
}

// reasonsOf returns each screen's causes, without the moves that follow from another.
func reasonsOf(all []*Difference) [][]string {
	reasons, moves, pushers := make([][]string, len(all)), make([][]string, len(all)), make([]string, len(all))
	for i, d := range all {
		for _, e := range d.Edits {
			if !e.isOwn() {
				moves[i] = append(moves[i], e.Cause())
				continue
			}
			if reasons[i] = append(reasons[i], e.causes()...); e.pushes() {
				pushers[i] += e.Cause()
			}
		}
	}
	for i := range all {
		// With nothing to push it, the first thing that moved is the cause, and pushes the rest.
		if pushers[i] == "" && len(moves[i]) > 0 {
			reasons[i], pushers[i] = append(reasons[i], moves[i][0]), moves[i][0]
		}
	}
	for i := range all {
		// Where the same edits push the same way on most screens, a further move on this one has a cause of its own.
		usual, votes, of := moves[i], 0, 0
		for j := range all {
			if pushers[j] != pushers[i] {
				continue
			}
			of++
			alike := 0
			for k := range all {
				if pushers[k] == pushers[i] && slices.Equal(moves[k], moves[j]) {
					alike++
				}
			}
			if alike > votes || alike == votes && len(moves[j]) < len(usual) {
				usual, votes = moves[j], alike
			}
		}
		further := slices.DeleteFunc(slices.Clone(moves[i]), func(move string) bool { return slices.Contains(usual, move) })
		if 2*votes >= of && len(further) > 0 && len(moves[i])-len(further) >= len(usual) {
			reasons[i] = append(reasons[i], further[0])
		}
	}
	return reasons
}
