package session

import (
	"context"
	"errors"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
)

func (m *Move) scroll(ctx context.Context) error {
	if m.Step.Target == nil {
		return m.direct(ctx)
	}
	if m.Step.Option == "to" && m.Can(adapters.CanSeek) {
		if err := m.seek(ctx); err != nil {
			return err
		}
	}
	return m.on(ctx, locate.Anything, func(n adapters.Node) error {
		action := m.action()
		action.Ref = n.Ref
		return m.send(ctx, action)
	})
}

// maxSeeks bounds the search of a list that never ends.
const maxSeeks = 40

// seek scrolls to the end, and then to the start, until the step's element is in the tree.
func (m *Move) seek(ctx context.Context) error {
	for _, direction := range []string{"down", "up"} {
		for range maxSeeks {
			if _, err := locate.One(ctx, m.view, m.Step.Target, locate.Anything); !errors.As(err, new(*locate.MissingError)) {
				return nil
			}
			moved := m.Outcome.Effect
			m.Outcome.Effect = false
			if err := m.send(ctx, adapters.Action{Verb: adapters.Scroll, Option: direction}); err != nil {
				return err
			}
			if !m.Outcome.Effect {
				m.Outcome.Effect = moved
				break
			}
			m.Outcome.Scrolled = true
		}
	}
	return nil
}
