package session

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/awake"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

const (
	// idleDelay is how long after a call the screen is examined, so that a caller who goes straight on does not wait.
	idleDelay   = 200 * time.Millisecond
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
	// slowOn is the address at which the checks last took too long for a reply to wait for them.
	slowOn string
	// cleared holds the flaws that the pixels did not bear out.
	cleared map[string]bool
	// lasting holds, by ref, when each wait on this screen was first seen.
	lasting map[int]time.Time
	// forPhones and dark say what else the screen has been made for.
	forPhones, dark bool
	// below holds the spinners that are out of view.
	below []adapters.Node
	// A verification passes over the known faults, watches one ref, and must hear of a failure to examine.
	known   map[string]bool
	watch   int
	failure error
	// relation is the kind of relation of the watched element that a verification is about, if any.
	relation string
}

// examineWhenIdle has the screen examined once nobody is using the tab. The turn is held.
func (t *Tab) examineWhenIdle() {
	if t.screens.idle != nil {
		t.screens.idle.Stop()
	}
	if !t.screens.stale && len(t.screens.lasting) == 0 || t.finished {
		return
	}
	delay := idleDelay
	if !t.screens.stale {
		delay = time.Second
	}
	t.screens.idle = time.AfterFunc(delay, func() {
		t.turn.Lock()
		defer t.turn.Unlock()
		if t.driving.Err() == nil && t.waiting.Load() == 0 {
			// The run's end waits for this, since a look that is broken off would let a faulty screen pass.
			t.examine(t.holding)
			t.examineWhenIdle()
		}
	})
}

// quickChecks is how long the page checks may take for a reply to wait for them.
const quickChecks = 250 * time.Millisecond

// examineNow checks a screen that has changed before the reply that tells of it, unless its page is too large for that.
func (t *Tab) examineNow(ctx context.Context) {
	if t.screens.stale && !t.finished && t.screens.slowOn != urls.Route(t.Ledger.Now().URL) {
		t.examine(ctx)
	}
}

// examine runs the page checks on the screen as it is.
func (t *Tab) examine(ctx context.Context) {
	defer t.contain("one screen")
	t.screens.stale = false
	was := t.screens.lasting
	t.screens.lasting, t.screens.below = map[int]time.Time{}, nil
	h := t.Monitor.Happened()
	if t.paused || t.Monitor.OnErrorPage() {
		return
	}
	began := time.Now()
	seen, err := t.insist(ctx, adapters.Scope{Breakpoints: t.Spec.Widths != "" || t.Plan.Varies, Watch: t.screens.watch, Relations: t.screens.relation != ""})
	defer func() { t.screens.stale = t.screens.stale || ctx.Err() != nil }()
	if !t.Plan.Rechecks {
		defer t.Explain(ctx)
	}
	if err != nil {
		t.screens.failure = err
		t.Log("the screen could not be examined: %v", err)
		return
	}
	t.Log("examined the screen in %d ms", time.Since(began).Milliseconds())
	if t.screens.slowOn = ""; time.Since(began) > quickChecks && !seen.Small {
		t.screens.slowOn = urls.Route(t.Ledger.Now().URL)
	}
	if seen.BuildError != "" {
		t.Monitor.Overlaid(seen.BuildError)
	}
	t.screens.forPhones, t.screens.dark = slices.ContainsFunc(seen.Breakpoints, func(width int) bool { return width > phoneWidth && width <= tabletWidth }), seen.Dark
	if seen.AsksLogin {
		t.Monitor.LoginShown()
	}
	portraits := 0
	for _, flaw := range seen.Flaws {
		f := t.findingOf(flaw)
		switch {
		case t.screens.cleared[f.ID], h.Hung != "" && flaw.Lasting:
		case flaw.Relation != nil && (!flaw.Watched || flaw.Relation.Kind != t.screens.relation):
		// To spin or to fade while we hold back an answer is no fault, and is not worth a mention once we have given it.
		case (flaw.Lasting || flaw.Ink != nil && flaw.Ink.Color[3] < 1) && t.Guard.Waiting(), t.Ledger.Excuse(f):
		case t.screens.known[f.ID] && !flaw.Watched, t.recounted(f):
		case flaw.Lasting && !t.hasLasted(flaw, was):
		case t.waiting.Load() > 0:
			t.screens.stale = true
		default:
			t.enterFlaw(ctx, flaw, f, &portraits)
		}
	}
	if screen := urls.Route(t.Ledger.Now().URL) + " " + seen.Dialog; t.Spec.Widths != "" {
		if _, swept := t.swept.LoadOrStore(screen, true); !swept {
			_ = t.Guard.Touches(ctx, "trying other widths")
			t.sweep(ctx, seen.Breakpoints)
		}
	}
}

// recounted reports whether f is already a finding, and notes that it has been seen again if so.
func (t *Tab) recounted(f finding.Finding) bool {
	known := t.Ledger.Knows(f)
	if known {
		t.stamp(&f)
		t.Ledger.Recount(f)
	}
	return known
}

// enterFlaw reports a new flaw, or only lists it if it is one too many. portraits counts the pictures of this look at the screen.
func (t *Tab) enterFlaw(ctx context.Context, flaw adapters.Flaw, f finding.Finding, portraits *int) {
	if !flaw.Surplus && (*portraits < maxPortraits || flaw.Ink == nil || flaw.Watched) {
		*portraits++
		t.reportFlaw(ctx, flaw, f)
	} else if confirm := rules.Of(f.Rule).Screen.Confirm; confirm == nil || confirm(&f, flaw, nil, nil) {
		t.Ledger.Unlist(f)
	}
}

// insist examines the screen, and again if it was on its way to the next. One that stays unchecked is put on record,
// so that the run cannot pass on it.
func (t *Tab) insist(ctx context.Context, scope adapters.Scope) (*adapters.Examination, error) {
	for try := 1; ; try++ {
		seen, err := rules.Examine(ctx, t.Target, scope)
		var dialog *adapters.DialogError
		if err == nil || errors.As(err, &dialog) || errors.Is(err, adapters.ErrLost) || t.Monitor.Happened().Hung != "" || adapters.Sleep(ctx, lastingPoll) != nil {
			return seen, err
		}
		if try == examineTries {
			t.Journal.Add(journal.Entry{Unchecked: textfmt.Clip(textfmt.Line(t.Secrets.Text(t.Ledger.Now().URL+": "+err.Error())), 400)})
			return nil, err
		}
	}
}

func (t *Tab) findingOf(flaw adapters.Flaw) finding.Finding {
	for _, text := range []*string{&flaw.Node.Name, &flaw.Node.Text, &flaw.Other} {
		*text = t.Secrets.Known(*text)
	}
	return t.App.Flaw(flaw)
}

// hasLasted notes a wait, and reports whether it has gone on for too long.
func (t *Tab) hasLasted(flaw adapters.Flaw, was map[int]time.Time) bool {
	// A spinner below the fold may be waiting to be scrolled to, as at the end of a feed.
	if box := flaw.Node.Box; flaw.Place != nil && !t.Plan.Rechecks && t.sight.shown != nil && box.Y > t.sight.shown.Viewport.H {
		t.screens.below = append(t.screens.below, flaw.Node)
		return false
	}
	since, known := was[flaw.Node.Ref]
	if !known {
		since = time.Now()
	}
	limit := rules.Of(flaw.Rule).Screen.Lasts
	sent, _ := t.Book.Since(0)
	if slices.ContainsFunc(sent, func(x adapters.Exchange) bool {
		return !rules.MayStayOpen(x) && (!x.Done || x.Started.After(since))
	}) {
		limit = rules.NeverAnswers
	}
	if awake.Since(since) < limit {
		t.screens.lasting[flaw.Node.Ref] = since
		return false
	}
	return true
}

// Outwait makes sure that the screen has been checked, and that each wait on it, in view or below, has ended or become a finding.
func (t *Tab) Outwait(ctx context.Context) {
	t.outwait(ctx)
	below := t.screens.below
	t.screens.below = nil
	for _, n := range below[:min(len(below), 3)] {
		if t.ScrollTo(ctx, n.Ref) == nil {
			t.screens.stale = true
			t.outwait(ctx)
		}
	}
}

// Recheck checks the screen anew. The flaws of watch, a ref, are marked.
func (t *Tab) Recheck(ctx context.Context, watch int) error {
	t.screens.watch, t.screens.stale, t.screens.failure = watch, true, nil
	t.outwait(ctx)
	return errors.Join(t.screens.failure, ctx.Err())
}

// WatchRelation has the checks also report a relation of this kind that the watched element breaks. "" is none.
func (t *Tab) WatchRelation(kind string) { t.screens.relation = kind }

// ScrollTo brings an element into view, which may make the page send something.
func (t *Tab) ScrollTo(ctx context.Context, ref int) error {
	err := t.Guard.Touches(ctx, "scrolling down")
	if err == nil {
		_, err = t.Target.Act(ctx, adapters.Action{Verb: adapters.Scroll, Option: "to", Ref: ref})
		t.AnswerHeld(ctx)
	}
	return err
}

// outwait examines the screen until each wait on it has ended or become a finding.
func (t *Tab) outwait(ctx context.Context) {
	if t.screens.stale {
		t.examine(ctx)
	}
	for deadline := time.Now().Add(2 * rules.NeverAnswers); len(t.screens.lasting) > 0 && time.Now().Before(deadline) && adapters.Sleep(ctx, lastingPoll) == nil; {
		t.examine(ctx)
	}
}

// reportFlaw takes a flaw's picture, and makes it a finding unless the picture says otherwise.
func (t *Tab) reportFlaw(ctx context.Context, flaw adapters.Flaw, f finding.Finding) {
	// A wait that an error has already explained is not a second fault.
	if flaw.Lasting && t.Ledger.Aggravate(t.Monitor.Happened().Fault, f) {
		t.screens.cleared[f.ID] = true
		return
	}
	if page := t.sight.shown; page != nil && flaw.Node.Box.Y > page.Viewport.H {
		_ = t.Guard.Touches(ctx, "scrolling down")
	}
	portrait, picture := t.Portrait(ctx, flaw.Node.Ref)
	if confirm := rules.Of(f.Rule).Screen.Confirm; confirm != nil && (portrait == nil || !confirm(&f, flaw, portrait, picture)) {
		if t.screens.cleared[f.ID] = portrait != nil; portrait == nil && flaw.Watched {
			t.screens.failure = errors.New("its picture could not be taken")
		}
		return
	}
	if picture != nil {
		if f.Clues.Nowhere != "" {
			portrait.Box = adapters.Rect{W: portrait.Width, H: portrait.Width}
		}
		f.Screenshot = t.saveCrop(f.Rule+"-"+f.ID, picture, portrait)
	}
	t.stamp(&f)
	t.Ledger.Enter(f)
}

// stamp notes when a page check saw f. Its repro is the flow so far, and then the steps that it has of its own.
func (t *Tab) stamp(f *finding.Finding) {
	own := f.Repro
	t.Ledger.Now().Stamp(f)
	f.Repro = t.repro(own...)
}
