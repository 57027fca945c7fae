package session

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/expect"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/camera"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session/monitor"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// explain completes a failure with what is needed to put it right, and makes the finding that it may stand for.
func (m *Move) explain(ctx context.Context, err error) error {
	var blocked *adapters.BlockedError
	switch {
	case ctx.Err() != nil:
		m.interrupted.CompareAndSwap(false, m.Acts())
		err = errors.New("the run ended during this step, so it may or may not have taken effect")
	case errors.As(err, &blocked) && m.Node != nil:
		m.Outcome.Box = blocked.Box
		blocked.Cover = m.Secrets.Known(blocked.Cover)
		err = fmt.Errorf("%s cannot be reached: %w", tree.Label(*m.Node), err)
		if m.Node.Control && m.Ledger.Add(rules.Blocked(*m.Node, blocked)) {
			err = faultError{err}
		}
	case errors.As(err, new(*adapters.NotReadyError)) && m.Node != nil:
		err = fmt.Errorf("%s: %w", tree.Label(*m.Node), err)
	case errors.Is(err, adapters.ErrStale):
		err = fmt.Errorf("%w; observe again for current refs", err)
	default:
		locate.Advise(ctx, m.view, err, m.sight.known)
	}
	m.Note = err.Error()
	return err
}

// IsSlip reports whether a failure is that of the step's author, and says nothing about the app.
func IsSlip(err error) bool {
	var missing *locate.MissingError
	if errors.As(err, &missing) {
		return missing.Locator.Ref != 0
	}
	return errors.Is(err, expect.ErrUntold) || !IsFaulty(err) && !errors.As(err, new(unmetError)) &&
		!errors.As(err, new(*adapters.NotReadyError)) && !errors.As(err, new(*adapters.BlockedError))
}

func (m *Move) record(ctx context.Context, err error, began time.Time) {
	caption := m.Caption()
	m.Note = textfmt.Clip(textfmt.Line(m.Secrets.Text(m.Note)), monitor.MaxBody)
	entry := journal.Step{
		Number: m.Number, Step: finding.Step{Step: caption, OK: m.ok, Note: textfmt.Clip(m.Note, 600), Tab: m.Index},
		Decisive: m.Author.Decisive, Slip: err != nil && IsSlip(err), Adrift: m.adrift(), InField: m.inField,
	}
	faulty := IsFaulty(err)
	replayable := m.ok || faulty || entry.Decisive
	// Outside the audit nothing would hold back the writes of its steps, so they make no flow.
	if replayable && !m.Author.NoFlow {
		entry.Flow = caption
	}
	if entry.Decisive && !m.ok && !entry.Slip && !entry.Adrift && !faulty {
		m.Ledger.Add(m.FailedCheck(caption, entry.Note))
	}
	// A step that was never sent is no part of the way to what comes after it. Once its cover is gone, it would be sent.
	if replayable && m.Acts() && len(m.flow.steps) < maxRepro && !errors.As(err, new(*adapters.BlockedError)) {
		m.flow.steps = append(m.flow.steps, caption)
	}
	if m.ok && m.Acts() && m.Author.Strict {
		m.entries.note(m)
	}
	if m.Plan.Watch != nil {
		m.Plan.Watch(ctx, m, err, &entry)
	}
	m.Journal.Add(journal.Entry{Step: &entry})
	m.afterServerStep(ctx, &entry)
	m.Log("step %d %s (%d ms%s)", m.Number, m.line(), time.Since(began).Milliseconds(), entry.InTab(", "))

	switch {
	case m.Author.Unseen:
		m.unfilmed = true
	case !m.ok && ctx.Err() == nil:
		m.camera.Own(m.shot())
	default:
		m.Film()
	}
}

// Film asks for the step's frame.
func (m *Move) Film() { m.camera.Queue(m.shot()) }

func (m *Move) shot() camera.Shot {
	// What a step sends may turn out to be a secret, and a file keeps its name.
	bare := m.written
	if path, _, _ := strings.Cut(bare.Value.Text(), "?"); bare.Verb == "open" || bare.Verb == "press" {
		bare.Value = steps.Literal(path)
	} else {
		bare.Value = nil
	}
	o, moved := m.Outcome, m.Step.IsAction() && m.Monitor.Happened().Moved
	sh := camera.Shot{Step: m.Number, Name: m.Secrets.Known(bare.String()), Box: o.Box, Changed: o.Effect || o.Scrolled, Displaced: moved || o.Scrolled || m.Step.Verb == "scroll"}
	// A click's element may be gone afterwards. One that had to be scrolled to was not there before.
	sh.Before = m.ok && m.Acts() && m.Step.Verb != "fill" && m.Step.Verb != "select" && !o.Scrolled
	if o.Scrolled && moved || m.unfilmed && sh.Before {
		sh.Box = nil
	}
	sh.Changed, m.unfilmed = sh.Changed || m.unfilmed, false
	return sh
}

// FailedCheck is the sighting for a check of the user's that did not hold.
func (t *Tab) FailedCheck(caption, saw string) finding.Finding {
	f := rules.FailedCheck.New(caption, caption+" failed: "+saw, "")
	now := t.Ledger.Now()
	f.URL, f.Step, f.Repro = now.URL, now.Step, t.repro(caption)
	return f
}

// line is the step's outcome as a reply gives it.
func (m *Move) line() string {
	switch {
	case !m.ok:
		return "FAILED: " + textfmt.Clip(m.Caption(), 200) + ": " + m.Note
	case m.Note != "":
		return "ok: " + textfmt.Clip(m.Caption(), 200) + " → " + m.Note
	}
	return "ok: " + textfmt.Clip(m.Caption(), 200)
}

// skip records steps that were not taken.
func (r *Run) skip(rest []steps.Step, decisive bool) {
	for _, step := range rest {
		entry := journal.Step{Number: r.nextStep(), Step: finding.Step{Step: r.Caption(step), Skipped: true}}
		if decisive {
			entry.Flow, entry.Decisive = entry.Step.Step, true
		}
		r.Journal.Add(journal.Entry{Step: &entry})
	}
}

// skipRest records the steps that a run ended before.
func (r *Run) skipRest(closing run.Closing) {
	if from := r.inherited; from != nil && len(from.rest) > 0 {
		r.skip(from.rest, from.decisive)
	}
	rest, _ := steps.Parse(strings.Join(closing.Skipped, "\n"), steps.MaxFileLines)
	r.skip(rest, true)
}
