package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/expect"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/session/monitor"
	"github.com/uidebug/uidebug/internal/team/metrics"
)

const (
	retryEvery = 40 * time.Millisecond
	// maxRepro is the longest repro that a finding carries. Past it, the run's flow is the repro.
	maxRepro = 200
)

// faultError is a step's failure that already has its finding.
type faultError struct{ error }

func (e faultError) Unwrap() error { return e.error }

// unmetError is a step's failure because the app is not as the step expects.
type unmetError struct{ error }

// Move is one step being taken.
type Move struct {
	*Tab
	Step   steps.Step
	Author *Author
	Number int
	// Before, if set, is called before the step is done, and may refuse it. Link is the link that the step stands for.
	Before func(context.Context) error
	Link   *adapters.Node
	// Vet, if set, may refuse the element that the step has found.
	Vet func(adapters.Node) error
	// Known, if set, is the outline of the page that an open step is expected to give. Once it does, no timer is waited for.
	Known string
	// Later are the steps that are known to follow it.
	Later []steps.Step

	// The rest of the exported fields are what came of it. Node is its element, and Checked the result of its condition.
	Node    *adapters.Node
	Outcome adapters.Outcome
	Checked expect.Result
	Note    string
	// Dead is the finding of a control that owed a response and gave none.
	Dead string

	// op names the call that the step is of, if its caller may cancel that.
	op   string
	do   func(*Move, context.Context) error
	view locate.View

	// written is the step as it is recorded: with locators that outlive the page, and without secrets.
	written steps.Step
	// named is set if written already has a better locator than the step itself.
	named bool
	ok    bool
	// inField is set if a text was found only in a field's value.
	inField bool
	// headway counts the hovers and searches by which the step has come nearer to its element.
	headway int
}

// NewMove returns the run's next step, which has yet to be taken.
func (t *Tab) NewMove(step steps.Step, by *Author) *Move { return t.newMove(step, by, t.nextStep()) }

// Pin points the step at an element, whatever its locator means by now.
func (m *Move) Pin(ref int) { m.Step.Target, m.named = &steps.Locator{Ref: ref}, true }

func (t *Tab) newMove(step steps.Step, by *Author, number int) *Move {
	m := &Move{Tab: t, Step: step, Author: by, Number: number, do: verbs[step.Verb], view: t.View, written: t.recordable(step)}
	// A step that spells out a secret, such as the signed-in user's address, must be able to find it on the page.
	if line := step.String(); t.Secrets.Known(line) != line {
		m.view = t.Target.Snapshot
	}
	return m
}

// Caption is the step as it is recorded.
func (m *Move) Caption() string { return m.Secrets.Known(m.written.String()) }

// announce tells the ledger of the step, so that a finding made from here on ends its repro with it.
func (m *Move) announce() {
	m.Ledger.Move(func(now *policy.Moment) {
		// What turns up during a wait is the doing of the steps before it.
		if now.Step, now.Repro = m.Number, m.repro(); m.Acts() {
			now.Repro, now.Rested = m.repro(m.Caption()), time.Time{}
		}
	})
}

// Take does the step and records it.
func (m *Move) Take(ctx context.Context) error {
	if m.Step.Verb != "dialog" {
		m.leaveIfAsked(ctx)
	}
	// A run that nobody is waiting on can afford a picture of the page before each thing that may change it.
	if m.camera.Hold(); !m.Author.Waits && !m.Author.Unseen && m.Acts() && (m.Step.Verb != "fill" || m.flow.lastVerb != "fill" && m.Number > 1) {
		m.camera.Flush()
		if m.screens.stale && m.Author.Examines {
			m.examine(ctx)
		}
	}
	if m.Step.IsAction() {
		m.Monitor.During(func(h *monitor.Happenings) { *h = monitor.Happenings{Link: m.Link} })
		if m.Step.Verb != "dialog" {
			m.heard.forgetDownloads()
			m.lastAction, m.sight.prior = m.Book.Now(), m.sight.current
			if mocked, _ := m.mocks.state(); mocked {
				m.sight.prior, _ = m.before(ctx)
			}
		}
	}
	// A run too long for one repro gets the best that there is: the steps since it last opened a page.
	if m.flow.lastVerb = m.Step.Verb; m.Step.Verb == "open" && len(m.flow.steps) >= maxRepro {
		m.flow.steps, m.flow.cut = lasting(slices.Clone(m.flow.steps)), true
	}
	if m.Acts() {
		m.beforeServerStep()
	}
	m.announce()
	began := time.Now()
	err := m.mayTake(m.Step, m.Author)
	if err == nil && m.Plan.Ahead != nil {
		m.Plan.Ahead(ctx, m)
	}
	if err == nil && m.Before != nil {
		err = m.retry(ctx, Caller.Patience, func() error { return m.Before(ctx) })
	}
	if err == nil {
		err = m.run(ctx)
	}
	if err == nil && m.Step.Verb == "open" && m.Plan.AwaitsStart {
		m.outwaitStart(ctx)
	}
	if m.Acts() {
		err = m.afterAction(ctx, err)
	}
	if m.ok = err == nil; err != nil {
		err = m.explain(ctx, err)
	}
	m.record(ctx, err, began)
	m.NoteCoverage(ctx)
	if !m.Author.Unseen {
		m.Explain(ctx)
	}
	metrics.StepTime.WithLabelValues(m.Step.Verb).Observe(time.Since(began).Seconds())
	m.saveStep(ctx)
	return err
}

var errCancelled = errors.New("the call was cancelled")

// run does the step. An action that has begun is seen through, and a wait ends when its call is cancelled.
func (m *Move) run(ctx context.Context) error {
	if m.op == "" || m.Acts() {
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

// Acts reports whether the step may change what is on the screen.
func (m *Move) Acts() bool {
	return m.Step.Verb != "expect" && m.Step.Verb != "wait" && m.Step.Verb != "save" && (m.Step.Verb != "clear" || m.Step.SignsOut())
}

func (m *Move) afterAction(ctx context.Context, err error) error {
	m.sight.current, m.sight.fleeting = nil, m.Outcome.Fleeting
	defer m.Ledger.Move(func(now *policy.Moment) { now.Rested = time.Now() })
	m.screens.stale = m.screens.stale || m.Outcome.Effect || m.Number == 0
	if err == nil && (m.Step.Verb == "pause" || m.Step.Verb == "resume") {
		m.paused = m.Step.Verb == "pause"
	}
	m.Monitor.AskWhyUnbuilt(ctx, m.tracer.Resolver.Client, m.InBounds)
	if len(m.Outcome.Pending) > 0 {
		m.Monitor.Await(m.Outcome.Unanswered, m.lastAction)
	}
	h := m.Monitor.Happened()
	switch {
	case h.Hung != "" && m.Step.IsAction():
		return faultError{errors.New(h.Hung)}
	case h.Refused != "" && m.Step.IsAction():
		return fmt.Errorf("it leads to %s, which is outside the allowed origins", h.Refused)
	case err == nil && h.Loaded && m.Step.IsAction() && m.barred() != nil:
		return m.barred()
	case !m.Author.Confined || !h.Moved && m.Step.Verb != "window":
		return err
	}
	// History can lead off the app with no request for the guard to stop.
	if page, _ := m.Target.Snapshot(ctx, adapters.Query{Header: true}); page != nil && page.URL != "about:blank" && !m.InBounds(page.URL) {
		_, err = m.Target.Act(ctx, adapters.Action{Verb: adapters.Open, Text: m.Start})
		return errors.Join(errors.New("it led outside the allowed origins, so the app was opened again"), err)
	}
	return err
}

// IsFaulty reports whether a step's failure has a finding of its own.
func IsFaulty(err error) bool { return errors.As(err, new(faultError)) }
