package policy

import (
	"cmp"
	"slices"

	"github.com/uidebug/uidebug/internal/record/finding"
)

// Unexplained returns the findings, and the new suspects, that have yet to be traced to their source.
func (l *Ledger) Unexplained() []finding.Finding {
	fresh := l.list(func(e *entry) bool { return e.Recheck == nil })
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range l.suspects {
		if f.Recheck == nil && l.index(f.ID) < 0 {
			fresh = append(fresh, f)
		}
	}
	return fresh
}

// Explained adds what has been worked out about one of them.
func (l *Ledger) Explained(f finding.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	complete := func(to *finding.Finding) {
		to.Source, to.Unmapped, to.Cause, to.Recheck, to.Screenshot = f.Source, f.Unmapped, f.Cause, f.Recheck, cmp.Or(f.Screenshot, to.Screenshot)
	}
	if i := l.index(f.ID); i >= 0 {
		complete(&l.entries[i].Finding)
		l.save(l.entries[i])
	} else if i := slices.IndexFunc(l.suspects, func(s finding.Finding) bool { return s.ID == f.ID }); i >= 0 {
		complete(&l.suspects[i])
	}
}
