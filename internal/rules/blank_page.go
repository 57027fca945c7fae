package rules

import (
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// BlankPage is a page with nothing on it.
var BlankPage = declare(Rule{
	Name: "blank-page", Kind: flow, Severity: finding.High,
	FiresOn: "A page, or its `<main>`, that shows nothing for 2.5 s", NotOn: "A canvas",
	Screen: Screen{Lasts: 2500 * time.Millisecond, Weigh: func(f *finding.Finding, flaw adapters.Flaw) {
		f.ID, f.Detail, f.Clues.Nowhere = finding.ID(f.Rule, urls.Stable(flaw.Key)), "The page "+flaw.What, "an empty page has no one place"
	}},
	Recheck: Recheck{Standing: true, Empties: true},
})
