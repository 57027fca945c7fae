// Package session holds a run's target. A Run has the record, the findings and the secrets, and a Tab takes steps, answers
// reads and judges what follows from them. It knows no mode: whoever picks the steps says what they need in a Plan and an
// Author.
package session

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/explain/covered"
	"github.com/uidebug/uidebug/internal/goal/vision"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/vault"
	"github.com/uidebug/uidebug/internal/session/monitor"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Run is one run on the worker that holds its target: its settings, its record, its findings and its secrets.
type Run struct {
	Spec   run.Spec
	Folder evidence.Folder
	// Plan is set before Open, and so is Tether on a team's run.
	Plan   Plan
	Tether Tether

	// These are set by Open.
	Config   *config.Config
	Settings config.Target
	Header   journal.Header
	Secrets  vault.Vault
	Journal  *journal.Writer
	Eyes     vision.Eyes
	App      rules.App
	// Covered is set if the run has a diff.
	Covered *covered.Tracker
	diff    diff
	// Start is the address that the run began at.
	Start string
	// usual is the surroundings that each tab begins with, and state the login.
	usual    adapters.Surroundings
	state    *adapters.State
	server   server
	findings *policy.Ledger
	agentLog *os.File
	main     *Tab
	others   others
	common   monitor.Common
	// inherited is set on a run that has moved here.
	inherited *inheritance
	atClose   []func()

	// steps and files count those of all tabs.
	steps, files atomic.Int32
	// driving ends when the run does, and holding when it lets go of the target.
	driving, holding         context.Context
	stopDriving, stopHolding context.CancelFunc
	released                 chan struct{}
	// swept holds the screens that a tab has tried at all widths.
	swept sync.Map
	// exposures has that of each tab that there has been, as its keys.
	exposures sync.Map
	// measures holds, by its id, how each vision model was found to give positions.
	measures sync.Map
	// opened is set once the target is open, and interrupted if the run ended during an action.
	opened, interrupted atomic.Bool
	// waiting counts the calls that want the turn.
	waiting atomic.Int32
	// turn is held for the length of a call, and guards the main tab and what follows.
	turn     sync.Mutex
	finished bool
}

// New returns a run that has yet to Open.
func New(spec run.Spec) *Run {
	r := &Run{Spec: spec, Folder: evidence.Folder(spec.Folder), released: make(chan struct{})}
	r.Eyes.Ask = r.ask
	r.holding, r.stopHolding = context.WithCancel(context.Background())
	r.driving, r.stopDriving = context.WithCancel(r.holding)
	return r
}

// Context ends when the run does.
func (r *Run) Context() context.Context { return r.driving }

// IsOpen reports whether the run has opened its target and has not ended.
func (r *Run) IsOpen() bool { return r.opened.Load() && r.driving.Err() == nil }

// Released closes once the target has been let go.
func (r *Run) Released() <-chan struct{} { return r.released }

// Main returns the tab that the run opened with, and that calls go to.
func (r *Run) Main() *Tab { return r.main }

// Steps counts the steps so far.
func (r *Run) Steps() int { return int(r.steps.Load()) }

func (r *Run) nextStep() int { return int(r.steps.Add(1)) }

// Attached reports whether the target is someone's own, which must be neither reloaded nor resized unasked.
func (r *Run) Attached() bool { return !r.Settings.Restartable() }

// KeepsState reports whether the browser holds what a fresh start must not clear: a login, or its user's own data.
func (r *Run) KeepsState() bool {
	return r.SignedIn() || r.Settings.Profile != "" || r.Attached()
}

// Abandon interrupts what the run is doing, for good.
func (r *Run) Abandon() { r.stopDriving() }

// AtClose has f called as the run lets go of its target.
func (r *Run) AtClose(f func()) { r.atClose = append(r.atClose, f) }

// Log adds to the run's agent log.
func (r *Run) Log(format string, args ...any) {
	if r.agentLog != nil {
		text := r.Secrets.Text(fmt.Sprintf(format, args...))
		_, _ = fmt.Fprintf(r.agentLog, "%s %s\n", time.Now().Format("15:04:05.000"), textfmt.Clip(textfmt.Line(text), 4000))
	}
}

// contain is deferred by work whose panic would otherwise end the run, or the process and all its runs.
func (r *Run) contain(what string) {
	if fault := recover(); fault != nil {
		r.Gap(what, fault)
	}
}

// Gap records that a panic kept something from being checked, so that the run cannot pass on it.
func (r *Run) Gap(what string, fault any) {
	r.Log("panic: %v %s", fault, debug.Stack())
	r.Journal.Add(journal.Entry{Unchecked: textfmt.Line(what) + ", as uidebug has a bug; logs/agent.log has the stack"})
}

// Spent records what a model call cost.
func (r *Run) Spent(usage finding.Usage) { r.Journal.Add(journal.Entry{Usage: &usage}) }

// Finish ends the run's record, and returns the ending that stands. It interrupts a call that is in progress.
func (r *Run) Finish(closing run.Closing) run.Ending {
	r.stopDriving()
	r.dismissOthers()
	r.turn.Lock()
	defer r.turn.Unlock()
	ending, t := closing.Ending, r.main
	ending.Why = r.Secrets.Text(ending.Why)
	if t == nil && r.forTeam() {
		return r.salvage(closing)
	}
	if r.finished || t == nil {
		return ending
	}
	r.finished = true
	t.finish(r.holding, ending.Reason == "" && !r.interrupted.Load())
	r.skipRest(closing)
	r.findings.News()
	switch lost := t.Monitor.Ending(); {
	case lost != nil && (ending.Reason == "" || ending.Reason == finding.TargetError && !r.interrupted.Load()):
		ending = *lost
	case ending.Reason != "":
	case r.interrupted.Load():
		ending = run.Ending{Reason: finding.Stopped, Why: "the run was ended in the middle of a step"}
	case r.Journal.Err() != nil:
		ending = run.Ending{Reason: finding.Unverified, Why: r.Journal.Err().Error()}
	}
	r.Journal.Add(journal.Entry{Ending: &ending})
	r.scrub()
	r.Save()
	return ending
}

// Close lets go of the target.
func (r *Run) Close() (err error) {
	r.stopHolding()
	r.dismissOthers()
	r.turn.Lock()
	defer r.turn.Unlock()
	select {
	case <-r.released:
		return nil
	default:
		defer close(r.released)
	}
	if r.main != nil {
		err = r.main.close()
	}
	for _, f := range r.atClose {
		f()
	}
	return err
}
