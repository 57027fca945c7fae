package audit

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is the second looks at an app's pages: with their reads failed, and with nobody signed in.

const (
	// mostReads bounds the requests of one page that are failed.
	mostReads = 3
	slowRead  = 1200 * time.Millisecond
)

// visit is a page as the explorer first saw it.
type visit struct {
	Address string
	// Own is set if it said who the persona is.
	Own bool
}

func (e *explorer) noteVisit() {
	address := e.s.Secrets.Text(pageOf(e.screen.URL))
	b := e.board()
	known := slices.ContainsFunc(b.Visits, func(v visit) bool { return routeOf(v.Address) == routeOf(address) })
	if !known && e.s.InBounds(address) && !redact.IsMasked(address) && !e.s.guard.carriesInput(address) {
		b.Visits = append(b.Visits, visit{address, rules.Exposed(&e.screen) != 0})
	}
}

// mayGoOn reports whether there is time for more, and notes what is left out if not.
func (e *explorer) mayGoOn(what string) bool {
	if time.Now().After(e.crew.deadline) {
		e.board().note("it ran out of time (timeout) before it had " + what)
		return false
	}
	return e.stopped == nil
}

// labAt returns a lab for a whole page, whose findings their repros verify.
func (e *explorer) labAt(key string) *lab {
	return &lab{s: e.s, key: key, screen: e.screen, kept: map[string]bool{}}
}

func injectsFaults(r *session.Run) bool { return r.Spec.Faults || r.Settings.Audit.Faults }

// injectFaults loads each page with each of its reads failed, emptied and slow.
func (e *explorer) injectFaults() {
	if !injectsFaults(e.s.Run) || !e.s.holds() {
		return
	}
	tried := map[string]bool{}
	for _, v := range e.board().Visits {
		if !e.mayGoOn("failed the reads of every page") {
			return
		}
		since, way := e.s.Book.Now(), path{opening(v.Address)}
		e.follow(way)
		sent, _ := e.s.Book.Since(since)
		count := 0
		for _, x := range sent {
			key := urls.Stable(urls.Path(x.URL))
			if !e.isRead(x) || tried[key] {
				continue
			}
			if tried[key], count = true, count+1; count > mostReads {
				e.board().note(fmt.Sprintf("only the first %d reads of a page were failed", mostReads))
				break
			}
			for _, mock := range faultsOf(x) {
				e.retry(append(slices.Clip(way), Probe{Step: mock}, Probe{Step: steps.Step{Verb: "reload"}}))
			}
			e.judgeSilence(way, x, key)
		}
	}
}

func (e *explorer) isRead(x adapters.Exchange) bool {
	return x.Method == http.MethodGet && (x.Type == "fetch" || x.Type == "xhr") && x.Status == http.StatusOK && x.Tag == "" && e.s.App.Serves(x.URL, x.RequestHeaders) &&
		strings.Contains(adapters.Header(x.ResponseHeaders, "content-type"), "json") && !rules.MayStayOpen(x) && !redact.IsMasked(urls.Path(x.URL))
}

// faultsOf returns the mocks that fail a read, slow it and, if it has records, leave it none.
func faultsOf(x adapters.Exchange) []steps.Step {
	mock := steps.Step{Verb: "mock", Key: x.Method, Path: urls.Path(x.URL)}
	slow, empty := mock, mock
	slow.Option, slow.Pause = steps.MockDelay, slowRead
	all := []steps.Step{rules.Refusing(x), slow}
	if body := emptied(x.ResponseBody); body != "" {
		empty.Number, empty.Value = http.StatusOK, steps.Literal(body)
		all = append(all, empty)
	}
	return all
}

// emptied returns an answer without its records, or "". An object that is more than a list in its wrapping may need them.
func emptied(body string) string {
	if strings.HasPrefix(strings.TrimSpace(body), "[") {
		return "[]"
	}
	var wrapping map[string]any
	if json.Unmarshal([]byte(body), &wrapping) != nil || redact.IsMasked(body) {
		return ""
	}
	lists := 0
	for key, value := range wrapping {
		if records, isList := value.([]any); isList {
			wrapping[key], lists = []any{}, lists+1
			for other, n := range wrapping {
				if n == float64(len(records)) {
					wrapping[other] = 0
				}
			}
		}
	}
	if text, err := textfmt.JSON(wrapping); err == nil && lists == 1 {
		return text
	}
	return ""
}

// judgeSilence sees whether a page tells of a read that fails.
func (e *explorer) judgeSilence(way path, read adapters.Exchange, key string) {
	for range 2 {
		if _, reached := e.follow(way); !reached {
			return
		}
		e.survey(way)
		l := e.labAt("GET " + key)
		l.Do(rules.Refusing(read))
		t := l.Do(steps.Step{Verb: "reload"})
		if rules.Unsaid(t, read) != nil {
			t.After = l.Do(steps.Step{Verb: "wait", Pause: slowRead}).After
		}
		if b := rules.Unsaid(t, read); b != nil {
			l.stack = read.Initiator
			l.Broken(rules.SilentFailure, *b)
		}
		if len(e.raise(l.broken, true)) == 0 {
			return
		}
	}
}

// revisitSignedOut opens the persona's pages with nobody signed in.
func (e *explorer) revisitSignedOut() {
	if e.s.Spec.As == "" || !e.s.MaySignOut() || !slices.ContainsFunc(e.board().Visits, func(v visit) bool { return v.Own }) {
		return
	}
	signOut := path{opening(e.s.Start), {Step: steps.Step{Verb: "clear", Option: "session"}}}
	if !e.mayGoOn("opened its pages signed out") {
		return
	}
	// A caller may go on in this browser, whatever the time.
	defer func() {
		if e.stopped == outOfTime {
			e.stopped = nil
		}
		e.crew.lastCall, e.crew.cap = time.Now().Add(time.Minute), time.Now().Add(time.Hour)
		e.follow(signOut[:1])
	}()
	if _, reached := e.follow(signOut); !reached {
		return
	}
	// What goes wrong for a visitor to a page that needs a login is no finding.
	l, guarded := e.labAt(""), false
	var open []string
	public := map[string]bool{}
	for _, v := range e.board().Visits {
		if !e.mayGoOn("opened every page signed out") {
			return
		}
		l.failed = nil
		s := l.Do(opening(v.Address).Step).After
		switch exposed := rules.Exposed(s) != 0; {
		case e.failed(l.failed), s.URL == "", rules.AsksLogin(s), pageOf(s.URL) != v.Address:
			guarded = true
		case exposed && v.Own:
			open = append(open, v.Address)
			continue
		}
		for _, c := range s.Controls {
			public[pageOf(c.Address)] = true
		}
	}
	for _, address := range open {
		if !guarded && len(open) < len(e.board().Visits) || public[address] || !e.mayGoOn("judged every page signed out") {
			continue
		}
		if _, reached := e.follow(signOut); !reached {
			return
		}
		l = e.labAt(urls.Stable(urls.RoutePath(address)))
		if s := l.Do(opening(address).Step).After; rules.Exposed(s) != 0 {
			l.Broken(rules.OpenPage, rules.Opened(s))
		}
		for _, f := range l.broken {
			e.s.Ledger.Enter(f)
		}
	}
}
