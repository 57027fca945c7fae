package session

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/expect"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/run"
)

// errorRules are what "no errors" denies.
var errorRules = []string{finding.UncaughtError, finding.ConsoleError, finding.FailedRequest}

// refusals are the statuses with which a working app turns down bad input.
var refusals = []int{400, 401, 403, 409, 422, 429}

func (s *Session) world(view locate.View, c *steps.Cond, since logbook.Mark) expect.World {
	w := expect.World{View: view, Secret: s.isSecret}
	if s.Settings.LooksOnly() {
		w.NoValues = adapters.ErrLookOnly
	}
	switch c.Kind {
	case steps.CondRequest:
		w.Requests, _ = s.book.Since(since)
	case steps.CondNoErrors:
		w.Errors = slices.DeleteFunc(s.ledger.All(), func(f finding.Finding) bool {
			return f.Severity == finding.Low || !slices.Contains(errorRules, f.Rule)
		})
	}
	return w
}

// until checks the step's condition until it holds.
func (m *move) until(ctx context.Context, limit time.Duration) error {
	c := m.step.Cond
	if c.Kind == steps.CondRequest && !m.can(adapters.CanNetwork) {
		return errNoNetwork
	}
	if c.Negative() {
		if err := m.send(ctx, adapters.Action{Verb: adapters.Settle}); err != nil {
			return err
		}
		m.outcome.Effect = false
	}
	var result expect.Result
	tries := 0
	err := m.retry(ctx, limit, func() (err error) {
		tries++
		result, err = m.world(m.view, c, m.lastAction).Check(ctx, c)
		switch {
		case err != nil || result.Held:
			return err
		case c.Kind == steps.CondNoErrors:
			return faultError{errors.New(result.Saw)}
		}
		return unmetError{errors.New(result.Saw)}
	})
	if tries > 1 {
		m.sight.current, m.outcome.Effect, m.screens.stale = nil, true, true
	}
	if n := result.Node; n != nil && !n.Hidden {
		m.outcome.Box = &n.Box
		if c.Target != nil {
			written := *c
			written.Target = m.durable(c.Target, *n)
			m.written.Cond = &written
		}
	}
	if err == nil && result.InField {
		m.note, m.inField = "only as the value of "+tree.Label(*result.Node), true
	}
	if err == nil && m.mayExcuse(c) {
		m.watch.excuse(result.Requests)
	}
	if errors.As(err, new(unmetError)) && c.Kind == steps.CondText && !c.Not &&
		slices.ContainsFunc(m.sight.fleeting, func(text string) bool { return locate.Contains(text, c.Text) }) {
		err = unmetError{fmt.Errorf("%w; it did appear after the last action, and went away again", err)}
	}
	if m.by == run.ByDriver && (err == nil || !isSlip(err)) {
		m.noteProof(ctx, result, err)
	}
	return err
}

// mayExcuse reports whether naming a status clears the requests that had it. A model must not be able to talk a
// server error away, so it may name only a refusal, or a status that its instructions name.
func (m *move) mayExcuse(c *steps.Cond) bool {
	instructions := m.Spec.Goal + "\n" + m.Spec.Criteria + "\n" + m.Settings.Notes
	return m.by != run.ByDriver || slices.Contains(refusals, c.Number) || namesStatus(instructions, c.Number)
}

var (
	expectsStatus = regexp.MustCompile(`(?i)expect|status|answer|respon|return|request|http`)
	deniesStatus  = regexp.MustCompile(`(?i)\b(no|not|never|without|fix(ed)?)\b|n't`)
)

// namesStatus reports whether text says that a status is expected, which a price of 500 or "no 500s" does not.
func namesStatus(text string, status int) bool {
	return slices.ContainsFunc(steps.Lines(text), func(line string) bool {
		return locate.Contains(line, fmt.Sprint(status)) && expectsStatus.MatchString(line) && !deniesStatus.MatchString(line)
	})
}
