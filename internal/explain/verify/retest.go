package verify

import (
	"context"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// retest judges an oracle's finding by the same experiment. Its repro alone could be met by other words or other data.
func (r *replay) retest() *finding.Result {
	f := r.original
	probes, err := r.probes()
	switch {
	case r.Attached():
		return finding.Unproven("its experiment needs fresh starts, and an attached page is checked as it stands; run the audit again")
	case err != nil || f.Recheck.Way > len(probes):
		return finding.Unproven("its repro cannot be read: %v", err)
	}
	_ = r.Exclusively(func(ctx context.Context) error {
		r.begin(ctx)
		return nil
	})
	result, again := audit.Retest(r.Tab, f, probes[:f.Recheck.Way])
	r.showed, r.wrote, r.found = again != nil, r.Header.Writes, r.Ledger.All()
	if g := first(r.found, func(g finding.Finding) bool { return r.isNew(g) && g.Severity == finding.High }); g != nil && again == nil {
		return finding.NotFixed("another fault has taken its place: %s", g.What())
	}
	return result
}
