// Package session is a run's hold on its target. It takes steps, answers reads, judges what follows from them and
// records it all. Every mode goes through it, whoever picks the steps.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/explain/source"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Session is one run on the worker that holds its target.
type Session struct {
	Spec run.Spec
	// Tether is set, before Open, on a team's run.
	Tether Tether
	// The rest of the exported fields are set by Open.
	Config   *config.Config
	Settings config.Target
	Folder   evidence.Folder
	Header   journal.Header
	Secrets  redact.Redactor

	app      rules.App
	start    string
	target   adapters.Target
	journal  *journal.Writer
	agentLog *os.File
	book     *logbook.Book
	ledger   *policy.Ledger
	watch    *watch
	camera   *camera
	resolver *source.Resolver
	// confined is set while windows may not leave the allowed origins.
	confined atomic.Bool
	guard    *writes.Guard
	// written counts the writes that the guard has ruled on.
	written atomic.Int32
	// resetting is the processes of audit.reset.
	resetting *process.Group
	// stash holds the values that steps spelt out, under the names that they are recorded by.
	stash config.Named[config.Secret]
	// waiting counts the calls that want the turn.
	waiting atomic.Int32

	// driving ends when the run does, and holding when it lets go of the target.
	driving, holding         context.Context
	stopDriving, stopHolding context.CancelFunc
	released                 chan struct{}

	// turn is held for the length of a call, and guards what follows.
	turn                  sync.Mutex
	finished, interrupted bool
	sight                 sight
	steps                 int
	files                 int
	flow                  []string
	marks                 marks
	lastVerb              string
	lastAction            logbook.Mark
	// shaped holds the addresses with a query that an audit's steps, and no link, have led to.
	shaped map[string]bool
	// endless holds the requests that a page has never been seen to finish.
	endless map[string]bool
	// responsive holds the controls that have been seen to work on this page.
	responsive      map[int]bool
	proof           proof
	eyes            eyes
	screens         screens
	paused, resized bool
	// inherited is set on a run that has moved here.
	inherited *inheritance
}

// New returns a session that has yet to Open.
func New(spec run.Spec) *Session {
	s := &Session{Spec: spec, Folder: evidence.Folder(spec.Folder), responsive: map[int]bool{}, shaped: map[string]bool{}, endless: map[string]bool{}, released: make(chan struct{})}
	s.screens.cleared, s.screens.swept = map[string]bool{}, map[string]bool{}
	s.holding, s.stopHolding = context.WithCancel(context.Background())
	s.driving, s.stopDriving = context.WithCancel(s.holding)
	return s
}

// Context ends when the run does.
func (s *Session) Context() context.Context { return s.driving }

// Released closes once the target has been let go.
func (s *Session) Released() <-chan struct{} { return s.released }

// Do answers a call. Calls are served one at a time. Once the run has ended only a caller's are, and go unrecorded.
func (s *Session) Do(call run.Call) run.Reply {
	s.waiting.Add(1)
	s.turn.Lock()
	s.waiting.Add(-1)
	defer s.turn.Unlock()
	defer s.examineWhenIdle()
	ctx := s.driving
	if s.finished && call.By == run.ByCaller {
		ctx = s.holding
	}
	if ctx.Err() != nil || s.target == nil {
		return run.Reply{Failed: true, Text: "the run has ended"}
	}
	var reply run.Reply
	var err error
	switch {
	case call.Act != nil:
		reply, err = s.act(ctx, call)
	case call.Observe != nil:
		reply.Text, err = s.observe(ctx, *call.Observe, call.By)
	case call.Look != nil:
		reply, err = s.look(ctx, *call.Look)
	case call.Inspect != nil:
		reply.Text, err = s.inspect(ctx, *call.Inspect)
	default:
		reply, err = s.conclude(ctx, call.Conclude)
	}
	if err != nil {
		reply.Failed, reply.Text = true, s.Secrets.Text(err.Error())
	}
	if reply.Text, reply.Steps = s.Secrets.Known(reply.Text), s.steps; s.forTeam() {
		reply.Text, reply.Image = s.Folder.Portable(s.Spec.ID, reply.Text), s.Folder.Portable(s.Spec.ID, reply.Image)
	}
	reply.Ending = cmp.Or(s.watch.lostEnding(), reply.Ending)
	return reply
}

// Log adds to the run's agent log.
func (s *Session) Log(format string, args ...any) {
	if s.agentLog != nil {
		text := s.Secrets.Text(fmt.Sprintf(format, args...))
		_, _ = fmt.Fprintf(s.agentLog, "%s %s\n", time.Now().Format("15:04:05.000"), textfmt.Clip(textfmt.Line(text), 4000))
	}
}

// contain is deferred by work whose panic would otherwise end the run, or the process and all its runs.
func (s *Session) contain(what string) {
	if fault := recover(); fault != nil {
		s.Gap(what, fault)
	}
}

// Gap records that a panic kept something from being checked, so that the run cannot pass on it.
func (s *Session) Gap(what string, fault any) {
	s.Log("panic: %v %s", fault, debug.Stack())
	s.journal.Add(journal.Entry{Unchecked: textfmt.Line(what) + ", as uidebug has a bug; logs/agent.log has the stack"})
}

// Spent records what a model call cost.
func (s *Session) Spent(usage finding.Usage) { s.journal.Add(journal.Entry{Usage: &usage}) }

// Finish ends the run's record, and returns the ending that stands. It interrupts a call that is in progress.
func (s *Session) Finish(closing run.Closing) run.Ending {
	s.stopDriving()
	s.turn.Lock()
	defer s.turn.Unlock()
	ending := closing.Ending
	ending.Why = s.Secrets.Text(ending.Why)
	if s.watch == nil && s.forTeam() {
		return s.salvage(closing)
	}
	if s.finished || s.watch == nil {
		return ending
	}
	s.finished = true
	if ending.Reason == "" && s.target != nil && !s.interrupted {
		s.watch.awaitAnswers(s.holding)
		s.outwait(s.holding)
	}
	if s.target != nil {
		s.explainNew(s.holding)
	}
	if s.camera != nil {
		s.camera.flush()
	}
	s.watch.noteStillDown()
	s.retire(s.holding)
	s.confined.Store(false)
	s.skipRest(closing)
	s.ledger.News()
	s.book.Flush()
	switch lost := s.watch.lostEnding(); {
	case lost != nil && (ending.Reason == "" || ending.Reason == finding.TargetError && !s.interrupted):
		ending = *lost
	case ending.Reason != "":
	case s.interrupted:
		ending = run.Ending{Reason: finding.Stopped, Why: "the run was ended in the middle of a step"}
	case s.journal.Err() != nil:
		ending = run.Ending{Reason: finding.Unverified, Why: s.journal.Err().Error()}
	}
	s.journal.Add(journal.Entry{Ending: &ending})
	s.scrub()
	s.Save()
	return ending
}

// Close lets go of the target.
func (s *Session) Close() error {
	s.stopHolding()
	s.turn.Lock()
	defer s.turn.Unlock()
	select {
	case <-s.released:
		return nil
	default:
		defer close(s.released)
	}
	var errs []error
	if s.target != nil {
		// Only a browser that is killed sends nothing on its way out.
		if !s.finished && (s.Attached() || s.Settings.Profile != "") {
			ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
			defer cancel()
			s.retire(ctx)
		}
		errs = append(errs, s.target.Close())
		s.target = nil
	}
	if s.resetting != nil {
		s.resetting.Close()
	}
	if s.watch != nil {
		s.journal.Close()
		s.book.Close()
		_ = s.agentLog.Close()
	}
	return errors.Join(errs...)
}

func (s *Session) can(capability adapters.Capability) bool {
	return slices.Contains(s.target.Capabilities(), capability)
}

// extra returns one of the target's extras, or says that it lacks it.
func extra[T any](s *Session, what string) (T, error) {
	e, ok := s.target.(T)
	if !ok {
		return e, fmt.Errorf("this target cannot %s", what)
	}
	return e, nil
}
