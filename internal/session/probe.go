package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/journal"
	"github.com/uidebug/uidebug/internal/plain"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/steps"
)

// This file is what the explorer may ask of a session.

// Probe is one of the explorer's steps.
type Probe struct {
	steps.Step
	// Ref, if set, is the element that the step's locator means on the page in hand.
	Ref int
	// Risky marks a control whose name reads as destructive or costly, and MadeUp one that sends input that we invented.
	Risky, MadeUp bool
	// Link is set if an open step stands in for a click on it.
	Link *adapters.Node
}

// Probed is what came of a probe.
type Probed struct {
	Err    error
	Effect bool
	// Suspects are the faults that it seems to show. They are not findings until they are passed to Confirm.
	Suspects []finding.Finding
	// Held lists the writes that have been held back since the last Restart.
	Held []string
}

// Screen is the app as the explorer finds it.
type Screen struct {
	URL      string
	Controls []adapters.Control
}

func (s *Session) exclusively(f func(context.Context) error) error {
	s.turn.Lock()
	defer s.turn.Unlock()
	if why := s.watch.lostWhy(); why != "" {
		return fmt.Errorf("%w: %s", adapters.ErrLost, why)
	}
	if err := s.driving.Err(); err != nil {
		return err
	}
	return f(s.driving)
}

// Start is the address that the run began at.
func (s *Session) Start() string { return s.start }

// Try takes one step, and dismisses whatever it asks.
func (s *Session) Try(p Probe) (result Probed) {
	result.Err = s.exclusively(func(ctx context.Context) (err error) {
		s.prepare(p)
		result.Suspects = s.ledger.Trial(func() {
			m := s.probing(p, run.ByExplorer)
			err = m.take(ctx)
			result.Effect = m.outcome.Effect
			for range 5 {
				if page, _ := s.target.Snapshot(ctx, adapters.Query{Header: true}); page == nil || page.Dialog == nil {
					break
				}
				_ = s.probing(Probe{Step: steps.Step{Verb: "dialog", Option: "dismiss"}}, run.ByExplorer).take(ctx)
			}
			s.watch.awaitAnswers(ctx)
			s.explainNew(ctx)
		})
		if result.Held = s.writes.list(); len(result.Held) > 0 {
			result.Suspects = nil
		}
		s.watch.takeNews()
		return err
	})
	return result
}

// prepare makes the audit's next step a safe one.
func (s *Session) prepare(p Probe) {
	if !s.Settings.Audit.Writes && p.Verb != "open" && s.can(adapters.CanHold) {
		hold := holdRemote
		if p.Risky {
			hold = holdAll
		}
		s.writes.arm(hold)
	}
	if p.Verb == "fill" {
		s.watch.invent(p.Value.Text())
	}
	if p.Risky {
		s.marks.risky = append(s.marks.risky, len(s.flow))
	}
	if p.MadeUp {
		s.marks.madeUp = append(s.marks.madeUp, len(s.flow))
	}
}

func (s *Session) probing(p Probe, by run.Author) *move {
	s.steps++
	m := s.newMove(p.Step, by, s.steps)
	m.expected = happenings{link: p.Link, madeUp: p.MadeUp}
	if p.Risky && s.Spec.Mode == run.Audit && !s.MayRisk() {
		m.do = func(*move, context.Context) error {
			return errors.New("it reads as destructive, and this target's writes cannot be held back")
		}
	}
	if p.Ref != 0 {
		m.step.Target, m.named = &steps.Locator{Ref: p.Ref}, true
	}
	return m
}

// Restart forgets what the explorer has done to the app, as far as the browser holds it. An open step must follow.
func (s *Session) Restart(address string) error {
	return s.exclusively(func(ctx context.Context) error {
		if !s.Spec.Verifies {
			s.explainNew(ctx)
		}
		s.watch.muted.Store(true)
		defer s.watch.muted.Store(false)
		var actions []adapters.Action
		if !s.Attached() {
			actions = append(actions, adapters.Action{Verb: adapters.Tidy})
		}
		// Opening a fragment of the page in hand would not load it anew. And a page may still have a write to send.
		if s.Settings.Adapter == "browser" && (strings.Contains(address, "#") || s.writes.holding() == holdAll) {
			actions = append(actions, adapters.Action{Verb: adapters.Open, Text: "about:blank", Hold: s.writes.holding()})
		}
		// Where someone is signed in, the browser's state is what keeps them so.
		if s.Spec.As == "" && s.Settings.Profile == "" && !s.Attached() {
			actions = slices.Insert(actions, 0, adapters.Action{Verb: adapters.Forget, Text: s.app.Origin})
		}
		for _, action := range actions {
			if _, err := s.target.Act(ctx, action); errors.Is(err, adapters.ErrLost) {
				return err
			}
		}
		s.writes.reset()
		s.flow, s.marks = nil, marks{}
		return nil
	})
}

// SignInAgain signs the run's persona in if the app has sent the window to its login page, and reports whether it did.
func (s *Session) SignInAgain(from string) (again bool, err error) {
	persona, _ := s.Settings.Persona(s.Spec.As)
	login, _ := s.address(persona.Path)
	if s.Spec.As == "" || routeOf(from) == routeOf(login) || routeOf(s.ledger.Now().URL) != routeOf(login) {
		return false, nil
	}
	return true, s.exclusively(func(ctx context.Context) error {
		s.confined.Store(false)
		defer s.confined.Store(true)
		s.writes.reset()
		if err := s.signIn(ctx); err != nil {
			return fmt.Errorf("the app signed %q out, and signing in again failed: %w", s.Spec.As, err)
		}
		return nil
	})
}

// Survey runs the page checks, waits out whatever is loading, and lists the controls.
func (s *Session) Survey() (screen Screen, err error) {
	err = s.exclusively(func(ctx context.Context) error {
		target, err := extra[adapters.Examiner](s, "be audited")
		if err != nil {
			return err
		}
		s.screens.below = nil
		s.outwait(ctx)
		for _, n := range slices.Clone(s.screens.below) {
			if _, err := s.target.Act(ctx, adapters.Action{Verb: adapters.Scroll, Option: "to", Ref: n.Ref, Hold: s.writes.holding()}); err == nil {
				s.screens.stale = true
				s.outwait(ctx)
			}
		}
		page, err := s.target.Snapshot(ctx, adapters.Query{Header: true})
		if err != nil || s.watch.onErrorPage() {
			return err
		}
		screen.URL = page.URL
		screen.Controls, err = target.Controls(ctx)
		for i := range screen.Controls {
			s.conceal(&screen.Controls[i].Node)
		}
		return err
	})
	return screen, err
}

// Identify returns a node of the screen in hand with all that is known of it.
func (s *Session) Identify(n adapters.Node) *adapters.Node {
	_ = s.exclusively(func(ctx context.Context) error {
		found, err := s.view(ctx, adapters.Query{Find: &adapters.Find{Ref: n.Ref}})
		if err == nil && len(found.Nodes) == 1 {
			n = found.Nodes[0]
		}
		return err
	})
	return &n
}

// Knows reports whether a suspect is already a finding, or one that the config silences.
func (s *Session) Knows(f finding.Finding) bool { return s.ledger.Knows(f) }

// LongWinded reports whether a page check has just found something by a way of more than this many steps.
func (s *Session) LongWinded(steps int) bool {
	return slices.ContainsFunc(s.ledger.All(), func(f finding.Finding) bool {
		return f.Clues.Flaw != nil && !f.Clues.Flaw.Lasting && f.Step == s.ledger.Now().Step && len(f.Repro) > steps+1
	})
}

// Confirm makes a finding of a suspect.
func (s *Session) Confirm(f finding.Finding) { s.ledger.Enter(f) }

// Cover records how much of the app has been seen.
func (s *Session) Cover(c finding.Coverage) {
	for i, line := range c.Left {
		c.Left[i] = plain.Clip(plain.Line(s.Secrets.Text(line)), 300)
	}
	s.journal.Add(journal.Entry{Coverage: &c})
}
