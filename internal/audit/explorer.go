// Package audit is the audit: it tries every distinct control of an app, with no model, and lets the session judge
// what follows.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

const (
	// maxHistory is how many steps are taken before the app is opened afresh, which bounds a repro.
	maxHistory = 60
	// maxLogins bounds how often a persona signs in again, as an app may send it to the login page for good.
	maxLogins = 3
)

// explorer works one tab.
type explorer struct {
	s    tab
	crew *crew
	// at is the page that it is at work on, and busy is set while it finds jobs. The other tabs read both, in their turns.
	at   string
	busy bool

	screen Screen
	// history is all that has been done since the app was last opened afresh, and wrote is set if that sent a write.
	history path
	wrote   bool
	// wary is set once something risky has been done, or a held write has spoiled the page. Until a fresh start, only what it brought up is tried.
	wary bool
	// varied is the step after which a screen was last checked in other surroundings.
	varied     int
	confirming bool
	slow       []timed
	logins     int
	// outages counts the times that the app's server has stopped, as far as they have been dealt with.
	outages int
	// stopped is why the audit cannot go on, or else signedOut or outOfTime.
	stopped *run.Ending
}

// signedOut stops one of the further tabs. It does not sign in, since that might end the main tab's session in turn.
var signedOut = new(run.Ending)

// outOfTime stops a tab in the middle of a job, which is left as not begun.
var outOfTime = new(run.Ending)

// board returns what the tabs share, once it is this one's turn. That lasts until it next uses its browser.
func (e *explorer) board() *board {
	e.s.clock.await()
	return e.crew.board
}

// attend does a task, and notes what became of it.
func (e *explorer) attend(t *task) {
	left := "not finished, as uidebug has a bug"
	e.guarded(tree.Label(t.Control.Node), func() { left = e.try(t) })
	interrupted := e.afterOutage()
	e.board()
	switch t.taken = false; {
	case interrupted && t.Interrupted:
		t.skip(stopsServer)
	case interrupted:
		t.Retried, t.Interrupted = true, true
	case e.stopped == signedOut, e.stopped == outOfTime && left != "":
	case left == tryAgain:
		t.Retried = true
	default:
		t.Done, t.Left = left == "", left
	}
}

// afterOutage waits for a server that has stopped during a job, and reports whether one has.
func (e *explorer) afterOutage() bool {
	if e.s.Monitor.Outages() == e.outages || e.stopped != nil {
		return false
	}
	e.outages, e.screen, e.wary = e.s.Monitor.Outages(), Screen{}, true
	if err := e.s.Monitor.AwaitServer(e.s.Context()); err != nil {
		e.stopped = &run.Ending{Reason: finding.TargetError, Why: err.Error()}
	}
	e.board().note("the app's server stopped answering for a while")
	return true
}

// guarded runs a part of the audit, and reports whether it ended. One that panics is a gap in the run, and the rest goes on.
func (e *explorer) guarded(what string, part func()) (ended bool) {
	defer func() {
		if fault := recover(); fault != nil {
			e.s.Gap(what, fault)
			e.screen, e.wary = Screen{}, true
		}
	}()
	part()
	return true
}

// failed reports whether there was an error, and stops the audit if it is one that nothing can follow.
func (e *explorer) failed(err error) bool {
	if errors.Is(err, adapters.ErrLost) || e.s.Context().Err() != nil {
		e.stopped = cmp.Or(e.s.Monitor.Ending(), &run.Ending{Reason: finding.TargetError, Why: fmt.Sprint(cmp.Or(err, e.s.Context().Err()))})
	}
	return err != nil
}

// survey looks at the screen, and puts its new controls on the agenda. way is the short way that led to it.
func (e *explorer) survey(way path) { e.surveyAfter(way, nil) }

// surveyAfter is survey with the opener of what is new on the screen.
func (e *explorer) surveyAfter(way path, opener *task) {
	var err error
	before := e.screen
	if e.screen, err = e.s.survey(); e.failed(err) || e.screen.URL == "" {
		return
	}
	// A form may lead to a page that links lead to as well, and going back there then needs no second write.
	last := way[len(way)-1]
	moved := len(way) > 1 && before.URL != "" && urls.RoutePath(before.URL) != urls.RoutePath(e.screen.URL)
	if last.Led == "" && (last.Link != nil || moved && e.board().Agenda.Known[e.screen.URL]) {
		last.Led = e.screen.URL
		way = append(slices.Clip(way[:len(way)-1]), last)
	}
	// The same controls in another language are no new ground.
	if translated(before, e.screen) {
		e.wary = true
		return
	}
	// What a mock has made of a page is checked, and not explored.
	if slices.ContainsFunc(e.history, func(p Probe) bool { return p.Stages() }) {
		return
	}
	e.noteVisit()
	focus := e.crew.focus()
	if !focus.passesBy(e.screen.URL) {
		e.noteUnloaded(way)
	}
	place := e.board().Atlas.see(e.s, e.screen, way)
	if place && !focus.passesBy(e.screen.URL) {
		e.vary()
	}
	b := e.board()
	at := e.spot(way)
	at.Opener = opener
	b.Agenda.carryOver(before, e.screen)
	b.Agenda.add(e.s, e.screen, at)
	focus.draw(&b.Agenda, e.screen, at)
	b.Wall.see(e.screen, way)
	if place || !b.Screens[screenID(e.screen)] {
		e.noteWay(at, place)
	}
	if id := screenID(e.screen); !b.Screens[id] {
		b.Stalls.Fed = b.Stalls.Fed || e.s.fedByWrites()
		if b.Screens[id] = true; looks(e.s.Run) {
			if err := e.s.glance(); e.failed(err) && e.stopped == nil {
				e.stopped = &run.Ending{Reason: finding.ModelError, Why: err.Error()}
			}
		}
	}
}

// spot is where the explorer stands.
func (e *explorer) spot(way path) *spot {
	return &spot{Page: e.screen.URL, Way: way, History: e.history, Place: placeOf(e.screen), Content: textfmt.Digest(e.screen.Content()), AfterRisk: e.wary, Wrote: e.wrote}
}

// vary checks a new screen in other surroundings. A page may draw its controls anew for those.
func (e *explorer) vary() {
	e.varied = e.s.LastStep()
	e.s.clock.spend(varyTicks)
	e.failed(e.s.Exclusively(func(ctx context.Context) (err error) {
		if e.s.Vary(ctx) {
			e.screen, err = e.s.read(ctx)
		}
		return err
	}))
}

// try operates one control. It returns why that was not done, or "".
func (e *explorer) try(t *task) (left string) {
	// A link is followed again after a move, as it is after each fresh start, since pages lie behind it.
	key := t.Key + t.Option + t.Stage
	if e.s.HasWritten(key) && !navigates(t.Control) {
		return cutShort
	}
	from := e.board().Agenda.spotOf(t)
	c, way, ok := e.reach(t, from)
	if !ok {
		return notFound
	}
	var suspects []finding.Finding
	var last Probed
	var held []string
	e.s.followedHeld()
	heldBefore := len(e.s.guard.State().Held) > 0
	before, probes := e.screen, probesOf(c, e.screen, t.Option, nil)
	var results []Probed
	e.s.guard.trying.Store(&key)
	for _, p := range probes {
		p.Credentials = nearCredentials(e.s, c, e.screen)
		if p.Verb == "open" {
			p.Link = e.s.identify(*p.Link)
		}
		last = e.take(p)
		p.Ref, results = 0, append(results, last)
		way, suspects, held = append(way, p), append(suspects, last.Suspects...), append(held, last.Held...)
	}
	e.s.guard.trying.Store(nil)
	// What a button has brought up may well lie over it.
	if i := slices.IndexFunc(suspects, rules.BlockedControl.Made); i >= 0 && t.Repeats > 0 {
		e.s.excuse(suspects[i], "it is under what it has brought up")
		return ""
	}
	// In this state something is in the way, such as a menu. Where the control was first seen, it may not be.
	if last.Err != nil && len(suspects) == 0 && e.stopped == nil {
		if e.screen = (Screen{}); t.Retried || len(e.history) <= len(way) {
			return notOperated
		}
		return tryAgain
	}
	history, excused := e.history, e.s.followedHeld()
	// A link's page may load by writes, which are sent on a visit that nothing else has come before.
	arrived := len(held) > 0 && navigates(c) && e.s.isAt(c.Address)
	if arrived || !last.Stalled && !excused {
		held = nil
	}
	defer func() { e.board().Stalls.note(c, held, last.Effect) }()
	if dead := slices.IndexFunc(suspects, rules.DeadControl.Made); dead >= 0 {
		why := "it has worked, and may have nothing left to do"
		if t.Repeats == 0 {
			why = e.whyIdle(c)
		}
		if why != "" {
			e.s.excuse(suspects[dead], why)
			e.survey(way)
			return ""
		}
	}
	doubted := e.raise(suspects, false)
	// A page that has failed for the router would only fail again by itself.
	if navigates(c) && slices.ContainsFunc(suspects, func(f finding.Finding) bool { return rules.IsError(f) && f.Severity != finding.Low }) {
		e.board().Loads.Known[loadKey(c.Address)] = true
	}
	switch {
	case arrived:
		e.retry(path{opening(c.Address)})
	case last.Effect || len(doubted) == 0:
		var opener *task
		if len(probes) == 1 && !c.Editable && c.Type != "select" && !navigates(c) && len(last.Sent) == 0 && t.Stage == "" {
			opener = &task{Key: t.Key, Control: c}
		}
		if e.surveyAfter(way, opener); e.s.holds() && e.screen.URL != "" {
			trial := e.s.trial(c, before, e.screen, probes, results)
			trial.Drifted = textfmt.Digest(before.Content()) != from.Content
			b := e.board()
			b.Experiments.consult(&b.Agenda, t, trial)
			b.Agenda.goOn(t, c, before, e.screen, e.spot(way))
		}
	}
	e.board().Agenda.Series[t.Series].opened(e.screen)
	if len(suspects) == 0 && !excused {
		e.leaveField(t, way)
	}
	// What an earlier control's write excused may be this one's own fault.
	if heldBefore && !arrived && excused {
		e.retry(way)
	}
	if len(doubted) > 0 {
		e.confirm(doubted, way, history)
	} else if e.s.longWinded(len(way)) {
		// What the short way shows too gets that as its repro.
		varied := e.varied == e.s.LastStep()
		result, _ := e.follow(way)
		e.raise(result.Suspects, true)
		if e.survey(way); varied {
			e.vary()
		}
	}
	return ""
}

// leaveField takes the focus from a field that has just been filled, and sees whether the text stays.
func (e *explorer) leaveField(t *task, way path) {
	if now, ok := t.on(e.screen); !ok || now.Role != "textbox" || now.Value == "" || !now.Focused || e.wary || e.stopped != nil {
		return
	}
	tab := Probe{Step: steps.Step{Verb: "press", Value: steps.Literal("Tab")}, MadeUp: true, Credentials: way[len(way)-1].Credentials}
	way = append(slices.Clip(way), tab)
	if doubted := e.raise(e.take(tab).Suspects, false); len(doubted) > 0 {
		e.confirm(doubted, way, e.history)
	} else {
		e.survey(way)
	}
}
