package session

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/metrics"
)

const (
	// How long a step waits for its element to be there and ready. Only a script cannot look and try again.
	scriptPatience   = 5 * time.Second
	livePatience     = time.Second
	explorerPatience = 250 * time.Millisecond
	retryEvery       = 40 * time.Millisecond
	// maxRepro is the longest repro that a finding carries. Past it, the run's flow is the repro.
	maxRepro = 200
)

// faultError is a step's failure that already has its finding.
type faultError struct{ error }

func (e faultError) Unwrap() error { return e.error }

// unmetError is a step's failure because the app is not as the step expects.
type unmetError struct{ error }

// move is one step being taken.
type move struct {
	*Session
	step   steps.Step
	by     run.Author
	number int
	// op names the call that the step is of, if its caller may cancel that.
	op   string
	do   func(*move, context.Context) error
	view locate.View

	// written is the step as it is recorded: with locators that outlive the page, and without secrets.
	written steps.Step
	// named is set if written already has a better locator than the step itself.
	named bool
	// expected is what the watch must know before the step's events come.
	expected happenings
	node     *adapters.Node
	outcome  adapters.Outcome
	note     string
	ok       bool
	// dead is the finding of a control that owed a response and gave none.
	dead string
	// inField is set if a text was found only in a field's value.
	inField bool
}

func (s *Session) newMove(step steps.Step, by run.Author, number int) *move {
	m := &move{Session: s, step: step, by: by, number: number, do: verbs[step.Verb], view: s.view, written: s.withoutSecrets(step)}
	// A step that spells out a secret, such as the signed-in user's address, must be able to find it on the page.
	if line := step.String(); s.Secrets.Known(line) != line {
		m.view = s.target.Snapshot
	}
	return m
}

func (m *move) caption() string { return m.Secrets.Known(m.written.String()) }

// announce tells the ledger of the step, so that a finding made from here on ends its repro with it.
func (m *move) announce() {
	m.ledger.Move(func(now *policy.Moment) {
		// What turns up during a wait is the doing of the steps before it.
		if now.Step, now.Repro = m.number, m.repro(); m.acts() {
			now.Repro, now.Rested = m.repro(m.caption()), time.Time{}
		}
	})
}

// take does the step and records it.
func (m *move) take(ctx context.Context) error {
	// A run that nobody is waiting on can afford a picture of the page before each thing that may change it.
	if m.camera.hold(); m.by != run.ByCaller && m.by != run.ByVerifier && m.acts() && (m.step.Verb != "fill" || m.lastVerb != "fill" && m.number > 1) {
		m.camera.flush()
		if m.screens.stale && m.by != run.ByExplorer {
			m.examine(ctx)
		}
	}
	if m.step.IsAction() {
		m.watch.with(func() { m.watch.during = m.expected })
		if m.step.Verb != "dialog" {
			m.lastAction = m.book.Now()
		}
	}
	// A run too long for one repro gets the best that there is: the steps since it last opened a page.
	if m.lastVerb = m.step.Verb; m.step.Verb == "open" && len(m.flow) >= maxRepro {
		m.flow, m.marks = nil, marks{}
	}
	m.announce()
	began := time.Now()
	err := m.mayTake(m.step, m.by)
	if err == nil {
		err = m.run(ctx)
	}
	if err == nil && m.step.Verb == "open" && m.Spec.Mode == run.Audit {
		m.outwaitStart(ctx)
	}
	if m.acts() {
		err = m.afterAction(ctx, err)
	}
	if m.ok = err == nil; err != nil {
		err = m.explain(ctx, err)
	}
	m.record(ctx, err, began)
	if m.by != run.ByVerifier {
		m.explainNew(ctx)
	}
	metrics.StepTime.WithLabelValues(m.step.Verb).Observe(time.Since(began).Seconds())
	m.saveStep(ctx)
	return err
}

var errCancelled = errors.New("the call was cancelled")

// run does the step. An action that has begun is seen through, and a wait ends when its call is cancelled.
func (m *move) run(ctx context.Context) error {
	if m.op == "" || m.acts() {
		return m.do(m, ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		for adapters.Sleep(ctx, retryEvery) == nil {
			if m.Spec.Cancelled(m.op) {
				cancel(errCancelled)
			}
		}
	}()
	err := m.do(m, ctx)
	if err != nil && errors.Is(context.Cause(ctx), errCancelled) {
		return errCancelled
	}
	return err
}

// acts reports whether the step may change what is on the screen.
func (m *move) acts() bool {
	return m.step.Verb != "expect" && m.step.Verb != "wait" && m.step.Verb != "clear"
}

func (m *move) afterAction(ctx context.Context, err error) error {
	m.sight.current, m.sight.fleeting = nil, m.outcome.Fleeting
	defer m.ledger.Move(func(now *policy.Moment) { now.Rested = time.Now() })
	m.screens.stale = m.screens.stale || m.outcome.Effect || m.number == 0
	if err == nil && (m.step.Verb == "pause" || m.step.Verb == "resume") {
		m.paused = m.step.Verb == "pause"
	}
	m.askWhyUnbuilt(ctx)
	if len(m.outcome.Pending) > 0 {
		m.watch.await(m.outcome.Unanswered, m.lastAction)
	}
	if m.step.IsAction() {
		m.proof.stumbled = err != nil && isSlip(err) || errors.As(err, new(*locate.MissingError))
	}
	if m.step.IsAction() && m.number > 0 && (err == nil || m.outcome.Effect) {
		m.proof.actions = append(m.proof.actions, action{m.step.Verb, m.caption()})
		m.extendTrails(ctx)
	}
	h := m.watch.happened()
	switch {
	case h.hung != "" && m.step.IsAction():
		return faultError{errors.New(h.hung)}
	case h.refused != "" && m.step.IsAction():
		return fmt.Errorf("it leads to %s, which is outside the allowed origins", h.refused)
	case m.by != run.ByDriver && m.by != run.ByExplorer || !h.moved && m.step.Verb != "window":
		return err
	}
	// History can lead off the app with no request for the guard to stop.
	if page, _ := m.target.Snapshot(ctx, adapters.Query{Header: true}); page != nil && page.URL != "about:blank" && !m.InBounds(page.URL) {
		_, err = m.target.Act(ctx, adapters.Action{Verb: adapters.Open, Text: m.start})
		return errors.Join(errors.New("it led outside the allowed origins, so the app was opened again"), err)
	}
	return err
}
