package goal

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// judgement is what code makes of a claim.
type judgement struct {
	*Driver
	claim Claim
	// checks has one for each outcome, or several for the goal as a whole. held are those of them that held.
	checks []finding.Check
	held   []*tried
	// seen holds the outcomes that the vision model has confirmed.
	seen []string
	// gaps are what the claim left unproven, and faults the checks that failed.
	gaps   []string
	faults []*tried
}

func (j *judgement) gap(format string, args ...any) {
	if gap := fmt.Sprintf(format, args...); gap != "" && !slices.Contains(j.gaps, gap) {
		j.gaps = append(j.gaps, gap)
	}
}

func (j *judgement) make(ctx context.Context) error {
	outcomes, err := j.outcomes()
	if err == nil {
		j.proof.now, err = j.tab.Target.Snapshot(ctx, adapters.Query{})
	}
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		j.check(ctx, i+1, outcome, len(outcomes) == 1)
	}
	switch c := j.claim; {
	case !c.Passed && !c.Stuck && !c.Plain, c.Passed && len(c.Bugs) > 0:
		j.standingFaults()
	// A small model's own checks are too often beside the point, and it is no second opinion either.
	case c.Plain && j.Spec.Criteria == "":
		j.gaps = []string{`a driver in plain mode is not trusted to judge the result; give criteria, such as text "Saved"`}
	case c.Passed && len(j.faults) == 0:
		j.doubt(ctx)
	}
	if len(j.claim.Bugs) > 0 {
		j.gap("it also reported a bug")
	}
	return nil
}

// check finds what shows one outcome.
func (j *judgement) check(ctx context.Context, number int, outcome string, only bool) {
	step, tied := j.claim.Ties[number]
	from, name := len(j.checks), fmt.Sprintf("outcome %d (%s)", number, textfmt.Clip(j.Secrets.Known(outcome), 80))
	if j.Spec.Criteria != "" {
		name = fmt.Sprint("criterion ", number)
	}
	switch cond, err := steps.ParseCond(outcome); {
	case err == nil && j.Spec.Criteria != "":
		j.byCode(ctx, cond)
	case tied && step == 0:
		j.byEye(ctx, outcome)
	case tied:
		j.byStep(name, step)
	case only && j.Spec.Criteria == "":
		j.byLastChecks()
	default:
		j.gap("%s is tied to no check; give its step under checks", name)
	}
	if len(j.checks) == from {
		j.checks = append(j.checks, finding.Check{})
	}
	for i := range j.checks[from:] {
		j.checks[from+i].Criterion = j.Secrets.Known(outcome)
	}
}

func (j *judgement) take(t *tried) {
	if j.checks = append(j.checks, t.Check); t.Held {
		j.held = append(j.held, t)
	}
}

// byCode checks a criterion that is a condition, on the page as the run leaves it.
func (j *judgement) byCode(ctx context.Context, cond *steps.Cond) {
	p := &j.proof
	t := &tried{Check: finding.Check{Check: j.Secrets.Known("expect " + cond.String())}, cond: cond}
	result, err := j.tab.World(j.tab.Target.Snapshot, cond, 0).Check(ctx, cond)
	if t.Held = err == nil && result.Held; t.Held && cond.Kind == steps.CondNoErrors {
		j.checks = append(j.checks, t.Check)
		return
	}
	// The actions from before a move are not in the proof.
	if p.weigh(ctx, t); j.Moved() {
		t.HeldBefore = p.heldBefore[cond.String()]
	}
	if t.Held {
		if p.echoes(cond, result) {
			j.gap("%s holds only on what was typed into a field (to check a field, write its name and `value`)", t.Check.Check)
		}
		j.tab.Monitor.Expected(result.Requests)
		j.take(t)
		return
	}
	if err != nil {
		result.Saw = err.Error()
	}
	t.Note = textfmt.Clip(textfmt.Line(j.Secrets.Text(result.Saw)), 400)
	earlier, c := p.latest(cond), j.claim
	switch once := earlier != nil && earlier.Held && !p.heldBefore[cond.String()]; {
	// A criterion may be about a screen that the goal has since left behind.
	case once && urls.Route(earlier.url) != urls.Route(j.tab.Ledger.Now().URL):
		t = earlier
	case once:
		j.gap("%s held at step %d, and no longer does", t.Check.Check, earlier.Step)
	case err != nil && session.IsSlip(err):
		j.gap("%s could not be checked: %s", t.Check.Check, t.Note)
	case c.Stuck, (p.stumbled || len(p.actions) == 0) && (c.Passed || c.Plain || earlier == nil), c.Plain && p.astray(j.Spec.Goal) != "":
		j.gap("%s does not hold yet", t.Check.Check)
	// A driver in plain mode that gave up may never have got there.
	case cond.Kind != steps.CondNoErrors && (c.Passed || !c.Plain || earlier != nil):
		t.Criterion, t.fault = cond.String(), j.faultOf(ctx, t.Check)
		j.faults = append(j.faults, t)
	}
	j.take(t)
}

func (j *judgement) byStep(name string, step int) {
	i := slices.IndexFunc(j.proof.checks, func(t *tried) bool { return t.Step == step })
	if i < 0 {
		j.gap("%s is tied to step %d, which is not an expect step that could be checked", name, step)
		return
	}
	t := j.proof.latest(j.proof.checks[i].cond)
	switch j.take(t); {
	case !t.Held && !j.claim.Stuck && !slices.Contains(j.faults, t):
		j.faults = append(j.faults, t)
	case t.Held && !j.proof.counts(t):
		j.gap("%s is tied to %s, which asks for less than the result; expect the exact result", name, t.Check.Check)
	}
}

// byLastChecks shows the only outcome by the checks that held after the last action.
func (j *judgement) byLastChecks() {
	for _, t := range j.proof.checks {
		if t.actions == len(j.proof.actions) && t == j.proof.latest(t.cond) && j.proof.counts(t) {
			j.take(t)
		}
	}
}

func (j *judgement) byEye(ctx context.Context, outcome string) {
	c, word := finding.Check{Check: "look"}, ""
	picture, err := j.tab.Target.Screenshot(ctx, adapters.Shot{Quality: 80, MaxSide: session.MaxImageSide})
	if err == nil {
		err = j.Eyes.Test(ctx)
	}
	if err == nil {
		word, c.Note, err = j.Eyes.IsTrue(ctx, outcome, picture)
	}
	if err != nil {
		c.Note = j.Secrets.Text(err.Error())
	}
	c.Note, outcome = textfmt.Clip(textfmt.Line(c.Note), 400), textfmt.Quote(j.Secrets.Known(outcome))
	switch c.Held = word == "yes"; {
	case c.Held:
		j.seen = append(j.seen, "a vision model saw on the screen: "+outcome)
	case word == "no" && !j.claim.Stuck && !j.proof.stumbled:
		f := j.tab.FailedCheck("look "+outcome, c.Note)
		f.By, f.Repro = "model", f.Repro[:max(0, len(f.Repro)-1)]
		j.faults = append(j.faults, &tried{Check: finding.Check{Criterion: outcome}, fault: f})
	default:
		j.gap("%s was not confirmed by a look: %s", outcome, cmp.Or(c.Note, "no answer"))
	}
	j.checks = append(j.checks, c)
}

// standingFaults takes the last check that failed and has not held since, or one for each bug that is reported.
func (j *judgement) standingFaults() {
	for _, t := range slices.Backward(j.proof.checks) {
		told := slices.ContainsFunc(j.faults, func(known *tried) bool { return known.cond != nil && known.is(t) })
		if !t.Held && t == j.proof.latest(t.cond) && !told && len(j.faults) < max(1, len(j.claim.Bugs)) {
			j.faults = slices.Insert(j.faults, 0, t)
		}
	}
}

// doubt finds why the checks that held may not show that the goal was reached.
func (j *judgement) doubt(ctx context.Context) {
	p, plain, criteria := &j.proof, j.claim.Plain, j.Spec.Criteria != ""
	// A criterion that code has checked is of no step, and comes last.
	all := slices.Concat(p.checks, slices.DeleteFunc(slices.Clone(j.held), func(t *tried) bool { return t.Step > 0 }))
	fresh := slices.ContainsFunc(all, func(t *tried) bool { return t.Held && t.actions == len(p.actions) })
	proving := slices.ContainsFunc(j.held, func(t *tried) bool { return !t.HeldBefore })
	switch {
	case len(j.seen) > 0 && len(j.held) == 0:
	case !fresh:
		j.gap("no expect step (other than `no errors`) held after the last action")
	case plain && !proving:
		j.gap("every check held before the run acted, so none shows a result; for a page that needs no action, use steps")
	case plain:
		j.gap("%s", p.astray(j.Spec.Goal))
	default:
		j.gap("%s", p.idle(all))
	}
	if criteria && speaksOfReload.MatchString(j.Spec.Goal+"\n"+j.Spec.Criteria) && !slices.ContainsFunc(all, func(t *tried) bool { return t.Held && t.reloaded }) {
		j.gap("the goal is about a reload, and nothing was checked after one; reload, and expect again")
	}
	remarks := j.remarks(all)
	// Criteria that came true are the caller's own word on what the goal is.
	if needed := !criteria || len(remarks) > 0 || !proving && len(j.seen) == 0; needed && !plain && len(j.gaps) == 0 {
		j.gap("%s", j.secondOpinion(ctx, j.shown(all), remarks))
	}
}

// remarks weighs each check that failed on the way, and each action that was repeated.
func (j *judgement) remarks(all []*tried) (remarks []string) {
	p := &j.proof
	for i, t := range all {
		if t.Held {
			remarks = append(remarks, j.excusedStatus(t))
		}
		if !t.Held {
			gap, remark := p.evasion(t, all[i+1:], j.Spec.Goal)
			j.gap("%s", gap)
			remarks = append(remarks, remark)
		} else if slices.Contains(j.held, t) {
			remarks = append(remarks, p.repeated(t))
		}
	}
	return slices.Compact(slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" }))
}

// shown lists the checks that held, as the second opinion reads them.
func (j *judgement) shown(all []*tried) (lines []string) {
	for _, t := range all {
		line := t.Check.Check
		switch {
		case !j.proof.counts(t):
			continue
		case t.HeldBefore:
			line += " (it held before anything was done)"
		case t.actions >= j.proof.lastOperation() && !t.provesLast && j.proof.lastOperation() > 0:
			line += " (it held before the last control was used)"
		}
		if t.reloaded {
			line += " (after a reload)"
		}
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return append(lines, j.seen...)
}
