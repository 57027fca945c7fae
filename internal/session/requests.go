package session

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/check"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/logbook"
)

// requests is what the watch must remember of exchanges, by their ids, to judge them.
type requests struct {
	// failing holds the finding of each failure whose body has yet to come.
	failing map[string]string
	excused map[string]bool
	// typed says of each open request whether it began while a secret was being typed.
	typed   map[string]bool
	failed  []failure
	awaited map[string]*awaited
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
	return requests{failing: map[string]string{}, excused: map[string]bool{}, typed: map[string]bool{}, awaited: map[string]*awaited{}}
}

func (r *requests) hasFailedBefore(x adapters.Exchange) bool {
	return slices.ContainsFunc(r.failed, func(f failure) bool { return f.URL == x.URL && f.ID != x.ID })
}

// explains reports whether a console error only repeats a request's failure.
func (r *requests) explains(c adapters.Console) bool {
	return slices.ContainsFunc(r.failed, func(f failure) bool { return time.Since(f.at) < echoWindow && check.Echoes(c, f.Exchange) })
}

// cleanExchange hides an exchange's secrets. Each part may show what is one in the others, so all are read first.
func (w *watch) cleanExchange(x adapters.Exchange) adapters.Exchange {
	headers := func(all map[string]string) map[string]string {
		cleaned := make(map[string]string, len(all))
		for name, value := range all {
			cleaned[name] = w.s.Secrets.Field(name, value)
		}
		return cleaned
	}
	x.RequestHeaders, x.ResponseHeaders = headers(x.RequestHeaders), headers(x.ResponseHeaders)
	x.ResponseBody, x.RequestBody, x.URL = w.clean(x.ResponseBody), w.clean(x.RequestBody), w.clean(x.URL)
	x.ResponseBody, x.RequestBody = w.s.Secrets.Learnt(x.ResponseBody), w.s.Secrets.Learnt(x.RequestBody)
	if _, known := w.requests.typed[x.ID]; !known {
		w.requests.typed[x.ID] = w.typing != "" && x.Type != "document"
	}
	if w.requests.typed[x.ID] {
		if address, _, hasQuery := strings.Cut(x.URL, "?"); hasQuery {
			x.URL = address + "?…"
		}
		if x.RequestBody = withheld(x.RequestBody, true); !logbook.Failed(x) {
			x.ResponseBody = withheld(x.ResponseBody, true)
		}
	}
	if x.Done {
		delete(w.requests.typed, x.ID)
	}
	return x
}

func (w *watch) exchange(x adapters.Exchange) {
	x = w.cleanExchange(x)
	w.answered(x)
	w.s.book.Exchange(x)
	if x.Top && !x.Aborted && (x.Status != 0 || x.Done) {
		w.errorPage = logbook.Failed(x)
	}
	r := &w.requests
	if a := r.awaited[x.ID]; a != nil && (x.Status != 0 || x.Done) {
		a.timer.Stop()
		delete(r.awaited, x.ID)
		if a.finding != "" && !x.Aborted {
			w.s.ledger.Withdraw(a.finding)
		}
	}
	if !logbook.Failed(x) || w.muted.Load() || len(w.hmr.Errors) > 0 && isUnbuilt(x) {
		return
	}
	f, faulty := w.judge(x)
	id, seen := r.failing[x.ID]
	switch {
	case !seen:
		r.failed = append(r.failed[max(0, len(r.failed)-maxRecent):], failure{x, time.Now()})
		// A page that draws itself anew asks for the same missing picture again.
		if r.failing[x.ID] = f.ID; faulty && (x.Type != "image" || w.s.ledger.Lacks(f.ID) || !r.hasFailedBefore(x)) {
			w.report(f)
		}
	case faulty && id == f.ID && !r.excused[x.ID]:
		w.s.ledger.Merge(f)
	}
	if x.Done {
		delete(r.failing, x.ID)
	}
}

func (w *watch) judge(x adapters.Exchange) (finding.Finding, bool) {
	if check.AnswersMadeUp(x, w.invented, w.during.madeUp) {
		return finding.Finding{}, false
	}
	if link := w.during.link; link != nil {
		if f, broken := w.app.BrokenLink(*link, x); broken {
			return f, true
		}
	}
	return w.app.Request(x)
}

// excuse takes back the findings of requests whose status was expected.
func (w *watch) excuse(expected []adapters.Exchange) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, x := range expected {
		w.excuseOne(x)
	}
}

func (w *watch) excuseOne(x adapters.Exchange) {
	if f, faulty := w.judge(x); faulty && !w.requests.excused[x.ID] {
		w.requests.excused[x.ID] = true
		w.s.ledger.Withdraw(f.ID)
	}
}

// await makes a finding of each of these requests that has had no answer by the time that it is due.
func (w *watch) await(urls []string, since logbook.Mark) {
	w.mu.Lock()
	defer w.mu.Unlock()
	sent, _ := w.s.book.Since(since)
	moment := w.s.ledger.Now()
	for _, x := range sent {
		// A read that a page begins as it loads may be a long poll under any name. If the page needs it, it is stuck-loading.
		caused := x.Top || slices.ContainsFunc(urls, func(u string) bool { return w.clean(u) == x.URL }) && (x.Method != "GET" || !w.during.loaded)
		f, faulty := w.app.Unanswered(x)
		if !caused || !faulty || w.requests.awaited[x.ID] != nil {
			continue
		}
		f.URL, f.Step, f.Repro = moment.URL, moment.Step, moment.Repro
		a := &awaited{}
		a.timer = time.AfterFunc(time.Until(x.Started.Add(check.NeverAnswers)), func() {
			defer w.s.contain("one request")
			w.with(func() {
				if w.requests.awaited[x.ID] == a {
					a.finding = f.ID
					w.report(f)
				}
			})
		})
		w.requests.awaited[x.ID] = a
	}
}

// awaitAnswers keeps a run from passing while a request that may never answer is still out.
func (w *watch) awaitAnswers(ctx context.Context) {
	for open := true; ; {
		w.with(func() {
			open = slices.ContainsFunc(slices.Collect(maps.Values(w.requests.awaited)), func(a *awaited) bool { return a.finding == "" })
		})
		if !open || adapters.Sleep(ctx, 20*time.Millisecond) != nil {
			return
		}
	}
}

// requestLine is a request's outline, with the server's reason if it failed.
func requestLine(x adapters.Exchange, origin string) string {
	line := logbook.Outline(x, origin)
	if reason := logbook.ServerReason(x); logbook.Failed(x) && reason != "" {
		line += ": " + reason
	}
	return line
}
