package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// StuckLoading is a wait that does not end.
var StuckLoading = declare(Rule{
	Name: "stuck-loading", Kind: flow, Severity: finding.High,
	FiresOn: "A spinner or \"Loading…\" for 5 s, or 10 s with a request out; a page that reloads for ever. Low for a mere `aria-busy`, or in a gallery of spinners",
	NotOn:   "A bar that shows a value, or the end of a feed that loads when it is reached",
	Screen:  Screen{Lasts: 5 * time.Second},
	Recheck: Recheck{Standing: true, Empties: true},
})

const (
	// LoopGap is the longest time between two loads of a loop. A page that refreshes itself more slowly can be read.
	LoopGap = 2 * time.Second
	// loopLoads is more than a dev server or a login's redirects ever need of one page.
	loopLoads = 4
)

// LoadLoop is stuck-loading for a page that reloads or redirects for ever. loads is the pages that came with one step.
func LoadLoop(loads []string) (finding.Finding, bool) {
	page := loads[len(loads)-1]
	same := slices.DeleteFunc(slices.Clone(loads), func(other string) bool { return urls.Path(other) != urls.Path(page) })
	f := StuckLoading.New("loop "+urls.Stable(urls.Path(page)), fmt.Sprintf("The page %s loads again and again, with nothing done to it", urls.Path(page)), "")
	f.Clues.Root = "loop"
	return f, len(same) > loopLoads
}
