package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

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
		if f, faulty := rules.BlockedControl(*m.node, blocked); faulty {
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
	m.note = textfmt.Clip(textfmt.Line(m.Secrets.Text(m.note)), maxBody)
	entry := journal.Step{
		Number: m.number, Step: finding.Step{Step: caption, OK: m.ok, Note: textfmt.Clip(m.note, 600)},
		Decisive: m.by == run.ByScript, Slip: err != nil && isSlip(err), Adrift: m.adrift(), InField: m.inField,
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
		m.camera.own(m.shot())
	default:
		m.camera.queue(m.shot())
	}
}

func (m *move) shot() shot {
	// What a step sends may turn out to be a secret, and a file keeps its name.
	bare := m.written
	if path, _, _ := strings.Cut(bare.Value.Text(), "?"); bare.Verb == "open" || bare.Verb == "press" {
		bare.Value = steps.Literal(path)
	} else {
		bare.Value = nil
	}
	o, moved := m.outcome, m.step.IsAction() && m.watch.happened().moved
	sh := shot{step: m.number, name: m.Secrets.Known(bare.String()), box: o.Box, changed: o.Effect || o.Scrolled, displaced: moved || o.Scrolled || m.step.Verb == "scroll"}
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
		return "FAILED: " + textfmt.Clip(m.caption(), 200) + ": " + m.note
	case m.note != "":
		return "ok: " + textfmt.Clip(m.caption(), 200) + " → " + m.note
	}
	return "ok: " + textfmt.Clip(m.caption(), 200)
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
