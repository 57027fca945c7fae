package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// deadAfter is how long a click must have had no effect before its control counts as dead.
const deadAfter = 500 * time.Millisecond

func pointOf(l *steps.Locator) *adapters.Point {
	if l.At == nil {
		return nil
	}
	return &adapters.Point{X: float64(l.At.X), Y: float64(l.At.Y)}
}

// point does a pointer verb that owes no response.
func (m *move) point(ctx context.Context) error { return m.pointWith(ctx, m.action()) }

func (m *move) pointWith(ctx context.Context, action adapters.Action) error {
	if action.At = pointOf(m.step.Target); action.At != nil {
		return m.perform(ctx, action)
	}
	return m.on(ctx, locate.Control, func(n adapters.Node) error {
		action.Ref = n.Ref
		return m.send(ctx, action)
	})
}

func (m *move) drag(ctx context.Context) error {
	action := m.action()
	if action.ToAt = pointOf(m.step.To); action.ToAt == nil {
		err := m.retry(ctx, m.patience(), func() error {
			n, err := locate.One(ctx, m.view, m.step.To, locate.Anything)
			if err == nil {
				action.ToRef, m.written.To = n.Ref, m.durable(m.step.To, n)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return m.pointWith(ctx, action)
}

func (m *move) click(ctx context.Context) error {
	if m.step.Target.At != nil {
		return m.point(ctx)
	}
	return m.on(ctx, locate.Control, func(n adapters.Node) error { return m.clickOn(ctx, n) })
}

// clickOn clicks a control, and judges its response.
func (m *move) clickOn(ctx context.Context, n adapters.Node) error {
	action := adapters.Action{Verb: adapters.Click, Ref: n.Ref}
	before, err := m.before(ctx)
	if err != nil {
		return err
	}
	// A control that has worked may rightly have nothing left to do.
	judged := rules.OwesResponse(n) && !m.responsive[n.Ref] && !m.leadsHere(n, before)
	if judged {
		action.Linger = deadAfter
	}
	if n.Role == "link" {
		m.watch.with(func() { m.watch.during.link = &n })
	}
	sightings := m.ledger.Sightings()
	if err := m.send(ctx, action); err != nil {
		return err
	}
	if judged && (n.Dangling || n.Href == "#") && m.leadsNowhere(ctx, before) {
		m.ledger.Add(rules.DanglingLink(n, before.URL))
		m.note = "only the address changed"
		return nil
	}
	counted := judged && m.wasOnlyCounted()
	if counted {
		_ = adapters.Sleep(ctx, deadAfter)
	} else if m.outcome.Effect {
		if len(m.responsive) > maxRemembered {
			clear(m.responsive)
		}
		m.responsive[n.Ref] = true
		m.judgeSubmit(ctx, n, before)
		return nil
	}
	if !judged || m.ledger.Sightings() != sightings && (!counted || m.watch.happened().fault != "") {
		return nil
	}
	// CSS alone can reveal something, as a menu that opens on focus does.
	if after, err := m.read(ctx); err == nil && len(after.Nodes) == len(before.Nodes) && (!counted || tree.Diff(before, after, usualBudget) == "") {
		var listeners []adapters.Listener
		_, target, err := m.sources()
		if err == nil {
			listeners, err = target.Listeners(ctx, n.Ref)
		}
		f := rules.DeadControl(n, listeners, err == nil)
		// A beacon that the control's own script sends to the app may be all that it is for.
		if sent, _ := m.book.Since(m.lastAction); counted && f.Clues.Root != "" && slices.ContainsFunc(sent, func(x adapters.Exchange) bool { return m.app.Owns(x.URL) }) {
			f.Severity = finding.Low
		}
		m.ledger.Add(f)
		m.note, m.dead, m.outcome.Effect = "nothing happened", f.ID, false
	}
	return nil
}

// wasOnlyCounted reports whether all that came of the step is a request that counts clicks.
func (m *move) wasOnlyCounted() bool {
	sent, messages := m.book.Since(m.lastAction)
	return m.outcome.OnlyAsked && len(sent) > 0 && len(messages) == 0 && !slices.ContainsFunc(sent, func(x adapters.Exchange) bool { return !m.app.OnlyCounts(x) })
}

// answerHeld answers the step's held writes. A control that was waiting for one of them is not dead.
func (m *move) answerHeld(ctx context.Context) {
	if m.dead == "" || !m.guard.Waiting() {
		m.Session.answerHeld(ctx)
		return
	}
	before := m.screen(ctx)
	if m.Session.answerHeld(ctx); m.guard.State().Upset || m.screen(ctx) != before {
		m.ledger.Withdraw(m.dead)
		m.dead, m.outcome.Effect = "", true
	}
}

// leadsNowhere reports whether a click on a link to a fragment changed the address and nothing else.
func (m *move) leadsNowhere(ctx context.Context, before *adapters.Snapshot) bool {
	if h := m.watch.happened(); m.outcome.InPage || !h.moved || h.loaded || h.fault != "" {
		return false
	}
	after, err := m.read(ctx)
	return err == nil && after.Dialog == nil && tree.Diff(before, after, usualBudget) == ""
}

// before returns the tree as the step finds it.
func (m *move) before(ctx context.Context) (*adapters.Snapshot, error) {
	if m.sight.current != nil {
		return m.sight.current, nil
	}
	return m.read(ctx)
}

// leadsHere reports whether n is a link to the page that it is on, which a router rightly ignores.
func (m *move) leadsHere(n adapters.Node, page *adapters.Snapshot) bool {
	return n.Role == "link" && n.Href != "#" && n.Href != "" && !n.Dangling && urls.Route(urls.Resolve(page.URL, n.Href)) == urls.Route(page.URL)
}

// judgeSubmit looks for a form that answered with the same page again, empty.
func (m *move) judgeSubmit(ctx context.Context, n adapters.Node, before *adapters.Snapshot) {
	if !m.watch.happened().formSent {
		return
	}
	untouched := m.sight.untouched
	if after, err := m.read(ctx); err == nil && urls.Route(after.URL) == urls.Route(before.URL) && rules.CameBackEmpty(untouched, before, after) {
		m.ledger.Add(rules.OnlyReloads(n))
	}
}

func (m *move) toggle(ctx context.Context) error {
	want := fmt.Sprint(m.step.Verb == "check")
	stateOf := func(n adapters.Node) string { return cmp.Or(n.Checked, n.Pressed) }
	err := m.on(ctx, locate.Toggle, func(n adapters.Node) error {
		switch {
		case stateOf(n) == "":
			return fmt.Errorf("%s cannot be checked; use click", tree.Label(n))
		case stateOf(n) == want:
			m.note = "it already was"
			return nil
		case n.Role == "radio" && want == "false":
			return errors.New("a radio button is unchecked by checking another")
		}
		return m.clickOn(ctx, n)
	})
	if err != nil {
		return err
	}
	return m.retry(ctx, livePatience, func() error {
		now, err := m.view(ctx, adapters.Query{Find: &adapters.Find{Ref: m.node.Ref}})
		// One that is gone, as a finished task may be from its list, has done its job.
		if err == nil && len(now.Nodes) == 1 && !now.Nodes[0].Hidden && stateOf(now.Nodes[0]) != want {
			return unmetError{fmt.Errorf("%s was clicked, and is still not %sed", tree.Label(*m.node), m.step.Verb)}
		}
		return err
	})
}

func (m *move) choose(ctx context.Context) error {
	option := m.step.Value.Text()
	err := m.on(ctx, locate.Choice, func(n adapters.Node) error {
		switch {
		case n.Type == "select":
			return m.send(ctx, adapters.Action{Verb: adapters.Select, Ref: n.Ref, Text: option})
		case n.Role == "listbox" || n.Expanded == "true":
			return nil
		}
		return m.send(ctx, adapters.Action{Verb: adapters.Click, Ref: n.Ref})
	})
	if err != nil || m.node.Type == "select" {
		return err
	}
	typed := false
	err = m.retry(ctx, m.patience(), func() error {
		n, err := m.findOption(ctx, option)
		if errors.As(err, new(*locate.MissingError)) && m.node.Editable && !typed {
			// A list that completes what is typed offers nothing until then.
			typed = true
			if err := m.send(ctx, adapters.Action{Verb: adapters.Fill, Ref: m.node.Ref, Text: option}); err != nil {
				return err
			}
			n, err = m.findOption(ctx, option)
		}
		if err != nil {
			return err
		}
		return m.send(ctx, adapters.Action{Verb: adapters.Click, Ref: n.Ref})
	})
	if err != nil || !m.Settings.Native() || m.node.Role != "combobox" {
		return err
	}
	// A toolkit's list closes on a click that misses, too.
	now, err := locate.One(ctx, m.view, &steps.Locator{Ref: m.node.Ref}, locate.Anything)
	if shown := now.Name + " " + now.Value + " " + now.Text; err == nil && !strings.Contains(strings.ToLower(shown), strings.ToLower(option)) && !m.node.Editable {
		return unmetError{fmt.Errorf("the option was clicked, but the list still reads %s", textfmt.Quote(strings.TrimSpace(shown)))}
	}
	return nil
}

// findOption finds an entry of an open custom list, which may or may not have a role.
func (m *move) findOption(ctx context.Context, name string) (adapters.Node, error) {
	for _, role := range []string{"option", "menuitem", "menuitemradio", "clickable", ""} {
		l := &steps.Locator{Role: role, Name: name}
		found, err := locate.All(ctx, m.view, l, locate.Anything, 30)
		found.Shown = slices.DeleteFunc(found.Shown, func(n adapters.Node) bool { return n.Ref == m.node.Ref })
		if len(found.Shown) > 1 {
			l.In = &steps.Locator{Ref: m.node.Ref}
			return locate.One(ctx, m.view, l, locate.Anything)
		}
		if err != nil || len(found.Shown) == 1 {
			return append(found.Shown, adapters.Node{})[0], err
		}
	}
	return adapters.Node{}, &locate.MissingError{Locator: &steps.Locator{Role: "option", Name: name}}
}
