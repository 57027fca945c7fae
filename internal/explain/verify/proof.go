package verify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
)

// This file is what a pass needs beyond the fault's absence.

// isExcusedAgain reports whether an excused sighting is the finding, or stands where that was.
func (r *replay) isExcusedAgain(g finding.Finding) bool {
	f := r.original
	if g.Clues.Flaw != nil && !g.Clues.Flaw.Lasting {
		return g.Rule == f.Rule && g.Clues.Flaw.Watched
	}
	// A request that goes elsewhere and is refused there has not been seen to work.
	return r.isSame(g) || f.Rule == finding.FailedRequest && g.Rule == f.Rule && g.Step == r.last.Number && g.Clues.Excuse == rules.MadeUp
}

// slipOfCode matches the errors that no input can justify catching. A request that fails is a TypeError too.
var slipOfCode = regexp.MustCompile(`^(ReferenceError|TypeError: (?:[^F]|F[^a]))`)

// lacksProof returns the result for a fault that no longer shows and has not been shown to be fixed, or nil.
func (r *replay) lacksProof() *finding.Result {
	f := r.original
	switch {
	case f.Recheck.Once:
		return new(inconclusive("it showed only once, so its absence proves nothing; restore the app's data, and run the audit again"))
	case f.Rule == finding.UncaughtError:
		i := slices.IndexFunc(r.after.Thrown, func(text string) bool { return text != "" && strings.HasPrefix(f.Detail+";", "Uncaught "+text+";") })
		if i >= 0 && slipOfCode.MatchString(r.after.Thrown[i]) {
			return new(failed("it is still thrown, and now caught: %s", r.after.Thrown[i]))
		}
		if i >= 0 && r.last.Unseen {
			return new(inconclusive("it is still thrown, and the app now says nothing of it: %s", r.after.Thrown[i]))
		}
	case f.Rule == finding.FailedRequest && f.Recheck.Acted:
		reads := strings.HasPrefix(f.Detail, "GET ")
		if !slices.ContainsFunc(r.after.Requests, func(x adapters.Exchange) bool {
			return x.Status != 0 && x.Tag == "" && !rules.Failed(x) && (reads || x.Method != "GET")
		}) && f.Severity != finding.Low {
			return new(inconclusive("no request succeeds in its place; dropping it is no fix"))
		}
	}
	return nil
}
