package check

import (
	"fmt"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/logbook"
)

// Freeze is the rule frozen-page.
func (a App) Freeze(e adapters.Freeze) finding.Finding {
	// A sample lands on any of the functions that a loop calls. The outermost is the same each time.
	inner, outer := e.Stack[0], e.Stack[len(e.Stack)-1]
	what := fmt.Sprintf("The page was frozen for %.1f s in %s", e.Duration.Seconds(), logbook.Place(inner, a.Origin))
	if e.Ended {
		what = fmt.Sprintf("The page hung in %s, and the script was stopped after %.0f s", logbook.Place(inner, a.Origin), e.Duration.Seconds())
	}
	return finding.New(finding.FrozenPage, outer.Function+Stable(pathOf(outer.URL)), what, a.trace(e.Stack))
}
