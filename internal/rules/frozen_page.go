package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/urls"
)

// FrozenPage is work that keeps the app from responding.
var FrozenPage = declare(Rule{
	Name: "frozen-page", Kind: flow, Severity: finding.High, OfTime: true,
	FiresOn: "A script or a synchronous request that blocks for 2 s. A script that runs for 6 s is stopped, and the run goes on", NotOn: "A short script on a machine that is starved",
})

var inlineHandler = regexp.MustCompile(`^(on[a-z]+)?$`)

// starved is the processor time under which a long script was only kept waiting.
const starved = 500 * time.Millisecond

// blockage is the sighting for a synchronous request that took long.
func (a App) blockage(e adapters.Freeze, sent []adapters.Exchange) finding.Finding {
	what := fmt.Sprintf("The page was frozen for %.1f s by a synchronous request to %s", e.Duration.Seconds(), logbook.Short(e.Request, a.Origin))
	f := FrozenPage.New(urls.Stable(urls.Path(e.Request)), what, a.trace(e.Stack))
	if f.Clues.Stack = e.Stack; slices.ContainsFunc(sent, func(x adapters.Exchange) bool { return x.URL == e.Request && x.Tag != "" }) {
		f.Clues.Excuse = "uidebug kept its answer waiting"
	}
	return f
}

// Freeze is the sighting for a time in which the app did not respond. sent is the requests so far.
func (a App) Freeze(e adapters.Freeze, sent []adapters.Exchange) finding.Finding {
	if e.Request != "" {
		return a.blockage(e, sent)
	}
	if len(e.Stack) == 0 {
		what := fmt.Sprintf("The app did not respond for %.1f s", e.Duration.Seconds())
		if e.Ended {
			what = "The app hung, and did not respond again"
		}
		return excuseStarved(FrozenPage.New("", what, ""), e)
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
	return excuseStarved(f, e)
}

func excuseStarved(f finding.Finding, e adapters.Freeze) finding.Finding {
	if e.Worked > 0 && e.Worked < starved {
		f.Clues.Excuse = "the machine gave the page almost no time"
	}
	return f
}
