package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/replay"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

const (
	// idleDelay is how long after a call the screen is examined, so that a caller who goes straight on does not wait.
	idleDelay = 200 * time.Millisecond
	// A spinner, and a blank page, are faults once they have lasted this long with no request in flight.
	stuckAfter  = 5 * time.Second
	blankAfter  = 2500 * time.Millisecond
	lastingPoll = 150 * time.Millisecond
	// maxPortraits bounds the pictures that one look at a screen may spend on contrast.
	maxPortraits = 20
	examineTries = 4
)

// screens is what the page checks have seen.
type screens struct {
	// stale is set when the screen may have changed since it was examined.
	stale bool
	idle  *time.Timer
	// cleared holds the flaws that the pixels did not bear out, and swept the screens that have been tried at all widths.
	cleared, swept map[string]bool
	// lasting holds, by ref, when each wait on this screen was first seen.
	lasting map[int]time.Time
	// below is a spinner that is out of view.
	below []adapters.Node
	// A verification passes over the known faults, watches one ref, and must hear of a failure to examine.
	known   map[string]bool
	watch   int
	failure error
}

// examineWhenIdle has the screen examined once nobody is using the session. The turn is held.
func (s *Session) examineWhenIdle() {
	if s.screens.idle != nil {
		s.screens.idle.Stop()
	}
	if !s.screens.stale && len(s.screens.lasting) == 0 || s.finished {
		return
	}
	delay := idleDelay
	if !s.screens.stale {
		delay = time.Second
	}
	s.screens.idle = time.AfterFunc(delay, func() {
		s.turn.Lock()
		defer s.turn.Unlock()
		if s.driving.Err() == nil && s.waiting.Load() == 0 {
			// The run's end waits for this, since a look that is broken off would let a faulty screen pass.
			s.examine(s.holding)
			s.examineWhenIdle()
		}
	})
}

// examine runs the page checks on the screen as it is.
func (s *Session) examine(ctx context.Context) {
	defer s.contain("one screen")
	s.screens.stale = false
	was := s.screens.lasting
	s.screens.lasting = map[int]time.Time{}
	target, ok := s.target.(adapters.Examiner)
	h := s.watch.happened()
	if !ok || s.paused || s.watch.onErrorPage() {
		return
	}
	began := time.Now()
	seen, err := s.insist(ctx, target, adapters.Scope{Breakpoints: s.Spec.Widths != "", Watch: s.screens.watch})
	defer func() { s.screens.stale = s.screens.stale || ctx.Err() != nil }()
	if !s.Spec.Verifies {
		defer s.explainNew(ctx)
	}
	if err != nil {
		s.screens.failure = err
		s.Log("the screen could not be examined: %v", err)
		return
	}
	s.Log("examined the screen in %d ms", time.Since(began).Milliseconds())
	if seen.BuildError != "" {
		s.watch.overlaid(seen.BuildError)
	}
	portraits := 0
	for _, flaw := range seen.Flaws {
		f := s.findingOf(flaw)
		switch {
		case s.screens.cleared[f.ID], h.hung != "" && flaw.Lasting:
		// A wait for an answer that we are holding back is no fault, and is not worth a mention once we have given it.
		case flaw.Lasting && s.guard.Waiting(), s.ledger.Excuse(f):
		case s.screens.known[f.ID] && !flaw.Watched:
		case s.ledger.Knows(f):
			s.stamp(&f)
			s.ledger.Recount(f)
		case flaw.Lasting && !s.hasLasted(flaw, was):
		case s.waiting.Load() > 0:
			s.screens.stale = true
		case portraits >= maxPortraits && flaw.Ink != nil && !flaw.Watched:
		default:
			portraits++
			s.reportFlaw(ctx, target, flaw, f)
		}
	}
	if screen := urls.Route(s.ledger.Now().URL) + " " + seen.Dialog; s.Spec.Widths != "" && !s.screens.swept[screen] {
		s.screens.swept[screen] = true
		_ = s.touch(ctx, writes.Touch{Step: s.steps, Action: "trying other widths", Link: true})
		s.sweep(ctx, target, seen.Breakpoints)
	}
}

// insist examines the screen, and again if it was on its way to the next. One that stays unchecked is put on record,
// so that the run cannot pass on it.
func (s *Session) insist(ctx context.Context, target adapters.Examiner, scope adapters.Scope) (*adapters.Examination, error) {
	for try := 1; ; try++ {
		seen, err := target.Examine(ctx, scope)
		var dialog *adapters.DialogError
		if err == nil || errors.As(err, &dialog) || errors.Is(err, adapters.ErrLost) || s.watch.happened().hung != "" || adapters.Sleep(ctx, lastingPoll) != nil {
			return seen, err
		}
		if try == examineTries {
			s.journal.Add(journal.Entry{Unchecked: textfmt.Clip(textfmt.Line(s.Secrets.Text(s.ledger.Now().URL+": "+err.Error())), 400)})
			return nil, err
		}
	}
}

func (s *Session) findingOf(flaw adapters.Flaw) finding.Finding {
	for _, text := range []*string{&flaw.Node.Name, &flaw.Node.Text, &flaw.Other} {
		*text = s.Secrets.Known(*text)
	}
	return s.app.Flaw(flaw)
}

// hasLasted notes a wait, and reports whether it has gone on for too long.
func (s *Session) hasLasted(flaw adapters.Flaw, was map[int]time.Time) bool {
	// A spinner below the fold may be waiting to be scrolled to, as at the end of a feed.
	if box := flaw.Node.Box; flaw.Rule == finding.StuckLoading && !s.Spec.Verifies && s.sight.shown != nil && box.Y > s.sight.shown.Viewport.H {
		s.screens.below = append(s.screens.below[:0], flaw.Node)
		return false
	}
	since, known := was[flaw.Node.Ref]
	if !known {
		since = time.Now()
	}
	limit := map[string]time.Duration{finding.StuckLoading: stuckAfter, finding.BlankPage: blankAfter}[flaw.Rule]
	sent, _ := s.book.Since(0)
	if slices.ContainsFunc(sent, func(x adapters.Exchange) bool {
		return !rules.MayStayOpen(x) && (!x.Done || x.Started.After(since))
	}) {
		limit = rules.NeverAnswers
	}
	if time.Since(since) < limit {
		s.screens.lasting[flaw.Node.Ref] = since
		return false
	}
	return true
}

// outwait examines the screen until each wait on it has ended or become a finding.
func (s *Session) outwait(ctx context.Context) {
	if s.screens.stale {
		s.examine(ctx)
	}
	for deadline := time.Now().Add(2 * rules.NeverAnswers); len(s.screens.lasting) > 0 && time.Now().Before(deadline) && adapters.Sleep(ctx, lastingPoll) == nil; {
		s.examine(ctx)
	}
}

// reportFlaw takes a flaw's picture, and makes it a finding unless the picture says otherwise.
func (s *Session) reportFlaw(ctx context.Context, target adapters.Examiner, flaw adapters.Flaw, f finding.Finding) {
	// A wait that an error has already explained is not a second fault.
	if flaw.Lasting && s.ledger.Aggravate(s.watch.happened().fault, f) {
		s.screens.cleared[f.ID] = true
		return
	}
	if page := s.sight.shown; page != nil && flaw.Node.Box.Y > page.Viewport.H {
		_ = s.touch(ctx, writes.Touch{Step: s.steps, Action: "scrolling down", Link: true})
	}
	portrait, picture := portraitOf(ctx, target, flaw.Node.Ref)
	if flaw.Ink != nil && (portrait == nil || !rules.Contrast(&f, *flaw.Ink, portrait, picture)) {
		if s.screens.cleared[f.ID] = portrait != nil; portrait == nil && flaw.Watched {
			s.screens.failure = errors.New("its picture could not be taken")
		}
		return
	}
	if picture != nil {
		if flaw.Rule == finding.BlankPage {
			portrait.Box = adapters.Rect{W: portrait.Width, H: portrait.Width}
		}
		f.Screenshot = s.saveCrop(f, picture, portrait.Box, portrait.Width)
	}
	s.stamp(&f)
	s.ledger.Enter(f)
}

// stamp notes when a page check saw f. Its repro is the flow so far, and then the steps that it has of its own.
func (s *Session) stamp(f *finding.Finding) {
	own := f.Repro
	s.ledger.Now().Stamp(f)
	f.Repro = s.repro(own...)
}

func portraitOf(ctx context.Context, target adapters.Examiner, ref int) (*adapters.Portrait, image.Image) {
	portrait, err := target.Portrait(ctx, ref)
	if err != nil {
		return nil, nil
	}
	picture, _ := jpeg.Decode(bytes.NewReader(portrait.Data))
	return portrait, picture
}

// saveCrop stores the part of a picture around a box, which is marked, and returns its key.
func (s *Session) saveCrop(f finding.Finding, picture image.Image, b adapters.Rect, w float64) string {
	key := fmt.Sprintf("%s/%03d-%s-%s.jpg", evidence.Screenshots, s.steps, f.Rule, f.ID)
	if s.Folder.Put(key, replay.Crop(picture, adapters.Rect{X: b.X / w, Y: b.Y / w, W: b.W / w, H: b.H / w})) != nil {
		return ""
	}
	return key
}
