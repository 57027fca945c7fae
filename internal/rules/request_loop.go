package rules

import (
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/urls"
)

// RequestLoop is a request that its own answer sends again.
var RequestLoop = declare(Rule{
	Name: "request-loop", Kind: network, Severity: finding.High,
	FiresOn: "The same request, sent again as soon as it is answered, at least 20 times and for a second and a half",
	NotOn:   "A poll by a timer, a long poll, or a walk through pages",
})

const (
	leastLoops = 20
	// LoopTime is how long a loop must have gone on. loopGap is the longest that a page takes to draw itself and ask again.
	LoopTime = 1500 * time.Millisecond
	loopGap  = 45 * time.Millisecond
	// mostLoopTime is the longest gap between two rounds. An answer that takes half of that is a long poll's.
	mostLoopTime = 500 * time.Millisecond
)

// Loop follows the repeats of one request.
type Loop struct {
	began, ended time.Time
	// rounds counts them, and pauses those that followed a pause, which a busy machine also makes.
	rounds, pauses int
}

// LoopKey is the same for repeats of a request, and "" for one that cannot be part of a loop.
func LoopKey(x adapters.Exchange) string {
	if !x.Done || !isForData(x) || x.Aborted || x.Tag != "" || isLongPoll(x) {
		return ""
	}
	return x.Method + " " + x.URL + " " + x.RequestBody
}

// See takes in a request that has ended, and reports whether that makes a loop.
func (l *Loop) See(x adapters.Exchange) bool {
	gap := x.Started.Sub(l.ended)
	// One that began before the last was answered was not sent by that answer.
	if gap > loopGap || gap < -loopGap {
		l.pauses++
	}
	if gap > mostLoopTime || x.Duration > mostLoopTime/2 || 4*l.pauses > l.rounds+4 {
		*l = Loop{began: x.Started}
	}
	l.rounds, l.ended = l.rounds+1, x.Started.Add(x.Duration)
	return l.rounds >= leastLoops && l.ended.Sub(l.began) >= LoopTime
}

// MayBeOne reports whether the repeats so far are those of a loop that is still going.
func (l *Loop) MayBeOne() bool {
	return l.rounds >= 4 && 4*l.pauses <= l.rounds && time.Since(l.ended) < mostLoopTime
}

// Looping is the sighting for a request that is sent without end, and the steps that show it.
func (a App) Looping(x adapters.Exchange) (finding.Finding, []string) {
	f := RequestLoop.New(x.Method+" "+urls.Stable(urls.Path(x.URL))+operationOf(x), a.name(x)+" is sent again each time that it is answered, without end", logbook.Outline(x, ""))
	if f.Clues.Stack = x.Initiator; !a.Serves(x.URL, x.RequestHeaders) {
		f.Severity = finding.Low
	}
	sent := steps.Cond{Kind: steps.CondSent, Method: x.Method, Text: urls.Path(x.URL)}
	return f, []string{"wait 1s", "clear network", "wait 500ms", "expect " + sent.String()}
}
