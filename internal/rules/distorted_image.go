package rules

import "github.com/uidebug/uidebug/internal/record/finding"

// DistortedImage is a picture out of its proportions.
var DistortedImage = declare(Rule{
	Name: "distorted-image", Severity: finding.Medium,
	FiresOn: "A picture stretched by 15% or more", NotOn: "`object-fit`",
	Recheck: Recheck{Standing: true, OnElement: true, Proof: notEmptied},
})
