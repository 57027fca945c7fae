package rules

import "github.com/uidebug/uidebug/internal/record/finding"

// TextOverlap is two texts in one place.
var TextOverlap = declare(Rule{
	Name: "text-overlap", Severity: finding.Medium,
	FiresOn: "Two texts printed over each other. With `--widths`, words that a box hides, or that spill onto one, at some widths only", NotOn: "A badge or menu with its own ground",
	Recheck: Recheck{Standing: true, OnElement: true, HidesContent: true, Proof: notEmptied},
})
