package monitor

import (
	"cmp"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// See takes one of the app's events, from any goroutine.
func (m *Monitor) See(event adapters.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	defer m.Contain("one of the app's events")
	switch e := event.(type) {
	case adapters.Carried:
		m.Secrets.Field(e.Name, e.Value)
	case adapters.Panic:
		m.Gap("a part of the page", e.Fault)
	case adapters.Noticed:
		m.Noticed()
	case adapters.Console:
		m.console(e)
	case adapters.Handled:
		m.withdraw(func(l loggedError) bool { return l.ID == e.ID })
	case adapters.Exchange:
		m.exchange(e)
	case adapters.Loaded:
		m.loaded(e)
	case adapters.SocketMessage:
		if m.devServer.See(e) {
			m.buildFailed()
		}
		if m.devServer.Listens(e.URL) {
			return
		}
		e.URL, e.Data = m.clean(e.URL), withheld(m.clean(e.Data), m.typing != "")
		m.Book.Socket(e)
	case adapters.Navigation:
		m.navigation(e)
	case adapters.Dialog:
		m.tell("dialog (%s): %s", e.Kind, textfmt.Quote(textfmt.Clip(m.clean(e.Message), 300)))
	case adapters.WindowChange:
		if e.Closed {
			m.tell("window %d closed", e.Number)
		} else if e.Title != "" {
			m.tell("window %d opened: %s", e.Number, textfmt.Quote(textfmt.Clip(m.clean(e.Title), 100)))
		} else {
			m.tell("window %d opened on %s; `window %d` switches to it", e.Number, cmp.Or(m.short(e.URL), "a blank page"), e.Number)
		}
	case adapters.Download:
		m.download(e)
	case adapters.BrokenImage:
		if e.URL, e.Name = m.clean(e.URL), m.clean(e.Name); !m.muted.Load() {
			m.Ledger.Merge(m.app.Image(e))
		}
	case adapters.Freeze:
		e.Stack, e.Request = m.cleanStack(e.Stack), m.clean(e.Request)
		sent, _ := m.Book.Since(0)
		f := m.app.Freeze(e, sent)
		if m.report(f); e.Ended {
			m.during.Hung = f.What()
			m.stopped.Store(!m.Native)
		}
	case adapters.Misread:
		m.misread(m.clean(e.URL))
	case adapters.Thrown:
		m.thrown = append(m.thrown[max(0, len(m.thrown)-maxRemembered):], rules.Headline(m.clean(e.Text)))
	case adapters.Output:
		m.Book.Output(textfmt.Lines(m.clean(e.Text)))
	case adapters.Crash:
		e.What, e.Detail = m.clean(e.What), m.clean(e.Detail)
		f := rules.Crash(e)
		m.report(f)
		m.during.Hung, m.crashed = f.What(), true
	case adapters.Lost:
		m.lost = e.Why
		m.tell("%s", e.Why)
	}
}

func (m *Monitor) navigation(n adapters.Navigation) {
	if n.Refused {
		m.during.Refused = m.short(n.URL)
		m.tell("did not go to %s: it is outside the allowed origins", m.during.Refused)
		return
	}
	m.during.Moved, m.during.FormSent = true, m.during.FormSent || n.FormGet
	m.during.Loaded = m.during.Loaded || !n.SameDocument
	m.Ledger.Move(func(now *policy.Moment) { now.URL = m.clean(n.URL) })
	if m.tell("navigated to %s", m.short(n.URL)); n.SameDocument {
		return
	}
	m.stopped.Store(false)
	h := &m.during
	if time.Since(h.loadedAt) > rules.LoopGap {
		h.loads = nil
	}
	h.loads, h.loadedAt = append(h.loads[max(0, len(h.loads)-maxRecent):], m.short(n.URL)), time.Now()
	if f, loops := rules.LoadLoop(h.loads); loops && !m.muted.Load() {
		m.Ledger.Merge(f)
	}
}
