// Package audit is the audit: it tries every distinct control of an app, with no model, and lets the session judge
// what follows.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	usualPages   = 25
	usualActions = 300
	// maxHistory is how many steps are taken before the app is opened afresh, which bounds a repro.
	maxHistory = 60
	// maxLogins bounds how often a persona signs in again, as an app may send it to the login page for good.
	maxLogins = 3
)

type explorer struct {
	s           tab
	deadline    time.Time
	agenda      agenda
	doubts      doubts
	stalls      stalls
	wall        wall
	atlas       atlas
	experiments experiments
	// visits holds how the first page of each route was seen, in the order found.
	visits []visit

	screen Screen
	// history is all that has been done since the app was last opened afresh.
	history path
	// wary is set once something risky has been done, or a held write has spoiled the page. Until a fresh start, only what it brought up is tried.
	wary    bool
	actions int
	// varied is the step after which a screen was last checked in other surroundings.
	varied     int
	confirming bool
	logins     int
	screens    map[string]bool
	// loaded holds how each address has looked once it had loaded with no fault.
	loaded map[string]string
	notes  []string
	// outages counts the times that the app's server has stopped, as far as they have been dealt with.
	outages int
	// stopped is why the audit cannot go on.
	stopped *run.Ending
}

// Audit explores the run's app for at most the time that is left. Running out of budget is a natural end.
func Audit(r *session.Run, left time.Duration) run.Ending {
	s := newTab(r.Main())
	e := &explorer{s: s, deadline: time.Now().Add(left - min(left/4, 25*time.Second)), screens: map[string]bool{}, loaded: map[string]string{}}
	e.agenda, e.experiments, e.doubts.missed = newAgenda(s), newExperiments(), map[string]int{}
	e.history = path{opening(s.Start)}
	e.stalls.byChannel = map[string]map[string]bool{}
	e.guarded("the first screen", func() { e.survey(e.history) })
	// A page that was open before we came has sockets and workers that we do not see.
	e.wary = s.Attached() && s.holds()
	for e.stopped == nil {
		next := e.agenda.next(e.screen, e.wary || len(e.history) > maxHistory)
		// A page's experiments come before its links.
		experiments := len(e.experiments.queue) > 0 && (next == nil || rank(next) == leaves)
		if next == nil && !experiments {
			break
		}
		if why := e.spent(); why != "" {
			e.note("it stopped early: " + why)
			break
		}
		if experiments {
			next = &task{}
			e.guarded("an experiment", e.experiment)
		} else if !e.guarded(tree.Label(next.control.Node), func() { e.try(next) }) {
			next.done = false
			next.skip("not finished, as uidebug has a bug")
		}
		e.afterOutage(next)
		e.doubts.settle(e.s)
		e.cover()
	}
	e.guarded("the pages with their reads failed", e.injectFaults)
	e.guarded("the pages with nobody signed in", e.revisitSignedOut)
	e.cover(e.atlas.draw(e.s, e.agenda.tasks)...)
	return *cmp.Or(e.stopped, &run.Ending{})
}

// afterOutage waits for a server that has stopped during a task, and has the task tried once more.
func (e *explorer) afterOutage(t *task) {
	if e.s.Monitor.Outages() == e.outages || e.stopped != nil {
		return
	}
	e.outages, e.screen, e.wary = e.s.Monitor.Outages(), Screen{}, true
	if err := e.s.Monitor.AwaitServer(e.s.Context()); err != nil {
		e.stopped = &run.Ending{Reason: finding.TargetError, Why: err.Error()}
	}
	e.note("the app's server stopped answering for a while")
	if t.done, t.left = false, ""; t.interrupted {
		t.skip(stopsServer)
	}
	t.retried, t.interrupted = true, true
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

func (e *explorer) spent() string {
	if most := cmp.Or(e.s.Settings.Audit.MaxActions, usualActions); e.actions >= most {
		return fmt.Sprintf("it used its %d actions (audit.maxActions)", most)
	}
	if time.Now().After(e.deadline) {
		return "it ran out of time (timeout)"
	}
	return ""
}

func (e *explorer) note(line string) {
	if !slices.Contains(e.notes, line) && len(e.notes) < maxListed {
		e.notes = append(e.notes, line)
	}
}

// cover records how far the audit has come. Only the last record has the map.
func (e *explorer) cover(places ...finding.Place) {
	coverage := e.agenda.coverage()
	coverage.Map = places
	if coverage.Blind = cmp.Or(e.agenda.blind(), e.stalls.blind()); e.s.Spec.As == "" {
		coverage.Blind = cmp.Or(coverage.Blind, e.wall.blind())
	}
	coverage.Screens, coverage.Left = len(e.screens), slices.Concat(e.notes, e.doubts.unconfirmed(), coverage.Left, e.experiments.lines())
	e.s.cover(coverage)
}

// failed reports whether there was an error, and stops the audit if it is one that nothing can follow.
func (e *explorer) failed(err error) bool {
	if errors.Is(err, adapters.ErrLost) || e.s.Context().Err() != nil {
		e.stopped = &run.Ending{Reason: finding.TargetError, Why: fmt.Sprint(cmp.Or(err, e.s.Context().Err()))}
	}
	return err != nil
}

// survey looks at the screen, and puts its new controls on the agenda. way is the short way that led to it.
func (e *explorer) survey(way path) {
	var err error
	if e.screen, err = e.s.survey(); e.failed(err) || e.screen.URL == "" {
		return
	}
	// What a mock has made of a page is checked, and not explored.
	if slices.ContainsFunc(e.history, func(p Probe) bool { return p.Stages() }) {
		return
	}
	e.noteVisit()
	if e.atlas.see(e.s, e.screen, way) {
		e.vary()
	}
	e.agenda.add(e.screen, way, e.history, e.wary)
	e.wall.see(e.screen, way)
	if id := screenID(e.screen); !e.screens[id] {
		e.stalls.fed = e.stalls.fed || e.s.fedByWrites()
		if e.screens[id] = true; looks(e.s.Run) {
			if err := e.s.glance(); e.failed(err) && e.stopped == nil {
				e.stopped = &run.Ending{Reason: finding.ModelError, Why: err.Error()}
			}
		}
	}
}

// vary checks a new screen in other surroundings. A page may draw its controls anew for those.
func (e *explorer) vary() {
	e.varied = e.s.Steps()
	e.failed(e.s.Exclusively(func(ctx context.Context) (err error) {
		if e.s.Vary(ctx) {
			e.screen, err = e.s.read(ctx)
		}
		return err
	}))
}

// try operates one control.
func (e *explorer) try(t *task) {
	// A link is followed again after a move, as it is after each fresh start, since pages lie behind it.
	if !t.retried && e.s.Attempt(t.key+t.option+t.stage) && !navigates(t.control) {
		t.skip("tried before the run lost its worker")
		return
	}
	c, ok := e.reach(t)
	if !ok {
		t.skip(notFound)
		return
	}
	t.done = true
	e.actions++
	way := slices.Clip(t.way)
	var suspects []finding.Finding
	var last Probed
	var held []string
	e.s.followedHeld()
	heldBefore := len(e.s.guard.State().Held) > 0
	before, probes := e.screen, probesOf(c, e.screen, t.option, nil)
	var results []Probed
	for _, p := range probes {
		p.Credentials = nearCredentials(e.s, c, e.screen)
		if p.Verb == "open" {
			p.Link = e.s.identify(*p.Link)
		}
		last = e.take(p)
		p.Ref, results = 0, append(results, last)
		way, suspects, held = append(way, p), append(suspects, last.Suspects...), append(held, last.Held...)
	}
	// In this state something is in the way, such as a menu. Where the control was first seen, it may not be.
	if last.Err != nil && len(suspects) == 0 && e.stopped == nil {
		if t.done = false; t.retried || len(e.history) <= len(way) {
			t.skip(notOperated)
		}
		t.retried, e.screen = true, Screen{}
		return
	}
	history, excused := e.history, e.s.followedHeld()
	// A link's page may load by writes, which are sent on a visit that nothing else has come before.
	arrived := len(held) > 0 && navigates(c) && e.s.isAt(c.Address)
	if arrived || !last.Stalled && !excused {
		held = nil
	}
	e.stalls.note(c, held, last.Effect)
	if dead := slices.IndexFunc(suspects, rules.DeadControl.Made); dead >= 0 {
		why := "it has worked, and may have nothing left to do"
		if t.repeats == 0 {
			why = e.whyIdle(c)
		}
		if why != "" {
			e.s.excuse(suspects[dead], why)
			e.survey(way)
			return
		}
	}
	doubted := e.doubts.raise(e.s, suspects, false)
	switch {
	case arrived:
		e.retry(path{opening(c.Address)})
	case last.Effect || len(doubted) == 0:
		if e.survey(way); e.s.holds() && e.screen.URL != "" {
			trial := e.s.trial(c, before, e.screen, probes, results)
			trial.Drifted = textfmt.Digest(before.Content()) != t.content
			e.experiments.consult(t, trial)
			e.agenda.goOn(t, c, before, e.screen, way, e.history)
		}
	}
	t.series.opened(e.screen)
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
		varied := e.varied == e.s.Steps()
		result, _ := e.follow(way)
		e.doubts.raise(e.s, result.Suspects, true)
		if e.survey(way); varied {
			e.vary()
		}
	}
}

// leaveField takes the focus from a field that has just been filled, and sees whether the text stays.
func (e *explorer) leaveField(t *task, way path) {
	if now, ok := t.on(e.screen); !ok || now.Role != "textbox" || now.Value == "" || !now.Focused || e.wary || e.stopped != nil {
		return
	}
	tab := Probe{Step: steps.Step{Verb: "press", Value: steps.Literal("Tab")}, MadeUp: true, Credentials: way[len(way)-1].Credentials}
	way = append(slices.Clip(way), tab)
	if doubted := e.doubts.raise(e.s, e.take(tab).Suspects, false); len(doubted) > 0 {
		e.confirm(doubted, way, e.history)
	} else {
		e.survey(way)
	}
}
