package verify

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const howToSend = "to send it, on data that you can lose, verify with --writes (over MCP, writes: true)"

func result(verdict, format string, args ...any) finding.Result {
	return finding.Result{Verdict: verdict, Reasons: []string{textfmt.Clip(textfmt.Line(fmt.Sprintf(format, args...)), 700)}}
}

func passed(format string, args ...any) finding.Result {
	return result(finding.VerifiedPass, format, args...)
}

func failed(format string, args ...any) finding.Result {
	return result(finding.VerifiedFail, format, args...)
}

func inconclusive(format string, args ...any) finding.Result {
	return result(finding.Inconclusive, format, args...)
}

func gone(f finding.Finding) finding.Result {
	return inconclusive("the %s that was judged is gone, or cannot be told from another; removing it is no fix", nameOf(f))
}

func nameOf(f finding.Finding) string {
	if f.Element == nil || f.Element.Name == "" {
		return "element"
	}
	return f.Element.Role + " " + textfmt.Quote(textfmt.Clip(f.Element.Name, 60))
}

func isInspection(f finding.Finding) bool { return f.Recheck.Cause != "" }

// judge says whether the finding is sound now. Whether the app has changed is asked afterwards.
func (r *replay) judge(ctx context.Context) finding.Result {
	f := r.original
	decided := r.take(ctx)
	watch := 0
	if was := f.Recheck.Element; decided == nil && was != nil && r.element == nil && isAboutItsElement(f) {
		if r.element = r.reacquire(ctx, was); r.element != nil {
			watch = r.element.Node.Ref
		}
	}
	var err error
	if r.after, err = r.Settle(watch, f.URL); f.Rule == finding.UncaughtError {
		r.Overhear(false)
	}
	broken := slices.IndexFunc(r.after.Findings, func(g finding.Finding) bool { return g.Rule == finding.BuildError })
	switch again := slices.IndexFunc(r.after.Findings, r.isSame); {
	case again >= 0:
		if g := r.after.Findings[again]; g.Rule == f.Rule {
			r.again = g.ID
		}
		return failed("it still shows: %s", r.after.Findings[again].What())
	case ctx.Err() != nil:
		return inconclusive("the replay ran out of time")
	case broken >= 0:
		return inconclusive("%s", r.after.Findings[broken].What())
	case decided != nil:
		return *decided
	case err != nil:
		return inconclusive("the page could not be checked: %v", err)
	}
	if successor := slices.IndexFunc(r.after.Findings, r.succeeds); successor >= 0 {
		return failed("another fault has taken its place: %s", r.after.Findings[successor].What())
	}
	switch excused := slices.IndexFunc(r.after.Excused, r.isExcusedAgain); {
	case r.last.Err != nil:
		return inconclusive("the repro's last step failed: %v", r.last.Err)
	case excused >= 0 && r.after.Excused[excused].Clues.Excuse == finding.AfterHeldWrite:
		return inconclusive("it shows after a write that was held back, and may be owed to that; %s", howToSend)
	case excused >= 0:
		g := r.after.Excused[excused]
		return inconclusive("an excuse is no fix (%s): %s", g.Clues.Excuse, g.What())
	case r.untested() != "" && !f.Visual() && f.Rule != finding.BlockedControl:
		return inconclusive("a write was held back (%s), so what follows from it cannot be judged; %s", r.untested(), howToSend)
	case r.after.ErrorPage:
		return inconclusive("the window shows an error page")
	case !r.after.SamePage && !f.Recheck.Acted && !isInspection(f) && f.Rule != finding.FailedCheck && f.Rule != finding.BrokenLink:
		return inconclusive("the repro now ends on another page than the one where the fault showed")
	case isAboutItsElement(f):
		return r.judgeElement()
	case f.Rule == finding.DeadControl || f.Rule == finding.BlockedControl:
		return r.judgeControl()
	// Such a finding need not be new, since look-alikes share one.
	case f.Recheck.Acted && r.last.Dead:
		return failed("another fault has taken its place: the %s now does nothing", nameOf(f))
	case r.lacksProof() != nil:
		return *r.lacksProof()
	case f.Rule == finding.BrokenLink && r.element != nil && (!r.element.Node.Control || r.element.Node.Role == "link" && r.element.Node.Href == ""):
		return inconclusive("the %s now leads nowhere; emptying it is no fix", nameOf(f))
	case f.Rule == finding.LostInput && r.element != nil && r.element.Node.Editable && r.losesOnLeaving():
		return failed("the %s loses its text when it loses the focus", nameOf(f))
	}
	return r.judgePlace()
}

// isAboutItsElement reports whether a finding is sound only if its own element is there at the end of the repro.
func isAboutItsElement(f finding.Finding) bool {
	return isInspection(f) || f.Recheck.Element != nil && (f.Visual() || f.Rule == finding.BadValue || f.Rule == finding.BrokenImage) ||
		f.Rule == finding.BlockedControl && !f.Recheck.Acted
}

var requestOf = regexp.MustCompile(`^(\S+ [^\s?]+)\S*( \(\w+\))?.*`)

// isSame reports whether g is the finding again, or its rule on its element, or the same request failing in another way.
func (r *replay) isSame(g finding.Finding) bool {
	f := r.original
	switch {
	case g.ID == f.ID:
		return true
	// An error that is now caught and logged still happens.
	case f.Rule == finding.UncaughtError && g.Rule == finding.ConsoleError:
		_, message, _ := strings.Cut(f.Detail, ": ")
		return message != "" && strings.Contains(g.Detail, strings.Split(message, "; then: ")[0])
	case g.Rule != f.Rule || isInspection(f):
		return false
	case g.Clues.Flaw != nil:
		return g.Clues.Flaw.Watched || g.Clues.Flaw.Lasting
	case f.Rule == finding.FailedRequest:
		// A finding from a release that did not name the operation stands for any.
		now, was := requestOf.FindStringSubmatch(g.Detail), requestOf.FindStringSubmatch(f.Detail)
		return now != nil && was != nil && now[1] == was[1] && (was[2] == "" || now[2] == was[2])
	}
	return f.Rule == finding.BuildError || r.isOnElement(g)
}

func (r *replay) isOnElement(g finding.Finding) bool {
	return r.element != nil && g.Element != nil && g.Element.Node != nil && g.Element.Node.Ref == r.element.Node.Ref
}

var hidesContent = []string{finding.ClippedText, finding.Overflow, finding.TextOverlap}

// succeeds reports whether g is a new fault in the old one's place.
func (r *replay) succeeds(g finding.Finding) bool {
	f := r.original
	switch {
	case !r.isNew(g) || g.Severity == finding.Low:
		return false
	case g.Clues.Flaw != nil:
		return g.Clues.Flaw.Watched && (slices.Contains(hidesContent, f.Rule) && slices.Contains(hidesContent, g.Rule) || g.Severity == finding.High)
	// What used to write the broken value now writes nothing.
	case f.Rule == finding.BadValue:
		return g.Step == r.last.Number && g.Rule == finding.DeadControl
	case f.Recheck.Acted:
		return g.Step == r.last.Number && (g.Severity == finding.High || g.Rule == finding.BrokenLink || g.Rule == f.Rule)
	}
	return g.Step == r.last.Number && g.Rule == f.Rule && !isState(f) && f.Rule != finding.BrokenImage
}

func (r *replay) losesOnLeaving() bool {
	r.Repeat(session.Probe{Step: steps.Step{Verb: "press", Value: steps.Literal("Tab")}})
	now := r.Reacquire(*r.original.Recheck.Element)
	return now != nil && now.Node.Value == ""
}

func (r *replay) judgeControl() finding.Result {
	if r.Attached() && r.original.Rule == finding.BlockedControl {
		if r.element = r.Reacquire(*r.original.Recheck.Element); r.element == nil {
			return gone(r.original)
		}
		return r.reach()
	}
	if !r.last.Effect {
		return failed("the %s does nothing when it is used", nameOf(r.original))
	}
	if r.last.Unseen && r.original.Rule == finding.DeadControl {
		return inconclusive("the %s now does something, but nothing that a user could perceive", nameOf(r.original))
	}
	return passed("the %s now responds", nameOf(r.original))
}

// reach says whether a pointer can now reach the element.
func (r *replay) reach() finding.Result {
	was := r.original.Recheck.Cause
	seen, err := r.Reach(r.element.Node.Ref, !r.Attached() && was != adapters.CauseOffscreen)
	switch {
	case err != nil:
		return inconclusive("it could not be inspected: %v", err)
	case seen.Cause == adapters.CauseNone && was == adapters.CauseNone:
		return inconclusive("a pointer could already reach it when it was inspected, so there was nothing to fix")
	case seen.Cause == adapters.CauseNone && seen.Node.Text != "" && r.LooksBlank(seen.Node.Ref):
		return inconclusive("a pointer reaches it, but nothing of it can be seen: something is still painted over it")
	case seen.Cause == adapters.CauseNone:
		return passed("a pointer now reaches %.0f%% of the %s", 100*seen.Reachable, nameOf(r.original))
	case seen.Cause != was && slices.Contains([]string{adapters.CauseHidden, adapters.CauseZeroSize, adapters.CauseDisabled, adapters.CauseOffscreen}, seen.Cause):
		return inconclusive("it is now %s, which is no fix: %s", seen.Cause, seen.Explanation)
	}
	return failed("a pointer cannot reach it (%s): %s", seen.Cause, seen.Explanation)
}

func (r *replay) judgeElement() finding.Result {
	f := r.original
	if r.element == nil {
		return gone(f)
	}
	if f.Rule == finding.BlockedControl {
		return r.reach()
	}
	// Settling may have taken a while, and the page may have drawn the element anew.
	now := r.Reacquire(*f.Recheck.Element)
	hadContent := f.Recheck.Element.Tag == "img" || slices.Contains([]string{finding.BadValue, finding.LowContrast, finding.ClippedText, finding.TextOverlap}, f.Rule) ||
		f.Rule == finding.Overflow && f.Recheck.Element.Label != ""
	switch {
	case now == nil:
		return gone(f)
	case now.Node.Hidden || now.Unseen || now.Node.Inert:
		return inconclusive("the %s can no longer be seen; hiding it is no fix", nameOf(f))
	case now.Content == 0 && hadContent && (f.Rule != finding.BadValue || !now.Node.Editable):
		return inconclusive("the %s now shows nothing; emptying it is no fix", nameOf(f))
	case now.Node.Disabled && (f.Rule == finding.LowContrast || f.Rule == finding.SmallTarget):
		return inconclusive("the %s is now disabled, which exempts it and is no fix", nameOf(f))
	case now.Beyond && f.Rule == finding.Overflow:
		return failed("the %s still reaches past the side of the window, where it is now cut off", nameOf(f))
	}
	return r.judgeWidths()
}

var widthPattern = regexp.MustCompile(`\d+`)

// judgeWidths checks the other ends of the ranges of widths at which the fault showed.
func (r *replay) judgeWidths() finding.Result {
	f := r.original
	_, height, _ := steps.ParseViewport(r.Header.Viewport)
	for _, width := range widthPattern.FindAllString(f.Widths, 20) {
		resize, err := steps.Parse(fmt.Sprintf("viewport %sx%d", width, height), 1)
		if err == nil {
			err = r.Repeat(session.Probe{Step: resize[0]}).Err
		}
		if err == nil {
			r.after, err = r.Settle(r.element.Node.Ref, f.URL)
		}
		if err != nil {
			return inconclusive("it could not be checked at %s px: %v", width, err)
		}
		if i := slices.IndexFunc(r.after.Findings, r.isSame); i >= 0 {
			return failed("it still shows at %s px: %s", width, r.after.Findings[i].What())
		}
	}
	return passed("%s no longer fires on the %s", f.Rule, nameOf(f))
}

// judgePlace is for a fault that happens, and has no element that could be looked at: the page must have content.
func (r *replay) judgePlace() finding.Result {
	f := r.original
	place, least := adapters.Identity{Tag: "body"}, 0
	if f.Recheck.Place != nil {
		place, least = *f.Recheck.Place, f.Recheck.PlaceContent
	}
	blank := slices.ContainsFunc(r.after.Findings, func(g finding.Finding) bool {
		return g.Rule == finding.BlankPage || g.Rule == finding.StuckLoading
	})
	if now := r.Reacquire(place); now == nil || now.Node.Hidden && place.Tag != "body" || now.Content <= least || blank {
		return inconclusive("the place where the fault showed has no content now")
	}
	if f.Rule == finding.FailedCheck {
		return passed("%s now holds", f.Repro[len(f.Repro)-1])
	}
	return passed("every step ran, the page has content, and %s no longer fires", f.Rule)
}
