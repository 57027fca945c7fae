package monitor

import (
	"context"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/devserver"
	"github.com/uidebug/uidebug/internal/explain/digests"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/secrets/redact"
)

// This file is what the monitor knows of the app's server: what it served, and whether its last build worked.

// noteServed adds to the log of what has been served, which the journal has in the same order.
func (m *Monitor) noteServed(add func(*digests.Log) string) {
	m.Common.with(func() {
		if entry := add(&m.Common.served); entry != "" {
			m.Journal.Add(journal.Entry{Served: entry})
		}
	})
}

func (m *Monitor) loaded(l adapters.Loaded) {
	if m.app.Owns(l.URL) {
		m.noteServed(func(served *digests.Log) string { return served.Asset(m.clean(l.URL), l.Digest) })
	}
}

func (m *Monitor) answered(x adapters.Exchange) {
	if devserver.MayBeUnbuilt(x) {
		m.server.unbuilt = x
	}
	switch {
	case !x.Done || x.Tag != "" || x.Aborted && x.Status == 0 || !m.app.Owns(x.URL):
	case x.Type == "fetch" || x.Type == "xhr":
		m.noteServed(func(served *digests.Log) string { return served.Answer(x.Method, x.URL, x.Status, x.ResponseBody) })
	case logbook.Failed(x):
		m.noteServed(func(served *digests.Log) string { return served.Asset(x.URL, "failed") })
	}
}

// buildFailed makes a finding of each build error, in place of the failures that only followed from it.
func (m *Monitor) buildFailed() {
	m.withdraw(func(l loggedError) bool { return m.devServer.Echoes(l.Text) })
	for _, failed := range m.requests.failed {
		if m.devServer.Explains(failed.Exchange) {
			m.excuseOne(failed.Exchange)
		}
	}
	for _, e := range m.devServer.Errors {
		if e.Message = m.clean(e.Message); !m.muted.Load() {
			m.Ledger.Merge(rules.Unbuilt(e.Message, adapters.Location{URL: e.File, Line: e.Line, Column: e.Column}))
		}
	}
}

// greetingLimit is how long a page that Next.js has refused may take to hear from the dev server.
const greetingLimit = 2 * time.Second

// AskWhyUnbuilt finds the error behind a module or a page that the dev server has just refused. Vite's socket tells only
// the pages that were connected by then, and that of Next.js tells each one once it has connected.
func (m *Monitor) AskWhyUnbuilt(ctx context.Context, client *http.Client, inBounds func(string) bool) {
	var refused adapters.Exchange
	m.with(func() { refused, m.server.unbuilt = m.server.unbuilt, refused })
	for began := time.Now(); refused.Top && time.Since(began) < greetingLimit && m.DevServer().Greeted.Before(refused.Started); {
		_ = adapters.Sleep(ctx, 20*time.Millisecond)
	}
	address := refused.URL
	if refused.Type != "script" || len(m.DevServer().Errors) > 0 || !inBounds(address) || redact.IsMasked(address) {
		return
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return
	}
	response, err := client.Do(request)
	if err != nil {
		return
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	m.with(func() {
		if m.devServer.SeeErrorPage(string(page)) {
			m.buildFailed()
		}
	})
}

// Overlaid takes the text of an error overlay, which tells of a build that failed before we listened.
func (m *Monitor) Overlaid(text string) {
	m.with(func() {
		if len(m.devServer.Errors) == 0 {
			m.devServer.Errors = []devserver.BuildError{devserver.FromOverlay(text)}
			m.buildFailed()
		}
	})
}

// Served returns a digest of each part of the app as it was loaded.
func (m *Monitor) Served() (entries []string) {
	m.Common.with(func() { entries = slices.Clip(m.Common.served.Entries) })
	return entries
}

// Changes names what the app serves differently from when before had this many entries.
func (m *Monitor) Changes(before []string, count int) (names []string) {
	m.Common.with(func() { names = m.Common.served.Changes(before, count) })
	return names
}

// DevServer returns how the app's dev server stands.
func (m *Monitor) DevServer() (status devserver.Status) {
	m.with(func() { status = m.devServer })
	return status
}
