package rules

import "github.com/uidebug/uidebug/internal/record/finding"

// ReportedBug is a fault that a model reports.
var ReportedBug = declare(Rule{
	Name: "reported-bug", Kind: flow, Severity: finding.High, ByModel: true, FiresOn: "A fault that a model reports",
	Recheck: Recheck{MayLeave: true},
})

// ReportedVisual is a fault of looks that a model reports.
var ReportedVisual = declare(Rule{Name: "reported-visual", Severity: finding.Medium, ByModel: true, FiresOn: "A fault of looks that a model reports"})
