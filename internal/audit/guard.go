package audit

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/explain/devserver"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// maxWrites bounds the writes that the journal lists.
const maxWrites = 50_000

const afterStaged = "it follows an answer that an experiment made up"

// Guard stands between one tab and the app's data. It is the audit's session.Guard.
type Guard struct {
	*writes.Guard
	tab   *session.Tab
	watch *watch
	// trying is the key of the task whose control is being used, until that sends a write.
	trying atomic.Pointer[string]
	// withheld counts the writes that were held only since this is not the main tab.
	withheld atomic.Int32
	// risky, madeUp and credentials list the steps of the flow, from 0, that were taken with care, so that a
	// verification can take the same.
	risky, madeUp, credentials []int
	// signedOut is set from the dropping of the session until a fresh start. Each page is then opened as a new visitor would.
	signedOut bool

	mu sync.Mutex
	// submits is set while a step sends what has been typed.
	submits bool
	// staged is set from an experiment's mock until a fresh start. What the app makes of a made-up answer is no finding.
	staged bool
}

// Prepare makes a run that has yet to open an audit, or with rechecks the verification of an audit's findings.
func Prepare(r *session.Run, rechecks bool) {
	w := &watch{known: writes.NewKnown(), input: input{Shaped: map[string]bool{}}}
	r.Plan = session.Plan{
		Driver: &crew{run: r, watch: w}, Guard: w.guard, Confined: true, Restarts: true, AwaitsStart: true, Varies: !rechecks, Rechecks: rechecks,
		Prepare: func(ctx context.Context) error { return reset(ctx, r) },
	}
	r.Plan.Configured = func() { r.Plan.NeedsModel, r.Header.Writes = looks(r) && !rechecks, mayWrite(r) }
}

// mayWrite reports whether the audit has been told that the app's data can be lost.
func mayWrite(r *session.Run) bool {
	return r.Spec.Writes || r.Settings.Audit.Writes && !r.Spec.Aside
}

// looks reports whether the audit also asks the vision model about each screen.
func looks(r *session.Run) bool { return !r.Spec.Aside && (r.Spec.Look || r.Settings.Audit.Look) }

// asPage returns a socket's address as that of a page on the same origin.
func asPage(address string) string {
	if rest, isSocket := strings.CutPrefix(address, "ws"); isSocket {
		return "http" + rest
	}
	return address
}

func (w *watch) guard(t *session.Tab) session.Guard {
	g := &Guard{tab: t, watch: w}
	policy := writes.Policy{
		Sends:   func(r adapters.Request) bool { return mayWrite(t.Run) && t.Index == 0 && t.IsNamed(asPage(r.URL)) },
		Matters: func(r adapters.Request) bool { return t.App.Serves(asPage(r.URL), r.Headers) },
		Note:    g.note,
		// A fix may add to what a page sends as it loads.
		Remembers: t.KeepsState() && !t.Plan.Rechecks,
	}
	for _, text := range t.Settings.Audit.Reads {
		pattern, _ := writes.ParsePattern(text) // The config has been checked.
		policy.Reads = append(policy.Reads, pattern)
	}
	g.Guard = writes.NewGuard(policy, w.known)
	return g
}

func (g *Guard) note(r adapters.Request, w finding.Write) {
	t := g.tab
	if w.Fate == finding.Sent {
		g.watch.sent.Add(1)
		if key := g.trying.Swap(nil); key != nil {
			t.Writing(*key)
		}
	}
	// The main tab does such work again, with its writes.
	if w.Fate == finding.Held && mayWrite(t.Run) && t.Index > 0 {
		g.withheld.Add(1)
		return
	}
	if n := g.watch.written.Add(1); n < maxWrites {
		w.Request = textfmt.Line(r.Method) + " " + logbook.Short(t.Secrets.Text(asPage(r.URL)), t.App.Origin)
		t.Journal.Add(journal.Entry{Write: &w})
	} else if n == maxWrites {
		t.Journal.Add(journal.Entry{Doubt: fmt.Sprintf("it made over %d writes, and the rest were not recorded", maxWrites)})
	}
}

// Rule rules on a request. A dev server's own are none of the app's.
func (g *Guard) Rule(r adapters.Request) adapters.Ruling {
	if devserver.IsTooling(r) {
		return adapters.Ruling{}
	}
	ruling := g.Guard.Rule(r)
	ruling.GiveUp = r.Kind == adapters.KindSocket && !mayWrite(g.tab.Run)
	return ruling
}

// Mocked keeps a write's made-up answer until the rest of the step is done, as it does a held one's.
func (g *Guard) Mocked(r adapters.Request, ruling adapters.Ruling) adapters.Ruling {
	if writes.Is(r) && r.Kind == adapters.KindFetch && ruling.Answer != nil {
		ruling.Hold = g.Await()
	}
	return ruling
}

func (g *Guard) stage(staged bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.staged = staged
}

// Loads notes a step that only loads a page, as any visitor would.
func (g *Guard) Loads(step int, action, address string) {
	g.Begin(writes.Touch{Step: step, Action: action, Opens: address})
}

// Touches notes that the tab is about to scroll or resize the page on its own account.
func (g *Guard) Touches(ctx context.Context, action string) error {
	g.Touch(writes.Touch{Step: g.tab.LastStep(), Action: action, Link: true})
	return g.tab.Keep(ctx)
}

// Excuses says why a fault is the audit's own doing, or returns "".
func (g *Guard) Excuses(f finding.Finding) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch x := f.Clues.Request; {
	case f.Clues.Proven:
	case g.staged:
		return afterStaged
	case x != nil && rules.AnswersMadeUp(*x, g.watch.seen().Invented, g.submits):
		return rules.MadeUp
	case g.Guard.Excuses(f):
		return finding.AfterHeldWrite
	}
	return ""
}

// Annotate says with what care the first steps of the flow were taken, and what was held back on the way.
func (g *Guard) Annotate(r *finding.Recheck, steps int) {
	upTo := func(marked []int) []int {
		return slices.DeleteFunc(slices.Clone(marked), func(i int) bool { return i >= steps })
	}
	r.Risky, r.MadeUp, r.Credentials, r.Held = upTo(g.risky), upTo(g.madeUp), upTo(g.credentials), g.Held()
}

// Held names the writes for the app's own data that have been held since the last fresh start.
func (g *Guard) Held() (channels []string) {
	for _, h := range g.State().Held {
		method, address, _ := strings.Cut(h.Channel, " ")
		if channel := method + " " + urls.Stable(g.tab.Secrets.Text(address)); h.Matters && !slices.Contains(channels, channel) {
			channels = append(channels, channel)
		}
	}
	return channels
}

// Left notes that the page has been left, and that what the audit stored in the browser is gone.
func (g *Guard) Left() {
	g.Afresh()
	g.stage(false)
	g.risky, g.madeUp, g.credentials, g.signedOut = nil, nil, nil, false
}

// Retire ends the hold on a browser that may go on being used. If the page cannot be left, the hold stays.
func (g *Guard) Retire(ctx context.Context) {
	if t := g.tab; g.State().Touched && t.Can(adapters.CanHold) {
		if err := t.Leave(ctx, t.Start); err != nil {
			t.Log("the browser could not be put back as it was: %v", err)
			t.Journal.Add(journal.Entry{Doubt: "the browser could not be put back as it was: " + textfmt.Clip(textfmt.Line(t.Secrets.Text(err.Error())), 300)})
			return
		}
		if t.Attached() || t.Spec.Linger > 0 && !t.Plan.Rechecks {
			defer t.Monitor.Mute()()
			g.Loads(t.Steps(), "opening the app again at the end", "")
			_, _ = t.Target.Act(ctx, adapters.Action{Verb: adapters.Open, Text: t.Start})
		}
	}
	g.Guard.Retire()
}

// Protect makes a step a safe one.
func (g *Guard) Protect(m *session.Move, p Probe) {
	t, holds := g.tab, g.tab.Can(adapters.CanHold)
	if text := p.Value.Text(); p.Verb == "fill" && !p.Value.HasSecret() && text != "" {
		g.watch.typed(text)
	}
	g.mu.Lock()
	if p.Verb != "dialog" {
		g.submits = p.MadeUp
	}
	p.Credentials = p.Credentials || p.Verb == "open" && holds && !mayWrite(t.Run) && g.carriesInput(p.Value.Text())
	g.mu.Unlock()
	for list, marked := range map[*[]int]bool{&g.risky: p.Risky, &g.madeUp: p.MadeUp, &g.credentials: p.Credentials} {
		if marked {
			*list = append(*list, t.FlowLength())
		}
	}
	g.signedOut = g.signedOut || p.SignsOut()
	m.Before = func(ctx context.Context) error {
		switch {
		case p.Verb == "open" && (t.FlowLength() == 0 || g.signedOut) && !p.Credentials:
			g.Loads(m.Number, m.Caption(), t.OnApp(p.Value.Text()))
			return nil
		case p.Verb == "dialog", p.Verb == "mock", p.Verb == "expect", p.Verb == "wait":
			return nil
		case !holds && !mayWrite(t.Run) && p.Verb != "viewport":
			return errors.New("this target's writes cannot be held back, so its controls are pressed only with --writes")
		case p.Credentials && g.State().Leaky:
			return errors.New("it could change the user's login, and this browser cannot hold back what a worker's socket sends")
		case !holds && p.Risky:
			return errors.New("it reads as destructive, and this target's writes cannot be held back")
		}
		g.Touch(writes.Touch{Step: m.Number, Action: m.Caption(), Link: p.Link != nil, Credentials: p.Credentials})
		return t.Keep(ctx)
	}
}

// carriesInput reports whether an address has something in it that the audit typed or chose. No visitor would open it.
func (g *Guard) carriesInput(address string) bool {
	decoded, _ := url.QueryUnescape(g.tab.OnApp(address))
	in := g.watch.seen()
	typed := slices.ContainsFunc(in.Invented, func(text string) bool { return len(text) > 4 && strings.Contains(decoded, text) })
	return typed || in.Shaped[g.tab.OnApp(g.tab.Secrets.Text(address))]
}
