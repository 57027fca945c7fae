// Package verify tells whether a finding has been fixed, with no model. It takes the finding's repro again, finds the
// same element, and runs the same check. A pass must be shown: whatever cannot be is inconclusive.
package verify

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/electron"
	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/explain/source"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/secrets/vault"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/urls"
)

const (
	retryEvery = 250 * time.Millisecond
	// replayLimit bounds one replay, beyond the waits that its steps ask for.
	replayLimit = 90 * time.Second
)

// Run verifies each finding of the request.
func (p *Pool) Run(ctx context.Context, request run.Verify) finding.Verification {
	all := *finding.NoVerification()
	patience := time.Now().Add(request.Wait)
	told := map[string]bool{}
	for _, c := range request.Cases {
		b, err := p.take(ctx, specFor(request.Spec, c.Run), patience)
		for i, f := range c.Run.Findings() {
			// Each repro needs the data as audit.reset leaves it, which may also end a login.
			if err == nil && (b.Main().Lost() || i > 0 && audit.Resets(b.Run)) {
				p.discard(b)
				b, err = p.take(ctx, specFor(request.Spec, c.Run), patience)
			}
			result := finding.Unproven("the app could not be opened: %v", err)
			if err == nil {
				var r *replay
				if result, r = verify(ctx, b.Main(), c, f, patience); r != nil {
					all.New, told[r.again] = append(all.New, r.news()...), true
				}
			}
			result.ID, result.What, result.Before = f.ID, f.What(), f.Screenshot
			all.Results = append(all.Results, *result)
		}
		if err == nil {
			p.give(b)
		}
	}
	all.New = slices.DeleteFunc(all.New, func(f finding.Finding) (repeated bool) {
		repeated, told[f.ID] = told[f.ID], true
		return repeated
	})
	finding.WorstFirst(all.New)
	return all
}

// specFor is the run that a run's findings are verified in. Only an audit's mode matters: it holds writes back.
func specFor(spec run.Spec, original finding.Document) run.Spec {
	spec.Mode = run.Manual
	if original.Mode == string(run.Audit) {
		spec.Mode = run.Audit
	}
	moved := spec.URL != "" && urls.Origin(spec.URL) != urls.Origin(redact.Unmasked(original.URL))
	// Leave to write was given for one app, and not for whatever is at another address.
	spec.Writes = spec.Writes || original.Writes && !moved
	// The command that served the app does not serve the address that it has moved to.
	sealed := slices.DeleteFunc(slices.Clone(original.Sealed), func(entry string) bool { return moved && vault.IsLaunch(entry) })
	spec.Sealed, spec.Surroundings = strings.Join(sealed, " "), strings.Join(original.Surroundings, "\n")
	spec.Target, spec.As, spec.Viewport, spec.URL = original.Target, original.As, original.Viewport, cmp.Or(spec.URL, original.URL)
	spec.Browser, spec.Second = original.BrowserOf(finding.Finding{}), ""
	return spec
}

// verify replays a finding, and again while its source has been edited and the app does not yet serve the edit.
func verify(ctx context.Context, t *session.Tab, c run.Case, f finding.Finding, patience time.Time) (*finding.Result, *replay) {
	if why := unverifiable(f); why != "" {
		return finding.Unproven("%s", why), nil
	}
	edited := f.Source != nil && f.Recheck.SourceDigest != "" && source.Digest(t.Spec.Project, f.Source.File) != f.Recheck.SourceDigest
	for {
		r := newReplay(t, c, f)
		result := r.within(ctx)
		passed := result.Verdict == finding.VerifiedPass
		changes := r.changes(passed)
		if lagging := len(changes) == 0 && edited || r.down; lagging && !t.Lost() && time.Now().Before(patience) && adapters.Sleep(ctx, retryEvery) == nil {
			continue
		}
		switch {
		case passed && len(changes) == 0:
			result = finding.Unproven("the fault did not show, but the app's code, assets and responses are as they were, so nothing can have fixed it")
		case passed:
			result, r = r.repeat(ctx, result, changes, edited)
		case result.Verdict == finding.VerifiedFail && len(changes) == 0:
			result.Reasons = append(result.Reasons, "the app's code, assets and responses are as they were")
		}
		if len(changes) == 0 && edited {
			result.Reasons = append(result.Reasons, f.Source.File+" has been edited, and the app does not serve the edit; is it being rebuilt?")
		}
		result.After = r.picture()
		return result, r
	}
}

// Once replays a finding one time on an app other than its own. It reports whether the fault showed, and whether its place
// was seen to work.
func Once(ctx context.Context, t *session.Tab, c run.Case, f finding.Finding) (showed, fixed bool) {
	if unverifiable(f) != "" {
		return false, false
	}
	r := newReplay(t, c, f)
	result := r.within(ctx)
	// Another error of the same control is no fix, but neither is it this one.
	other := r.again != "" && r.again != f.ID && (f.Kind == "console" || f.Kind == "network")
	// One replay says little of a fault that comes and goes.
	return r.showed && !other, result.Verdict == finding.VerifiedPass && f.Recheck.Missed == 0
}

func unverifiable(f finding.Finding) string {
	switch {
	case f.By == "model" && !endsInCheck(f):
		return "a model reported it, and no check can repeat that; run the goal again"
	case f.Recheck == nil:
		return "its run ended before it was recorded in full; find it again, and verify that"
	case strings.Contains(f.What(), electron.InMain) && !f.Recheck.Acted:
		return "the main process had it before any step, which a replay would not see; run again"
	case len(f.Repro) == 0:
		return "it has no repro, as its run was too long; find it again in a shorter one"
	case time.Duration(f.Recheck.LateMS)*time.Millisecond > mostLate:
		return "it showed long after the last step, so no step is known to bring it on"
	}
	return ""
}

func endsInCheck(f finding.Finding) bool {
	return len(f.Repro) > 0 && strings.HasPrefix(f.Repro[len(f.Repro)-1], "expect ")
}
