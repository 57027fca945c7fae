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
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
)

func (m *Move) fill(ctx context.Context) error {
	var action adapters.Action
	var inCell bool
	err := m.on(ctx, locate.TextField, func(n adapters.Node) (err error) {
		if !n.Editable && (!locate.TextField.Suits(n) || !m.worksPage()) {
			if n, inCell, err = m.fieldFor(ctx, n); err != nil {
				return err
			}
			m.Node = &n
		}
		if action, err = m.typing(n); err != nil {
			return err
		}
		if action.Ref = n.Ref; !n.Editable {
			action.Option = adapters.Slide
		}
		return m.send(ctx, action)
	})
	if err == nil && m.Outcome.Field != nil {
		err = m.judgeField(ctx, action, m.Outcome.Field)
	}
	if err != nil || !inCell {
		return err
	}
	return m.send(ctx, adapters.Action{Verb: adapters.Press, Text: "Enter"})
}

// fieldFor returns the field that is meant by something else: the one that a wrapper holds, or the one that a grid's
// cell brings up on a double click.
func (m *Move) fieldFor(ctx context.Context, n adapters.Node) (field adapters.Node, inCell bool, err error) {
	refusal := fmt.Errorf("%s does not take text; use select for a list, check for a box, or click", tree.Mention(n))
	if !m.worksPage() {
		return n, false, refusal
	}
	if fields := slices.DeleteFunc(m.find(ctx, adapters.Find{Within: n.Ref}), func(f adapters.Node) bool { return !locate.TextField.Suits(f) || f.ReadOnly }); len(fields) == 1 {
		return fields[0], false, nil
	}
	isCell := func(ref int) bool {
		cell := m.find(ctx, adapters.Find{Ref: ref, Roles: []string{"gridcell"}})
		return len(cell) == 1 && cell[0].Role == "gridcell"
	}
	if n.Control && n.Role != "clickable" || !isCell(n.Ref) && !slices.ContainsFunc(n.Path[max(0, len(n.Path)-3):], isCell) {
		return n, false, refusal
	}
	if err := m.send(ctx, adapters.Action{Verb: adapters.DoubleClick, Ref: n.Ref}); err != nil {
		return n, false, err
	}
	if field, err = m.focus(ctx); err == nil && !field.Editable {
		err = fmt.Errorf("%s opened no field on a double click", tree.Mention(n))
	}
	return field, true, err
}

// judgeField says what became of the text that the action typed.
func (m *Move) judgeField(ctx context.Context, action adapters.Action, field *adapters.Field) error {
	if field.Gone {
		m.readTwin(ctx, field)
	}
	n, shows := *m.Node, m.Secrets.Known(field.After)
	if (n.Secret || action.Mask) && shows != "" {
		shows = redact.Mask(field.After)
	}
	reads := "it reads " + textfmt.Quote(textfmt.Clip(shows, 200))
	switch rules.Typed(action.Text, *field) {
	case rules.Kept:
	case rules.Reshaped:
		if m.Note = reads; field.Gone {
			m.Note = "the field is gone"
		}
	case rules.Refused:
		return unmetError{fmt.Errorf("%s did not take the text as it is: %s", tree.Label(n), reads)}
	case rules.Lost:
		m.Ledger.Add(rules.Dropped(n, action.Text, shows))
		return faultError{fmt.Errorf("%s lost the text: %s", tree.Label(n), reads)}
	}
	return nil
}

// readTwin reads the field that has taken the place of the step's own, as when each key draws the whole form anew.
func (m *Move) readTwin(ctx context.Context, field *adapters.Field) {
	found, err := m.Target.Snapshot(ctx, adapters.Query{Find: &adapters.Find{CSS: m.Node.Selector}})
	if err == nil && m.Node.Selector != "" && !m.Monitor.Happened().Moved && len(found.Nodes) == 1 {
		if twin := found.Nodes[0]; twin.Editable && !twin.Hidden && twin.Name == m.Node.Name {
			field.After, field.Gone, field.Restricted = twin.Value, false, twin.Role == "spinbutton"
		}
	}
}

func (m *Move) typeText(ctx context.Context) error {
	return m.retry(ctx, m.Author.Patience, func() error {
		n, err := m.focus(ctx)
		if err != nil {
			return err
		}
		if !n.Editable && m.Step.Value.HasSecret() {
			return errors.New("a secret is typed only into a field, and none has the focus")
		}
		action, err := m.typing(n)
		if err != nil {
			return err
		}
		if !n.Editable {
			m.Note = "no field has the focus"
		}
		return m.send(ctx, action)
	})
}

func (m *Move) focus(ctx context.Context) (adapters.Node, error) {
	found, err := m.view(ctx, adapters.Query{Find: &adapters.Find{Focused: true}})
	switch {
	case err != nil:
		return adapters.Node{}, err
	case found.Dialog != nil:
		return adapters.Node{}, &adapters.DialogError{Dialog: *found.Dialog}
	case len(found.Nodes) == 0:
		return adapters.Node{}, nil
	}
	return found.Nodes[0], nil
}

// typing returns the action that types the step's value into n, with its secrets filled in.
func (m *Move) typing(n adapters.Node) (adapters.Action, error) {
	action := m.action()
	if !m.Step.Value.HasSecret() {
		key := m.Secrets.NameFor(n.Name, action.Text)
		if n.Secret && action.Text != "" && !m.Secrets.IsSpared(action.Text) {
			key = cmp.Or(map[string]string{"password": "password"}[n.Type], key, "secret")
		}
		if whole := len(m.written.Value) == 1 && m.written.Value[0].Secret; key != "" || whole {
			m.hideLiteral(key, action.Text)
		}
		action.Mask = m.written.Value.HasSecret()
		return action, nil
	}
	action.Mask = true
	if !m.App.Allowed.Allows(n.Origin) {
		return action, fmt.Errorf("a secret is typed only on the target's own origin, and this field is on %s", n.Origin)
	}
	var err error
	action.Text, err = m.Secrets.Expand(m.Step.Value)
	return action, err
}

// hideLiteral makes a secret of what is being typed. key suggests its name.
func (m *Move) hideLiteral(key, text string) {
	// A password that is a word on the page, such as "password", would take that word out of every reply.
	if m.sight.shown == nil || strings.ContainsAny(text, "0123456789") || !slices.ContainsFunc(m.sight.shown.Nodes, func(n adapters.Node) bool { return locate.Shows(n, text) }) {
		m.Secrets.Add(text)
	}
	m.written.Value = steps.Value{m.Secrets.Placeholder(key, text)}
	m.announce()
}

func (m *Move) press(ctx context.Context) error {
	enter := strings.EqualFold(m.Step.Value.Text(), "enter")
	if !enter && !strings.EqualFold(m.Step.Value.Text(), "tab") {
		return m.direct(ctx)
	}
	return m.retry(ctx, m.Author.Patience, func() error {
		n, err := m.focus(ctx)
		if err != nil {
			return err
		}
		before, err := m.before(ctx)
		if err == nil {
			err = m.send(ctx, m.action())
		}
		if err == nil && enter {
			m.judgeSubmit(ctx, n, before)
		} else if err == nil && n.Editable && n.Value != "" {
			m.judgeLeaving(ctx, n, before)
		}
		return err
	})
}

// judgeLeaving looks for a field that drops its text when it loses the focus. One that sent it somewhere has not.
func (m *Move) judgeLeaving(ctx context.Context, field adapters.Node, before *adapters.Snapshot) {
	sent, messages := m.Book.Since(m.lastAction)
	if after, err := m.Read(ctx); err == nil && len(sent)+len(messages) == 0 && rules.EmptiedOnLeaving(field, before, after) {
		m.Ledger.Add(rules.Dropped(field, field.Value, ""))
	}
}
