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
	// leastLoopTime is how long a loop must have gone on. An answer that takes as long is a long poll's.
	leastLoopTime = 1500 * time.Millisecond
	// loopGap is the longest that a page which has taken in an answer needs to ask again.
	loopGap = 45 * time.Millisecond
	// slowRound is an answer that may be a long poll's, and longestRest a wait that no loop has.
	slowRound   = 250 * time.Millisecond
	longestRest = 500 * time.Millisecond
	// LoopWait is the longest that a loop takes to show itself.
	LoopWait = leastLoops * longestRest
)

// Loop follows the repeats of one request. A busy machine makes some rounds of a real loop slow or late, so it goes by most.
type Loop struct {
	// sent and answered are the last round's, and heard is when its end was told, which waits for the page to be free.
	began, sent, answered, heard time.Time
	took                         time.Duration
	// asked is when the next round was sent, until it is answered.
	asked time.Time
	// rounds counts those that were answered quickly and slow the rest. unprompted counts those that no answer set off.
	rounds, slow, unprompted int
}

// LoopKey is the same for repeats of a request, and "" for one that cannot be part of a loop.
func LoopKey(x adapters.Exchange) string {
	if !isForData(x) || x.Aborted || x.Tag != "" || isLongPoll(x) {
		return ""
	}
	return x.Method + " " + x.URL + " " + x.RequestBody
}

// See takes in what has just been told of a request, and reports whether that makes a loop.
func (l *Loop) See(x adapters.Exchange, now time.Time) bool {
	if x.Status == 0 && !x.Done {
		l.asked = x.Started
		return false
	}
	if x.Started.After(l.sent) {
		l.count(x)
	}
	if l.heard = now; x.Started.Equal(l.sent) {
		l.took = x.Duration
	}
	return l.isOne()
}

// count begins a round. How long the one before took is known only now, since a body may come long after its headers.
func (l *Loop) count(x adapters.Exchange) {
	rest := x.Started.Sub(l.heard)
	if x.Ticked || rest > loopGap || l.answered.Sub(x.Started) > loopGap {
		l.unprompted++
	}
	if l.took > slowRound {
		l.slow++
	} else {
		l.rounds++
	}
	if rest > longestRest || l.took > leastLoopTime || 2*l.slow > l.rounds+6 || 4*l.unprompted > l.rounds+4 {
		*l = Loop{began: x.Started, asked: l.asked, rounds: 1}
	}
	l.sent, l.answered = x.Started, x.Started.Add(x.Duration)
}

func (l *Loop) isOne() bool {
	return l.rounds >= leastLoops && l.answered.Sub(l.began) >= leastLoopTime
}

// MayBeOne reports whether the repeats so far are too few for a loop, and are those of one that is still going.
func (l *Loop) MayBeOne(now time.Time) bool {
	going := now.Sub(l.heard) < longestRest || l.asked.After(l.sent) && now.Sub(l.asked) < leastLoopTime
	return going && l.rounds >= 4 && 4*l.unprompted <= l.rounds && !l.isOne()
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
