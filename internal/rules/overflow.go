package rules

import "github.com/uidebug/uidebug/internal/record/finding"

// Overflow is content that is too large for its box or its window.
var Overflow = declare(Rule{
	Name: "overflow", Severity: finding.Medium,
	FiresOn: "A page that scrolls sideways, or hides that it would and so cuts text off; content out of a visible box. With `--widths`, a box that leaves another or the window, or runs into another, at some widths only",
	NotOn:   "A scroller, or what its author has placed outside the flow at every width, or by a style for that width",
	Recheck: Recheck{Standing: true, OnElement: true, HidesContent: true, Proof: func(t *Retrial) *finding.Result {
		switch {
		case t.Element != nil && t.Element.Beyond:
			return finding.NotFixed("the %s still reaches past the side of the window, where it is now cut off", t.Was.Subject())
		case t.Element != nil && t.Was.Recheck.Element.Label != "":
			return notEmptied(t)
		}
		return nil
	}},
})
