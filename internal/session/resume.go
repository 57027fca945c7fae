package session

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
)

// This file is how a team's run leaves a trail, and how another host picks it up.

// Tether ties a Run to a run that another host may take over.
type Tether interface {
	// Begin returns once it is on record that a step is about to reach the app, and that the run is still this host's.
	Begin(ctx context.Context, step int) error
	// Save stores what has been recorded up to a step, and a checkpoint unless that is nil.
	Save(step int, checkpoint []byte)
	// Checkpoint returns the last one that was saved.
	Checkpoint() []byte
}

// refsPerTenure sets each host's refs apart, so that one from before a move is stale and never another element's.
const refsPerTenure = 100_000

type checkpoint struct {
	Target json.RawMessage       `json:"target"`
	Memo   any                   `json:"memo,omitempty"`
	Around adapters.Surroundings `json:"surroundings,omitzero"`
}

// inheritance is what a Run has from the hosts before it.
type inheritance struct {
	*journal.Record
	// cut is what became of the steps of the call that was pending, and rest those that it had not reached.
	cut      []journal.Step
	rest     []steps.Step
	decisive bool
	// reloaded is set until an action has been taken on the page as it was opened again.
	reloaded bool
}

// saveStep is Save for the end of a step. The turn is held.
func (t *Tab) saveStep(ctx context.Context) {
	if t.Tether == nil {
		return
	}
	var data []byte
	if target, ok := t.Target.(adapters.Portable); ok && t.Spec.Team.Movable && !t.Plan.Restarts && !t.finished {
		if state, err := target.Checkpoint(ctx); err == nil {
			data, _ = json.Marshal(checkpoint{state, t.Plan.Memo, t.around.now})
		}
	}
	t.Tether.Save(t.Steps(), data)
}

// reopen puts the page back where the last checkpoint has it, and reports whether there was one.
func (t *Tab) reopen(ctx context.Context) (bool, error) {
	saved := checkpoint{Memo: t.Plan.Memo}
	target, ok := t.Target.(adapters.Portable)
	if t.inherited == nil || !ok || t.Plan.Restarts || json.Unmarshal(t.Tether.Checkpoint(), &saved) != nil {
		return false, nil
	}
	// The page has to load before the network is cut.
	online := saved.Around
	online.Network = ""
	var address string
	err := t.restoreSurroundings(ctx, online)
	if err == nil {
		address, err = target.Restore(ctx, saved.Target)
	}
	if err != nil {
		return false, fmt.Errorf("its checkpoint could not be restored: %w", err)
	}
	if t.Settings.Admit(address) != nil {
		address = t.Start
	}
	// What the page does wrong as it loads is known already, or is owed to what it has lost.
	defer t.Monitor.Mute()()
	m := t.newMove(steps.Step{Verb: "open", Value: steps.Literal(address)}, Caller, t.Steps())
	t.flow, t.screens.stale, t.inherited.reloaded = flow{steps: []string{m.Caption()}}, true, t.Steps() > 0
	m.announce()
	return true, cmp.Or(m.open(ctx), t.restoreSurroundings(ctx, saved.Around))
}

// leastReply is the size of a reply that every author has room for.
const leastReply = 6000

const movedNotice = "The run lost its worker, and has moved to another. The page was loaded again with its cookies and storage; " +
	"what was only in its memory is gone, and so are the old refs."

// finishPending answers the call that was pending when the run moved. Only a script goes on: anyone else must look first.
func (t *Tab) finishPending(ctx context.Context, by *Author) (rest []steps.Step, reply *run.Reply) {
	from := t.inherited
	rest, from.rest = from.rest, nil
	var told strings.Builder
	failed := false
	for _, step := range from.cut {
		fate := "FAILED"
		if step.OK {
			fate = "ok"
		}
		if failed = failed || !step.OK && !step.Unknown; step.Unknown {
			fate = "UNKNOWN"
		}
		if !step.Skipped {
			told.WriteString(strings.TrimSuffix(fmt.Sprintf("%d %s: %s: %s", step.Number, fate, step.Step.Step, step.Note), ": ") + "\n")
		}
	}
	if by.Decisive && !failed {
		return rest, nil
	}
	if t.skip(rest, by.Decisive); len(rest) > 0 {
		fmt.Fprintf(&told, "not taken: the steps from %s on\n", t.Secrets.Known(t.recordable(rest[0]).String()))
	}
	t.Monitor.TakeNews()
	t.sight.shown = nil
	text := within(told.String(), leastReply/2, "get_findings has the rest") + movedNotice + "\n"
	return nil, &run.Reply{Failed: true, Text: text + t.changes(ctx, leastReply-len(text))}
}

// adrift reports whether what came of the step may be owed to the move: any failure, and a denial on the reloaded page.
func (m *Move) adrift() bool {
	from := m.inherited
	if from == nil || !m.Author.Decisive {
		return false
	}
	denies := from.reloaded && m.Step.Cond != nil && m.Step.Cond.Negative() && m.Step.Cond.Kind != steps.CondNoErrors
	from.reloaded = from.reloaded && !m.Step.IsAction()
	return !m.ok && len(from.Steps) > 1 || denies
}

// Save stores what the run has recorded, if it is a team's.
func (r *Run) Save() {
	if r.Tether != nil {
		r.Tether.Save(0, nil)
	}
}

// inherit reads what earlier hosts recorded, and marks the steps that they began and did not record.
func (r *Run) inherit(loss run.Loss) error {
	record, err := journal.Read(r.Folder)
	if err != nil {
		return err
	}
	r.inherited = &inheritance{Record: record}
	r.steps.Store(int32(record.LastStep()))
	var batch []steps.Step
	if loss.Pending != nil {
		batch, _ = steps.Parse(loss.Pending.Act.Steps, steps.MaxActLines)
		r.inherited.decisive = loss.Pending.By == run.ByScript
	}
	if missing := loss.Steps - r.Steps(); missing > 0 || batch == nil && loss.Begun > r.Steps()+MostTabs {
		return fmt.Errorf("the record of its steps after step %d had not reached the store", r.Steps())
	}
	// Other tabs may have gone on past the step that one was taking.
	for i := 1; i < len(record.Steps); i++ {
		for number := record.Steps[i-1].Number + 1; number < record.Steps[i].Number; number++ {
			r.Journal.Add(journal.Entry{Step: new(journal.Lost(number))})
		}
	}
	for r.Steps() < loss.Begun {
		entry := journal.Lost(r.nextStep())
		if i := r.Steps() - loss.Steps - 1; i < len(batch) {
			entry.Step.Step = r.Secrets.Known(r.recordable(batch[i]).String())
			entry.Flow, entry.Decisive = entry.Step.Step, r.inherited.decisive
		}
		r.Journal.Add(journal.Entry{Step: &entry})
		record.Steps = append(record.Steps, entry)
	}
	for _, step := range record.Steps {
		if step.Number > loss.Steps {
			r.inherited.cut = append(r.inherited.cut, step)
		}
	}
	r.inherited.rest = batch[min(len(batch), len(r.inherited.cut)):]
	return nil
}

// takeOver makes the record of the earlier hosts this host's own.
func (r *Run) takeOver() error {
	if err := r.inherit(*r.Spec.Loss); err != nil {
		return err
	}
	r.Journal.Add(journal.Entry{Moved: true})
	r.Secrets.Unseal(r.inherited.Sealed)
	r.findings.Restore(r.inherited.Findings)
	r.main.Monitor.Inherit(r.inherited.Record)
	r.Log("the run goes on here after step %d", r.Steps())
	return nil
}

// Writing stores that the audit's control with this key is about to send a write.
func (r *Run) Writing(key string) {
	if r.Tether != nil {
		r.Journal.Add(journal.Entry{Tried: finding.ID("tried", key)})
		r.Save()
	}
}

// HasWritten reports whether an earlier host has said that.
func (r *Run) HasWritten(key string) bool {
	return r.inherited != nil && r.inherited.Tried[finding.ID("tried", key)]
}

// salvage closes the record of a team's run that this host never opened, and returns its ending.
func (r *Run) salvage(closing run.Closing) run.Ending {
	// Only its secrets are wanted, and the report is owed with or without them.
	if r.configure() == nil {
		_ = r.locate()
	}
	record, err := journal.Read(r.Folder)
	if err == nil && record.Ending != nil {
		return *record.Ending
	}
	if err == nil {
		r.Journal, err = journal.Create(r.Folder)
	}
	if err != nil {
		return run.Ending{Reason: finding.HostLost, Why: err.Error()}
	}
	defer r.Journal.Close()
	if record.Header.URL == "" {
		r.Journal.Add(journal.Entry{Header: &journal.Header{URL: r.Secrets.Text(r.Start), FailOn: finding.High}})
	}
	if loss := closing.Spec.Loss; loss != nil {
		err = r.inherit(*loss)
	}
	if err == nil {
		r.skipRest(closing)
	}
	if closing.Ending.Reason != "" {
		return run.Ending{Reason: closing.Ending.Reason, Why: r.Secrets.Text(closing.Ending.Why)}
	}
	return run.Ending{Reason: finding.HostLost, Why: cmp.Or(err, errors.New("the worker was lost before it had made the run's last checks")).Error()}
}

// Moved reports whether the run had taken steps on another host.
func (r *Run) Moved() bool { return r.inherited != nil && r.inherited.LastStep() > 0 }
