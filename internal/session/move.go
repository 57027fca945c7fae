package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/check"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/journal"
	"github.com/uidebug/uidebug/internal/ledger"
	"github.com/uidebug/uidebug/internal/locate"
	"github.com/uidebug/uidebug/internal/metrics"
	"github.com/uidebug/uidebug/internal/plain"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/steps"
	"github.com/uidebug/uidebug/internal/tree"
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
	do     func(*move, context.Context) error
	view   locate.View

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
	m.ledger.Move(func(now *ledger.Moment) {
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
		err = m.do(m, ctx)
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

// acts reports whether the step may change what is on the screen.
func (m *move) acts() bool {
	return m.step.Verb != "expect" && m.step.Verb != "wait" && m.step.Verb != "clear"
}

func (m *move) afterAction(ctx context.Context, err error) error {
	m.sight.current, m.sight.fleeting = nil, m.outcome.Fleeting
	defer m.ledger.Move(func(now *ledger.Moment) { now.Rested = time.Now() })
	m.screens.stale = m.screens.stale || m.outcome.Effect || m.number == 0
	if err == nil && (m.step.Verb == "pause" || m.step.Verb == "resume") {
		m.paused = m.step.Verb == "pause"
	}
	m.askWhyUnbuilt(ctx)
	if len(m.outcome.Pending) > 0 {
		m.watch.await(m.outcome.Unanswered, m.lastAction)
	}
	if m.step.IsAction() && (err == nil || m.outcome.Effect) {
		m.proof.acted()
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
	if page, _ := m.target.Snapshot(ctx, adapters.Query{Header: true}); page != nil && page.URL != "about:blank" && !m.inBounds(page.URL) {
		_, err = m.target.Act(ctx, adapters.Action{Verb: adapters.Open, Text: m.start})
		return errors.Join(errors.New("it led outside the allowed origins, so the app was opened again"), err)
	}
	return err
}

// explain completes a failure with what is needed to put it right, and makes the finding that it may stand for.
func (m *move) explain(ctx context.Context, err error) error {
	var blocked *adapters.BlockedError
	switch {
	case ctx.Err() != nil:
		m.interrupted = m.acts()
		err = errors.New("the run ended during this step, so it may or may not have taken effect")
	case errors.As(err, &blocked) && m.node != nil:
		m.outcome.Box = blocked.Box
		blocked.Cover = m.Secrets.Known(blocked.Cover)
		err = fmt.Errorf("%s cannot be reached: %w", tree.Label(*m.node), err)
		if f, faulty := check.BlockedControl(*m.node, blocked); faulty {
			m.ledger.Add(f)
			err = faultError{err}
		}
	case errors.As(err, new(*adapters.NotReadyError)) && m.node != nil:
		err = fmt.Errorf("%s: %w", tree.Label(*m.node), err)
	case errors.Is(err, adapters.ErrStale):
		err = fmt.Errorf("%w; observe again for current refs", err)
	default:
		locate.Advise(ctx, m.view, err, m.sight.known)
	}
	m.note = err.Error()
	return err
}

// isSlip reports whether a failure is that of the step's author, and says nothing about the app.
func isSlip(err error) bool {
	var missing *locate.MissingError
	if errors.As(err, &missing) {
		return missing.Locator.Ref != 0
	}
	return !errors.As(err, new(faultError)) && !errors.As(err, new(unmetError)) &&
		!errors.As(err, new(*adapters.NotReadyError)) && !errors.As(err, new(*adapters.BlockedError))
}

func (m *move) record(ctx context.Context, err error, began time.Time) {
	caption := m.caption()
	m.note = plain.Clip(plain.Line(m.Secrets.Text(m.note)), maxBody)
	entry := journal.Step{
		Number: m.number, Step: finding.Step{Step: caption, OK: m.ok, Note: plain.Clip(m.note, 600)},
		Decisive: m.by == run.ByScript, Slip: err != nil && isSlip(err), Adrift: m.adrift(),
	}
	faulty := errors.As(err, new(faultError))
	replayable := m.ok || faulty || entry.Decisive
	// Outside the audit nothing would hold back the writes of its steps, so they make no flow.
	if replayable && m.by != run.ByExplorer {
		entry.Flow = caption
	}
	if entry.Decisive && !m.ok && !entry.Slip && !entry.Adrift && !faulty {
		m.ledger.Add(m.failedCheck(caption, entry.Note))
	}
	// A step that was never sent is no part of the way to what comes after it. Once its cover is gone, it would be sent.
	if replayable && m.acts() && len(m.flow) < maxRepro && !errors.As(err, new(*adapters.BlockedError)) {
		m.flow = append(m.flow, caption)
	}
	if m.Spec.Mode == run.Goal && m.acts() && m.step.Verb != "fill" {
		entry.Screen, entry.Stroll = m.screen(ctx), m.ok && m.strolls()
	}
	m.journal.Add(journal.Entry{Step: &entry})
	m.Log("step %d %s (%d ms)", m.number, m.line(), time.Since(began).Milliseconds())

	switch {
	case m.by == run.ByVerifier:
	case !m.ok && ctx.Err() == nil:
		m.camera.own(m.shot(caption))
	default:
		m.camera.queue(m.shot(caption))
	}
}

func (m *move) shot(caption string) shot {
	o, moved := m.outcome, m.step.IsAction() && m.watch.happened().moved
	sh := shot{step: m.number, caption: caption, box: o.Box, changed: o.Effect || o.Scrolled, displaced: moved || o.Scrolled || m.step.Verb == "scroll"}
	// A click's element may be gone afterwards. One that had to be scrolled to was not there before.
	sh.before = m.ok && m.acts() && m.step.Verb != "fill" && m.step.Verb != "select" && !o.Scrolled
	if o.Scrolled && moved {
		sh.box = nil
	}
	return sh
}

func (s *Session) failedCheck(caption, saw string) finding.Finding {
	f := finding.New(finding.FailedCheck, caption, caption+" failed: "+saw, "")
	now := s.ledger.Now()
	f.URL, f.Step, f.Repro = now.URL, now.Step, s.repro(caption)
	return f
}

// line is the step's outcome as a reply gives it.
func (m *move) line() string {
	switch {
	case !m.ok:
		return "FAILED: " + plain.Clip(m.caption(), 200) + ": " + m.note
	case m.note != "":
		return "ok: " + plain.Clip(m.caption(), 200) + " → " + m.note
	}
	return "ok: " + plain.Clip(m.caption(), 200)
}

// send passes an action to the target, and adds what came of it to the step's outcome.
func (m *move) send(ctx context.Context, action adapters.Action) error {
	if action.Hold = m.writes.holding(); m.Tether != nil && action.Verb != adapters.Settle {
		if err := m.Tether.Begin(ctx, m.number); err != nil {
			return err
		}
	}
	o, err := m.target.Act(ctx, action)
	if err != nil {
		return err
	}
	for _, socket := range o.Held {
		m.writes.note("a message to " + m.Secrets.Text(socket))
	}
	o.Effect, o.Fleeting = o.Effect || m.outcome.Effect, append(m.outcome.Fleeting, o.Fleeting...)
	if m.outcome.Box != nil {
		o.Box, o.Scrolled = m.outcome.Box, m.outcome.Scrolled
	}
	m.outcome = *o
	return nil
}

func (m *move) patience() time.Duration {
	switch m.by {
	case run.ByScript, run.ByVerifier:
		return scriptPatience
	case run.ByExplorer:
		return explorerPatience
	}
	return livePatience
}

// perform sends an action that needs no element.
func (m *move) perform(ctx context.Context, action adapters.Action) error {
	return m.retry(ctx, m.patience(), func() error { return m.send(ctx, action) })
}

// on calls do with the step's element, once that is there and ready.
func (m *move) on(ctx context.Context, want locate.Want, do func(adapters.Node) error) error {
	try := func() error {
		m.node = nil
		n, err := locate.One(ctx, m.view, m.step.Target, want)
		if err != nil {
			return err
		}
		if m.node = &n; !m.named {
			m.written.Target = m.durable(m.step.Target, n)
		}
		m.announce()
		m.watch.with(func() { m.watch.during.acted = &n })
		defer m.watch.with(func() { m.watch.during.acted = nil })
		return do(n)
	}
	err := m.retry(ctx, m.patience(), try)
	// An element that is there and hidden has not been renamed: that is the app's doing.
	if missing := (*locate.MissingError)(nil); !m.Spec.Heal || m.by != run.ByScript || !errors.As(err, &missing) || len(missing.Hidden) > 0 {
		return err
	}
	if why := m.heal(ctx, want); why != nil {
		return fmt.Errorf("%w; it was not healed: %s", err, why.Error())
	}
	return m.retry(ctx, m.patience(), try)
}

// durable replaces a locator that holds a ref, which means nothing in another run.
func (m *move) durable(l *steps.Locator, n adapters.Node) *steps.Locator {
	for part := l; part != nil; part = part.In {
		if part.Ref != 0 && m.sight.shown != nil {
			return locate.Durable(n, m.sight.shown.Nodes)
		}
	}
	return l
}

// retry calls try until it works, for as long as its failure means that nothing was sent and that waiting may help.
func (m *move) retry(ctx context.Context, patience time.Duration, try func() error) error {
	for deadline := time.Now().Add(patience); ; {
		err := try()
		var missing *locate.MissingError
		var dialog *adapters.DialogError
		switch {
		case errors.As(err, &dialog) && dialog.Dialog.Kind == "alert" && time.Now().Before(deadline):
			// An alert has only one answer, and its text has been reported.
			if _, err := m.target.Act(ctx, adapters.Action{Verb: adapters.AnswerDialog, Option: "accept"}); err != nil {
				return err
			}
			continue
		case errors.As(err, &missing) && missing.Locator.Ref != 0 && len(missing.Hidden) == 0:
			return err
		case err == nil, errors.As(err, new(faultError)), isSlip(err) && !errors.Is(err, adapters.ErrStale), time.Now().After(deadline):
			return err
		}
		if err := adapters.Sleep(ctx, retryEvery); err != nil {
			return err
		}
	}
}

// skip records steps that were not taken.
func (s *Session) skip(rest []steps.Step, by run.Author) {
	for _, step := range rest {
		s.steps++
		entry := journal.Step{Number: s.steps, Step: finding.Step{Step: s.Secrets.Known(s.withoutSecrets(step).String()), Skipped: true}}
		if by == run.ByScript {
			entry.Flow, entry.Decisive = entry.Step.Step, true
		}
		s.journal.Add(journal.Entry{Step: &entry})
	}
}

// skipRest records the steps that a run ended before.
func (s *Session) skipRest(closing run.Closing) {
	if from := s.inherited; from != nil && len(from.rest) > 0 {
		s.skip(from.rest, from.by)
	}
	rest, _ := steps.Parse(strings.Join(closing.Skipped, "\n"), steps.MaxFileLines)
	s.skip(rest, run.ByScript)
}
