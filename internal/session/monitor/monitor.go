// Package monitor takes an app's events as they come: it redacts them, logs them, and puts them to the rules.
package monitor

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/devserver"
	"github.com/uidebug/uidebug/internal/explain/digests"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// MaxBody is how much of a body, a frame or a console line is kept.
	MaxBody = 4096
	maxNews = 12
	// echoWindow is how long after a fault another report of it counts as the same cause.
	echoWindow = 2 * time.Second
	maxRecent  = 20
	// maxRemembered bounds each set that grows with the run.
	maxRemembered = 4000
)

// Config is what a monitor writes to, and knows of its run.
type Config struct {
	Secrets *redact.Redactor
	Ledger  *policy.Witness
	Book    *logbook.Book
	Journal *journal.Writer
	Folder  evidence.Folder
	Common  *Common
	// SignedIn is set if the run has a persona, and Native if the app has no pages.
	SignedIn, Native bool
	// Noticed is told when the app reads an answer of ours.
	Noticed func()
	// Gap records a panic of the adapter's. Contain is deferred to record one of our own.
	Gap     func(what string, fault any)
	Contain func(what string)
}

// Common is what the monitors of a run's tabs count together.
type Common struct {
	mu     sync.Mutex
	served digests.Log
	// downloads counts the files that have been saved, and downloaded their bytes.
	downloads  int
	downloaded int64
}

func (c *Common) with(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// Monitor watches one tab. It is safe for concurrent use.
type Monitor struct {
	Config
	// muted is set while what goes wrong is not the run's to report.
	muted atomic.Bool
	// stopped is set from our stopping a script until the next page.
	stopped atomic.Bool

	mu        sync.Mutex
	app       rules.App
	lost      string
	crashed   bool
	news      []string
	unsaid    int
	during    Happenings
	requests  requests
	logged    []loggedError
	downloads downloads
	server    server
	devServer devserver.Status
	// errorPage is set while the window shows a server's answer to a request that failed.
	errorPage bool
	// unmasked holds the true address of each script in a stack that has a secret in its own.
	unmasked map[string]string
	// typing is the secret that is being typed.
	typing string
	// thrown holds the errors that were overheard, whether or not they were caught.
	thrown []string
}

// Happenings is what a step needs to know of the events that came with it.
type Happenings struct {
	// Acted is the element of the step, while that lasts, and Link the link that it follows.
	Acted, Link *adapters.Node
	// Fault is the id of the last high finding that came with the step.
	Fault         string
	Hung, Refused string
	// Moved is set by any navigation, and Loaded by one to a new document.
	Moved, Loaded, FormSent bool
	// loads is the pages that have been loaded in quick succession, the last of them at loadedAt.
	loads    []string
	loadedAt time.Time
}

// New returns a monitor that has seen nothing.
func New(c Config, app rules.App) *Monitor {
	return &Monitor{Config: c, app: app, requests: newRequests(), unmasked: map[string]string{}}
}

// SetApp says where the app is, once that is known.
func (m *Monitor) SetApp(app rules.App) { m.with(func() { m.app = app }) }

// Mute keeps what goes wrong from being reported, until the function that it returns is called.
func (m *Monitor) Mute() (unmute func()) {
	m.muted.Store(true)
	return func() { m.muted.Store(false) }
}

// Typing says which secret is being typed, or with "" that none is.
func (m *Monitor) Typing(secret string) { m.with(func() { m.typing = secret }) }

// During changes what is known of the step in hand.
func (m *Monitor) During(change func(*Happenings)) { m.with(func() { change(&m.during) }) }

// Happened returns what has come with the step in hand.
func (m *Monitor) Happened() (h Happenings) {
	m.with(func() { h = m.during })
	return h
}

// OnErrorPage reports whether the window shows a server's answer to a request that failed.
func (m *Monitor) OnErrorPage() (on bool) {
	m.with(func() { on = m.errorPage })
	return on
}

// Stopped reports whether a script of the page in hand had to be stopped.
func (m *Monitor) Stopped() bool { return m.stopped.Load() }

// Thrown returns the errors that have been overheard.
func (m *Monitor) Thrown() (thrown []string) {
	m.with(func() { thrown = slices.Clone(m.thrown) })
	return thrown
}

// Afresh forgets what has gone wrong, so that it can be seen anew. With served, it also forgets what the app has served.
func (m *Monitor) Afresh(served bool) {
	m.with(func() {
		if m.devServer.Errors, m.logged, m.thrown = nil, nil, nil; served {
			m.Common.with(func() { m.Common.served = digests.Log{} })
		}
	})
}

// Left notes that the page has been left.
func (m *Monitor) Left() { m.stopped.Store(false) }

// Inherit takes in what an earlier host recorded.
func (m *Monitor) Inherit(r *journal.Record) {
	m.Common.with(func() { m.Common.served.Entries, m.Common.downloads = r.Served, len(r.Files) })
}

// Still runs f while no event is taken.
func (m *Monitor) Still(f func()) { m.with(f) }

// Tell adds a line to the news.
func (m *Monitor) Tell(line string) { m.with(func() { m.tell("%s", line) }) }

// Excuses says why a fault that is seen now is none of the app's, or returns "". It takes no lock.
func (m *Monitor) Excuses(f finding.Finding) string {
	switch {
	case m.server.down.Load():
		return "the app's server was not answering"
	case m.stopped.Load() && f.Kind == "console":
		return "it came after we stopped a script that hung"
	}
	return ""
}

func (m *Monitor) report(f finding.Finding) {
	if acted := m.during.Acted; f.Element == nil && acted != nil && !m.during.Loaded && !f.Clues.Written {
		f.Element, f.Clues.Acted = rules.ElementOf(*acted), true
	}
	if !m.muted.Load() && m.Ledger.Add(f) && f.Severity == finding.High {
		m.during.Fault = f.ID
	}
}

func (m *Monitor) with(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

// Ending returns the ending of a run whose target is gone, or nil.
func (m *Monitor) Ending() (ending *run.Ending) {
	m.with(func() {
		if m.lost != "" {
			ending = &run.Ending{Reason: finding.TargetError, Why: m.lost, Crashed: m.crashed}
		}
	})
	return ending
}

// TakeNews returns the moves, dialogs, windows and downloads since the last call.
func (m *Monitor) TakeNews() (lines []string) {
	m.with(func() {
		if lines = m.news; m.unsaid > 0 {
			lines = append(lines, fmt.Sprintf("and %d more; observe kind=navigation lists them", m.unsaid))
		}
		m.news, m.unsaid = nil, 0
	})
	return lines
}

func (m *Monitor) tell(format string, args ...any) {
	line := textfmt.Clip(textfmt.Line(fmt.Sprintf(format, args...)), 400)
	m.Book.Navigation(line)
	if len(m.news) < maxNews {
		m.news = append(m.news, line)
	} else {
		m.unsaid++
	}
}
