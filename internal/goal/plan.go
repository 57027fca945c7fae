package goal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// Driver is the model's hold on a run: what it may do there, and what its checks have shown.
type Driver struct {
	*session.Run
	tab    *session.Tab
	author *session.Author
	proof  proof
	// onlooker has the audit's oracles watch.
	onlooker audit.Onlooker
	hearing  hearing
}

// replyBudget is the size of each reply that the model reads.
const replyBudget = 6000

// Prepare makes a run that has yet to open one that a model drives.
func Prepare(r *session.Run) *Driver {
	d := &Driver{Run: r}
	d.author = &session.Author{Patience: session.Caller.Patience, Budget: replyBudget, Confined: true, Examines: true, May: mayTake, MayExpect: d.mayExpect}
	r.Plan = session.Plan{Driver: d, NeedsModel: true, Confined: true, Entered: d.entered, Ahead: d.ahead, Watch: d.watch, Memo: &d.proof.heldBefore}
	return d
}

// Author is the model, as the author of its calls.
func (d *Driver) Author() *session.Author { return d.author }

func mayTake(step steps.Step) error {
	switch {
	case step.Value.HasSecret() && step.Verb != "fill" && step.Verb != "type":
		return errors.New("a secret goes only into a field, with fill or type")
	case step.Privileged(), step.Stages():
		return fmt.Errorf("%s is not open to you; use the UI as a person would", strings.TrimSpace(step.Verb+" "+step.Option))
	}
	return nil
}

func (d *Driver) entered(ctx context.Context, tab *session.Tab, first *adapters.Snapshot) {
	if d.tab, d.proof.first = tab, first; d.proof.heldBefore == nil {
		d.noteHeldBefore(ctx)
	}
}

func (d *Driver) ahead(ctx context.Context, m *session.Move) {
	if m.Step.IsAction() && m.Number > 0 {
		d.noteAhead(ctx, m)
	}
	if slices.Contains([]string{"click", "select", "check"}, m.Step.Verb) && m.Can(adapters.CanExplain) {
		d.onlooker.Before(ctx, m.Tab)
	}
}

// watch adds a step to the proof, whoever took it, and notes what the flow needs to leave out a detour.
func (d *Driver) watch(ctx context.Context, m *session.Move, err error, entry *journal.Step) {
	if m.Step.IsAction() {
		d.proof.stumbled = err != nil && session.IsSlip(err) || errors.As(err, new(*locate.MissingError))
	}
	if m.Step.IsAction() && m.Number > 0 && (err == nil || m.Outcome.Effect) {
		d.proof.actions = append(d.proof.actions, action{m.Step.Verb, m.Caption(), m.Node, d.proof.ahead})
		if d.extendTrails(ctx, m); err == nil {
			d.onlooker.After(ctx, m)
		}
	}
	if m.Author == d.author && m.Step.Cond != nil && (err == nil || !session.IsSlip(err)) && ctx.Err() == nil {
		d.noteCheck(ctx, m, err, entry)
	}
	if m.Acts() && m.Step.Verb != "fill" {
		entry.Screen, entry.Stroll = m.Fingerprint(ctx), err == nil && strolls(m)
	}
}

// strolls reports whether a step only moved about in the app, and left nothing in it changed.
func strolls(m *session.Move) bool {
	if slices.ContainsFunc(m.Sent(), m.IsWrite) || m.Monitor.Happened().Fault != "" {
		return false
	}
	if n := m.Node; m.Step.Verb == "click" && n != nil {
		return n.Role == "link" || n.Role == "tab" || n.Expanded != ""
	}
	return slices.Contains([]string{"open", "back", "forward", "scroll", "hover"}, m.Step.Verb)
}

// Conclude takes the model's report.
func (d *Driver) Conclude(raw json.RawMessage) run.Reply {
	return d.Call(d.author, func(ctx context.Context, _ *session.Tab) (run.Reply, error) { return d.conclude(ctx, raw) })
}
