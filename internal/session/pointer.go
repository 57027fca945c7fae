package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/textfmt"
)

func pointOf(l *steps.Locator) *adapters.Point {
	if l.At == nil {
		return nil
	}
	return &adapters.Point{X: float64(l.At.X), Y: float64(l.At.Y)}
}

// point does a pointer verb that owes no response.
func (m *Move) point(ctx context.Context) error { return m.pointWith(ctx, m.action()) }

func (m *Move) pointWith(ctx context.Context, action adapters.Action) error {
	if action.At = pointOf(m.Step.Target); action.At != nil {
		return m.perform(ctx, action)
	}
	return m.on(ctx, locate.Control, func(n adapters.Node) error {
		action.Ref = n.Ref
		return m.send(ctx, action)
	})
}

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
	return m.pointWith(ctx, action)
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
			m.Note = "it already was"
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

func (m *Move) choose(ctx context.Context) error {
	option := m.Step.Value.Text()
	err := m.on(ctx, locate.Choice, func(n adapters.Node) error {
		switch {
		case n.Type == "select":
			return m.send(ctx, adapters.Action{Verb: adapters.Select, Ref: n.Ref, Text: option})
		case n.Role == "listbox" || n.Expanded == "true":
			return nil
		}
		return m.send(ctx, adapters.Action{Verb: adapters.Click, Ref: n.Ref})
	})
	if err != nil || m.Node.Type == "select" {
		return err
	}
	typed := false
	err = m.retry(ctx, m.Author.Patience, func() error {
		n, err := m.findOption(ctx, option)
		if errors.As(err, new(*locate.MissingError)) && m.Node.Editable && !typed {
			// A list that completes what is typed offers nothing until then.
			typed = true
			if err := m.send(ctx, adapters.Action{Verb: adapters.Fill, Ref: m.Node.Ref, Text: option}); err != nil {
				return err
			}
			n, err = m.findOption(ctx, option)
		}
		if err != nil {
			return err
		}
		return m.send(ctx, adapters.Action{Verb: adapters.Click, Ref: n.Ref})
	})
	if err != nil || !m.Settings.Native() || m.Node.Role != "combobox" {
		return err
	}
	// A toolkit's list closes on a click that misses, too.
	now, err := locate.One(ctx, m.view, &steps.Locator{Ref: m.Node.Ref}, locate.Anything)
	if shown := now.Name + " " + now.Value + " " + now.Text; err == nil && !strings.Contains(strings.ToLower(shown), strings.ToLower(option)) && !m.Node.Editable {
		return unmetError{fmt.Errorf("the option was clicked, but the list still reads %s", textfmt.Quote(strings.TrimSpace(shown)))}
	}
	return nil
}

// findOption finds an entry of an open custom list, which may or may not have a role.
func (m *Move) findOption(ctx context.Context, name string) (adapters.Node, error) {
	for _, role := range []string{"option", "menuitem", "menuitemradio", "clickable", ""} {
		l := &steps.Locator{Role: role, Name: name}
		found, err := locate.All(ctx, m.view, l, locate.Anything, 30)
		found.Shown = slices.DeleteFunc(found.Shown, func(n adapters.Node) bool { return n.Ref == m.Node.Ref })
		if len(found.Shown) > 1 {
			l.In = &steps.Locator{Ref: m.Node.Ref}
			return locate.One(ctx, m.view, l, locate.Anything)
		}
		if err != nil || len(found.Shown) == 1 {
			return append(found.Shown, adapters.Node{})[0], err
		}
	}
	return adapters.Node{}, &locate.MissingError{Locator: &steps.Locator{Role: "option", Name: name}}
}

func (m *Move) upload(ctx context.Context) error {
	path, err := m.uploadable(m.Step.Value.Text())
	if err != nil {
		return err
	}
	return m.on(ctx, locate.FileInput, func(n adapters.Node) error {
		return m.send(ctx, adapters.Action{Verb: adapters.Upload, Ref: n.Ref, Text: path})
	})
}
