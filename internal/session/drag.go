package session

import (
	"context"
	"fmt"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
)

func (m *Move) drag(ctx context.Context) error {
	action := m.action()
	if action.ToAt = pointOf(m.Step.To); action.ToAt == nil {
		err := m.retry(ctx, m.Author.Patience, func() error {
			n, err := locate.One(ctx, m.view, m.Step.To, locate.Anything)
			if err == nil {
				action.ToRef, m.written.To = n.Ref, m.durable(m.Step.To, n)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	if action.At = pointOf(m.Step.Target); action.At != nil {
		action.Linger = deadAfter // Only a judged action has what it draws on a canvas seen.
		err := m.perform(ctx, action)
		if !m.Outcome.Effect {
			m.Note = "nothing happened"
		}
		return err
	}
	return m.on(ctx, locate.Control, func(n adapters.Node) error { return m.carry(ctx, n, action) })
}

// carry drags an element, and says so if it is where it was.
func (m *Move) carry(ctx context.Context, n adapters.Node, action adapters.Action) error {
	before, err := m.before(ctx)
	if err != nil {
		return err
	}
	was := m.placeOf(ctx, n.Ref)
	for action.Ref = n.Ref; ; action.Option = adapters.AfterHold {
		if err := m.send(ctx, action); err != nil || was == "" || m.placeOf(ctx, n.Ref) != was {
			return err
		}
		if !m.leftAsItWas(ctx, before) {
			m.Note = "it is still where it was"
			return nil
		}
		// It never lifted, if the pointer left before a timer of the press was due.
		if m.Outcome.Hold == 0 || action.Option == adapters.AfterHold {
			m.Note = "nothing moved"
			return nil
		}
	}
}

// placeOf describes where an element is, in a way that scrolling does not change. It is "" if that is not known.
func (m *Move) placeOf(ctx context.Context, ref int) string {
	n, shown := m.reread(ctx, ref)
	if !shown || !m.worksPage() {
		return ""
	}
	return fmt.Sprint(n.Path, n.Selector, n.Value, n.Offset, n.Box.W, n.Box.H)
}
