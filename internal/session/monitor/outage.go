package monitor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/urls"
)

// server is what is known of the app's own: whether it is up, and builds.
type server struct {
	// unbuilt is the last request that may have failed for a build error.
	unbuilt adapters.Exchange
	// down is set while it does not answer.
	down    atomic.Bool
	wasUp   bool
	downAt  time.Time
	outage  string
	outages int
}

// restartPatience is how long an audit waits for a server that has stopped.
const restartPatience = 10 * time.Second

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
func (m *Monitor) noteOutage(x adapters.Exchange) {
	switch origin := m.app.Origin; {
	case x.Tag != "" || urls.Origin(x.URL) != origin:
	case x.Status != 0 && x.Failure == "":
		// A picture may come from the cache.
		if m.server.wasUp = true; !x.Done && (x.Top || x.Type == "fetch" || x.Type == "xhr") && x.Started.After(m.server.downAt) {
			m.server.down.Store(false)
		}
	case m.server.wasUp && !m.server.down.Load() && cutOff.MatchString(x.Failure) && (cutOff.FindStringSubmatch(x.Failure)[2] == "REFUSED" || refuses(origin)):
		m.server.down.Store(true)
		m.server.downAt, m.server.outages = time.Now(), m.server.outages+1
		m.server.outage = fmt.Sprintf("the server at %s stopped answering at step %d", origin, m.Ledger.Now().Step)
		m.tell("%s", m.server.outage)
		m.Journal.Add(journal.Entry{Outage: m.server.outage})
	}
}

// NoteStillDown keeps a run from passing that ends with its server down.
func (m *Monitor) NoteStillDown() {
	m.with(func() {
		if m.server.down.Load() {
			m.Journal.Add(journal.Entry{Down: m.server.outage})
		}
	})
}

// Outages counts the times that the app's server has stopped answering.
func (m *Monitor) Outages() (n int) {
	m.with(func() { n = m.server.outages })
	return n
}

// AwaitServer gives a server that has stopped the time to start again. It fails if that does not.
func (m *Monitor) AwaitServer(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, restartPatience)
	defer cancel()
	for refuses(m.app.Origin) {
		if adapters.Sleep(ctx, 100*time.Millisecond) != nil {
			return fmt.Errorf("the server at %s stopped answering at step %d; start it, and run again", m.app.Origin, m.Ledger.Now().Step)
		}
	}
	// The next refusal is another outage.
	m.server.down.Store(false)
	return nil
}
