package session

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/rules/policy"
)

// verbs says what each verb of the step language does.
var verbs = map[string]func(*move, context.Context) error{
	"open": (*move).open, "back": (*move).direct, "forward": (*move).direct, "reload": (*move).direct,
	"window": (*move).window, "viewport": (*move).direct, "scroll": (*move).scroll,

	"click": (*move).click, "dblclick": (*move).point, "rightclick": (*move).point, "longpress": (*move).point,
	"hover": (*move).point, "drag": (*move).drag,

	"fill": (*move).fill, "type": (*move).typeText, "press": (*move).press, "select": (*move).choose,
	"check": (*move).toggle, "uncheck": (*move).toggle, "upload": (*move).upload, "dialog": (*move).answer,

	"cookie": (*move).store, "storage": (*move).store, "clear": (*move).clear,
	"eval": (*move).direct, "cdp": (*move).direct, "pause": (*move).direct, "resume": (*move).direct,

	"expect": (*move).expect, "wait": (*move).wait,
}

// action is the step in the adapter's terms, where the verb has the same name there.
func (m *move) action() adapters.Action {
	s := m.step
	return adapters.Action{Verb: adapters.Verb(s.Verb), Option: s.Option, Key: s.Key, Text: s.Value.Text(), Width: s.Width, Height: s.Height}
}

func (m *move) direct(ctx context.Context) error {
	err := m.perform(ctx, m.action())
	m.note = m.outcome.Result
	return err
}

func (m *move) open(ctx context.Context) error {
	address, err := m.expand(m.step.Value)
	if err == nil {
		address, err = m.address(address)
	}
	if err != nil {
		return err
	}
	if m.step.Value.HasSecret() && !m.InBounds(address) {
		return errors.New("a secret goes only to the target's own origins")
	}
	if err := m.mayOpen(ctx, address, m.by); err != nil {
		return err
	}
	// A page's own request is answered before the window is said to have moved.
	m.ledger.Move(func(now *policy.Moment) { now.URL = m.Secrets.Text(address) })
	return m.perform(ctx, adapters.Action{Verb: adapters.Open, Text: address})
}

func (m *move) window(ctx context.Context) error {
	target, err := extra[adapters.Windows](m.Session, "switch windows")
	if err != nil {
		return err
	}
	return m.retry(ctx, m.patience(), func() error {
		windows, err := target.Windows(ctx)
		if err != nil {
			return err
		}
		title := m.step.Value.Text()
		for _, matches := range []func(adapters.Window) bool{
			func(w adapters.Window) bool { return w.Number == m.step.Number || title != "" && w.Title == title },
			func(w adapters.Window) bool { return title != "" && locate.Contains(w.Title, title) },
			func(w adapters.Window) bool { return title != "" && locate.Contains(w.URL, title) },
		} {
			if i := slices.IndexFunc(windows, matches); i >= 0 {
				m.ledger.Move(func(now *policy.Moment) { now.URL = m.Secrets.Text(windows[i].URL) })
				m.outcome.Effect = true
				return m.send(ctx, adapters.Action{Verb: adapters.SwitchWindow, Number: windows[i].Number})
			}
		}
		return unmetError{errors.New("there is no such window; the windows are: " + strings.Join(m.windowLines(windows), "; "))}
	})
}

func (m *move) scroll(ctx context.Context) error {
	if m.step.Target == nil {
		return m.direct(ctx)
	}
	if m.step.Option == "to" && m.can(adapters.CanSeek) {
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
func (m *move) seek(ctx context.Context) error {
	for _, direction := range []string{"down", "up"} {
		for range maxSeeks {
			if _, err := locate.One(ctx, m.view, m.step.Target, locate.Anything); !errors.As(err, new(*locate.MissingError)) {
				return nil
			}
			moved := m.outcome.Effect
			m.outcome.Effect = false
			if err := m.send(ctx, adapters.Action{Verb: adapters.Scroll, Option: direction}); err != nil {
				return err
			}
			if !m.outcome.Effect {
				m.outcome.Effect = moved
				break
			}
			m.outcome.Scrolled = true
		}
	}
	return nil
}

func (m *move) upload(ctx context.Context) error {
	path, err := m.uploadable(m.step.Value.Text())
	if err != nil {
		return err
	}
	return m.on(ctx, locate.FileInput, func(n adapters.Node) error {
		return m.send(ctx, adapters.Action{Verb: adapters.Upload, Ref: n.Ref, Text: path})
	})
}

// answer waits like any other step, since a dialog may come a moment after the click.
func (m *move) answer(ctx context.Context) error {
	m.outcome.Effect = true
	return m.perform(ctx, m.action())
}

func (m *move) store(ctx context.Context) (err error) {
	action := m.action()
	if action.Text, err = m.expand(m.step.Value); err != nil {
		return err
	}
	if page, _ := m.target.Snapshot(ctx, adapters.Query{Header: true}); m.step.Value.HasSecret() && (page == nil || !m.InBounds(page.URL)) {
		return errors.New("a secret goes only to the target's own origins")
	}
	if action.Verb = adapters.Store; m.step.Verb == "cookie" {
		action.Option = "cookie"
	}
	return m.perform(ctx, action)
}

func (m *move) clear(context.Context) error {
	m.book.Clear(m.step.Option)
	return nil
}

func (m *move) wait(ctx context.Context) error {
	if m.step.Cond != nil {
		return m.until(ctx, m.step.Lasts())
	}
	if err := adapters.Sleep(ctx, m.step.Pause); err != nil {
		return err
	}
	m.sight.current, m.screens.stale = nil, true
	return m.send(ctx, adapters.Action{Verb: adapters.Settle})
}

const (
	expectLimit = 5 * time.Second
)

func (m *move) expect(ctx context.Context) error { return m.until(ctx, expectLimit) }
