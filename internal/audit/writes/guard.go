// Package writes keeps an audit from changing an app's data. It tells a write from a read, and one that the audit
// caused from one that the page sends for any visitor. It also knows what a held write excuses.
package writes

import (
	"crypto/sha256"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

const (
	// longestHold bounds the wait for a held write's answer, since the page may be waiting in a way that we cannot see.
	longestHold = 3 * time.Second
	// mostRemembered bounds each set of requests, and mostHeld the list of those held since a fresh start.
	mostRemembered = 20_000
	mostHeld       = 200
)

var failure = &adapters.Answer{Status: http.StatusServiceUnavailable, Type: "application/json", Body: `{"error":"Held by uidebug","message":"Held by uidebug"}`}

// Policy is what a run has been told, and knows of its app. Its functions must not call the guard.
type Policy struct {
	// Reads are the requests that only read, whatever their method.
	Reads []Pattern
	// Remembers is set if the browser has stores that a fresh start cannot put back.
	Remembers bool
	// Sends reports whether a write may be sent.
	Sends func(adapters.Request) bool
	// Matters reports whether a write is for the app's own data, as opposed to a third party's count of clicks.
	Matters func(adapters.Request) bool
	// Note is told what became of each write.
	Note func(adapters.Request, finding.Write)
}

// Held is a write that was kept from its server.
type Held struct {
	Channel string
	Step    int
	// Matters is set if it was for the app's own data, and the app could be waiting for what comes of it.
	Matters bool
	request adapters.Request
}

// Touch is one of the audit's steps.
type Touch struct {
	Step   int
	Action string
	// Opens is the address that a fresh start opens.
	Opens string
	// Link marks the following of a link. What its page sends as it loads is held, and is sent on a visit of its own.
	Link bool
	// Credentials marks a step that could change how the user signs in. From then on no write is sent.
	Credentials bool
}

// memory is a set of bounded size.
type memory map[[sha256.Size]byte]bool

func (m memory) add(key string) {
	if len(m) < mostRemembered {
		m[sha256.Sum256([]byte(key))] = true
	}
}

func (m memory) has(key string) bool { return m[sha256.Sum256([]byte(key))] }

// Known is what the guards of an audit's tabs have learnt of the app. Its lock is theirs.
type Known struct {
	mu sync.Mutex
	// usual holds the writes that a page has sent untouched, and caused those that a step is known to have set off. Both
	// have each write whole, and its channel.
	usual, caused memory
	// writers holds, for each channel, the first action that wrote to it, or "" once another has too.
	writers map[string]string
}

// NewKnown returns what is known of an app that has not been touched.
func NewKnown() *Known {
	return &Known{usual: memory{}, caused: memory{}, writers: map[string]string{}}
}

// Guard rules on the writes of one of an audit's tabs. It is safe for concurrent use.
type Guard struct {
	policy Policy
	*Known

	off bool
	// leaky is set once a socket has been opened whose messages cannot be held. Its worker may outlive a fresh start.
	leaky bool
	// opened holds the addresses that a visit has begun at.
	opened memory
	now    Touch
	visit
}

// visit is what has happened since a fresh start.
type visit struct {
	touched, locked bool
	// again is set if the visit is not the first to its address.
	again bool
	held  []Held
	// answers is closed to answer the writes that are waiting, and is nil if none is.
	answers chan struct{}
	// unanswered is set by a held write that gets no answer to read: a navigation or a message.
	unanswered bool
	// upset is set once the app has taken in a failure. unmoved is set if that was only of a count of clicks, and past once
	// another step has followed.
	upset, unmoved, past bool
	// firstAnswer and lastAnswer are when writes were answered, and answerStep is the step of the last.
	firstAnswer, lastAnswer time.Time
	answerStep              int
}

// NewGuard returns the guard of a tab that has opened nothing.
func NewGuard(p Policy, known *Known) *Guard {
	return &Guard{policy: p, Known: known, opened: memory{}}
}

// OnlyReads reports whether the config says so of a request.
func (g *Guard) OnlyReads(r adapters.Request) bool {
	return slices.ContainsFunc(g.policy.Reads, func(p Pattern) bool { return p.Matches(r) })
}

// Rule is the guard as an adapters.Interceptor.
func (g *Guard) Rule(r adapters.Request) adapters.Ruling {
	if !Is(r) || g.OnlyReads(r) {
		return adapters.Ruling{}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.off {
		return adapters.Ruling{}
	}
	write := finding.Write{Fate: finding.Held, Step: g.now.Step, Action: g.now.Action, OnLink: g.now.Link}
	defer func() { g.policy.Note(r, write) }()
	whole, channel := r.Method+" "+r.URL+" "+r.Body, Channel(r)
	// An app may keep a write that failed somewhere that a fresh start does not clear, and send it as it loads.
	queued := !g.usual.has(channel) && (g.policy.Remembers && g.again || (g.policy.Remembers || r.Kind == adapters.KindWindow) && g.caused.has(channel))
	switch {
	case g.locked, g.caused.has(whole):
	case g.policy.Sends(r):
		write.Fate, g.leaky = finding.Sent, g.leaky || r.Kind == adapters.KindSocket
		return adapters.Ruling{}
	// Any visitor opens it too, but what it then carries would be the audit's doing.
	case r.Kind == adapters.KindSocket:
	// To send the very write that a load sends does no more than to load the page again.
	case !g.touched && !queued || g.usual.has(whole):
		write.Fate = finding.OnLoad
		g.usual.add(whole)
		g.usual.add(channel)
		return adapters.Ruling{}
	}
	// A page that submits a form as it opens is not loading its data.
	if (!g.now.Link || r.Kind == adapters.KindWindow) && !g.usual.has(whole) {
		g.caused.add(whole)
		g.caused.add(channel)
	}
	return g.hold(r)
}

func (g *Guard) hold(r adapters.Request) adapters.Ruling {
	held := Held{Channel: Channel(r), Step: g.now.Step, Matters: r.Kind != adapters.KindBeacon && g.policy.Matters(r), request: r}
	if len(g.held) < mostHeld {
		g.held = append(g.held, held)
	}
	if first, known := g.writers[held.Channel]; known && first != g.now.Action {
		g.writers[held.Channel] = ""
	} else if len(g.writers) < mostRemembered {
		g.writers[held.Channel] = g.now.Action
	}
	if r.Kind == adapters.KindBeacon {
		return adapters.Ruling{Tag: adapters.TagHeld, Answer: failure}
	}
	g.await()
	if r.Kind != adapters.KindFetch {
		g.unanswered = g.unanswered || held.Matters || r.Kind == adapters.KindWindow
		return adapters.Ruling{Tag: adapters.TagHeld, Fail: true}
	}
	return adapters.Ruling{Tag: adapters.TagHeld, Answer: failure, Hold: g.answers}
}

func (g *Guard) await() {
	if g.answers == nil {
		answers := make(chan struct{})
		g.answers = answers
		time.AfterFunc(longestHold, func() {
			g.mu.Lock()
			defer g.mu.Unlock()
			if g.answers == answers {
				g.answer()
			}
		})
	}
}

// Await returns what is closed when the step's writes are answered.
func (g *Guard) Await() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.await()
	return g.answers
}

func (g *Guard) matters() bool {
	return slices.ContainsFunc(g.held, func(h Held) bool { return h.Matters })
}

func (g *Guard) answer() {
	if g.answers != nil {
		close(g.answers)
		if g.lastAnswer, g.answerStep = time.Now(), g.now.Step; g.firstAnswer.IsZero() {
			g.firstAnswer = g.lastAnswer
		}
	}
	g.answers, g.upset = nil, g.upset || g.unanswered
}

// Waiting reports whether a held write has yet to be answered. Until it is, nothing that goes wrong can be owed to it.
func (g *Guard) Waiting() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.answers != nil
}

// Answer answers the writes that are waiting with a failure.
func (g *Guard) Answer() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.answer()
}

// Begin notes the step in hand, which does nothing to a page.
func (g *Guard) Begin(t Touch) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.now, g.again = t, t.Opens != "" && g.opened.has(t.Opens); t.Opens != "" {
		g.opened.add(t.Opens)
	}
}

// Touch notes a step that does something to a page. From now on writes are the audit's doing.
func (g *Guard) Touch(t Touch) {
	g.mu.Lock()
	defer g.mu.Unlock()
	// An app does not dwell on a third party's failure.
	g.upset = g.upset && (g.unanswered || g.matters())
	g.past = g.unmoved
	g.now, g.touched, g.locked = t, true, g.locked || t.Credentials
}

// Leave notes that the page is being left, which sends what it has put off.
func (g *Guard) Leave() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.touched = true
}

// Afresh notes that the page has been left, and that what the audit stored in the browser is gone.
func (g *Guard) Afresh() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.answer()
	g.visit = visit{}
}

// Retire lets everything through from now on.
func (g *Guard) Retire() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.off = true
}

// State is how the guard stands.
type State struct {
	// Touched is set once the audit has done something to the page, Locked once it has been at the user's credentials,
	// and Upset once the app has taken in a held write's failure. All last until a fresh start, as Held does.
	Touched, Locked, Upset bool
	// Shaken is Upset by more than a count of clicks.
	Shaken bool
	// Leaky is set for good once there is a way by which a write could not be held.
	Leaky bool
	Held  []Held
}

// State returns how the guard stands.
func (g *Guard) State() State {
	g.mu.Lock()
	defer g.mu.Unlock()
	return State{g.touched, g.locked, g.upset, g.upset && !g.unmoved, g.leaky, slices.Clone(g.held)}
}
