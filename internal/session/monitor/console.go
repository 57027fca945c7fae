package monitor

import (
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/urls"
)

type loggedError struct {
	adapters.Console
	finding string
	at      time.Time
}

func (m *Monitor) console(c adapters.Console) {
	if c.Alike = m.clean(c.Alike); m.typing != "" {
		c.Alike = ""
	}
	c.Text, c.Stack, c.Thrown = m.clean(c.Text), m.cleanStack(c.Stack), m.cleanStack(c.Thrown)
	if m.typing != "" && c.Level != "error" {
		c.Text = withheld(c.Text, true)
	} else if m.typing != "" {
		c.Text = redact.Pieces(c.Text, m.typing)
	}
	m.Book.Console(c)
	f, faulty := m.app.Console(c)
	if !faulty || m.muted.Load() {
		return
	}
	switch {
	case m.requests.explain(c, rules.Echoes):
		f.Clues.Excuse = rules.Echoed
	case m.devServer.Echoes(c.Text):
		f.Clues.Excuse = "it only repeats a build error"
	case m.requests.explain(c, rules.MayEcho):
		f.Severity = finding.Low
	}
	if r := &m.requests; r.misread != "" && rules.IsMarkupAsJSON(c.Text) && time.Since(r.misreadAt) < echoWindow {
		m.Ledger.Withdraw(r.misread)
		r.misread = ""
	}
	m.app.BlamePage(&f, c, func() []adapters.Exchange {
		sent, _ := m.Book.Since(0)
		return sent
	})
	// Frameworks log an error and then throw it, or the other way round.
	same := func(l loggedError) bool {
		thrown, logged := l.Text, c.Text
		if c.Uncaught {
			thrown, logged = logged, thrown
		}
		return l.Uncaught != c.Uncaught && time.Since(l.at) < echoWindow && strings.Contains(logged, strings.TrimPrefix(thrown, "Error: "))
	}
	if c.Uncaught {
		m.withdraw(same)
	} else if slices.ContainsFunc(m.logged, same) {
		return
	}
	if f.Clues.Excuse != "" {
		m.report(f)
		return
	}
	m.logged = append(m.logged[max(0, len(m.logged)-maxRecent):], loggedError{Console: c, finding: f.ID, at: time.Now()})
	m.report(f)
}

func (m *Monitor) withdraw(which func(loggedError) bool) {
	m.logged = slices.DeleteFunc(m.logged, func(l loggedError) bool {
		if which(l) {
			m.Ledger.Withdraw(l.finding)
		}
		return which(l)
	})
}

// Adopt notes that a script on another domain is the app's own, and weighs the errors that it has just had anew.
func (m *Monitor) Adopt(script adapters.Location) {
	m.with(func() {
		if m.app.Adopt(script) {
			for _, l := range m.logged {
				if f, _ := m.app.Console(l.Console); time.Since(l.at) < echoWindow && len(l.Stack) > 0 && urls.Origin(l.Stack[0].URL) == urls.Origin(script.URL) {
					m.Ledger.Withdraw(f.ID)
					m.report(f)
				}
			}
		}
	})
}

// Foreign reports whether an error has just come from nowhere but another domain's scripts.
func (m *Monitor) Foreign() (is bool) {
	m.with(func() {
		is = slices.ContainsFunc(m.logged, func(l loggedError) bool {
			return time.Since(l.at) < echoWindow && len(l.Stack) > 0 && !slices.ContainsFunc(l.Stack, m.app.Wrote)
		})
	})
	return is
}
