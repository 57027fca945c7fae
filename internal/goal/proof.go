package goal

import (
	"context"
	"errors"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/expect"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// proof is what the driver's own checks have shown. A goal passes on this, never on the driver's word.
type proof struct {
	// first is the page before the run acted, and now the page at the last report.
	first, now *adapters.Snapshot
	// heldBefore lists the criteria that held on it.
	heldBefore map[string]bool
	checks     []*tried
	actions    []action
	// ahead is the page as the step in hand found it.
	ahead  state
	trails []*trail
	// stumbled is set while the driver's last try at an action is one that could not be taken.
	stumbled bool
}

// action is a step that did something to the app.
type action struct {
	verb, caption string
	node          *adapters.Node
	before        state
}

// operates reports whether a verb works a control, as opposed to moving about or looking again.
func operates(verb string) bool {
	return !slices.Contains([]string{"open", "reload", "back", "forward", "hover", "focus", "viewport", "emulate"}, verb)
}

// state is the page at one time: its tree, and what came of the conditions that were known by then.
type state struct {
	tree  *adapters.Snapshot
	tried map[string]bool
}

// The tree of a state is bounded, and so is the number of states that have one.
const (
	stateNodes = 4000
	keptStates = 40
)

// mayHaveHeld reports whether a condition held then, or cannot be shown not to have.
func (s state) mayHaveHeld(ctx context.Context, c *steps.Cond) bool {
	switch held, known := s.tried[c.String()]; {
	// These are about the last action by their nature.
	case c.Kind == steps.CondRequest, c.Kind == steps.CondSent && c.Number > 0, c.Kind == steps.CondDownload, c.Kind == steps.CondNotice, c.Kind == steps.CondClipboard:
		return false
	case known:
		return held
	case s.tree == nil:
		return true
	}
	result, err := expect.World{View: locate.Frozen(s.tree)}.Check(ctx, c)
	if held := holds(result, err); held || s.tree.Next == 0 {
		return held
	}
	// What was left out of the tree may have shown it.
	return !c.Negative()
}

// holds reports whether a try shows that a condition may hold. A text that is only in a field is not yet on the page.
func holds(result expect.Result, err error) bool {
	if err != nil {
		return !errors.As(err, new(*locate.MissingError)) && !errors.As(err, new(*adapters.DialogError))
	}
	return result.Held && !result.InField
}

// noteAhead keeps the page as an action finds it, and tries on it the checks that are already known.
func (d *Driver) noteAhead(ctx context.Context, m *session.Move) {
	s := state{tried: map[string]bool{}}
	s.tree, _ = m.Target.Snapshot(ctx, adapters.Query{Unfolded: true, Limit: stateNodes})
	known := conditions(d.Spec.Criteria)
	for _, later := range m.Later {
		if later.Cond != nil {
			known = append(known, later.Cond)
		}
	}
	for _, c := range known {
		if c.Kind != steps.CondClipboard {
			s.tried[c.String()] = holds(m.World(m.Target.Snapshot, c, 0).Check(ctx, c))
		}
	}
	if d.proof.ahead = s; len(d.proof.actions) >= keptStates {
		d.proof.actions[len(d.proof.actions)-keptStates].before.tree = nil
	}
}

// conditions returns the criteria that code can check.
func conditions(criteria string) (all []*steps.Cond) {
	for _, criterion := range steps.Criteria(criteria) {
		if c, err := steps.ParseCond(criterion); err == nil && c.Kind != steps.CondNoErrors {
			all = append(all, c)
		}
	}
	return all
}

// tried is one check: an expect step of the driver's, or a criterion.
type tried struct {
	finding.Check
	cond *steps.Cond
	url  string
	// actions is how many had been taken by then. proves is the last of those before which it did not hold, from 1, or 0.
	actions, proves int
	// provesLast is set if it did not hold before the last control that had been worked.
	provesLast, reloaded bool

	// Of one that failed, entry is its step, and fault the finding that it may become.
	entry *journal.Step
	fault finding.Finding
}

func (t *tried) is(other *tried) bool { return t.cond.String() == other.cond.String() }

// weigh tries a check that has held on the pages that the actions found.
func (p *proof) weigh(ctx context.Context, t *tried) {
	t.actions, t.reloaded = len(p.actions), p.reloaded()
	if !t.Held {
		return
	}
	for i, a := range slices.Backward(p.actions) {
		if !a.before.mayHaveHeld(ctx, t.cond) {
			t.proves = i + 1
			break
		}
	}
	last := p.lastOperation()
	t.HeldBefore, t.provesLast = t.proves == 0, last > 0 && !p.actions[last-1].before.mayHaveHeld(ctx, t.cond)
}

// lastOperation returns the last action that worked a control, from 1, or 0.
func (p *proof) lastOperation() int {
	for i, a := range slices.Backward(p.actions) {
		if operates(a.verb) {
			return i + 1
		}
	}
	return 0
}

// reloaded reports whether the page has been loaded again since the driver last put something into it.
func (p *proof) reloaded() bool {
	for i, a := range slices.Backward(p.actions) {
		switch a.verb {
		case "reload", "open":
			return i > 0
		case "fill", "type", "select", "check", "uncheck", "drag":
			return false
		}
	}
	return false
}

// latest returns the last try of a condition, or nil.
func (p *proof) latest(c *steps.Cond) *tried {
	for _, t := range slices.Backward(p.checks) {
		if t.cond.String() == c.String() {
			return t
		}
	}
	return nil
}

// echoes reports whether a text check held only on what the driver has itself typed into a field.
func (p *proof) echoes(c *steps.Cond, result expect.Result) bool {
	return result.InField && !p.reloaded() && slices.ContainsFunc(p.actions, func(a action) bool {
		return (a.verb == "fill" || a.verb == "type") && locate.Contains(a.caption, c.Text)
	})
}

func (d *Driver) noteCheck(ctx context.Context, m *session.Move, err error, entry *journal.Step) {
	c := m.Step.Cond
	if err == nil && d.proof.echoes(c, m.Checked) {
		entry.Flow = "" // As a script's, such a check would end the flow with no verdict.
		return
	} else if c.Kind == steps.CondNoErrors {
		return
	}
	t := &tried{Check: finding.Check{Check: m.Caption(), Step: m.Number, Held: err == nil}, cond: c, url: m.Ledger.Now().URL, entry: entry}
	if d.proof.weigh(ctx, t); err != nil {
		t.Note = textfmt.Clip(textfmt.Line(m.Secrets.Text(err.Error())), 400)
		t.fault = d.faultOf(ctx, t.Check)
	}
	d.proof.checks = append(d.proof.checks, t)
}

// faultOf is the finding for a check that has just failed. Its source is the handler of the last control that was worked.
func (d *Driver) faultOf(ctx context.Context, c finding.Check) finding.Finding {
	f := d.tab.FailedCheck(c.Check, c.Note)
	var control *adapters.Node
	if last := d.proof.lastOperation(); last > 0 && !d.proof.stumbled {
		control = d.proof.actions[last-1].node
	}
	d.tab.Blame(ctx, &f, control)
	return f
}

// noteHeldBefore checks the criteria that code can check, before the run has acted.
func (d *Driver) noteHeldBefore(ctx context.Context) {
	d.proof.heldBefore = map[string]bool{}
	for _, c := range conditions(d.Spec.Criteria) {
		result, err := d.tab.World(d.tab.Target.Snapshot, c, 0).Check(ctx, c)
		d.proof.heldBefore[c.String()] = err == nil && result.Held
		d.proof.follow(c)
	}
}
