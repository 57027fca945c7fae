package goal

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// This file is which failed requests the driver may call expected. It must not be able to talk a server's error away.

// refusals are the statuses with which a working app turns down bad input.
var refusals = []int{400, 401, 403, 409, 422, 429}

// mayExpect reports whether naming a status clears the requests that had it.
func (d *Driver) mayExpect(status int) bool { return d.isGiven(status) || d.passageOn(status) != "" }

// isGiven reports whether a status needs nobody's reading: it is no error, or a refusal, or a criterion has it as a condition.
func (d *Driver) isGiven(status int) bool {
	return status < 400 || slices.Contains(refusals, status) ||
		slices.ContainsFunc(conditions(d.Spec.Criteria), func(c *steps.Cond) bool { return c.Kind == steps.CondRequest && c.Number == status })
}

// These words only rule a passage out, as a price of 500 or "no 500s" is. One that is left goes to the second opinion.
var (
	expectsStatus = regexp.MustCompile(`(?i)expect|status|answer|respon|return|request|http`)
	deniesStatus  = regexp.MustCompile(`(?i)\b(no|not|never|without|fix(ed)?)\b|n't`)
)

// passageOn returns the line of the instructions that may call a status expected, or "".
func (d *Driver) passageOn(status int) string {
	for _, line := range steps.Lines(d.Spec.Goal + "\n" + d.Spec.Criteria + "\n" + d.Settings.Notes) {
		if locate.Contains(line, fmt.Sprint(status)) && expectsStatus.MatchString(line) && !deniesStatus.MatchString(line) {
			return line
		}
	}
	return ""
}

// excusedStatus remarks on a check that has cleared an error on the strength of a passage.
func (j *judgement) excusedStatus(t *tried) string {
	if t.cond.Kind != steps.CondRequest || j.isGiven(t.cond.Number) || j.passageOn(t.cond.Number) == "" {
		return ""
	}
	if j.claim.Plain {
		j.gap("%s names an error, which a driver in plain mode may do only if a criterion does", t.Check.Check)
	}
	return fmt.Sprintf("%s accepts an error from the server. Agree only if this instruction calls that error right: %q", t.Check.Check, j.passageOn(t.cond.Number))
}
