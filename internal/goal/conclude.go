package goal

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// Claim is the driver's report, which counts for only as much as its checks bear out.
type Claim struct {
	Passed  bool     `json:"passed"`
	Summary string   `json:"summary"`
	Bugs    []string `json:"bugs,omitempty"`
	Visual  []string `json:"visual,omitempty"`
	// Ties gives, by a criterion's number, the step that checked it. Step 0 leaves it to the vision model.
	Ties map[int]int `json:"ties,omitempty"`
	// Plain is set if the driver is in plain mode.
	Plain bool `json:"plain,omitempty"`
}

// judgement is what code made of a claim.
type judgement struct {
	checks []finding.Check
	// gaps are what the claim left unproven, and faults the checks that failed.
	gaps   []string
	faults []finding.Finding
	proven bool
}

// conclude takes the driver's report. A pass that its checks do not bear out is handed back, once.
func (d *Driver) conclude(ctx context.Context, raw json.RawMessage) (run.Reply, error) {
	var claim Claim
	if err := json.Unmarshal(raw, &claim); err != nil {
		return run.Reply{}, err
	}
	if _, err := d.tab.Target.Act(ctx, adapters.Action{Verb: adapters.Settle}); err != nil {
		return run.Reply{}, err
	}
	j := d.judge(ctx, claim)
	// What the driver misses after a move may be what the page lost in it.
	moved := d.Moved()
	if moved && len(claim.Bugs) > 0 {
		j.gaps = append(j.gaps, "it also reported a bug")
	}
	// The steps from before a move are not in the proof.
	if !moved && claim.Passed && len(j.faults) == 0 {
		page, err := d.tab.Target.Snapshot(ctx, adapters.Query{})
		if err != nil {
			return run.Reply{}, err
		}
		j.gaps = append(j.gaps, d.proof.doubts(pass{goal: d.Spec.Goal, criteria: d.Spec.Criteria, plain: claim.Plain, page: page})...)
	}
	// A small model's own checks are too often beside the point, and a second try would be no better.
	if claim.Plain && d.Spec.Criteria == "" {
		j.gaps, d.proof.rejected = []string{`a driver in plain mode is not trusted to judge the result; give criteria, such as text "Saved"`}, true
	}
	d.Journal.Add(journal.Entry{Account: &journal.Account{
		Passed: claim.Passed, Summary: textfmt.Clip(textfmt.Line(d.Secrets.Text(claim.Summary)), 1500),
		Checks: j.checks, Unproven: strings.Join(j.gaps, "; "),
	}})
	objections := j.gaps
	for _, f := range j.faults {
		objections = append(objections, f.What())
	}
	if claim.Passed && len(objections) > 0 && !d.proof.rejected {
		d.proof.rejected = true
		return run.Reply{}, fmt.Errorf("the pass is not accepted: %s. Prove it with expect steps and report again, or report failed", strings.Join(objections, "; "))
	}
	if moved {
		j.faults, claim.Bugs = nil, nil
	}
	for _, f := range j.faults {
		d.tab.Ledger.Add(f)
	}
	for rule, texts := range map[*rules.Rule][]string{rules.ReportedBug: claim.Bugs, rules.ReportedVisual: claim.Visual} {
		for _, text := range texts {
			text = textfmt.Clip(textfmt.Line(d.Secrets.Text(text)), 600)
			d.tab.Ledger.Add(rule.New(urls.Stable(text), text, ""))
		}
	}
	d.tab.Explain(ctx)
	return run.Reply{Text: "reported", Ending: &run.Ending{}}, nil
}

func (d *Driver) judge(ctx context.Context, claim Claim) judgement {
	var j judgement
	for i, criterion := range steps.Criteria(d.Spec.Criteria) {
		step, tied := claim.Ties[i+1]
		var c finding.Check
		switch cond, err := steps.ParseCond(criterion); {
		case err == nil:
			c = d.byCode(ctx, &j, criterion, cond, claim)
		case !tied:
			j.gaps = append(j.gaps, fmt.Sprintf("criterion %d is tied to no check", i+1))
		case step == 0:
			c = d.byEye(ctx, &j, criterion, claim.Passed)
		default:
			c = d.byStep(&j, i+1, step)
		}
		c.Criterion = d.Secrets.Known(criterion)
		j.checks = append(j.checks, c)
	}
	for _, t := range d.proof.checks {
		if last, _ := d.proof.latest(t.cond); t.Held && t.Step == last.Step && t.actions == len(d.proof.actions) {
			if j.proven = true; d.Spec.Criteria == "" {
				t.Criterion = "the goal"
				j.checks = append(j.checks, t.Check)
			}
		}
	}
	if !j.proven && len(j.faults) == 0 {
		j.gaps = append(j.gaps, "no expect step (other than `no errors`) held after the last action")
	}
	return j
}

// byCode checks a criterion that is a condition, on the page as the run leaves it.
func (d *Driver) byCode(ctx context.Context, j *judgement, criterion string, cond *steps.Cond, claim Claim) finding.Check {
	c := finding.Check{Check: d.Secrets.Known("expect " + cond.String()), HeldBefore: d.proof.heldBefore[criterion]}
	result, err := d.tab.World(d.tab.Target.Snapshot, cond, 0).Check(ctx, cond)
	if c.Held = err == nil && result.Held; c.Held {
		if d.proof.echoes(cond, result) {
			j.gaps = append(j.gaps, c.Check+" holds only on what was typed into a field (to check a field, write its name and `value`)")
		}
		d.tab.Monitor.Expected(result.Requests)
		j.proven = j.proven || cond.Kind != steps.CondNoErrors
		return c
	}
	if err != nil {
		result.Saw = err.Error()
	}
	c.Note = textfmt.Clip(textfmt.Line(d.Secrets.Text(result.Saw)), 400)
	earlier, tried := d.proof.latest(cond.String())
	switch {
	// A criterion may be about a screen that the goal has since left behind.
	case earlier.Held && !c.HeldBefore && urls.Route(earlier.moment.URL) != urls.Route(d.tab.Ledger.Now().URL):
		return earlier.Check
	case earlier.Held && !c.HeldBefore:
		j.gaps = append(j.gaps, fmt.Sprintf("%s held at step %d, and no longer does", c.Check, earlier.Step))
	case err != nil && session.IsSlip(err):
		j.gaps = append(j.gaps, c.Check+" could not be checked: "+c.Note)
	case d.proof.stumbled || len(d.proof.actions) == 0 && asksForChange.MatchString(d.Spec.Goal) || claim.Plain && d.proof.astray(d.Spec.Goal) != "":
		j.gaps = append(j.gaps, c.Check+" does not hold yet")
	// A driver that gave up may never have got there.
	case cond.Kind != steps.CondNoErrors && (claim.Passed || tried):
		j.faults = append(j.faults, d.tab.FailedCheck(c.Check, c.Note))
	}
	return c
}

func (d *Driver) byStep(j *judgement, criterion, step int) finding.Check {
	i := slices.IndexFunc(d.proof.checks, func(t tried) bool { return t.Step == step })
	if i < 0 {
		j.gaps = append(j.gaps, fmt.Sprintf("criterion %d is tied to step %d, which is not an expect step that could be checked", criterion, step))
		return finding.Check{}
	}
	t, _ := d.proof.latest(d.proof.checks[i].cond)
	if !t.Held {
		f := d.tab.FailedCheck(t.Check.Check, t.Note)
		f.URL, f.Step, f.Repro = t.moment.URL, t.moment.Step, append(slices.Clip(t.moment.Repro), t.Check.Check)
		j.faults = append(j.faults, f)
	}
	return t.Check
}

func (d *Driver) byEye(ctx context.Context, j *judgement, criterion string, claimed bool) finding.Check {
	c, word := finding.Check{Check: "look"}, ""
	picture, err := d.tab.Target.Screenshot(ctx, adapters.Shot{Quality: 80, MaxSide: session.MaxImageSide})
	if err == nil {
		err = d.Eyes.Test(ctx)
	}
	if err == nil {
		word, c.Note, err = d.Eyes.IsTrue(ctx, criterion, picture)
	}
	if err != nil {
		c.Note = d.Secrets.Text(err.Error())
	}
	c.Note = textfmt.Clip(textfmt.Line(c.Note), 400)
	switch c.Held = word == "yes"; {
	case word == "no" && claimed:
		f := d.tab.FailedCheck("look "+textfmt.Quote(d.Secrets.Known(criterion)), c.Note)
		f.By = "model"
		j.faults = append(j.faults, f)
	case !c.Held:
		j.gaps = append(j.gaps, textfmt.Quote(d.Secrets.Known(criterion))+" was not confirmed by a look: "+cmp.Or(c.Note, "no answer"))
	}
	return c
}
