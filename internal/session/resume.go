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

// Tether ties a session to a run that another host may take over.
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
	Target     json.RawMessage `json:"target"`
	HeldBefore map[string]bool `json:"heldBefore,omitempty"`
}

// inheritance is what a session has from the hosts before it.
type inheritance struct {
	*journal.Record
	// cut is what became of the steps of the call that was pending, and rest those that it had not reached.
	cut  []journal.Step
	rest []steps.Step
	by   run.Author
	// reloaded is set until an action has been taken on the page as it was opened again.
	reloaded bool
}

// Save stores what the run has recorded, if it is a team's.
func (s *Session) Save() {
	if s.Tether != nil {
		s.Tether.Save(0, nil)
	}
}

// saveStep is Save for the end of a step. The turn is held.
func (s *Session) saveStep(ctx context.Context) {
	if s.Tether == nil {
		return
	}
	var data []byte
	if target, ok := s.target.(adapters.Portable); ok && s.Spec.Team.Movable && !s.finished && s.Spec.Mode != run.Audit {
		if state, err := target.Checkpoint(ctx); err == nil {
			data, _ = json.Marshal(checkpoint{state, s.proof.heldBefore})
		}
	}
	s.Tether.Save(s.steps, data)
}

// inherit reads what earlier hosts recorded, and marks the steps that they began and did not record.
func (s *Session) inherit(loss run.Loss) error {
	record, err := journal.Read(s.Folder)
	if err != nil {
		return err
	}
	s.inherited, s.steps = &inheritance{Record: record}, record.LastStep()
	var batch []steps.Step
	if loss.Pending != nil {
		batch, _ = steps.Parse(loss.Pending.Act.Steps, steps.MaxActLines)
		s.inherited.by = loss.Pending.By
	}
	if missing := loss.Steps - s.steps; missing > 0 || batch == nil && loss.Begun > s.steps+1 {
		return fmt.Errorf("the record of its steps after step %d had not reached the store", s.steps)
	}
	for s.steps < loss.Begun {
		s.steps++
		entry := journal.Step{Number: s.steps, Step: finding.Step{
			Step: "(an action of the audit)", Unknown: true, Note: "the worker was lost during this step, which may or may not have reached the app",
		}}
		if i := s.steps - loss.Steps - 1; i < len(batch) {
			entry.Step.Step = s.Secrets.Known(s.withoutSecrets(batch[i]).String())
			entry.Flow, entry.Decisive = entry.Step.Step, loss.Pending.By == run.ByScript
		}
		s.journal.Add(journal.Entry{Step: &entry})
		record.Steps = append(record.Steps, entry)
	}
	for _, step := range record.Steps {
		if step.Number > loss.Steps {
			s.inherited.cut = append(s.inherited.cut, step)
		}
	}
	s.inherited.rest = batch[min(len(batch), len(s.inherited.cut)):]
	return nil
}

// takeOver makes the record of the earlier hosts this session's own.
func (s *Session) takeOver() error {
	if err := s.inherit(*s.Spec.Loss); err != nil {
		return err
	}
	s.journal.Add(journal.Entry{Moved: true})
	s.unseal(s.inherited.Sealed, s.start)
	s.ledger.Restore(s.inherited.Findings)
	s.watch.served.Entries, s.watch.saved = s.inherited.Served, len(s.inherited.Files)
	s.Log("the run goes on here after step %d", s.steps)
	return nil
}

// reopen puts the page back where the last checkpoint has it, and reports whether there was one.
func (s *Session) reopen(ctx context.Context) (bool, error) {
	var saved checkpoint
	target, ok := s.target.(adapters.Portable)
	if s.inherited == nil || !ok || json.Unmarshal(s.Tether.Checkpoint(), &saved) != nil {
		return false, nil
	}
	address, err := target.Restore(ctx, saved.Target)
	if err != nil {
		return false, fmt.Errorf("its checkpoint could not be restored: %w", err)
	}
	if s.Settings.Admit(address) != nil {
		address = s.start
	}
	// What the page does wrong as it loads is known already, or is owed to what it has lost.
	s.watch.muted.Store(true)
	defer s.watch.muted.Store(false)
	m := s.newMove(steps.Step{Verb: "open", Value: steps.Literal(address)}, run.ByCaller, s.steps)
	s.flow, s.screens.stale, s.proof.heldBefore, s.inherited.reloaded = []string{m.caption()}, true, saved.HeldBefore, s.steps > 0
	m.announce()
	return true, m.open(ctx)
}

const movedNotice = "The run lost its worker, and has moved to another. The page was loaded again with its cookies and storage; " +
	"what was only in its memory is gone, and so are the old refs."

// finishPending answers the call that was pending when the run moved. Only a script goes on: anyone else must look first.
func (s *Session) finishPending(ctx context.Context, by run.Author) (rest []steps.Step, reply *run.Reply) {
	from := s.inherited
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
	if by == run.ByScript && !failed {
		return rest, nil
	}
	if s.skip(rest, by); len(rest) > 0 {
		fmt.Fprintf(&told, "not taken: the steps from %s on\n", s.Secrets.Known(s.withoutSecrets(rest[0]).String()))
	}
	s.watch.takeNews()
	s.sight.shown = nil
	text := within(told.String(), driverBudget/2, "get_findings has the rest") + movedNotice + "\n"
	return nil, &run.Reply{Failed: true, Text: text + s.changes(ctx, driverBudget-len(text))}
}

// adrift reports whether what came of the step may be owed to the move: any failure, and a denial on the reloaded page.
func (m *move) adrift() bool {
	from := m.inherited
	if from == nil || m.by != run.ByScript {
		return false
	}
	denies := from.reloaded && m.step.Cond != nil && m.step.Cond.Negative() && m.step.Cond.Kind != steps.CondNoErrors
	from.reloaded = from.reloaded && !m.step.IsAction()
	return !m.ok && len(from.Steps) > 1 || denies
}

// Attempt notes that the audit is about to try a control. It reports whether an earlier host has done so already.
func (s *Session) Attempt(key string) (before bool) {
	if s.Tether == nil {
		return false
	}
	key = finding.New(finding.DeadControl, key, "", "").ID
	if s.inherited != nil && s.inherited.Tried[key] {
		return true
	}
	s.journal.Add(journal.Entry{Tried: key})
	s.Save()
	return false
}

// salvage closes the record of a team's run that this host never opened, and returns its ending.
func (s *Session) salvage(closing run.Closing) run.Ending {
	_ = s.configure() // Only its secrets are wanted, and the report is owed with or without them.
	record, err := journal.Read(s.Folder)
	if err == nil && record.Ending != nil {
		return *record.Ending
	}
	if err == nil {
		s.journal, err = journal.Create(s.Folder)
	}
	if err != nil {
		return run.Ending{Reason: finding.HostLost, Why: err.Error()}
	}
	defer s.journal.Close()
	if record.Header.URL == "" {
		s.journal.Add(journal.Entry{Header: &journal.Header{URL: s.Secrets.Text(s.start), FailOn: finding.High}})
	}
	if loss := closing.Spec.Loss; loss != nil {
		err = s.inherit(*loss)
	}
	if err == nil {
		s.skipRest(closing)
	}
	if closing.Ending.Reason != "" {
		return run.Ending{Reason: closing.Ending.Reason, Why: s.Secrets.Text(closing.Ending.Why)}
	}
	return run.Ending{Reason: finding.HostLost, Why: cmp.Or(err, errors.New("the worker was lost before it had made the run's last checks")).Error()}
}
