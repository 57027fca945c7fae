package goal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// Claim is the driver's report, which counts for only as much as its checks bear out.
type Claim struct {
	// Passed is set if it says that the app works, and Stuck if it could not find out. With neither, it blames the app.
	Passed  bool     `json:"passed"`
	Stuck   bool     `json:"stuck,omitempty"`
	Summary string   `json:"summary"`
	Bugs    []string `json:"bugs,omitempty"`
	Visual  []string `json:"visual,omitempty"`
	// Ties gives, by an outcome's number, the step that checked it. Step 0 leaves it to the vision model.
	Ties map[int]int `json:"ties,omitempty"`
	// Plain is set if the driver is in plain mode, and Last on its last turn.
	Plain bool `json:"plain,omitempty"`
	Last  bool `json:"last,omitempty"`
}

// maxHandBacks bounds how often a report is handed back to a driver that does something about it each time.
const maxHandBacks = 3

// conclude takes the driver's report. One that its checks do not bear out is handed back.
func (d *Driver) conclude(ctx context.Context, raw json.RawMessage) (run.Reply, error) {
	j := judgement{Driver: d}
	err := json.Unmarshal(raw, &j.claim)
	if err == nil {
		_, err = d.tab.Target.Act(ctx, adapters.Action{Verb: adapters.Settle})
	}
	if err == nil {
		err = j.make(ctx)
	}
	if err != nil {
		return run.Reply{}, err
	}
	d.Journal.Add(journal.Entry{Account: &journal.Account{
		Passed: j.claim.Passed, Summary: textfmt.Clip(textfmt.Line(d.Secrets.Text(j.claim.Summary)), 1500),
		Checks: j.checks, Unproven: strings.Join(j.gaps, "; "),
	}})
	if objection := j.objection(); objection != "" && d.handsBack(j.claim) {
		return run.Reply{}, errors.New(objection)
	}
	// What the driver misses after a move may be what the page lost in it.
	if !d.Moved() {
		j.enterFaults()
	}
	for _, text := range j.claim.Visual {
		d.tab.Ledger.Add(d.reported(rules.ReportedVisual, text))
	}
	d.tab.Explain(ctx)
	return run.Reply{Text: "reported", Ending: &run.Ending{}}, nil
}

// objection is what the driver is told of a report that falls short, or "".
func (j *judgement) objection() string {
	objections := j.gaps
	for _, t := range j.faults {
		objections = append(objections, t.fault.What())
	}
	switch c := j.claim; {
	case c.Passed && len(objections) > 0 && (!c.Plain || j.Spec.Criteria != ""):
		return "the pass is not accepted: " + strings.Join(objections, "; ") + ". Prove it with expect steps and report again, or report failed"
	case !c.Passed && !c.Stuck && !c.Plain && len(j.faults) == 0 && len(c.Visual) == 0 && !j.Moved() && len(j.tab.Ledger.All()) == 0:
		return "no check shows a fault. Write the expect that would hold if the app worked, see it fail, and report again; or report stuck"
	}
	return ""
}

// handsBack reports whether the driver gets another try. One that has done nothing since the last does not.
func (d *Driver) handsBack(c Claim) bool {
	h, rested := &d.hearing, fmt.Sprint(d.Steps(), c.Ties)
	again := !c.Last && rested != h.rested && h.handedBack < maxHandBacks && (!c.Plain || h.handedBack == 0)
	h.rested, h.handedBack = rested, h.handedBack+1
	return again
}

// enterFaults makes findings of the checks that failed and of the bugs that the driver reports. A bug takes over the
// last such check of the driver's own, so that it can be replayed and verified.
func (j *judgement) enterFaults() {
	bugs := j.claim.Bugs
	for _, t := range j.faults {
		f := t.fault
		if t.Criterion == "" && len(bugs) > 0 {
			told := j.reported(rules.ReportedBug, bugs[0])
			f.ID, f.Rule, f.By, f.Evidence, f.Detail, bugs = finding.ID(told.Rule, t.Check.Check), told.Rule, told.By, f.Detail, told.Detail, bugs[1:]
		}
		if j.tab.Ledger.Add(f); t.entry != nil {
			t.entry.Flow = t.Check.Check
			j.Journal.Add(journal.Entry{Step: t.entry})
		}
	}
	for _, text := range bugs {
		j.tab.Ledger.Add(j.reported(rules.ReportedBug, text))
	}
}

func (d *Driver) reported(rule *rules.Rule, text string) finding.Finding {
	text = textfmt.Clip(textfmt.Line(d.Secrets.Text(text)), 600)
	return rule.New(urls.Stable(text), text, "")
}
