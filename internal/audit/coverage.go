package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Some reasons for which a control is left.
const (
	lookAlike   = "sampled out, as look-alikes of ones that were tried"
	notFound    = "could not be found again"
	notOperated = "could not be operated"
	tryAgain    = "could not be operated as things stood"
	cutShort    = "had sent a write when the run lost its worker"
	stopsServer = "the app's server stopped each time that it was tried"
)

// blind says why the controls that were tried are too few for a pass, or returns "".
func (a *agenda) blind() string {
	left := func(reasons ...string) bool {
		return slices.ContainsFunc(a.Tasks, func(t *task) bool { return !t.Done && slices.Contains(reasons, t.Left) })
	}
	switch {
	case left(cannotHold):
		return needsLeave
	case left(cutShort):
		return finding.CutShort
	case left(stopsServer):
		return "the app's server stopped each time that one control was tried; see its log, or list that control in audit.avoid"
	case left(notFound, notOperated, "") && !slices.ContainsFunc(a.Tasks, func(t *task) bool { return t.Done }):
		return "none of the app's controls could be tried; the report's pictures show what was in the way"
	}
	return ""
}

func (a *agenda) coverage() finding.Coverage {
	c := coverageOf(a.Tasks)
	for _, page := range slices.Sorted(maps.Keys(a.Unlisted)) {
		c.Untested += a.Unlisted[page]
		c.Left = append(c.Left, fmt.Sprintf("too many to list: %s of %s", textfmt.Count(a.Unlisted[page], "control"), page))
	}
	return c
}

func coverageOf(tasks []*task) finding.Coverage {
	var c finding.Coverage
	tried, reasons := map[string]bool{}, map[string][]string{}
	for _, t := range tasks {
		tried[t.Key] = tried[t.Key] || t.Done
	}
	for _, t := range tasks {
		done, first := tried[t.Key]
		if delete(tried, t.Key); done {
			c.Tested++
		} else if first {
			c.Untested++
			why := cmp.Or(t.Left, "not reached")
			reasons[why] = append(reasons[why], tree.Label(t.Control.Node))
		}
	}
	for _, why := range slices.Sorted(maps.Keys(reasons)) {
		c.Left = append(c.Left, leftLine(why, reasons[why]))
	}
	return c
}

// leftLine names the first few of the controls that were left for one reason.
func leftLine(why string, all []string) string {
	labels := slices.Compact(slices.Clone(all[:min(len(all), 3)]))
	line := why + ": " + strings.Join(labels, ", ")
	if more := len(all) - len(labels); more > 0 {
		line += " and " + textfmt.Count(more, "other")
	}
	return line
}
