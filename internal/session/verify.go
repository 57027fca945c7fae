package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/digests"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is what a verification may ask of a session.

// Attached reports whether the target is someone's own, which a verification must neither reload nor resize.
func (s *Session) Attached() bool { return !s.Settings.Restartable() }

// Afresh forgets what has been found and done. The page checks pass over the known faults. On a managed target an open
// step must follow.
func (s *Session) Afresh(address string, known map[string]bool) error {
	if !s.Attached() {
		if err := s.Restart(address); err != nil {
			return err
		}
	}
	return s.exclusively(func(ctx context.Context) (err error) {
		s.watch.with(func() {
			if s.watch.hmr.Errors, s.watch.logged, s.watch.thrown = nil, nil, nil; !s.Attached() {
				s.watch.served = digests.Log{}
			}
		})
		if s.resized && !s.Attached() {
			width, height, _ := steps.ParseViewport(s.Header.Viewport)
			_, err = s.target.Act(ctx, adapters.Action{Verb: adapters.Resize, Width: width, Height: height})
		}
		s.ledger.Forget()
		s.ledger.Excused()
		clear(s.screens.cleared)
		clear(s.responsive)
		s.screens.known, s.screens.lasting, s.resized = known, nil, false
		return err
	})
}

// Repeated is what came of a step that was taken again.
type Repeated struct {
	Number int
	Err    error
	// Dead is set if a control owed a response and gave none, and Unseen if a user could not perceive the effect.
	Effect, Dead, Unseen bool
	// Later is the longest timer that it left running.
	Later time.Duration
	// Faulty is set if Err has a finding of its own, and Slip if it says nothing about the app.
	Faulty, Slip bool
	// Down is set if the app's server did not answer.
	Down bool
}

// Repeat takes one step of a repro. An audit's step is as safe as it was in the audit.
func (s *Session) Repeat(p Probe) (result Repeated) {
	result.Err = s.exclusively(func(ctx context.Context) error {
		m := s.probing(p, run.ByVerifier)
		err := m.take(ctx)
		m.answerHeld(ctx)
		s.watch.takeNews()
		s.resized = s.resized || p.Verb == "viewport"
		result = Repeated{Number: m.number, Effect: m.outcome.Effect, Dead: m.dead != "", Faulty: errors.As(err, new(faultError)), Slip: err != nil && isSlip(err)}
		result.Unseen, result.Later = m.outcome.Unseen, m.outcome.Later
		if result.Down = errors.As(err, new(adapters.DownError)); err != nil {
			return errors.New(m.note)
		}
		return nil
	})
	return result
}

// Outwait lets some time pass, and reports whether the screen has changed by then.
func (s *Session) Outwait(d time.Duration) (changed bool) {
	_ = s.exclusively(func(ctx context.Context) error {
		before := s.screen(ctx)
		err := adapters.Sleep(ctx, d)
		s.sight.current = nil
		changed = err == nil && s.screen(ctx) != before
		return err
	})
	return changed
}

// Overhear has the errors that are thrown from now on listed in the Aftermath, even those that the app catches.
func (s *Session) Overhear(on bool) {
	_ = s.exclusively(func(ctx context.Context) (err error) {
		if s.Settings.Adapter == "browser" || s.Settings.Adapter == "electron" {
			_, err = s.target.Act(ctx, adapters.Action{Verb: adapters.Overhear, Option: map[bool]string{false: "off"}[on]})
		}
		return err
	})
}

// Reacquire finds an element again, or returns nil.
func (s *Session) Reacquire(was adapters.Identity) (found *adapters.Reacquired) {
	_ = s.exclusively(func(ctx context.Context) error {
		target, err := s.inspector()
		if err == nil {
			found, err = target.Reacquire(ctx, was)
		}
		return err
	})
	return found
}

// Reach says whether a pointer can reach an element. With scroll, one that is out of view is first brought in.
func (s *Session) Reach(ref int, scroll bool) (seen *adapters.Inspection, err error) {
	err = s.exclusively(func(ctx context.Context) error {
		target, err := s.inspector()
		if err == nil {
			seen, err = target.Inspect(ctx, ref)
		}
		if err == nil && scroll && seen.Cause != adapters.CauseNone {
			if err = s.scrollTo(ctx, ref); err == nil {
				seen, err = target.Inspect(ctx, ref)
			}
		}
		return err
	})
	return seen, err
}

// LooksBlank reports whether an element's part of the screen is all one colour.
func (s *Session) LooksBlank(ref int) (blank bool) {
	_ = s.exclusively(func(ctx context.Context) error {
		target, err := extra[adapters.Examiner](s, "take a picture")
		if err == nil {
			blank = rules.IsBlank(portraitOf(ctx, target, ref))
		}
		return err
	})
	return blank
}

// Aftermath is how the app stands after a repro.
type Aftermath struct {
	Findings, Excused []finding.Finding
	// Thrown holds the errors that were overheard, and Requests what the last step sent.
	Thrown   []string
	Requests []adapters.Exchange
	// SamePage is set if the window is on the page that was asked about, and ErrorPage if it shows a failed request.
	SamePage, ErrorPage bool
}

// Settle waits for what is still going on, and runs the page checks. Those of watch, a ref, are marked.
func (s *Session) Settle(watch int, page string) (a Aftermath, err error) {
	err = s.exclusively(func(ctx context.Context) error {
		now, err := s.target.Snapshot(ctx, adapters.Query{Header: true})
		if err == nil && now.Dialog != nil && !s.Attached() {
			_, err = s.target.Act(ctx, adapters.Action{Verb: adapters.AnswerDialog, Option: "dismiss"})
		}
		if err != nil {
			return err
		}
		s.watch.awaitAnswers(ctx)
		s.screens.watch, s.screens.stale, s.screens.failure = watch, true, nil
		s.outwait(ctx)
		a = Aftermath{Findings: s.ledger.All(), Excused: s.ledger.Excused(), SamePage: urls.RoutePath(now.URL) == urls.RoutePath(page), ErrorPage: s.watch.onErrorPage()}
		s.watch.with(func() { a.Thrown = slices.Clone(s.watch.thrown) })
		a.Requests, _ = s.book.Since(s.lastAction)
		a.Requests = slices.DeleteFunc(slices.Clone(a.Requests), s.app.OnlyCounts)
		return errors.Join(s.screens.failure, ctx.Err())
	})
	return a, err
}

// News explains and returns the findings that pass the test and that the config does not silence.
func (s *Session) News(test func(finding.Finding) bool) (news []finding.Finding) {
	_ = s.exclusively(func(ctx context.Context) error {
		for _, f := range s.ledger.All() {
			if !test(f) || policy.Silenced(s.Settings.Ignore, f) {
				s.ledger.Remove(f.ID)
			}
		}
		s.explainNew(ctx)
		news = slices.Clone(s.ledger.All())
		return nil
	})
	for i := range news {
		news[i].Screenshot = s.Folder.Path(news[i].Screenshot)
	}
	return news
}

// Held names the writes for the app's own data that have been held back since Afresh.
func (s *Session) Held() []string { return s.heldOnTheWay() }

// Address is that of the page in hand.
func (s *Session) Address() string { return s.ledger.Now().URL }

// Abandon interrupts what the session is doing, for good.
func (s *Session) Abandon() { s.stopDriving() }

// Lost reports whether nothing more can be done in the session.
func (s *Session) Lost() bool { return s.driving.Err() != nil || s.watch.lostWhy() != "" }

// Park leaves the app, so that it does nothing while the browser is kept.
func (s *Session) Park() error { return s.Restart("#") }

// Change names something that the app serves differently from when before had this many entries, or returns "".
func (s *Session) Change(before []string, count int) (name string) {
	s.watch.with(func() { name = s.watch.served.Change(before, count) })
	return name
}
