package goal

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// This file is plain mode, for a model that does not call tools. A small one follows examples where it ignores rules.

//go:embed plain.txt
var examples string

var speaker = regexp.MustCompile(`(?m)^(system|user|assistant): `)

// plainOpening is the instructions, and the examples as turns of the conversation.
func plainOpening() (messages []model.Message) {
	texts := speaker.Split(examples, -1)[1:]
	for i, role := range speaker.FindAllStringSubmatch(examples, -1) {
		messages = append(messages, model.Text(role[1], strings.TrimSpace(texts[i])))
	}
	return messages
}

// needsPlain reports whether the driver is in plain mode, or has twice answered with no call and has never made one.
func needsPlain(past []turn) bool {
	if len(past) > 0 && past[len(past)-1].Plain {
		return true
	}
	return len(past) >= 2 && !slices.ContainsFunc(past, func(t turn) bool { return len(t.Calls) > 0 })
}

// wentPlain has the run's result say that it changed to plain mode, which asks more of a pass.
func (d *Driver) wentPlain(why string) {
	d.Spent(finding.Usage{Notes: []string{"The driver went on in plain mode, as " + why + "."}})
}

// plainBriefing has the form of the examples. The task comes last, where a small model heeds it most.
func plainBriefing(d *Driver, past []turn) string {
	text := background(d, past) + "\n" + d.Observe(d.author, run.Observe{Menu: true}).Text + "Goal: " + d.Header.Goal
	for _, criterion := range d.Header.Criteria {
		if cond, err := steps.ParseCond(criterion); err == nil {
			text += "\nEnd with: expect " + cond.String()
		}
	}
	return strings.TrimSpace(text)
}

var slipped = regexp.MustCompile(`(?m)^no step was taken|^\d+ FAILED: (click|fill|select|check|uncheck) .*(nearest|write): `)

// plainNotes says what to do next, where the examples do not show it.
func (t *turn) plainNotes(past []turn) []string {
	switch n := len(past); {
	case t.Last != nil || stuckness(past) >= stuck-1:
		return []string{"Now answer `report passed` or `report failed`."}
	case n == 0 || !past[n-1].Plain:
	case len(past[n-1].Calls) == 0:
		return []string{inProse}
	case slipped.MatchString(past[n-1].Calls[0].Result):
		return []string{"That was your mistake. Write the steps again, corrected."}
	}
	return nil
}
