package session

import (
	"cmp"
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
var verbs = map[string]func(*Move, context.Context) error{
	"open": (*Move).open, "back": (*Move).direct, "forward": (*Move).direct, "reload": (*Move).direct,
	"window": (*Move).window, "viewport": (*Move).direct, "scroll": (*Move).scroll,

	"click": (*Move).click, "dblclick": (*Move).point, "rightclick": (*Move).point, "longpress": (*Move).point,
	"hover": (*Move).point, "focus": (*Move).point, "drag": (*Move).drag,

	"fill": (*Move).fill, "type": (*Move).typeText, "press": (*Move).press, "select": (*Move).choose,
	"check": (*Move).toggle, "uncheck": (*Move).toggle, "upload": (*Move).upload, "dialog": (*Move).answer,

	"cookie": (*Move).store, "storage": (*Move).store, "clear": (*Move).clear, "mock": (*Move).mock, "save": (*Move).saveState,
	"emulate": (*Move).surround, "clock": (*Move).surround, "grant": (*Move).surround,
	"eval": (*Move).direct, "cdp": (*Move).direct, "pause": (*Move).direct, "resume": (*Move).direct,

	"expect": (*Move).expect, "wait": (*Move).wait,
}

// action is the step in the adapter's terms, where the verb has the same name there.
func (m *Move) action() adapters.Action {
	s := m.Step
	return adapters.Action{Verb: adapters.Verb(s.Verb), Option: s.Option, Key: s.Key, Text: s.Value.Text(), Width: s.Width, Height: s.Height}
}

func (m *Move) direct(ctx context.Context) error {
	err := m.perform(ctx, m.action())
	m.Note = m.Outcome.Result
	return err
}

func (m *Move) open(ctx context.Context) error {
	address, err := m.Secrets.Expand(m.Step.Value)
	if err == nil {
		address, err = m.address(address)
	}
	if err != nil {
		return err
	}
	if m.Step.Value.HasSecret() && !m.InBounds(address) {
		return errors.New("a secret goes only to the target's own origins")
	}
	if err := m.mayOpen(ctx, address, m.Author); err != nil {
		return err
	}
	// A page's own request is answered before the window is said to have moved.
	m.Ledger.Move(func(now *policy.Moment) { now.URL = m.Secrets.Text(address) })
	err = m.perform(ctx, adapters.Action{Verb: adapters.Open, Text: address, Brief: m.Known != ""})
	if err == nil && m.Known != "" && m.Outline(ctx) != m.Known {
		return m.send(ctx, adapters.Action{Verb: adapters.Settle})
	}
	return err
}

func (m *Move) window(ctx context.Context) error {
	target, err := extra[adapters.Windows](m.Tab, "switch windows")
	if err != nil {
		return err
	}
	return m.retry(ctx, m.Author.Patience, func() error {
		windows, err := target.Windows(ctx)
		if err != nil {
			return err
		}
		title := m.Step.Value.Text()
		for _, matches := range []func(adapters.Window) bool{
			func(w adapters.Window) bool { return w.Number == m.Step.Number || title != "" && w.Title == title },
			func(w adapters.Window) bool { return title != "" && locate.Contains(w.Title, title) },
			func(w adapters.Window) bool { return title != "" && locate.Contains(w.URL, title) },
		} {
			if i := slices.IndexFunc(windows, matches); i >= 0 {
				m.Ledger.Move(func(now *policy.Moment) { now.URL = m.Secrets.Text(windows[i].URL) })
				m.Outcome.Effect = true
				return m.send(ctx, adapters.Action{Verb: adapters.SwitchWindow, Number: windows[i].Number})
			}
		}
		return unmetError{errors.New("there is no such window; the windows are: " + strings.Join(m.windowLines(windows), "; "))}
	})
}

// answer waits like any other step, since a dialog may come a moment after the click.
func (m *Move) answer(ctx context.Context) error {
	m.Outcome.Effect = true
	return m.perform(ctx, m.action())
}

func (m *Move) store(ctx context.Context) (err error) {
	action := m.action()
	if action.Text, err = m.Secrets.Expand(m.Step.Value); err != nil {
		return err
	}
	if page, _ := m.Target.Snapshot(ctx, adapters.Query{Header: true}); m.Step.Value.HasSecret() && (page == nil || !m.InBounds(page.URL)) {
		return errors.New("a secret goes only to the target's own origins")
	}
	if action.Verb = adapters.Store; m.Step.Verb == "cookie" {
		action.Option = "cookie"
	}
	return m.perform(ctx, action)
}

func (m *Move) clear(ctx context.Context) error {
	switch {
	case !m.Step.SignsOut():
		m.Book.Clear(m.Step.Option)
		return nil
	case !m.MaySignOut():
		return errors.New("only a browser that the run started, with no profile, has its session cleared")
	}
	m.signedOut, m.Outcome.Effect = m.SignedIn(), true
	return m.send(ctx, adapters.Action{Verb: adapters.Forget, Text: m.App.Origin})
}

// MaySignOut reports whether the browser's cookies and storage are the run's own to drop.
func (t *Tab) MaySignOut() bool {
	return t.Settings.IsBrowser() && !t.Attached() && t.Settings.Profile == ""
}

func (m *Move) wait(ctx context.Context) error {
	if m.Step.Cond != nil {
		return m.until(ctx, m.Step.Lasts())
	}
	if err := adapters.Sleep(ctx, m.Step.Pause); err != nil {
		return err
	}
	m.sight.current, m.screens.stale = nil, true
	return m.send(ctx, adapters.Action{Verb: adapters.Settle})
}

const (
	expectLimit = 5 * time.Second
)

func (m *Move) expect(ctx context.Context) error {
	return m.until(ctx, cmp.Or(m.Author.ExpectLimit, expectLimit))
}
