package session

import (
	"slices"
	"sync"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/browser"
	"github.com/uidebug/uidebug/internal/check"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/logbook"
	"github.com/uidebug/uidebug/internal/run"
)

// Which writes are held back.
const (
	holdNone   = ""
	holdRemote = "remote"
	holdAll    = "all"
)

// writes keeps an audit's own actions from changing anything that matters. It is safe for concurrent use.
type writes struct {
	mu   sync.Mutex
	hold string
	// held lists what has been held back since the app was last opened afresh.
	held []string
}

func (w *writes) with(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *writes) holding() (hold string) {
	w.with(func() { hold = w.hold })
	return hold
}

// arm holds writes back from now on. Once all are held they stay so, since an app may put off a deletion to offer an undo.
func (w *writes) arm(hold string) {
	w.with(func() {
		if w.hold != holdAll {
			w.hold = hold
		}
	})
}

func (w *writes) reset() { w.with(func() { w.hold, w.held = holdNone, nil }) }

func (w *writes) note(what string) {
	w.with(func() {
		if !slices.Contains(w.held, what) && len(w.held) < maxRecent {
			w.held = append(w.held, what)
		}
	})
}

func (w *writes) list() (held []string) {
	w.with(func() { held = slices.Clone(w.held) })
	return held
}

func (w *writes) anyHeld() bool { return len(w.list()) > 0 }

// letsThrough is the browser's guard: it keeps the driver and the explorer on the app, and holds back the explorer's writes.
func (s *Session) letsThrough(r browser.Request) bool {
	if s.forTeam() && (r.Top && s.Settings.Adapter == "browser" && !s.InBounds(r.URL) || config.IsLinkLocal(r.URL)) {
		return false
	}
	if !s.confined.Load() {
		return true
	}
	if r.Top && !s.InBounds(r.URL) {
		return false
	}
	hold := s.writes.holding()
	if s.Spec.Mode != run.Audit || !check.IsWrite(r.Method, r.Body) || hold == holdNone || hold == holdRemote && check.IsLoopback(r.URL) {
		return true
	}
	s.writes.note(r.Method + " " + logbook.Short(s.Secrets.Text(r.URL), s.app.Origin))
	return false
}

// MayRisk reports whether the audit may operate what reads as destructive: its writes can be held back, or need not be.
func (s *Session) MayRisk() bool { return s.can(adapters.CanHold) || s.Settings.Audit.Writes }
