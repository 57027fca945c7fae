package rules

import (
	"fmt"

	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// StaleView is a write that the page does not show until it is loaded again. The oracle "saving" finds it.
var StaleView = declare(Rule{
	Name: "stale-view", Kind: flow, Severity: finding.Medium,
	FiresOn: "With `--writes`, a new record that its list shows only after a reload",
	NotOn:   "A list that catches up within a second and a half",
})

// judgeStaleView saves another record, to show that one is missing from the list that a reload puts it in.
func judgeStaleView(lab Lab) {
	t := lab.Use(lab.Afresh(), Input{Marked: true})
	if t = across(t, lab.Do(allowLate)); t.After.listing(t.Mark) != nil {
		lab.Kept(StaleView)
	} else if t.saved() != nil {
		lab.Broken(StaleView, Breach{What: fmt.Sprintf("What %s saves is not in its list until the page is reloaded", t.label()), Expect: steps.Cond{Kind: "visible", Target: &steps.Locator{Name: t.Mark}}})
	}
}
