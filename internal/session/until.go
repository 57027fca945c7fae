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
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
)

// World is what a condition is checked against.
func (t *Tab) World(view locate.View, c *steps.Cond, since logbook.Mark) expect.World {
	w := expect.World{View: view, Secret: t.Secrets.Mentions, Prior: t.sight.prior, Fleeting: t.sight.fleeting}
	if t.Settings.LooksOnly() {
		w.NoValues = adapters.ErrLookOnly
	}
	switch c.Kind {
	case steps.CondRequest, steps.CondSent:
		w.Requests, _ = t.Book.Since(since)
	case steps.CondDownload:
		w.Downloads = t.heard.downloaded()
	case steps.CondClipboard:
		w.Clipboard, w.OwnClipboard = t.clipboard, t.Settings.IsHeadless()
	case steps.CondNoErrors:
		w.Errors = slices.DeleteFunc(t.Ledger.All(), func(f finding.Finding) bool {
			return !rules.IsError(f)
		})
	}
	return w
}

func (t *Tab) clipboard(ctx context.Context) (string, error) {
	target, err := extra[adapters.Clipboard](t, "read its clipboard; a browser can")
	if err != nil {
		return "", err
	}
	return target.Clipboard(ctx)
}

// cameAndWent reports whether a condition asks for a message that the last action showed for a moment.
func (t *Tab) cameAndWent(ctx context.Context, c *steps.Cond) bool {
	text := c.Text
	if c.Kind == "visible" && *c.Target == (steps.Locator{Name: c.Target.Name}) {
		text = c.Target.Name
	} else if c.Kind != steps.CondText || c.Not || c.Target != nil {
		return false
	}
	target, tells := t.Target.(adapters.Notifier)
	return tells && slices.ContainsFunc(target.Notices(ctx), func(notice string) bool { return locate.Contains(t.Secrets.Known(notice), text) })
}

// until checks the step's condition until it holds.
func (m *Move) until(ctx context.Context, limit time.Duration) error {
	c := m.Step.Cond
	if (c.Kind == steps.CondRequest || c.Kind == steps.CondSent) && !m.Can(adapters.CanNetwork) {
		return errNoNetwork
	}
	if c.Kind == steps.CondDownload && (!m.Settings.IsBrowser() || m.Attached()) {
		return errors.New("this target cannot tell of its downloads; a browser that the run starts can")
	}
	if c.Negative() {
		if err := m.send(ctx, adapters.Action{Verb: adapters.Settle}); err != nil {
			return err
		}
		m.Outcome.Effect = false
	}
	var result expect.Result
	tries := 0
	err := m.retry(ctx, limit, func() (err error) {
		tries++
		result, err = m.World(m.view, c, m.lastAction).Check(ctx, c)
		echo := err == nil && result.Held && m.entries.echo(c.Text, result)
		switch {
		case (!result.Held || echo) && (err == nil || errors.As(err, new(*locate.MissingError))) && m.cameAndWent(ctx, c):
			result, m.Note = expect.Result{Held: true}, "it was shown for a moment, and has gone"
			return nil
		case echo:
			return expect.Untold("the text is only where an earlier step typed it, in " + tree.Label(*result.Node) +
				"; expect what the app shows, reload first, or check the field with `expect … value`")
		case err != nil || result.Held:
			return err
		case c.Kind == steps.CondDownload && m.heard.refusal(c.Text) != nil:
			return m.heard.refusal(c.Text)
		case c.Kind == steps.CondNoErrors:
			return faultError{errors.New(result.Saw)}
		}
		return unmetError{errors.New(result.Saw)}
	})
	if tries > 1 {
		m.sight.current, m.Outcome.Effect, m.screens.stale = nil, true, true
	}
	if n := result.Node; n != nil && !n.Hidden {
		m.Outcome.Box = &n.Box
		if c.Target != nil {
			written := *c
			written.Target = m.durable(c.Target, *n)
			m.written.Cond = &written
		}
	}
	if err == nil && result.InField {
		m.Note, m.inField = "only as the value of "+tree.Label(*result.Node), true
	}
	if err == nil && (m.Author.MayExpect == nil || m.Author.MayExpect(c.Number)) {
		m.Monitor.Expected(result.Requests)
	}
	if errors.As(err, new(unmetError)) && c.Kind == steps.CondText && !c.Not &&
		slices.ContainsFunc(m.sight.fleeting, func(text string) bool { return locate.Contains(text, c.Text) }) {
		err = unmetError{fmt.Errorf("%w; it did appear after the last action, and went away again", err)}
	}
	m.Checked = result
	return err
}
