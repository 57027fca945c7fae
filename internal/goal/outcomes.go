package goal

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/lang/steps"
)

const maxOutcomes = 12

// outcomesOf returns what the driver has said that the goal asks for. The list only grows. If the driver acted before it
// had stated any, the goal as a whole is the first.
func outcomesOf(goal string, turns []turn) (all []string) {
	for _, t := range turns {
		for _, c := range t.Calls {
			for _, outcome := range c.Outcomes {
				if len(all) < maxOutcomes && !slices.ContainsFunc(all, func(known string) bool { return strings.EqualFold(known, outcome) }) {
					all = append(all, outcome)
				}
			}
			if len(all) == 0 && c.Op != "" && (strings.EqualFold(c.Name, "act") || strings.EqualFold(c.Name, "report")) {
				all = []string{goal}
			}
		}
	}
	return all
}

// outcomes returns what a pass must show: the criteria, or else what the driver has stated.
func (d *Driver) outcomes() ([]string, error) {
	if d.Spec.Criteria != "" {
		return steps.Criteria(d.Spec.Criteria), nil
	}
	turns, err := readTranscript(d.Folder, d.Config.MaxSteps)
	return outcomesOf(d.Header.Goal, turns), err
}
