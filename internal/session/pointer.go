package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
)

const alreadyWas = "it already was"

func pointOf(l *steps.Locator) *adapters.Point {
	if l.At == nil {
		return nil
	}
	return &adapters.Point{X: float64(l.At.X), Y: float64(l.At.Y)}
}

// point does a pointer verb that owes no response.
func (m *Move) point(ctx context.Context) error {
	action := m.action()
	if action.At = pointOf(m.Step.Target); action.At != nil {
		return m.perform(ctx, action)
	}
	return m.on(ctx, locate.Control, func(n adapters.Node) error {
		action.Ref = n.Ref
		return m.send(ctx, action)
	})
}

func (m *Move) click(ctx context.Context) error {
	if m.Step.Target.At != nil {
		return m.point(ctx)
	}
	return m.on(ctx, locate.Control, func(n adapters.Node) error { return m.clickOn(ctx, n) })
}

func (m *Move) toggle(ctx context.Context) error {
	want := fmt.Sprint(m.Step.Verb == "check")
	stateOf := func(n adapters.Node) string { return cmp.Or(n.Checked, n.Pressed) }
	err := m.on(ctx, locate.Toggle, func(n adapters.Node) error {
		switch {
		case stateOf(n) == "":
			return fmt.Errorf("%s cannot be checked; use click", tree.Label(n))
		case stateOf(n) == want:
			m.Note = alreadyWas
			return nil
		case n.Role == "radio" && want == "false":
			return errors.New("a radio button is unchecked by checking another")
		}
		return m.clickOn(ctx, n)
	})
	if err != nil {
		return err
	}
	return m.retry(ctx, Caller.Patience, func() error {
		now, err := m.view(ctx, adapters.Query{Find: &adapters.Find{Ref: m.Node.Ref}})
		// One that is gone, as a finished task may be from its list, has done its job.
		if err == nil && len(now.Nodes) == 1 && !now.Nodes[0].Hidden && stateOf(now.Nodes[0]) != want {
			return unmetError{fmt.Errorf("%s was clicked, and is still not %sed", tree.Label(*m.Node), m.Step.Verb)}
		}
		return err
	})
}

func (m *Move) upload(ctx context.Context) error {
	path, err := m.uploadable(m.Step.Value.Text())
	if err != nil {
		return err
	}
	err = m.on(ctx, locate.FileInput, func(n adapters.Node) error {
		return m.send(ctx, adapters.Action{Verb: adapters.Upload, Ref: n.Ref, Text: path})
	})
	if err == nil && !m.Outcome.Effect {
		m.Note = "nothing happened"
	}
	return err
}
