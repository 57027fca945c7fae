package audit

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
)

// This file is how the explorer gets back to where it has been.

// path is a way to a state of the app from a fresh start. Its first step is an open.
type path []Probe

func opening(address string) Probe {
	return Probe{Step: steps.Step{Verb: "open", Value: steps.Literal(address)}}
}

// take does one step.
func (e *explorer) take(p Probe) Probed {
	began := time.Now()
	result := e.s.try(p)
	e.crew.slowest.Store(max(e.crew.slowest.Load(), int64(time.Since(began))))
	if p.Place != "" && p.Ref == 0 && errors.As(result.Err, new(*locate.MissingError)) {
		p.Target = &steps.Locator{CSS: p.Place}
		result = e.s.try(p)
	}
	e.failed(result.Err)
	if p.Verb == "open" && len(e.history) == 0 {
		if e.board().Loaded[p.Value.Text()] = result.Loaded; len(result.Suspects) > 0 {
			delete(e.board().Loaded, p.Value.Text())
		}
	}
	p.Ref, p.known, p.routine = 0, "", false
	e.wrote = e.wrote || slices.ContainsFunc(result.Sent, func(x adapters.Exchange) bool { return p.Verb != "open" && x.Tag == "" && e.s.IsWrite(x) })
	e.history, e.wary = append(slices.Clip(e.history), p), e.wary || p.Risky || result.Spoiled
	return result
}

// follow takes a path from a fresh start. It returns the suspects of all its steps, and what came of the last.
func (e *explorer) follow(way path) (all Probed, reached bool) {
	e.s.clock.spend(readTicks)
	if e.isStopped() || e.failed(e.s.Restart(way[0].Value.Text())) {
		return all, false
	}
	e.history, e.wary, e.wrote, e.screen = nil, false, false, Screen{}
	for i, p := range way {
		result := e.take(p)
		if i == 0 && e.signInAgain(p.Value.Text()) {
			return e.follow(way)
		}
		all.Suspects, all.Effect = append(all.Suspects, result.Suspects...), result.Effect
		// A field that loses its text fails its step, and need not bar the way.
		if e.stopped != nil || i < len(way)-1 && (e.isStopped() || result.Err != nil && p.Verb != "fill") {
			return all, false
		}
	}
	return all, true
}

// isStopped reports whether the tab may take no more steps.
func (e *explorer) isStopped() bool {
	if time.Now().After(e.crew.lastCall) || e.crew.mayOverrun() {
		e.stopped = cmp.Or(e.stopped, outOfTime)
	}
	return e.stopped != nil
}

// signInAgain mends a session that the app has ended, as one that expires does. It reports whether it did.
func (e *explorer) signInAgain(wanted string) bool {
	if e.logins >= maxLogins || !e.s.SentToLogin(wanted) {
		return false
	}
	if e.s.Index > 0 {
		e.stopped = cmp.Or(e.stopped, signedOut)
		return false
	}
	err := e.s.SignInAgain()
	if err != nil && e.stopped == nil {
		e.stopped = &run.Ending{Reason: finding.TargetError, Why: err.Error()}
	}
	e.logins++
	e.board().note("the app ended the persona's session, so it signed in again")
	return err == nil
}

// reopen presses the control that brought up a spot's own, such as a menu's button, if that is on the screen.
func (e *explorer) reopen(at *spot) {
	if !at.mayReopen(e.screen) {
		return
	}
	if c, ok := at.Opener.on(e.screen); ok && c.Expanded != "true" {
		p := probesOf(c, e.screen, "", nil)[0]
		p.Credentials = nearCredentials(e.s, c, e.screen)
		doubted := e.raise(e.take(p).Suspects, false)
		e.survey(at.Way)
		// A control that only had something in its way has been tried by now.
		e.board().Doubts.drop(func(f finding.Finding) bool { return rules.Of(f.Rule).OfState && slices.ContainsFunc(doubted, same(f)) })
		e.confirm(doubted, e.history)
	}
}

// reach returns the task's control and the short way to it, going back to its spot if it is not on the screen.
func (e *explorer) reach(t *task, at *spot) (adapters.Control, path, bool) {
	if _, shown := t.on(e.screen); !shown && !e.wary && len(e.history) < maxHistory {
		e.reopen(at)
	}
	if c, ok := t.on(e.screen); ok && (!e.wary || at.AfterRisk) && len(e.history) <= maxHistory {
		return c, slices.Clip(at.Way), true
	}
	e.board()
	first := t.Way
	for i, way := range at.ways()[first:] {
		// What a page does by a timer after it has loaded has been seen. A fault is confirmed with the whole wait.
		hasty := slices.Clone(way)
		hasty[0].known = e.board().Loaded[way[0].Value.Text()]
		for i := range hasty[1:] {
			hasty[i].routine = true
		}
		result, reached := e.follow(hasty)
		if e.raise(result.Suspects, true); !reached {
			continue
		}
		e.survey(way)
		if c, ok := t.on(e.screen); ok {
			e.board()
			t.Way = first + i
			return c, slices.Clip(way), true
		}
	}
	return adapters.Control{}, nil, false
}

// retry takes a way from a fresh start, and follows up whatever that shows.
func (e *explorer) retry(way path) {
	result, reached := e.follow(way)
	doubted := e.raise(result.Suspects, true)
	if reached {
		e.survey(way)
	}
	e.confirm(doubted, way)
}
