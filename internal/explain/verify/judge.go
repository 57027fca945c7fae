package verify

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/urls"
)

const howToSend = "to send it, on data that you can lose, verify with --writes (over MCP, writes: true)"

func isInspection(f finding.Finding) bool { return f.Recheck.Cause != "" }

// isAboutItsElement reports whether the finding is sound only if its own element is there at the end of the repro.
func (r *replay) isAboutItsElement() bool {
	f := r.original
	return isInspection(f) || f.Recheck.Element != nil && r.rule.Recheck.OnElement && !f.Recheck.Acted
}

// judge says whether the finding is sound now. Whether the app has changed is asked afterwards.
func (r *replay) judge(ctx context.Context) *finding.Result {
	f := r.original
	decided := r.take(ctx)
	if was := f.Recheck.Element; decided == nil && was != nil && r.isAboutItsElement() {
		r.element = r.reacquire(ctx, was)
	}
	page, err := r.settle(ctx)
	r.overhear(ctx, "off")
	if g := first(r.found, r.isSame); g != nil {
		if r.showed = true; g.Rule == f.Rule {
			r.again = g.ID
		}
		return finding.NotFixed("it still shows: %s", g.What())
	}
	blinding, successor := first(r.found, func(g finding.Finding) bool { return rules.Of(g.Rule).Blinds }), first(r.found, r.succeeds)
	switch excused := first(r.excused, r.isExcusedAgain); {
	case ctx.Err() != nil:
		return finding.Unproven("the replay ran out of time")
	case blinding != nil:
		return finding.Unproven("%s", blinding.What())
	case decided != nil:
		return decided
	case err != nil:
		return finding.Unproven("the page could not be checked: %v", err)
	case successor != nil:
		return finding.NotFixed("another fault has taken its place: %s", successor.What())
	case r.lastErr != nil:
		return finding.Unproven("the repro's last step failed: %s", r.last.Note)
	case excused != nil && excused.Clues.Excuse == finding.AfterHeldWrite:
		return finding.Unproven("it shows after a write that was held back, and may be owed to that; %s", howToSend)
	case excused != nil:
		return finding.Unproven("an excuse is no fix (%s): %s", excused.Clues.Excuse, excused.What())
	case r.untested() != "" && !f.Visual() && r.rule.Recheck.Before == nil:
		return finding.Unproven("a write was held back (%s), so what follows from it cannot be judged; %s", r.untested(), howToSend)
	case r.Monitor.OnErrorPage() && !r.rule.Recheck.MayRefuse:
		return finding.Unproven("the window shows an error page")
	case urls.RoutePath(page) != urls.RoutePath(f.URL) && !f.Recheck.Acted && !isInspection(f) && !r.rule.Recheck.MayLeave:
		return finding.Unproven("the repro now ends on another page than the one where the fault showed")
	}
	return r.prove(ctx)
}

// prove looks for what a pass needs beyond the fault's absence.
func (r *replay) prove(ctx context.Context) *finding.Result {
	f := r.original
	// Settling may have taken a while, and the page may have drawn the element anew.
	if f.Recheck.Element != nil && (r.isAboutItsElement() && r.element != nil || r.Attached() && r.rule.Recheck.OnElement) {
		r.element = r.findAgain(ctx, *f.Recheck.Element)
	}
	switch {
	case r.element == nil && (r.isAboutItsElement() || r.Attached() && r.rule.Recheck.OnElement && f.Recheck.Element != nil):
		return finding.Gone(f)
	// Such a finding need not be new, since look-alikes share one.
	case f.Recheck.Acted && r.last.Dead != "":
		return finding.NotFixed("another fault has taken its place: the %s now does nothing", f.Subject())
	case f.Recheck.Once:
		return finding.Unproven("it was not seen to show from a fresh start, so its absence proves nothing; restore the app's data, and find it again")
	}
	if r.rule.Recheck.Proof != nil {
		if decided := r.rule.Recheck.Proof(r.retrial(ctx)); decided != nil {
			return decided
		}
	}
	switch {
	case f.Recheck.Wrote && !r.Attached() && !r.isAboutItsElement() && !slices.ContainsFunc(r.Sent(), r.IsWrite):
		return finding.Unproven("the write that the last step used to send is no longer sent; dropping it is no fix")
	case !r.isAboutItsElement():
		return r.judgePlace(ctx)
	case r.element.Node.Hidden || r.element.Unseen || r.element.Node.Inert:
		return finding.Unproven("the %s can no longer be seen; hiding it is no fix", f.Subject())
	}
	return r.judgeWidths(ctx)
}

// retrial is the replay as a rule sees it.
func (r *replay) retrial(ctx context.Context) *rules.Retrial {
	return &rules.Retrial{
		Was: r.original, Element: r.element, Last: r.last.Outcome, Thrown: r.Monitor.Thrown(), AsItStands: r.Attached(),
		Requests: slices.DeleteFunc(slices.Clone(r.Sent()), r.App.OnlyCounts),
		Excused:  slices.DeleteFunc(slices.Clone(r.excused), func(g finding.Finding) bool { return g.Step != r.last.Number }),
		Reach:    func() *finding.Result { return r.reach(ctx) },
		Scene:    func() *rules.Scene { return audit.Look(ctx, r.Tab) },
		Press: func(key string) *adapters.Reacquired {
			_, _ = r.step(ctx, audit.Probe{Step: steps.Step{Verb: "press", Value: steps.Literal(key)}})
			return r.findAgain(ctx, *r.original.Recheck.Element)
		},
	}
}

// settle waits for what is still going on, runs the page checks, and returns the window's address.
func (r *replay) settle(ctx context.Context) (string, error) {
	now, err := r.Target.Snapshot(ctx, adapters.Query{Header: true})
	if err == nil && now.Dialog != nil && !r.Attached() {
		_, err = r.Target.Act(ctx, adapters.Action{Verb: adapters.AnswerDialog, Option: "dismiss"})
	}
	if err != nil {
		return "", err
	}
	r.Monitor.AwaitAnswers(ctx)
	watch := 0
	if r.element != nil && r.isAboutItsElement() {
		watch = r.element.Node.Ref
	}
	err = r.Recheck(ctx, watch)
	r.found, r.excused = r.Ledger.All(), r.Ledger.Excused()
	return now.URL, err
}

func first(findings []finding.Finding, test func(finding.Finding) bool) *finding.Finding {
	if i := slices.IndexFunc(findings, test); i >= 0 {
		return &findings[i]
	}
	return nil
}

// isSame reports whether g is the finding again, or its rule on its element, or what its rule takes for the same fault.
func (r *replay) isSame(g finding.Finding) bool {
	f := r.original
	switch same := r.rule.Recheck.Same; {
	case g.ID == f.ID, same != nil && same(f, g):
		return true
	case g.Rule != f.Rule || isInspection(f):
		return false
	case g.Clues.Flaw != nil:
		return g.Clues.Flaw.Watched || g.Clues.Flaw.Lasting
	}
	return (g.Clues.Request == nil || r.rule.Recheck.Same == nil) && r.element != nil && g.Element != nil && g.Element.Node != nil && g.Element.Node.Ref == r.element.Node.Ref
}

// isExcusedAgain reports whether an excused sighting is the finding.
func (r *replay) isExcusedAgain(g finding.Finding) bool {
	if g.Clues.Flaw != nil && !g.Clues.Flaw.Lasting {
		return g.Rule == r.original.Rule && g.Clues.Flaw.Watched && !r.rule.Recheck.HidesContent
	}
	return r.isSame(g)
}

// succeeds reports whether g is a new fault in the old one's place.
func (r *replay) succeeds(g finding.Finding) bool {
	f, recheck := r.original, r.rule.Recheck
	switch {
	case !r.isNew(g) || g.Severity == finding.Low || recheck.MayRefuse:
		return false
	case g.Clues.Flaw != nil:
		return g.Clues.Flaw.Watched && (recheck.HidesContent && rules.Of(g.Rule).Recheck.HidesContent || g.Severity == finding.High)
	case g.Step != r.last.Number:
		return false
	case recheck.Succeeds != nil:
		return recheck.Succeeds(f, g)
	case f.Recheck.Acted:
		return g.Severity == finding.High || g.Clues.Acted && g.Clues.Written || g.Rule == f.Rule
	}
	return g.Rule == f.Rule && !recheck.Standing
}

// reach says whether a pointer can now reach the element. One that is out of view is first brought in, if it may be.
func (r *replay) reach(ctx context.Context) *finding.Result {
	was, ref := r.original.Recheck.Cause, r.element.Node.Ref
	target, err := r.Inspector()
	var seen *adapters.Inspection
	if err == nil {
		seen, err = target.Inspect(ctx, ref)
	}
	if err == nil && seen.Cause != adapters.CauseNone && !r.Attached() && was != adapters.CauseOffscreen {
		if err = r.ScrollTo(ctx, ref); err == nil {
			seen, err = target.Inspect(ctx, ref)
		}
	}
	switch {
	case err != nil:
		return finding.Unproven("it could not be inspected: %v", err)
	case seen.Cause == adapters.CauseNone && was == adapters.CauseNone:
		return finding.Unproven("a pointer could already reach it when it was inspected, so there was nothing to fix")
	case seen.Cause == adapters.CauseNone && seen.Node.Text != "" && rules.IsBlank(r.Portrait(ctx, ref)):
		return finding.Unproven("a pointer reaches it, but nothing of it can be seen: something is still painted over it")
	case seen.Cause == adapters.CauseNone:
		return finding.Fixed("a pointer now reaches %.0f%% of the %s", 100*seen.Reachable, r.original.Subject())
	case seen.Cause != was && slices.Contains([]string{adapters.CauseHidden, adapters.CauseZeroSize, adapters.CauseDisabled, adapters.CauseOffscreen}, seen.Cause):
		return finding.Unproven("it is now %s, which is no fix: %s", seen.Cause, seen.Explanation)
	}
	return finding.NotFixed("a pointer cannot reach it (%s): %s", seen.Cause, seen.Explanation)
}

var widthPattern = regexp.MustCompile(`\d+`)

// judgeWidths checks the other ends of the ranges of widths at which the fault showed.
func (r *replay) judgeWidths(ctx context.Context) *finding.Result {
	f := r.original
	_, height, _ := steps.ParseViewport(r.Header.Viewport)
	for _, width := range widthPattern.FindAllString(f.Widths, 20) {
		resize, err := steps.Parse(fmt.Sprintf("viewport %sx%d", width, height), 1)
		if err == nil {
			_, err = r.step(ctx, audit.Probe{Step: resize[0]})
		}
		if err == nil {
			_, err = r.settle(ctx)
		}
		if err != nil {
			return finding.Unproven("it could not be checked at %s px: %v", width, err)
		}
		if g := first(r.found, r.isSame); g != nil {
			return finding.NotFixed("it still shows at %s px: %s", width, g.What())
		}
	}
	return finding.Fixed("%s no longer fires on the %s", f.Rule, f.Subject())
}

// judgePlace is for a fault that happens, and has no element that could be looked at: the page must have content.
func (r *replay) judgePlace(ctx context.Context) *finding.Result {
	f := r.original
	place, least := adapters.Identity{Tag: "body"}, 0
	if f.Recheck.Place != nil {
		place, least = *f.Recheck.Place, f.Recheck.PlaceContent
	}
	empty := slices.ContainsFunc(r.found, func(g finding.Finding) bool { return rules.Of(g.Rule).Recheck.Empties })
	if now := r.findAgain(ctx, place); now == nil || now.Node.Hidden && place.Tag != "body" || now.Content <= least || empty {
		return finding.Unproven("the place where the fault showed has no content now")
	}
	if r.rule.IsCheck || endsInCheck(f) {
		return finding.Fixed("%s now holds", f.Repro[len(f.Repro)-1])
	}
	return finding.Fixed("every step ran, the page has content, and %s no longer fires", f.Rule)
}
