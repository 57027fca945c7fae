package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is what the explorer may ask of a session.

// Probe is one of the explorer's steps.
type Probe struct {
	steps.Step
	// Ref, if set, is the element that the step's locator means on the page in hand.
	Ref int
	// Risky marks a control whose name reads as destructive or costly, and MadeUp one that sends input that we invented.
	Risky, MadeUp bool
	// Credentials marks a step after which no write is sent: one on a form that could change how the user signs in, or
	// the opening of an address with our own input in it.
	Credentials bool
	// Link is set if an open step stands in for a click on it.
	Link *adapters.Node
}

// Probed is what came of a probe.
type Probed struct {
	Err    error
	Effect bool
	// Suspects are the faults that it seems to show. They are not findings until they are passed to Confirm.
	Suspects []finding.Finding
	// Held lists the channels on which it set off a write for the app's own data that was held back.
	Held []string
	// Stalled is set if it showed nothing without those, or showed their failure. If not, they may only count clicks.
	Stalled bool
	// Spoiled is set if the page is no longer as a user would have it, because of a write that was held back or a script that was stopped.
	Spoiled bool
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
		first, before, from, wasUpset := s.steps+1, "", s.Address(), s.guard.State().Shaken
		if p.Verb != "open" && s.Holds() {
			before = s.screen(ctx)
		}
		dismiss := func() {
			_ = s.probing(Probe{Step: steps.Step{Verb: "dialog", Option: "dismiss"}}, run.ByExplorer).take(ctx)
		}
		finish := func() {
			s.dismissDialogs(ctx, dismiss)
			s.watch.awaitAnswers(ctx)
			s.explainNew(ctx)
		}
		result.Suspects = s.ledger.Trial(func() {
			m := s.probing(p, run.ByExplorer)
			err = m.take(ctx)
			if finish(); s.guard.Waiting() {
				unanswered := s.screen(ctx)
				m.answerHeld(ctx)
				finish()
				result.Stalled = unanswered == before || unanswered != s.screen(ctx)
				if s.camera.queue(m.shot()); !result.Stalled && !wasUpset && s.Address() == from && p.Verb != "open" {
					s.guard.Unmoved()
				}
			}
			result.Effect = m.outcome.Effect
		})
		if now := s.Address(); now != from && p.Verb != "open" && p.Link == nil && strings.Contains(now, "?") {
			s.shaped[s.onApp(now)] = true
		}
		state := s.guard.State()
		for _, h := range state.Held {
			if h.Step >= first && h.Matters {
				result.Held = append(result.Held, h.Channel)
			}
		}
		result.Spoiled = state.Upset || state.Locked || s.watch.stopped.Load()
		s.watch.takeNews()
		return err
	})
	return result
}

// dismissDialogs calls dismiss for each native dialog that is in the way.
func (s *Session) dismissDialogs(ctx context.Context, dismiss func()) {
	for range 5 {
		if page, _ := s.target.Snapshot(ctx, adapters.Query{Header: true}); page == nil || page.Dialog == nil {
			return
		}
		dismiss()
	}
}

// HasHeld reports whether a write has been held back since the last Restart.
func (s *Session) HasHeld() bool { return len(s.guard.State().Held) > 0 }

// FollowedHeld reports whether a fault has been excused by a held write since the last call, and is not known otherwise.
func (s *Session) FollowedHeld() bool {
	return slices.ContainsFunc(s.ledger.Excused(), func(f finding.Finding) bool { return f.Clues.Excuse == finding.AfterHeldWrite })
}

// Excuse lists a suspect that an experiment has cleared.
func (s *Session) Excuse(f finding.Finding, why string) {
	f.Clues.Excuse = why
	s.ledger.Excuse(f)
}

// prepare makes the audit's next step a safe one.
func (s *Session) prepare(ctx context.Context, p Probe, m *move) error {
	switch opens := p.Verb == "open" && len(s.flow) == 0; {
	case opens && !p.Credentials:
		s.guard.Begin(writes.Touch{Step: m.number, Action: m.caption(), Opens: s.onApp(p.Value.Text())})
		return nil
	case p.Verb == "dialog":
		return nil
	case !s.Holds() && !s.MayWrite() && p.Verb != "viewport":
		return errors.New("this target's writes cannot be held back, so its controls are pressed only with --writes")
	case !s.Holds() && p.Risky:
		return errors.New("it reads as destructive, and this target's writes cannot be held back")
	}
	return s.touch(ctx, writes.Touch{Step: m.number, Action: m.caption(), Link: p.Link != nil, Credentials: p.Credentials})
}

// scrollTo brings an element into view, which may make the page send something.
func (s *Session) scrollTo(ctx context.Context, ref int) error {
	err := s.touch(ctx, writes.Touch{Step: s.steps, Action: "scrolling down", Link: true})
	if err == nil {
		_, err = s.target.Act(ctx, adapters.Action{Verb: adapters.Scroll, Option: "to", Ref: ref})
		s.answerHeld(ctx)
	}
	return err
}

func (s *Session) probing(p Probe, by run.Author) *move {
	s.steps++
	audits := s.Spec.Mode == run.Audit
	if audits && p.Verb == "fill" && !p.Value.HasSecret() {
		s.watch.invent(p.Value.Text())
	}
	if audits && p.Verb == "open" && s.Holds() && !s.MayWrite() && s.carriesInput(p.Value.Text()) {
		p.Credentials = true
	}
	m := s.newMove(p.Step, by, s.steps)
	m.expected = happenings{link: p.Link, madeUp: p.MadeUp}
	for list, marked := range map[*[]int]bool{&s.marks.risky: p.Risky, &s.marks.madeUp: p.MadeUp, &s.marks.credentials: p.Credentials} {
		if marked && audits {
			*list = append(*list, len(s.flow))
		}
	}
	if do := m.do; audits {
		m.do = func(m *move, ctx context.Context) error {
			if err := m.retry(ctx, livePatience, func() error { return s.prepare(ctx, p, m) }); err != nil {
				return err
			}
			return do(m, ctx)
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
		s.camera.flush()
		s.flow, s.marks = nil, marks{}
		return s.leave(ctx, address)
	})
}

// SignInAgain signs the run's persona in if the app has sent the window to its login page, and reports whether it did.
func (s *Session) SignInAgain(from string) (again bool, err error) {
	persona, _ := s.Settings.Persona(s.Spec.As)
	login, _ := s.address(persona.Path)
	if s.Spec.As == "" || urls.Route(from) == urls.Route(login) || urls.Route(s.ledger.Now().URL) != urls.Route(login) {
		return false, nil
	}
	return true, s.exclusively(func(ctx context.Context) error {
		s.confined.Store(false)
		defer s.confined.Store(true)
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
			if s.scrollTo(ctx, n.Ref) == nil {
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
		s.conceal(len(screen.Controls), func(i int) *adapters.Node { return &screen.Controls[i].Node })
		return err
	})
	return screen, err
}

// IsAt reports whether the window shows the page at an address.
func (s *Session) IsAt(address string) bool {
	return urls.Route(s.ledger.Now().URL) == urls.Route(s.Secrets.Text(address))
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
		c.Left[i] = textfmt.Clip(textfmt.Line(s.Secrets.Text(line)), 300)
	}
	s.journal.Add(journal.Entry{Coverage: &c})
}
