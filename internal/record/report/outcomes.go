package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxTold bounds each list of checks in a summary. findings.json has them all.
const maxTold = 8

// goalLines says what showed each of a goal's outcomes, and which checks failed on the way.
func goalLines(doc *finding.Document) (text string) {
	var outcomes, failed []string
	for i, c := range doc.Checks {
		line := textfmt.Quote(textfmt.Clip(c.Criterion, 100)) + ": " + cmp.Or(textfmt.Clip(c.Check, 120), "no check")
		// A criterion that is a condition is its own check.
		if c.Check == "expect "+c.Criterion || i > 0 && doc.Checks[i-1].Criterion == c.Criterion {
			line = textfmt.Clip(c.Check, 120)
		}
		if c.Check != "" {
			line += map[bool]string{true: " held", false: " did not hold"}[c.Held]
		}
		outcomes = append(outcomes, line)
	}
	for i, s := range doc.Steps {
		if !s.OK && !s.Skipped && (strings.HasPrefix(s.Step, "expect ") || strings.HasPrefix(s.Step, "wait ")) {
			failed = append(failed, fmt.Sprintf("%s (step %d)", textfmt.Clip(s.Step, 120), i+1))
		}
	}
	for _, list := range []struct {
		title string
		lines []string
	}{{"Outcomes", outcomes}, {"Failed on the way", failed}} {
		if more := len(list.lines) - maxTold; more > 0 {
			list.lines = append(list.lines[:maxTold], fmt.Sprintf("and %d more", more))
		}
		if len(list.lines) > 0 {
			text += " " + list.title + ": " + textfmt.Line(strings.Join(list.lines, "; ")) + "."
		}
	}
	return text
}
