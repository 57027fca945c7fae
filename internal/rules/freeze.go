package rules

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/urls"
)

var inlineHandler = regexp.MustCompile(`^(on[a-z]+)?$`)

// Freeze is the rule frozen-page.
func (a App) Freeze(e adapters.Freeze) finding.Finding {
	if len(e.Stack) == 0 {
		what := fmt.Sprintf("The app did not respond for %.1f s", e.Duration.Seconds())
		if e.Ended {
			what = "The app hung, and did not respond again"
		}
		return finding.New(finding.FrozenPage, "", what, "")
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
	f := finding.New(finding.FrozenPage, outer.Function+urls.Stable(urls.Path(outer.URL)), what, a.trace(e.Stack))
	if f.Clues.Stack = e.Stack; !inlineHandler.MatchString(inner.Function) && !strings.Contains(inner.URL, "node_modules") {
		f.Clues.Root = inner.Function + " " + inner.URL
	}
	return f
}
