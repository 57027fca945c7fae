package review

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/uidebug/uidebug/internal/explain/verify"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/verdict"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is which findings are new, and which are fixed. Two audits need not reach the same places, and two visits
// need not be shown the same things, so a finding that only one run made is replayed on the other's app.

func (v *review) sortFindings(ctx context.Context) {
	deadline, _ := ctx.Deadline()
	until := time.Now().Add(time.Until(deadline) / 2)
	head, base := v.head.doc, v.base.doc
	shared := *base
	shared.Bugs = slices.Clone(base.Bugs)
	if v.base.app != nil {
		untold, met := 0, map[string]bool{}
		doubted := slices.DeleteFunc(onlyIn(head, base), func(f finding.Finding) bool { return head.Mode != string(run.Audit) && !v.mayRetake(f.Repro) })
		for i, f := range doubted {
			tried := true
			if !met[f.ID] {
				met[f.ID], _, tried = v.base.app.replay(ctx, head, f, until, doubted[i+1:]...)
				// One visit shows the other faults of its page too.
				for _, g := range v.base.app.found() {
					met[g.ID] = true
				}
			}
			switch {
			case met[f.ID]:
				shared.Bugs = append(shared.Bugs, f)
			case !tried:
				untold++
			}
		}
		if untold > 0 {
			v.note("There was no time to replay %s on the base, so they count as new; raise the timeout", textfmt.Count(untold, "finding"))
		}
		if head.Writes {
			v.note("The base is sent no write, so a fault that follows one counts as new, and the two apps' data may differ; a --baseline from an audit with --writes has those faults")
		}
	}
	v.result.Known = verdict.Known(&shared, v.Spec.Rolling)
	unproven := 0
	for _, f := range onlyIn(base, head) {
		if v.isFixed(ctx, f, until) {
			v.result.Base.Fixed = append(v.result.Base.Fixed, f.Sighting())
		} else if v.Covered == nil {
			unproven++
		}
	}
	if unproven > 0 {
		v.note("The base has %s that this run neither saw nor could show to be fixed", textfmt.Count(unproven, "finding"))
	}
}

// onlyIn returns the faults that one run found and another did not, worst first.
func onlyIn(doc, other *finding.Document) []finding.Finding {
	return slices.DeleteFunc(doc.Findings(), func(f finding.Finding) bool {
		return rules.Of(f.Rule).IsCheck || slices.ContainsFunc(other.Findings(), func(g finding.Finding) bool { return g.ID == f.ID }) ||
			slices.ContainsFunc(other.Unlisted, func(s finding.Sighting) bool { return s.ID == f.ID })
	})
}

// isFixed reports whether a finding of the base's has been seen to be gone. Not to have met it is not enough.
func (v *review) isFixed(ctx context.Context, f finding.Finding, until time.Time) bool {
	base := v.base.doc
	// A fault of another browser's may never have shown in this one.
	if base.BrowserOf(f) != v.head.doc.BrowserOf(finding.Finding{}) {
		return false
	}
	if v.record.Ignored[f.ID] || slices.ContainsFunc(v.record.Excused, func(s finding.Sighting) bool { return s.ID == f.ID }) {
		return false
	}
	if base.Mode == string(run.Audit) {
		// An audit of a diff has no time for pages that it did not go to.
		if !v.MayOpenAside() || v.Covered != nil && !v.Covered.Visited(f.URL) {
			return false
		}
		_, fixed, _ := v.head.app.replay(ctx, base, f, until)
		return fixed
	}
	// The run must itself have come the same way, with no step failing.
	var own []string
	for _, s := range v.record.Steps {
		if s.Flow != "" && !s.OK {
			break
		}
		own = append(own, s.Flow)
	}
	repro := carried(f.Repro, base.URL, v.Start)
	for _, line := range repro {
		i := slices.Index(own, line)
		if i < 0 {
			return false
		}
		own = own[i+1:]
	}
	if len(repro) == 0 || slices.ContainsFunc(v.record.Findings, func(g finding.Finding) bool { return g.Rule == f.Rule && g.Step == f.Step }) {
		return false
	}
	showed := false
	if v.mayRetake(repro) {
		showed, _, _ = v.head.app.replay(ctx, base, f, until)
	}
	return !showed
}

// mayRetake reports whether the run took all of some steps before its first write.
func (v *review) mayRetake(lines []string) bool {
	live := watcherOf(v.Run)
	clean := live.flow[:min(cmp.Or(live.clean, len(live.flow)), len(live.flow))]
	return v.MayOpenAside() && !slices.ContainsFunc(lines, func(line string) bool { return !slices.Contains(clean, line) })
}

// replay takes on this app the repro of a finding that was made on another. It passes over that run's other findings, but
// for those that are sought.
func (a *app) replay(ctx context.Context, of *finding.Document, f finding.Finding, until time.Time, sought ...finding.Finding) (showed, fixed, tried bool) {
	if time.Now().After(until) {
		return false, false, false
	}
	t, err := a.tab()
	if err != nil {
		return false, false, false
	}
	a.at, f.Repro, f.URL = nil, carried(f.Repro, of.URL, a.start), urls.Resolve(a.start, moved(f.URL, of.URL, a.start))
	c := run.Case{Run: *of}
	c.Run.URL = a.start
	for _, known := range of.Findings() {
		if !slices.ContainsFunc(sought, func(g finding.Finding) bool { return g.ID == known.ID }) {
			c.Known = append(c.Known, known.ID)
		}
	}
	showed, fixed = verify.Once(ctx, t, c, f)
	return showed, fixed, ctx.Err() == nil
}

// found returns the faults that the last replay met.
func (a *app) found() []finding.Finding {
	if a.bench == nil || a.failed != nil {
		return nil
	}
	return a.bench.Main().Ledger.All()
}
