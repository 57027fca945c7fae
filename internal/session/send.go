package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/awake"
	"github.com/uidebug/uidebug/internal/lang/expect"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/session/monitor"
	"github.com/uidebug/uidebug/internal/urls"
)

// send passes an action to the target, and adds what came of it to the step's outcome.
func (m *Move) send(ctx context.Context, action adapters.Action) error {
	if action.MayStay = m.mayStay(); action.Verb != adapters.Settle && len(m.Step.Held) > 0 {
		if action.Held = m.Step.Held; !m.Can(adapters.CanEmulate) {
			return m.lacks("hold a key during a " + m.Step.Verb)
		}
	}
	if m.Tether != nil && action.Verb != adapters.Settle {
		if err := m.Tether.Begin(ctx, m.Number); err != nil {
			return err
		}
	}
	if action.Mask {
		m.Monitor.Typing(action.Text)
		defer m.Monitor.Typing("")
		defer m.hushServer(ctx)()
	}
	o, err := m.Target.Act(ctx, action)
	if err != nil {
		return err
	}
	if action.Width > 0 {
		m.around.size = [2]int{action.Width, action.Height}
	}
	o.Effect, o.Fleeting = o.Effect || m.Outcome.Effect, append(m.Outcome.Fleeting, o.Fleeting...)
	if m.Outcome.Box != nil {
		o.Box, o.Scrolled = m.Outcome.Box, m.Outcome.Scrolled
	}
	o.Scrolled = o.Scrolled || m.Outcome.Scrolled
	m.Outcome = *o
	return nil
}

// perform sends an action that needs no element.
func (m *Move) perform(ctx context.Context, action adapters.Action) error {
	return m.retry(ctx, m.Author.Patience, func() error { return m.send(ctx, action) })
}

// on calls do with the step's element, once that is there and ready.
func (m *Move) on(ctx context.Context, want locate.Want, do func(adapters.Node) error) error {
	find := m.finder(want)
	try := func() error {
		m.Node = nil
		n, err := find(ctx, m.Step.Target)
		if err != nil {
			return err
		}
		if m.Node = &n; !m.named {
			m.written.Target = m.durable(m.Step.Target, n)
		}
		if m.Vet != nil {
			if err := m.Vet(n); err != nil {
				return err
			}
		}
		m.announce()
		m.Monitor.During(func(h *monitor.Happenings) { h.Acted = &n })
		defer m.Monitor.During(func(h *monitor.Happenings) { h.Acted = nil })
		return do(n)
	}
	err := m.retry(ctx, m.Author.Patience, try)
	// An element that is there and hidden has not been renamed: that is the app's doing.
	if missing := (*locate.MissingError)(nil); !m.Spec.Heal || !m.Author.Decisive || !errors.As(err, &missing) || len(missing.Hidden) > 0 {
		return err
	}
	if why := m.heal(ctx, want); why != nil {
		return fmt.Errorf("%w; it was not healed: %s", err, why.Error())
	}
	return m.retry(ctx, m.Author.Patience, try)
}

// durable replaces a locator that holds a ref, which means nothing in another run.
func (m *Move) durable(l *steps.Locator, n adapters.Node) *steps.Locator {
	for part := l; part != nil; part = part.In {
		if part.Ref != 0 && m.sight.shown != nil {
			return locate.Durable(n, m.sight.shown.Nodes)
		}
	}
	return l
}

// retry calls try until it works, for as long as its failure means that nothing was sent and that waiting may help.
// A try tells of the moment at which it began, however long it takes, so the last one begins once patience is out. One
// that has itself brought the element up starts the wait anew.
func (m *Move) retry(ctx context.Context, patience time.Duration, try func() error) error {
	for began := time.Now(); ; {
		late, headway := awake.Since(began) > patience, m.headway
		err := try()
		if m.headway > headway {
			began, late = time.Now(), false
		}
		var missing *locate.MissingError
		var dialog *adapters.DialogError
		switch {
		case errors.As(err, &dialog) && dialog.Dialog.Kind == "alert" && !late:
			// An alert has only one answer, and its text has been reported.
			if _, err := m.Target.Act(ctx, adapters.Action{Verb: adapters.AnswerDialog, Option: "accept"}); err != nil {
				return err
			}
			continue
		case errors.As(err, &missing) && missing.Locator.Ref != 0 && len(missing.Hidden) == 0:
			return err
		case err == nil, IsFaulty(err), IsSlip(err) && !errors.Is(err, adapters.ErrStale) && !errors.Is(err, expect.ErrUntold), late:
			return err
		}
		if err := adapters.Sleep(ctx, retryEvery); err != nil {
			return err
		}
		if m.Spec.Cancelled(m.op) {
			return errCancelled
		}
	}
}

// startPatience is how long an audit waits for the requests with which an app starts.
const startPatience = 15 * time.Second

// outwaitStart waits for the requests that a page began as it loaded, so that the screen that it shows meanwhile is not
// judged and a late failure is seen. One that outlasts the wait is a long poll, and is not waited for again.
func (m *Move) outwaitStart(ctx context.Context) {
	began := time.Now()
	for ctx.Err() == nil {
		out := slices.DeleteFunc(slices.Clone(m.Outcome.Unanswered), func(address string) bool {
			return m.endless[urls.Stable(address)] || !m.App.Owns(address) || rules.MayStayOpen(adapters.Exchange{URL: address})
		})
		if len(out) == 0 || m.send(ctx, adapters.Action{Verb: adapters.Settle}) != nil {
			return
		}
		for _, address := range m.Outcome.Unanswered {
			if slices.Contains(out, address) || time.Since(began) > startPatience {
				m.endless[urls.Stable(address)] = true
			}
		}
	}
}
