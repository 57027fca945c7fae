package goal

import (
	"context"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/expect"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/session"
)

// proof is what the driver's own checks have shown. A goal passes on this, never on the driver's word.
type proof struct {
	// first is the page before the run acted.
	first *adapters.Snapshot
	// heldBefore lists the criteria that held on it.
	heldBefore map[string]bool
	checks     []tried
	actions    []action
	trails     []*trail
	// stumbled is set while the driver's last try at an action is one that could not be taken.
	stumbled bool
	rejected bool
}

type action struct{ verb, caption string }

// tried is one expect step of the driver's.
type tried struct {
	finding.Check
	cond, shape string
	moment      policy.Moment
	// actions is how many had been taken by then.
	actions  int
	reloaded bool
	// gone is the text of a `no text`.
	gone string
}

// latest returns the last try of a condition.
func (p *proof) latest(cond string) (last tried, ok bool) {
	for _, t := range p.checks {
		if t.cond == cond {
			last, ok = t, true
		}
	}
	return last, ok
}

// echoes reports whether a text check held only on what the driver has itself typed into a field.
func (p *proof) echoes(c *steps.Cond, result expect.Result) bool {
	return result.InField && !p.reloaded() && slices.ContainsFunc(p.actions, func(a action) bool {
		return (a.verb == "fill" || a.verb == "type") && locate.Contains(a.caption, c.Text)
	})
}

func (d *Driver) noteProof(ctx context.Context, m *session.Move, err error) {
	c, result := m.Step.Cond, m.Checked
	if c.Kind == steps.CondNoErrors || err == nil && d.proof.echoes(c, result) {
		return
	}
	t := tried{Check: finding.Check{Check: m.Caption(), Step: m.Number, Held: err == nil}, cond: c.String(), moment: m.Ledger.Now()}
	t.shape, t.actions, t.reloaded = shapeOf(c), len(d.proof.actions), d.proof.reloaded()
	if c.Not {
		t.gone = c.Text
	}
	if err != nil {
		t.Note = m.Secrets.Text(err.Error())
	} else if before, err := (expect.World{View: locate.Frozen(d.proof.first)}).Check(ctx, c); err == nil {
		t.HeldBefore = before.Held
	}
	d.proof.checks = append(d.proof.checks, t)
}

// noteHeldBefore checks the criteria that code can check, before the run has acted.
func (d *Driver) noteHeldBefore(ctx context.Context) {
	d.proof.heldBefore = map[string]bool{}
	for _, criterion := range steps.Criteria(d.Spec.Criteria) {
		if c, err := steps.ParseCond(criterion); err == nil && c.Kind != steps.CondNoErrors {
			result, err := d.tab.World(d.tab.Target.Snapshot, c, 0).Check(ctx, c)
			d.proof.heldBefore[criterion] = err == nil && result.Held
			d.proof.follow(c)
		}
	}
}
