package rules

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/urls"
)

// FrozenPage is work that keeps the app from responding.
var FrozenPage = declare(Rule{
	Name: "frozen-page", Kind: flow, Severity: finding.High,
	FiresOn: "A script that blocks for 2 s. One that runs for 6 s is stopped, and the run goes on", NotOn: "A short script on a machine that is starved",
})

var inlineHandler = regexp.MustCompile(`^(on[a-z]+)?$`)

// starved is the processor time under which a long script was only kept waiting.
const starved = 500 * time.Millisecond

// Freeze is the sighting for a time in which the app did not respond.
func (a App) Freeze(e adapters.Freeze) finding.Finding {
	if len(e.Stack) == 0 {
		what := fmt.Sprintf("The app did not respond for %.1f s", e.Duration.Seconds())
		if e.Ended {
			what = "The app hung, and did not respond again"
		}
		return FrozenPage.New("", what, "")
	}
	// A sample lands on any of the functions that a loop calls. The outermost that the app named is the same each time.
	inner, outer := e.Stack[0], e.Stack[len(e.Stack)-1]
	for _, frame := range e.Stack {
		if !inlineHandler.MatchString(frame.Function) && !strings.Contains(frame.URL, "node_modules") {
			outer = frame
		}
	}
	what := fmt.Sprintf("The page was frozen for %.1f s in %s", e.Duration.Seconds(), logbook.Place(inner, a.Origin))
	if e.Ended {
		what = fmt.Sprintf("The page hung in %s, and the script was stopped after %.0f s", logbook.Place(inner, a.Origin), e.Duration.Seconds())
	}
	f := FrozenPage.New(outer.Function+urls.Stable(urls.Path(outer.URL)), what, a.trace(e.Stack))
	if f.Clues.Stack = e.Stack; !inlineHandler.MatchString(inner.Function) && !strings.Contains(inner.URL, "node_modules") {
		f.Clues.Root = inner.Function + " " + inner.URL
	}
	if e.Worked > 0 && e.Worked < starved {
		f.Clues.Excuse = "the machine gave the page almost no time"
	}
	return f
}
