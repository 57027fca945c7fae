package review

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/verdict"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file takes a run again in a second browser. No pictures are compared, since no two browsers draw a letter alike.

// encore is a run's second turn.
type encore struct {
	*review
	result journal.Second
	// flow is the steps that the first browser took, after it had opened the app, and taken how many of them the second did.
	flow  []journal.Step
	taken int
}

func inSecondBrowser(ctx context.Context, r *session.Run) {
	defer func() {
		if fault := recover(); fault != nil {
			r.Gap("the second browser", fault)
		}
	}()
	_ = r.Main().Exclusively(func(ctx context.Context) error {
		r.Main().LastChecks(ctx)
		r.Main().Explain(ctx)
		return nil
	})
	record, err := journal.Read(r.Folder)
	// A worker that has since been lost may have done it.
	if err == nil && record.Second != nil {
		return
	}
	e := &encore{review: &review{Run: r, record: record}}
	if e.result.Browser = r.Spec.Second; err == nil {
		err = e.take(ctx)
	}
	if err != nil {
		e.result.Unfinished = textfmt.Clip(textfmt.Line(r.Secrets.Text(err.Error())), 500)
		r.Journal.Add(journal.Entry{Doubt: fmt.Sprintf("in %s, %s", finding.BrowserName(r.Spec.Second), e.result.Unfinished)})
	}
	r.Journal.Add(journal.Entry{Second: &e.result})
}

// appIn is the run's own app in a browser. Leave to write was given for this very app, so it holds there too.
func (e *encore) appIn(ctx context.Context, browser string) *app {
	a := e.appAt(ctx, browser, e.Start)
	aside := a.aside
	a.aside = func(use string, mode run.Mode) *session.Run {
		r := aside(use, mode)
		r.Spec.Browser, r.Spec.Writes = browser, e.Header.Writes
		return r
	}
	return a
}

// release lets go of a run that was held aside. A server that its audit.reset has started ends with it, and is still needed.
func (e *encore) release(r *session.Run) {
	if audit.Resets(r) {
		e.AtClose(func() { _ = r.Close() })
	} else {
		_ = r.Close() // A browser that we started is killed.
	}
}

// listWrites adds to the record what the replays on an app have sent. They are no steps of the run's.
func (e *encore) listWrites(a *app) {
	record, err := journal.Read(a.bench.Folder)
	if err != nil {
		return
	}
	for _, w := range record.Writes {
		if w.Step, w.Action = e.Steps(), "replaying a finding in "+finding.BrowserName(a.name); w.Fate != finding.Held {
			e.Journal.Add(journal.Entry{Write: &w})
		}
	}
}

// take runs in the second browser, and returns why that gives no verdict if it gives none.
func (e *encore) take(ctx context.Context) error {
	audits, second := e.Spec.Mode == run.Audit, e.appIn(ctx, e.Spec.Second)
	if e.Spec.Loss != nil && !audits {
		return errors.New("no step was taken, since a lost worker may have sent them there already; run again")
	}
	twin := second.aside("run", run.Steps)
	if audits {
		twin.Spec.Mode = run.Audit
		audit.Prepare(twin, false)
	}
	ending := twin.Open()
	switch {
	case ending != nil:
		e.release(twin)
		return fmt.Errorf("the app could not be opened: %s", ending.Why)
	case audits:
		ending = explore(ctx, twin)
	default:
		ending = e.repeat(twin)
	}
	if ctx.Err() != nil {
		ending = &run.Ending{Reason: finding.Timeout, Why: "the run ran out of time; raise the timeout"}
	}
	ended := twin.Finish(run.Closing{Spec: twin.Spec, Ending: *ending})
	e.release(twin)
	theirs, err := journal.Read(twin.Folder)
	if err != nil {
		return err
	}
	// Its findings are the run's, and so what is asked here is whether it would have passed without them.
	bare := *theirs
	bare.Findings = nil
	if v := verdict.Decide(twin.Spec.Mode, &bare, ended); v.Reason != "" && !v.Reason.AppFault() && (audits || len(e.flow) > 0 || ended.Reason != "") {
		err = errors.New(strings.TrimSuffix(strings.TrimPrefix(v.Summary, "No verdict: "), "."))
	}
	e.result.Served = theirs.Served
	e.sort(ctx, second, twin.Spec, theirs)
	e.Absorb(twin, theirs)
	return err
}

// repeat takes the first browser's steps as a script, which ends at the first that fails.
func (e *encore) repeat(twin *session.Run) *run.Ending {
	e.flow = slices.DeleteFunc(slices.Clone(e.record.Steps), func(s journal.Step) bool {
		// The login that the first browser has saved is not to be replaced.
		return s.Flow == "" || s.Skipped || s.Number == 0 || strings.HasPrefix(s.Flow, "save ")
	})
	var script []string
	for _, s := range e.flow {
		script = append(script, s.Flow)
	}
	if goal := e.record.Account; goal != nil {
		// A criterion that did not hold has no finding in the first browser, and would seem to be the second's alone.
		held := journal.Account{Checks: slices.DeleteFunc(slices.Clone(goal.Checks), func(c finding.Check) bool { return !c.Held })}
		script = append(script, held.LastChecks(script)...)
	}
	for lines := range slices.Chunk(script, steps.MaxActLines) {
		if reply := twin.Act(session.Script, run.Call{Act: &run.Act{Steps: strings.Join(lines, "\n")}}); reply.Ending != nil {
			return reply.Ending
		} else if reply.Failed {
			break
		}
	}
	return &run.Ending{}
}

// sort marks the findings that only one browser shows, and takes out of the second's record what the first's has too.
func (e *encore) sort(ctx context.Context, second *app, spec run.Spec, theirs *journal.Record) {
	own, other := e.record.Document(e.Spec), theirs.Document(spec)
	first := e.appIn(ctx, own.BrowserOf(finding.Finding{}))
	defer func() {
		for _, a := range []*app{first, second} {
			if a.bench != nil {
				e.listWrites(a)
				e.release(a.bench)
			}
		}
	}()
	for _, s := range theirs.Steps {
		if s.Number > 0 && !s.Skipped && !s.Slip {
			e.taken++
		}
	}
	deadline, _ := ctx.Deadline()
	until, untried := time.Now().Add(time.Until(deadline)/2), 0
	// Two audits need not reach the same places, so what one of them found is replayed in the other's browser.
	alone := func(f finding.Finding, of *finding.Document, in *app) (only bool) {
		if e.Spec.Mode != run.Audit {
			// Both have taken the same steps, as far as the second came. No model was there to see what it saw in the first.
			return f.By != "model" && (of == other || e.cameTo(f.Step))
		}
		if f.By == "model" || f.Recheck == nil || f.Recheck.Once || f.Recheck.Missed > 0 || len(f.Repro) == 0 {
			return false
		}
		showed, _, tried := in.replay(ctx, of, f, until)
		if !tried {
			untried++
		}
		return tried && !showed
	}
	for _, f := range own.Findings() {
		if !has(other, f) && !mayHave(other, f, own) && alone(f, own, second) {
			e.result.Lacks = append(e.result.Lacks, f.ID)
		}
	}
	theirs.Findings = slices.DeleteFunc(theirs.Findings, func(f finding.Finding) bool { return has(own, f) })
	finding.WorstFirst(theirs.Findings)
	for i, f := range theirs.Findings {
		if !mayHave(own, f, other) && alone(f, other, first) {
			theirs.Findings[i].Only = e.Spec.Second
		}
	}
	told := func(s finding.Sighting) bool {
		return slices.ContainsFunc(slices.Concat(e.record.Excused, e.record.Unlisted), func(t finding.Sighting) bool { return t.ID == s.ID })
	}
	theirs.Excused, theirs.Unlisted = slices.DeleteFunc(theirs.Excused, told), slices.DeleteFunc(theirs.Unlisted, told)
	if untried > 0 {
		e.Journal.Add(journal.Entry{Note: fmt.Sprintf("%s could not be tried in the other browser; raise the timeout", textfmt.Count(untried, "finding"))})
	}
	if e.Spec.Mode != run.Audit && len(e.result.Lacks)+len(theirs.Findings) > 0 && e.wrote() {
		e.Journal.Add(journal.Entry{Note: fmt.Sprintf("the steps send writes, so %s met data that %s had changed, which may be why they differ",
			finding.BrowserName(e.Spec.Second), finding.BrowserName(own.Browser))})
	}
}

// cameTo reports whether the second browser has taken all of the first's steps up to one.
func (e *encore) cameTo(step int) bool {
	return !slices.ContainsFunc(e.flow[min(e.taken, len(e.flow)):], func(s journal.Step) bool { return s.Number <= step })
}

// wrote reports whether the first browser has sent anything that may have changed the app's data.
func (e *encore) wrote() bool {
	requests, _ := e.Main().Book.Since(0)
	return slices.ContainsFunc(requests, e.Main().IsWrite)
}

// has reports whether a run has a fault. Browsers word some errors differently, and those are known by their line.
func has(doc *finding.Document, f finding.Finding) bool {
	return slices.ContainsFunc(doc.Unlisted, func(s finding.Sighting) bool { return s.ID == f.ID }) ||
		slices.ContainsFunc(doc.Findings(), func(g finding.Finding) bool {
			return g.ID == f.ID || mayBeOneError(f, g) && (f.What() == g.What() || lineOf(f) != finding.Line{} && lineOf(f) == lineOf(g))
		})
}

// mayHave reports whether a run has an error that cannot be told from f, since one of the two has no line.
func mayHave(doc *finding.Document, f finding.Finding, own *finding.Document) bool {
	return slices.ContainsFunc(doc.Findings(), func(g finding.Finding) bool {
		return mayBeOneError(f, g) && (lineOf(f) == finding.Line{} || lineOf(g) == finding.Line{}) && !has(own, g)
	})
}

// mayBeOneError reports whether two findings are errors of a script that came of the same step.
func mayBeOneError(f, g finding.Finding) bool {
	last := func(repro []string) []string { return repro[max(0, len(repro)-1):] }
	return f.Rule == g.Rule && (rules.UncaughtError.Made(f) || rules.ConsoleError.Made(f)) && slices.Equal(last(f.Repro), last(g.Repro))
}

func lineOf(f finding.Finding) finding.Line {
	if f.Source == nil || f.Source.Line == 0 {
		return finding.Line{}
	}
	return finding.Line{File: f.Source.File, Line: f.Source.Line}
}
