package session

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
)

// requests is what the watch must remember of exchanges, by their ids, to judge them.
type requests struct {
	// failing holds the finding of each failure whose body has yet to come.
	failing map[string]string
	excused map[string]bool
	// probes holds the excuse of each 401, by its finding.
	probes map[string]string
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
	return requests{failing: map[string]string{}, excused: map[string]bool{}, probes: map[string]string{}, typed: map[string]bool{}, awaited: map[string]*awaited{}}
}

func (r *requests) hasFailedBefore(x adapters.Exchange) bool {
	return slices.ContainsFunc(r.failed, func(f failure) bool { return f.URL == x.URL && f.ID != x.ID })
}

// explains reports whether a console error only repeats a request's failure.
func (r *requests) explains(c adapters.Console) bool {
	return slices.ContainsFunc(r.failed, func(f failure) bool { return time.Since(f.at) < echoWindow && rules.Echoes(c, f.Exchange) })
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
	w.noteOutage(x)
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
	if !rules.Failed(x) || w.muted.Load() || len(w.hmr.Errors) > 0 && isUnbuilt(x) {
		return
	}
	f, faulty := w.judge(x)
	id, seen := r.failing[x.ID]
	switch {
	// Whether a 404 is a missing route or an answer to our input is told by its body.
	case !seen && !x.Done && x.Status == http.StatusNotFound && len(w.invented) > 0 && !x.Top && x.Method != "GET":
		r.failed = append(r.failed[max(0, len(r.failed)-maxRecent):], failure{x, time.Now()})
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

func (w *watch) judge(x adapters.Exchange) (f finding.Finding, faulty bool) {
	if link := w.during.link; link != nil {
		f, faulty = w.app.BrokenLink(*link, x)
	}
	if !faulty {
		f, faulty = w.app.Request(x, w.s.Spec.As == "" && (w.during.loaded || w.s.ledger.Now().Step == 0))
	}
	// What a page asks as it loads, it may ask again.
	if x.Status == http.StatusUnauthorized && len(w.requests.probes) < maxRemembered {
		f.Clues.Excuse = cmp.Or(f.Clues.Excuse, w.requests.probes[f.ID])
		w.requests.probes[f.ID] = f.Clues.Excuse
	}
	if rules.AnswersMadeUp(x, w.invented, w.during.madeUp) {
		f.Clues.Excuse = rules.MadeUp
	}
	return f, faulty
}

// misread reports a request that got a page in place of data, unless the app's own error has told of that.
func (w *watch) misread(address string) {
	sent, _ := w.s.book.Since(0)
	i := slices.IndexFunc(sent, func(x adapters.Exchange) bool { return x.URL == address && x.Type == "fetch" })
	if i >= 0 && !slices.ContainsFunc(w.logged, func(l loggedError) bool { return time.Since(l.at) < echoWindow && rules.IsMarkupAsJSON(l.Text) }) {
		w.report(w.app.GotPage(sent[i]))
	}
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
	if f, faulty := w.judge(x); faulty && f.Clues.Excuse == "" && !w.requests.excused[x.ID] {
		w.requests.excused[x.ID] = true
		w.s.ledger.Withdraw(f.ID)
	}
}

// await makes a finding of each of these requests that has had no answer by the time that it is due.
func (w *watch) await(addresses []string, since logbook.Mark) {
	w.mu.Lock()
	defer w.mu.Unlock()
	sent, _ := w.s.book.Since(since)
	moment := w.s.ledger.Now()
	for _, x := range sent {
		// A read that a page begins as it loads may be a long poll under any name. If the page needs it, it is stuck-loading.
		caused := x.Top || slices.ContainsFunc(addresses, func(u string) bool { return w.clean(u) == x.URL }) && (x.Method != "GET" || !w.during.loaded)
		f, faulty := w.app.Unanswered(x)
		if !caused || !faulty || w.requests.awaited[x.ID] != nil {
			continue
		}
		f.URL, f.Step, f.Repro = moment.URL, moment.Step, moment.Repro
		a := &awaited{}
		a.timer = time.AfterFunc(time.Until(x.Started.Add(rules.NeverAnswers)), func() {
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
