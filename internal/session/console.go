package session

import (
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/devserver"
	"github.com/uidebug/uidebug/internal/secrets/redact"
)

type loggedError struct {
	adapters.Console
	finding string
	at      time.Time
}

func (w *watch) console(c adapters.Console) {
	c.Text, c.Stack, c.Thrown = w.clean(c.Text), w.cleanStack(c.Stack), w.cleanStack(c.Thrown)
	if w.typing != "" && c.Level != "error" {
		c.Text = withheld(c.Text, true)
	} else if w.typing != "" {
		c.Text = redact.Pieces(c.Text, w.typing)
	}
	w.s.book.Console(c)
	f, faulty := w.app.Console(c)
	if !faulty || w.muted.Load() || w.requests.explains(c) || len(w.hmr.Errors) > 0 && devserver.Echoes(c.Text) {
		return
	}
	w.app.BlamePage(&f, c, func() []adapters.Exchange {
		sent, _ := w.s.book.Since(0)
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
		w.withdraw(same)
	} else if slices.ContainsFunc(w.logged, same) {
		return
	}
	if f.Clues.Excuse != "" {
		w.report(f)
		return
	}
	w.logged = append(w.logged[max(0, len(w.logged)-maxRecent):], loggedError{Console: c, finding: f.ID, at: time.Now()})
	w.report(f)
}

func (w *watch) withdraw(which func(loggedError) bool) {
	w.logged = slices.DeleteFunc(w.logged, func(l loggedError) bool {
		if which(l) {
			w.s.ledger.Withdraw(l.finding)
		}
		return which(l)
	})
}
