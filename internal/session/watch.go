package session

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/devserver"
	"github.com/uidebug/uidebug/internal/explain/digests"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// maxBody is how much of a body, a frame or a console line is kept.
	maxBody = 4096
	maxNews = 12
	// echoWindow is how long after a fault another report of it counts as the same cause.
	echoWindow = 2 * time.Second
	maxRecent  = 20
)

// watch takes the app's events as they come: it redacts them, logs them and judges them.
type watch struct {
	s *Session
	// muted is set while what goes wrong is not the run's to report.
	muted atomic.Bool
	// down is set while the app's server does not answer, and stopped from our stopping a script until the next page.
	down, stopped atomic.Bool

	mu       sync.Mutex
	app      rules.App
	lost     string
	crashed  bool
	news     []string
	unsaid   int
	during   happenings
	requests requests
	logged   []loggedError
	saved    int
	// errorPage is set while the window shows a server's answer to a request that failed.
	errorPage bool
	// invented holds the texts that the explorer has typed.
	invented []string
	// unmasked holds the true address of each script in a stack that has a secret in its own.
	unmasked map[string]string
	// typing is the secret that is being typed.
	typing string
	served digests.Log
	// unbuilt is the last script that was answered with a 500.
	unbuilt string
	hmr     devserver.Status
	wasUp   bool
	downAt  time.Time
	outage  string
	outages int
	// thrown holds the errors that were thrown while a verification listened, whether or not they were caught.
	thrown []string
}

// happenings is what a step needs to know of the events that came with it.
type happenings struct {
	// acted is the element of the step, while that lasts, and link the link that it follows.
	acted, link *adapters.Node
	// madeUp is set if the step sends input that the explorer invented.
	madeUp bool
	// fault is the id of the last high finding that came with the step.
	fault         string
	hung, refused string
	// moved is set by any navigation, and loaded by one to a new document.
	moved, loaded, formSent bool
	// loads is the pages that have been loaded in quick succession, the last of them at loadedAt.
	loads    []string
	loadedAt time.Time
}

func newWatch(s *Session) *watch {
	return &watch{s: s, app: s.app, requests: newRequests(), unmasked: map[string]string{}}
}

func (w *watch) with(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *watch) setApp(app rules.App) { w.with(func() { w.app = app }) }

func (w *watch) lostWhy() (why string) {
	w.with(func() { why = w.lost })
	return why
}

// lostEnding returns the ending of a run whose target is gone, or nil.
func (w *watch) lostEnding() (ending *run.Ending) {
	w.with(func() {
		if w.lost != "" {
			ending = &run.Ending{Reason: finding.TargetError, Why: w.lost, Crashed: w.crashed}
		}
	})
	return ending
}

func (w *watch) happened() (h happenings) {
	w.with(func() { h = w.during })
	return h
}

// takeNews returns the moves, dialogs, windows and downloads since the last call.
func (w *watch) takeNews() (lines []string) {
	w.with(func() {
		if lines = w.news; w.unsaid > 0 {
			lines = append(lines, fmt.Sprintf("and %d more; observe kind=navigation lists them", w.unsaid))
		}
		w.news, w.unsaid = nil, 0
	})
	return lines
}

func (w *watch) tell(format string, args ...any) {
	line := textfmt.Clip(textfmt.Line(fmt.Sprintf(format, args...)), 400)
	w.s.book.Navigation(line)
	if len(w.news) < maxNews {
		w.news = append(w.news, line)
	} else {
		w.unsaid++
	}
}

func (w *watch) report(f finding.Finding) {
	if acted := w.during.acted; f.Element == nil && acted != nil && !w.during.loaded && f.Rule != finding.BrokenImage {
		f.Element = rules.ElementOf(*acted)
	}
	if !w.muted.Load() {
		w.s.ledger.Add(f)
		if f.Severity == finding.High && f.Clues.Excuse == "" {
			w.during.fault = f.ID
		}
	}
}

func (w *watch) onErrorPage() (on bool) {
	w.with(func() { on = w.errorPage })
	return on
}

func (w *watch) invent(text string) {
	w.with(func() {
		if w.s.Secrets.Spare(text); text != "" && !slices.Contains(w.invented, text) {
			w.invented = append(w.invented, text)
		}
	})
}

func (w *watch) clean(text string) string {
	return strings.Clone(textfmt.Clip(w.s.Secrets.Text(text), maxBody))
}

// withheld leaves out what the app said while a secret was typed, which may be that secret key by key.
func withheld(text string, typing bool) string {
	if typing && text != "" && redact.Mask(text) != text {
		return "(left out, as a secret was being typed)"
	}
	return text
}

func (w *watch) isDevServer(socket string) (is bool) {
	w.with(func() { is = w.hmr.Listens(socket) })
	return is
}

func (w *watch) short(address string) string { return logbook.Short(w.clean(address), w.app.Origin) }

func (w *watch) cleanStack(stack []adapters.Location) []adapters.Location {
	stack = slices.Clone(stack)
	for i := range stack {
		address := stack[i].URL
		if stack[i].URL = w.clean(address); stack[i].URL != address && len(w.unmasked) < maxRemembered {
			w.unmasked[stack[i].URL] = address
		}
	}
	return stack
}

// trueStack undoes cleanStack, for a search that may ask the app's server for a script.
func (w *watch) trueStack(stack []adapters.Location) []adapters.Location {
	stack = slices.Clone(stack)
	w.with(func() {
		for i, frame := range stack {
			stack[i].URL = cmp.Or(w.unmasked[frame.URL], frame.URL)
		}
	})
	return stack
}

func (w *watch) see(event adapters.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.s.contain("one of the app's events")
	switch e := event.(type) {
	case adapters.Carried:
		w.s.Secrets.Field(e.Name, e.Value)
	case adapters.Panic:
		w.s.Gap("a part of the page", e.Fault)
	case adapters.Noticed:
		w.s.guard.Noticed()
	case adapters.Console:
		w.console(e)
	case adapters.Handled:
		w.withdraw(func(l loggedError) bool { return l.ID == e.ID })
	case adapters.Exchange:
		w.exchange(e)
	case adapters.Loaded:
		w.loaded(e)
	case adapters.SocketMessage:
		if w.hmr.See(e) {
			w.buildFailed(w.hmr.Errors)
		}
		e.URL, e.Data = w.clean(e.URL), withheld(w.clean(e.Data), w.typing != "")
		w.s.book.Socket(e)
	case adapters.Navigation:
		w.navigation(e)
	case adapters.Dialog:
		w.tell("dialog (%s): %s", e.Kind, textfmt.Quote(textfmt.Clip(w.clean(e.Message), 300)))
	case adapters.WindowChange:
		if e.Closed {
			w.tell("window %d closed", e.Number)
		} else if e.Title != "" {
			w.tell("window %d opened: %s", e.Number, textfmt.Quote(textfmt.Clip(w.clean(e.Title), 100)))
		} else {
			w.tell("window %d opened on %s; `window %d` switches to it", e.Number, cmp.Or(w.short(e.URL), "a blank page"), e.Number)
		}
	case adapters.Download:
		w.download(e)
	case adapters.BrokenImage:
		if e.URL, e.Name = w.clean(e.URL), w.clean(e.Name); !w.muted.Load() {
			w.s.ledger.Merge(w.app.Image(e))
		}
	case adapters.Freeze:
		e.Stack = w.cleanStack(e.Stack)
		f := w.app.Freeze(e)
		if w.report(f); e.Ended {
			w.during.hung = f.What()
			w.stopped.Store(!w.s.Settings.Native())
		}
	case adapters.Misread:
		w.misread(w.clean(e.URL))
	case adapters.Thrown:
		w.thrown = append(w.thrown[max(0, len(w.thrown)-maxRemembered):], textfmt.Line(w.clean(e.Text)))
	case adapters.Output:
		w.s.book.Output(textfmt.Lines(w.clean(e.Text)))
	case adapters.Crash:
		e.What, e.Detail = w.clean(e.What), w.clean(e.Detail)
		f := rules.Crash(e)
		w.report(f)
		w.during.hung, w.crashed = f.What(), true
	case adapters.Lost:
		w.lost = e.Why
		w.tell("%s", e.Why)
	}
}

func (w *watch) navigation(n adapters.Navigation) {
	if n.Refused {
		w.during.refused = w.short(n.URL)
		w.tell("did not go to %s: it is outside the allowed origins", w.during.refused)
		return
	}
	w.during.moved, w.during.formSent = true, w.during.formSent || n.FormGet
	w.during.loaded = w.during.loaded || !n.SameDocument
	w.s.ledger.Move(func(m *policy.Moment) { m.URL = w.clean(n.URL) })
	if w.tell("navigated to %s", w.short(n.URL)); n.SameDocument {
		return
	}
	w.stopped.Store(false)
	h := &w.during
	if time.Since(h.loadedAt) > rules.LoopGap {
		h.loads = nil
	}
	h.loads, h.loadedAt = append(h.loads[max(0, len(h.loads)-maxRecent):], w.short(n.URL)), time.Now()
	if f, loops := rules.LoadLoop(h.loads); loops && !w.muted.Load() {
		w.s.ledger.Merge(f)
	}
}
