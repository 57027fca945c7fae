package cdp

import (
	"slices"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/awake"
)

// silence is a time in which a page has not answered.
type silence struct {
	*session
	since       time.Time
	linesBefore int
	worked      func() time.Duration
}

// flooding reports whether the page is slow because we listen. The lock is held.
func (s *silence) flooding() bool { return s.debugger.linesLogged-s.linesBefore > floodLines }

// overdue reports whether it is time to stop the script. A developer's own tab is left to run, unless a step is waiting for it.
func (s *silence) overdue() bool {
	long, patient := awake.Since(s.since) >= endAfter, awake.Since(s.since) < floodPatience
	if !long || locked(s.Browser, func() bool { return patient && s.flooding() || s.process == nil && !s.Acting() }) {
		return false
	}
	spent := s.worked()
	return !patient || spent == 0 || spent >= leastWork
}

// follow looks into the silence until the page answers.
func (s *silence) follow(answered <-chan struct{}) {
	cleared := s.Suspect()
	if !s.takeTurn(answered) {
		cleared()
		return
	}
	s.investigate()
	cleared()
	<-answered
	// A pause that is still to come would catch the next script, which may be the one that hears a click.
	if locked(s.Browser, func() bool { return s.debugger.asked }) {
		_ = s.call(s.alive, "Runtime.evaluate", map[string]any{"expression": "0"}, nil)
	}
	s.Mu.Lock()
	defer s.Mu.Unlock()
	s.wire.input.pausing--
	s.Announce()
}

// takeTurn waits until a pause would lose no input, or the script has to be stopped anyway, and then holds further input
// back. It reports false if the page answers first. A freeze that it has waited out has no stack.
func (s *silence) takeTurn(answered <-chan struct{}) bool {
	q := &s.wire.input
	for stalled, ended := false, false; ; {
		if moved := q.moved.Load(); ended || moved != nil && moved.After(s.since) {
			if stalled {
				s.report(adapters.Freeze{})
			}
			if ended {
				return false
			}
			s.since = *moved
		}
		overdue := s.overdue()
		if locked(s.Browser, func() bool {
			stalled = q.waiting()
			mine := overdue || !stalled && time.Since(s.since) >= sampleAfter
			if mine {
				q.pausing++
			}
			return mine
		}) {
			return true
		}
		select {
		case <-answered:
			ended = true
		case <-time.After(pingEvery):
		}
	}
}

// report tells of the silence, if it has been long enough. A flood of logs counts only if its script had to be stopped.
func (s *silence) report(freeze adapters.Freeze) {
	freeze.Duration, freeze.Worked = awake.Since(s.since), s.worked()
	s.Mu.Lock()
	defer s.Mu.Unlock()
	if freeze.Duration >= frozenAfter && (freeze.Ended || !s.flooding()) {
		s.Emit(freeze)
	}
}

// investigate names the script that is running, and stops it if it does not end.
func (s *silence) investigate() {
	b := s.Browser
	// On a machine that is starved a page is silent too, and a pause then catches whatever script runs next. So the same
	// one must be caught twice.
	var stack []adapters.Location
	var answered <-chan struct{}
	for sample := range 2 {
		earlier, running := stack, false
		if stack, running = s.sampleStack(); !running {
			return
		}
		// A paused page answers everything, so only a ping from after the pause tells whether the script has ended.
		s.post("Debugger.resume", nil)
		_ = b.WaitFor(s.alive, func() bool { return !s.debugger.paused })
		if answered = s.ping(); sample > 0 {
			if !sameTask(earlier, stack) {
				return
			}
			break
		}
		select {
		case <-answered:
			return
		case <-time.After(resampleAfter):
		}
	}
	for {
		select {
		case <-answered:
			if slices.ContainsFunc(stack, isAppScript) {
				s.report(adapters.Freeze{Stack: appFrames(stack)})
			}
			return
		case <-time.After(pingEvery):
		}
		if !s.overdue() {
			continue
		}
		if _, running := s.sampleStack(); running {
			s.report(adapters.Freeze{Stack: appFrames(stack), Ended: true})
			s.post("Debugger.resume", proto.DebuggerResume{TerminateOnResume: true})
			return
		}
	}
}
