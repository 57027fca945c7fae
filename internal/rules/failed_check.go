package rules

import "github.com/uidebug/uidebug/internal/record/finding"

// FailedCheck is a step or a criterion of the user's that did not hold.
var FailedCheck = declare(Rule{
	Name: "failed-check", Kind: flow, Severity: finding.High, IsCheck: true,
	FiresOn: "A failed step of a script, or a failed criterion", NotOn: "A step that could not be taken as written",
	Recheck: Recheck{MayLeave: true},
})
