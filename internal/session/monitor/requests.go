package monitor

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/awake"
	"github.com/uidebug/uidebug/internal/explain/devserver"
	"github.com/uidebug/uidebug/internal/explain/thrown"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/urls"
)

// requests is what the monitor must remember of exchanges, by their ids, to judge them.
type requests struct {
	// failing holds the finding of each failure whose body has yet to come.
	failing map[string]string
	excused map[string]bool
	// visitors holds each 401 that a page got as it loaded with nobody signed in, by its finding.
	visitors map[string]finding.Finding
	// typed says of each open request whether it began while a secret was being typed.
	typed   map[string]bool
	failed  []failure
	awaited map[string]*awaited
	// loops holds the repeats of each request, or nil once they have been reported.
	loops map[string]*rules.Loop
	// misread is the finding of the last request that got a page in place of data. The app's own error may come after it.
	misread   string
	misreadAt time.Time
}

type failure struct {
	adapters.Exchange
	at time.Time
}

// awaited is a request that an action sent and that outlasted the wait for it.
type awaited struct {
	timer *time.Timer
	// finding is set once it has gone unanswered for too long.
	finding string
}

func newRequests() requests {
	return requests{failing: map[string]string{}, excused: map[string]bool{}, visitors: map[string]finding.Finding{}, typed: map[string]bool{}, awaited: map[string]*awaited{}, loops: map[string]*rules.Loop{}}
}

func (r *requests) hasFailedBefore(x adapters.Exchange) bool {
	return slices.ContainsFunc(r.failed, func(f failure) bool { return f.URL == x.URL && f.ID != x.ID })
}

// explain reports whether a console error stands in a relation to a request that has just failed.
func (r *requests) explain(c adapters.Console, relation func(adapters.Console, adapters.Exchange) bool) bool {
	return slices.ContainsFunc(r.failed, func(f failure) bool { return time.Since(f.at) < echoWindow && relation(c, f.Exchange) })
}

func (m *Monitor) exchange(x adapters.Exchange) {
	if devserver.IsTooling(adapters.Request{URL: x.URL}) {
		return
	}
	if rules.IsPrefetch(x) {
		x.Type = "prefetch"
	}
	whole := x.ResponseBody
	x = m.cleanExchange(x)
	m.answered(x)
	// A script that asks the app's own server for data is the app's, wherever it came from.
	if (x.Type == "fetch" || x.Type == "xhr") && x.Method == "GET" && len(x.Initiator) > 0 && urls.Origin(x.URL) == m.app.Origin {
		m.app.Adopt(x.Initiator[len(x.Initiator)-1])
	}
	m.noteOutage(x)
	m.Book.Exchange(x)
	if x.Top && !x.Aborted && (x.Status != 0 || x.Done) {
		m.errorPage = logbook.Failed(x)
	}
	m.noteLoop(x)
	r := &m.requests
	if a := r.awaited[x.ID]; a != nil && (x.Status != 0 || x.Done) {
		a.timer.Stop()
		delete(r.awaited, x.ID)
		if a.finding != "" && !x.Aborted {
			m.Ledger.Withdraw(a.finding)
		}
	}
	if !rules.Failed(x) || m.muted.Load() || m.devServer.Explains(x) {
		return
	}
	f, faulty := m.judge(x)
	f.Clues.Server = m.cleanStack(thrown.InBody(whole).Stack)
	id, seen := r.failing[x.ID]
	switch {
	// Whether a 404 is a missing route or an answer to our input is told by its body.
	case !seen && !x.Done && x.Status == http.StatusNotFound && !x.Top && x.Method != "GET":
		r.failed = append(r.failed[max(0, len(r.failed)-maxRecent):], failure{x, time.Now()})
	case !seen:
		r.failed = append(r.failed[max(0, len(r.failed)-maxRecent):], failure{x, time.Now()})
		// A page that draws itself anew asks for the same missing picture again.
		if r.failing[x.ID] = f.ID; faulty && (x.Type != "image" || m.Ledger.Lacks(f.ID) || !r.hasFailedBefore(x)) {
			m.report(f)
		}
	case faulty && id == f.ID && !r.excused[x.ID]:
		m.Ledger.Merge(f)
	}
	if x.Done {
		delete(r.failing, x.ID)
	}
}

func (m *Monitor) judge(x adapters.Exchange) (f finding.Finding, faulty bool) {
	visiting := !m.SignedIn && (m.during.Loaded || m.Ledger.Now().Step == 0)
	if link := m.during.Link; link != nil {
		f, faulty = m.app.Link(*link, x)
	}
	if !faulty {
		f, faulty = m.app.Request(x, visiting)
	}
	// What a page asks as it loads, it may ask again.
	if first, known := m.requests.visitors[f.ID]; known {
		f.Severity, f.Clues.Excuse = first.Severity, first.Clues.Excuse
	} else if visiting && rules.IsUnauthorized(x) && len(m.requests.visitors) < maxRecent {
		f.Step = m.Ledger.Now().Step
		m.requests.visitors[f.ID] = f
	}
	return f, faulty
}

// LoginShown excuses each 401 that the page in hand got as it loaded, since the app has answered with its login.
func (m *Monitor) LoginShown() {
	m.with(func() {
		for id, f := range m.requests.visitors {
			if f.Clues.Excuse == "" && m.Ledger.Now().Step == f.Step {
				f.Clues.Excuse = "nobody was signed in, and the app then asked for a login"
				m.requests.visitors[id] = f
				m.Ledger.Remove(id)
				m.Ledger.Excuse(f)
			}
		}
	})
}

// misread reports a request that got a page in place of data, unless the app's own error has told of that.
func (m *Monitor) misread(address string) {
	sent, _ := m.Book.Since(0)
	i := slices.IndexFunc(sent, func(x adapters.Exchange) bool { return x.URL == address && x.Type == "fetch" })
	if i >= 0 && !slices.ContainsFunc(m.logged, func(l loggedError) bool { return time.Since(l.at) < echoWindow && rules.IsMarkupAsJSON(l.Text) }) {
		f := m.app.GotPage(sent[i])
		m.requests.misread, m.requests.misreadAt = f.ID, time.Now()
		m.report(f)
	}
}

// Expected takes back the findings of requests whose status was expected.
func (m *Monitor) Expected(expected []adapters.Exchange) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, x := range expected {
		m.excuseOne(x)
	}
}

func (m *Monitor) excuseOne(x adapters.Exchange) {
	if f, faulty := m.judge(x); faulty && f.Clues.Excuse == "" && !m.requests.excused[x.ID] {
		m.requests.excused[x.ID] = true
		m.Ledger.Withdraw(f.ID)
	}
}

// Await makes a finding of each of these requests that has had no answer by the time that it is due.
func (m *Monitor) Await(addresses []string, since logbook.Mark) {
	m.mu.Lock()
	defer m.mu.Unlock()
	sent, _ := m.Book.Since(since)
	moment := m.Ledger.Now()
	for _, x := range sent {
		// A read that a page begins as it loads may be a long poll under any name. If the page needs it, it is stuck-loading.
		caused := x.Top || slices.ContainsFunc(addresses, func(u string) bool { return m.clean(u) == x.URL }) && (x.Method != "GET" || !m.during.Loaded)
		f, faulty := m.app.Unanswered(x)
		if !caused || !faulty || m.requests.awaited[x.ID] != nil {
			continue
		}
		f.URL, f.Step, f.Repro = moment.URL, moment.Step, moment.Repro
		a := &awaited{}
		a.timer = time.AfterFunc(time.Until(x.Started.Add(rules.NeverAnswers)), func() {
			defer m.Contain("one request")
			m.with(func() {
				if left := rules.NeverAnswers - awake.Since(x.Started); left > 0 {
					a.timer.Reset(left)
				} else if m.requests.awaited[x.ID] == a {
					a.finding = f.ID
					m.report(f)
				}
			})
		})
		m.requests.awaited[x.ID] = a
	}
}

// AwaitAnswers keeps a run from passing while a request that may never answer is still out, or one may be in a loop.
func (m *Monitor) AwaitAnswers(ctx context.Context) {
	for open, began := true, time.Now(); ; {
		m.with(func() {
			open = slices.ContainsFunc(slices.Collect(maps.Values(m.requests.awaited)), func(a *awaited) bool { return a.finding == "" }) ||
				time.Since(began) < rules.LoopWait && slices.ContainsFunc(slices.Collect(maps.Values(m.requests.loops)), func(l *rules.Loop) bool { return l != nil && l.MayBeOne(time.Now()) })
		})
		if !open || adapters.Sleep(ctx, 20*time.Millisecond) != nil {
			return
		}
	}
}

func (m *Monitor) noteLoop(x adapters.Exchange) {
	key, loops := rules.LoopKey(x), m.requests.loops
	if x.Top && !x.Done || len(loops) > maxRemembered {
		clear(loops)
	}
	if _, known := loops[key]; !known && key != "" {
		loops[key] = &rules.Loop{}
	}
	if l := loops[key]; l != nil && l.See(x, time.Now()) && !m.muted.Load() {
		f, shown := m.app.Looping(x)
		m.Ledger.Now().Stamp(&f)
		if loops[key], f.Clues.Late = nil, 0; f.Repro != nil {
			f.Repro = slices.Concat(f.Repro, shown)
		}
		m.Ledger.Add(f)
	}
}
