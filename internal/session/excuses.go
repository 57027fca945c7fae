package session

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"syscall"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is the times at which what goes wrong is not the app's fault.

// restartPatience is how long an audit waits for a server that has stopped.
const restartPatience = 10 * time.Second

// excuse says why a fault that is seen now is none of the app's, or returns "". It takes no lock, as the watch may hold its own.
func (s *Session) excuse(f finding.Finding) string {
	switch {
	case f.Visual() || f.By == "model":
	case s.watch.down.Load():
		return "the app's server was not answering"
	case s.watch.stopped.Load() && f.Kind == "console":
		return "it came after we stopped a script that hung"
	case s.guard.Excuses(f):
		return finding.AfterHeldWrite
	}
	return ""
}

// cutOff is how a request ends when its server goes away, and also when that merely drops it.
var cutOff = regexp.MustCompile(`ERR_(CONNECTION_(REFUSED|RESET|CLOSED)|EMPTY_RESPONSE|INCOMPLETE_CHUNKED_ENCODING|CONTENT_LENGTH_MISMATCH)`)

// refuses reports whether nothing listens at an origin.
func refuses(origin string) bool {
	u, err := url.Parse(origin)
	if err != nil {
		return false
	}
	port := u.Port()
	if port == "" {
		port = u.Scheme
	}
	conn, err := net.DialTimeout("tcp", net.JoinHostPort(u.Hostname(), port), 200*time.Millisecond)
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

// noteOutage follows whether the app's own server is up. Only one that has answered can go down. The lock is held.
func (w *watch) noteOutage(x adapters.Exchange) {
	switch origin := w.app.Origin; {
	case x.Tag != "" || urls.Origin(x.URL) != origin:
	case x.Status != 0 && x.Failure == "":
		// A picture may come from the cache.
		if w.wasUp = true; !x.Done && (x.Top || x.Type == "fetch" || x.Type == "xhr") && x.Started.After(w.downAt) {
			w.down.Store(false)
		}
	case w.wasUp && !w.down.Load() && cutOff.MatchString(x.Failure) && (cutOff.FindStringSubmatch(x.Failure)[2] == "REFUSED" || refuses(origin)):
		w.down.Store(true)
		w.downAt, w.outages = time.Now(), w.outages+1
		w.outage = fmt.Sprintf("the server at %s stopped answering at step %d", origin, w.s.ledger.Now().Step)
		// A script or a driver cannot go back over what it missed.
		if w.tell("%s", w.outage); w.s.Spec.Mode == run.Steps || w.s.Spec.Mode == run.Goal {
			w.s.journal.Add(journal.Entry{Outage: w.outage})
		}
	}
}

// noteStillDown keeps a run from passing that ends with its server down.
func (w *watch) noteStillDown() {
	w.with(func() {
		if w.down.Load() {
			w.s.journal.Add(journal.Entry{Outage: w.outage})
		}
	})
}

// Outages counts the times that the app's server has stopped answering.
func (s *Session) Outages() (n int) {
	s.watch.with(func() { n = s.watch.outages })
	return n
}

// AwaitServer gives a server that has stopped the time to start again. It fails if that does not.
func (s *Session) AwaitServer() error {
	ctx, cancel := context.WithTimeout(s.driving, restartPatience)
	defer cancel()
	for refuses(s.app.Origin) {
		if adapters.Sleep(ctx, 100*time.Millisecond) != nil {
			return fmt.Errorf("the server at %s stopped answering at step %d; start it, and run again", s.app.Origin, s.ledger.Now().Step)
		}
	}
	// The next refusal is another outage.
	s.watch.down.Store(false)
	return nil
}
