package rules

import "github.com/uidebug/uidebug/internal/record/finding"

// ClippedText is text that cannot be read to its end.
var ClippedText = declare(Rule{
	Name: "clipped-text", Severity: finding.Medium,
	FiresOn: "Text that its box cuts off. Low if a class or a link nearby suggests that there is a way to the rest",
	NotOn:   "An ellipsis, a scroller, a fade, a row of slides, or a box beside a collapsed control",
	Recheck: Recheck{Standing: true, OnElement: true, HidesContent: true, Proof: notEmptied},
})
