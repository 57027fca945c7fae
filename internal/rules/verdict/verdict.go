// Package verdict computes whether a run passed, from its record alone. No model has a say here.
package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Verdict is a run's result. It passed if there is no Reason.
type Verdict struct {
	Reason  finding.Reason
	Summary string
	// Otherwise is the reason that there would be if the run had no findings.
	Otherwise finding.Reason
}

// Status is the verdict as findings.json has it.
func (v Verdict) Status() string {
	if v.Reason == "" {
		return finding.Passed
	}
	return finding.Failed
}

// Decide returns the verdict on a run that has ended.
func Decide(mode run.Mode, r *journal.Record, ending run.Ending) Verdict {
	var blocking []finding.Finding
	for _, f := range r.Findings {
		if f.Severity.Rank() >= r.Header.FailOn.Rank() {
			blocking = append(blocking, f)
		}
	}
	finding.WorstFirst(blocking)
	reason, why := byMode(mode, r)
	if lost := byLoss(mode, r, reason); lost != "" {
		reason, why = finding.HostLost, lost
	}
	outage := r.Down
	// A script or a driver cannot go back over what it missed.
	if mode == run.Steps || mode == run.Goal {
		outage = r.Outage
	}
	if outage != "" && ending.Reason == "" {
		ending = run.Ending{Reason: finding.TargetError, Why: outage + "; start it, and run again", Crashed: true}
	}
	if reason == "" && r.Doubt != "" {
		reason, why = finding.Unverified, r.Doubt
	}
	if reason == "" && r.Unchecked != "" {
		reason, why = finding.Unverified, "the page checks could not run on "+r.Unchecked
	}
	bug := slices.IndexFunc(blocking, func(f finding.Finding) bool { return !rules.Of(f.Rule).IsCheck })

	var v Verdict
	switch {
	case ending.Reason != "" && (!ending.Crashed || bug < 0):
		v = Verdict{Reason: ending.Reason, Summary: "No verdict: " + sentence(ending.Why)}
		if len(r.Findings) > 0 {
			v.Summary += " Found so far: " + tally(r.Findings) + "."
		}
	case bug >= 0:
		v = Verdict{Reason: finding.BugsFound, Summary: fmt.Sprintf("Failed: %s. The worst: %s", tally(r.Findings), sentence(blocking[bug].What()))}
		if reason == finding.CheckFailed {
			v.Summary += " Also, " + sentence(why)
		}
	case reason == finding.CheckFailed:
		v = Verdict{Reason: reason, Summary: "Failed: " + sentence(why)}
	case len(blocking) > 0:
		v = Verdict{Reason: finding.CheckFailed, Summary: "Failed: " + sentence(blocking[0].What())}
	case reason != "":
		v = Verdict{Reason: reason, Summary: "No verdict: " + sentence(why) + below(r)}
	default:
		v = Verdict{Summary: "Passed: " + sentence(why) + below(r)}
	}
	if v.Otherwise = cmp.Or(ending.Reason, reason); r.Moves > 0 {
		v.Summary += " The run lost its worker, and went on elsewhere."
	}
	if c := r.Coverage; c != nil && (v.Reason != "" && c.Screens > 0) {
		v.Summary += " It " + sentence(coverage(c))
	}
	if c := r.Coverage; c != nil {
		if c.Blind != "" && !strings.Contains(v.Summary, c.Blind) {
			v.Summary += " Also, " + sentence(c.Blind)
		}
		v.Summary += writes(c.Writes, r.Header.Writes)
	}
	if ending.Reason == "" && ending.Why == run.Replaced {
		v.Summary += " It ended because " + sentence(ending.Why)
	}
	if n := len(r.Unlisted); n > 0 {
		v.Summary += fmt.Sprintf(" Past the limit for their rule, %s went under unlisted in findings.json.", textfmt.Count(n, "more fault"))
	}
	if n := len(r.Healed); n > 0 {
		v.Summary += fmt.Sprintf(" A model healed %s.", textfmt.Count(n, "locator"))
	}
	if n := len(r.Ignored); n > 0 {
		v.Summary += fmt.Sprintf(" The config's ignore list silenced %s.", textfmt.Count(n, "finding"))
	}
	for _, note := range r.Usage.Notes {
		v.Summary += " " + sentence(note)
	}
	return v
}

// byMode applies what the mode asks of a pass, beyond the absence of findings.
func byMode(mode run.Mode, r *journal.Record) (finding.Reason, string) {
	switch mode {
	case run.Steps:
		return bySteps(r)
	case run.Goal:
		return byGoal(r.Account)
	case run.Audit:
		if r.Coverage == nil || r.Coverage.Screens == 0 {
			return finding.Unverified, "no screen was checked"
		}
		if r.Coverage.Blind != "" {
			return finding.Unverified, r.Coverage.Blind
		}
		return "", coverage(r.Coverage)
	}
	return "", byHand(r)
}

// byHand tells of a manual run. Its caller may ask what it expects not to hold, so a failed step is no fault.
func byHand(r *journal.Record) string {
	why := "the run was ended after " + textfmt.Count(max(len(r.Steps)-1, 0), "step")
	failed := slices.DeleteFunc(slices.Clone(r.Steps), func(s journal.Step) bool { return s.OK || s.Skipped })
	if n := len(failed); n > 0 {
		why += fmt.Sprintf("; %d failed, which a manual run leaves to its caller to judge (the last: %s)", n, failed[n-1].Step.Step)
	}
	return why
}

// byLoss says why the loss of a host keeps a run from its verdict, or returns "".
func byLoss(mode run.Mode, r *journal.Record, reason finding.Reason) string {
	// An audit does again what its agenda does not have as done.
	if mode == run.Audit && r.Coverage != nil && r.Coverage.Blind == finding.CutShort {
		return finding.CutShort
	} else if mode == run.Audit {
		return ""
	}
	for _, s := range r.Steps {
		switch {
		case s.Unknown:
			return fmt.Sprintf("the worker was lost during step %d (%s), so what came of that step is not known; run again", s.Number, s.Step.Step)
		case s.Adrift:
			return fmt.Sprintf("step %d (%s) says nothing about the app, as the page had lost its state with the worker; run again", s.Number, s.Step.Step)
		case s.Decisive && !s.OK:
			return ""
		}
	}
	if mode == run.Goal && r.Moves > 0 && reason != "" {
		return "the goal was not shown to be reached after the page had lost its state with the worker; run again"
	}
	return ""
}

func coverage(c *finding.Coverage) string {
	text := fmt.Sprintf("checked %s and tried %s; %s went untested", textfmt.Count(c.Screens, "screen"), textfmt.Count(c.Tested, "control"), textfmt.Count(c.Untested, "control"))
	if c.SeenOnce > 0 {
		text += fmt.Sprintf("; %s that showed only once went uncounted (coverage.left)", textfmt.Count(c.SeenOnce, "fault"))
	}
	return text
}

// writes says what an audit sent, and what it held back and how to test that.
func writes(w *finding.Writes, allowed bool) (text string) {
	named := func(list []finding.Write) string {
		requests := finding.Requests(list)
		names := strings.Join(requests[:min(len(requests), 3)], ", ")
		if len(requests) > 3 {
			names += " and " + textfmt.Count(len(requests)-3, "other")
		}
		return fmt.Sprintf("%s (%s)", textfmt.Count(finding.Total(list), "write"), textfmt.Clip(names, 300))
	}
	if len(w.Sent) > 0 {
		text = " It sent " + named(w.Sent) + "."
	}
	switch {
	case len(w.Held) == 0:
		return text
	case allowed:
		return text + " It held back " + named(w.Held) + ": none is sent that could change the user's login, or to an origin that the target's allowedOrigins lacks."
	}
	return text + " It held back " + named(w.Held) + ". To test writes, on data that you can lose, add --writes (over MCP, writes: true); list a request that only reads in audit.reads."
}

func bySteps(r *journal.Record) (finding.Reason, string) {
	taken, caveat := 0, ""
	for _, s := range r.Steps {
		switch {
		case !s.Decisive:
		case s.OK:
			if taken++; s.InField {
				caveat = fmt.Sprintf(", but step %d found its text %s", s.Number, s.Note)
			}
		case s.Slip || s.Skipped:
			return finding.Unverified, fmt.Sprintf("step %d (%s) could not be taken as written%s: %s", s.Number, s.Step.Step, s.InTab(" "), s.Note)
		default:
			return finding.CheckFailed, fmt.Sprintf("step %d (%s) failed%s: %s", s.Number, s.Step.Step, s.InTab(" "), s.Note)
		}
	}
	if taken == 0 {
		return finding.Unverified, "no step was taken"
	}
	return "", textfmt.Count(taken, "step") + " succeeded" + caveat
}

func byGoal(a *journal.Account) (finding.Reason, string) {
	switch {
	case a == nil:
		return finding.Unverified, "the driver made no report"
	case !a.Passed:
		return finding.Unverified, "the driver did not reach the goal, and showed no fault in the app that fails a run"
	case a.Unproven != "":
		return finding.Unverified, "the driver reported a pass, but " + a.Unproven
	}
	if i := slices.IndexFunc(a.Checks, func(c finding.Check) bool { return !c.Held }); i >= 0 {
		return finding.CheckFailed, "the criterion " + textfmt.Quote(a.Checks[i].Criterion) + " did not hold"
	}
	why := "the goal was reached, and " + textfmt.Count(len(a.Checks), "check") + " held"
	if weak := len(slices.DeleteFunc(slices.Clone(a.Checks), func(c finding.Check) bool { return !c.HeldBefore })); weak > 0 {
		why += fmt.Sprintf(" (%d of which already held before the run acted)", weak)
	}
	return "", why
}

func below(r *journal.Record) string {
	if len(r.Findings) == 0 {
		return ""
	}
	return fmt.Sprintf(" Below the failOn level (%s): %s.", r.Header.FailOn, tally(r.Findings))
}

// tally writes "3 findings (1 high, 2 medium)".
func tally(findings []finding.Finding) string {
	counts := map[finding.Severity]int{}
	for _, f := range findings {
		counts[f.Severity]++
	}
	var parts []string
	for _, s := range []finding.Severity{finding.High, finding.Medium, finding.Low} {
		if counts[s] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[s], s))
		}
	}
	return fmt.Sprintf("%s (%s)", textfmt.Count(len(findings), "finding"), strings.Join(parts, ", "))
}

func sentence(s string) string {
	return strings.TrimRight(textfmt.Clip(textfmt.Line(s), 900), ". ") + "."
}
