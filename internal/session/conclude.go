package session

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
	"github.com/uidebug/uidebug/internal/run"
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
func (s *Session) conclude(ctx context.Context, raw json.RawMessage) (run.Reply, error) {
	var claim Claim
	if err := json.Unmarshal(raw, &claim); err != nil {
		return run.Reply{}, err
	}
	if _, err := s.target.Act(ctx, adapters.Action{Verb: adapters.Settle}); err != nil {
		return run.Reply{}, err
	}
	j := s.judge(ctx, claim)
	// What the driver misses after a move may be what the page lost in it.
	moved := s.inherited != nil && s.inherited.LastStep() > 0
	if moved && len(claim.Bugs) > 0 {
		j.gaps = append(j.gaps, "it also reported a bug")
	}
	// The steps from before a move are not in the proof.
	if !moved && claim.Passed && len(j.faults) == 0 {
		page, err := s.target.Snapshot(ctx, adapters.Query{})
		if err != nil {
			return run.Reply{}, err
		}
		j.gaps = append(j.gaps, s.proof.doubts(pass{goal: s.Spec.Goal, criteria: s.Spec.Criteria, plain: claim.Plain, page: page})...)
	}
	// A small model's own checks are too often beside the point, and a second try would be no better.
	if claim.Plain && s.Spec.Criteria == "" {
		j.gaps, s.proof.rejected = []string{`a driver in plain mode is not trusted to judge the result; give criteria, such as text "Saved"`}, true
	}
	s.journal.Add(journal.Entry{Account: &journal.Account{
		Passed: claim.Passed, Summary: textfmt.Clip(textfmt.Line(s.Secrets.Text(claim.Summary)), 1500),
		Checks: j.checks, Unproven: strings.Join(j.gaps, "; "),
	}})
	objections := j.gaps
	for _, f := range j.faults {
		objections = append(objections, f.What())
	}
	if claim.Passed && len(objections) > 0 && !s.proof.rejected {
		s.proof.rejected = true
		return run.Reply{}, fmt.Errorf("the pass is not accepted: %s. Prove it with expect steps and report again, or report failed", strings.Join(objections, "; "))
	}
	if moved {
		j.faults, claim.Bugs = nil, nil
	}
	for _, f := range j.faults {
		s.ledger.Add(f)
	}
	for rule, texts := range map[string][]string{finding.ReportedBug: claim.Bugs, finding.ReportedVisual: claim.Visual} {
		for _, text := range texts {
			text = textfmt.Clip(textfmt.Line(s.Secrets.Text(text)), 600)
			s.ledger.Add(finding.New(rule, urls.Stable(text), text, ""))
		}
	}
	s.explainNew(ctx)
	return run.Reply{Text: "reported", Ending: &run.Ending{}}, nil
}

func (s *Session) judge(ctx context.Context, claim Claim) judgement {
	var j judgement
	for i, criterion := range criteriaLines(s.Spec.Criteria) {
		step, tied := claim.Ties[i+1]
		var c finding.Check
		switch cond, err := steps.ParseCond(criterion); {
		case err == nil:
			c = s.byCode(ctx, &j, criterion, cond, claim)
		case !tied:
			j.gaps = append(j.gaps, fmt.Sprintf("criterion %d is tied to no check", i+1))
		case step == 0:
			c = s.byEye(ctx, &j, criterion, claim.Passed)
		default:
			c = s.byStep(&j, i+1, step)
		}
		c.Criterion = s.Secrets.Known(criterion)
		j.checks = append(j.checks, c)
	}
	for _, t := range s.proof.checks {
		if last, _ := s.proof.latest(t.cond); t.Held && t.Step == last.Step && t.actions == len(s.proof.actions) {
			if j.proven = true; s.Spec.Criteria == "" {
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
func (s *Session) byCode(ctx context.Context, j *judgement, criterion string, cond *steps.Cond, claim Claim) finding.Check {
	c := finding.Check{Check: s.Secrets.Known("expect " + cond.String()), HeldBefore: s.proof.heldBefore[criterion]}
	result, err := s.world(s.target.Snapshot, cond, 0).Check(ctx, cond)
	if c.Held = err == nil && result.Held; c.Held {
		if s.proof.echoes(cond, result) {
			j.gaps = append(j.gaps, c.Check+" holds only on what was typed into a field (to check a field, write its name and `value`)")
		}
		s.watch.excuse(result.Requests)
		j.proven = j.proven || cond.Kind != steps.CondNoErrors
		return c
	}
	if err != nil {
		result.Saw = err.Error()
	}
	c.Note = textfmt.Clip(textfmt.Line(s.Secrets.Text(result.Saw)), 400)
	earlier, tried := s.proof.latest(cond.String())
	switch {
	// A criterion may be about a screen that the goal has since left behind.
	case earlier.Held && !c.HeldBefore && urls.Route(earlier.moment.URL) != urls.Route(s.ledger.Now().URL):
		return earlier.Check
	case earlier.Held && !c.HeldBefore:
		j.gaps = append(j.gaps, fmt.Sprintf("%s held at step %d, and no longer does", c.Check, earlier.Step))
	case err != nil && isSlip(err):
		j.gaps = append(j.gaps, c.Check+" could not be checked: "+c.Note)
	case s.proof.stumbled || len(s.proof.actions) == 0 && asksForChange.MatchString(s.Spec.Goal) || claim.Plain && s.proof.astray(s.Spec.Goal) != "":
		j.gaps = append(j.gaps, c.Check+" does not hold yet")
	// A driver that gave up may never have got there.
	case cond.Kind != steps.CondNoErrors && (claim.Passed || tried):
		j.faults = append(j.faults, s.failedCheck(c.Check, c.Note))
	}
	return c
}

func (s *Session) byStep(j *judgement, criterion, step int) finding.Check {
	i := slices.IndexFunc(s.proof.checks, func(t tried) bool { return t.Step == step })
	if i < 0 {
		j.gaps = append(j.gaps, fmt.Sprintf("criterion %d is tied to step %d, which is not an expect step that could be checked", criterion, step))
		return finding.Check{}
	}
	t, _ := s.proof.latest(s.proof.checks[i].cond)
	if !t.Held {
		f := s.failedCheck(t.Check.Check, t.Note)
		f.URL, f.Step, f.Repro = t.moment.URL, t.moment.Step, append(slices.Clip(t.moment.Repro), t.Check.Check)
		j.faults = append(j.faults, f)
	}
	return t.Check
}

func (s *Session) byEye(ctx context.Context, j *judgement, criterion string, claimed bool) finding.Check {
	c, word := finding.Check{Check: "look"}, ""
	picture, err := s.target.Screenshot(ctx, adapters.Shot{Quality: 80, MaxSide: maxImageSide})
	if err == nil {
		err = s.testEyes(ctx)
	}
	if err == nil {
		word, c.Note, err = s.isTrue(ctx, criterion, picture)
	}
	if err != nil {
		c.Note = s.Secrets.Text(err.Error())
	}
	c.Note = textfmt.Clip(textfmt.Line(c.Note), 400)
	switch c.Held = word == "yes"; {
	case word == "no" && claimed:
		f := s.failedCheck("look "+textfmt.Quote(s.Secrets.Known(criterion)), c.Note)
		f.By = "model"
		j.faults = append(j.faults, f)
	case !c.Held:
		j.gaps = append(j.gaps, textfmt.Quote(s.Secrets.Known(criterion))+" was not confirmed by a look: "+cmp.Or(c.Note, "no answer"))
	}
	return c
}
