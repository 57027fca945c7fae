// Package policy turns a live run's sightings into findings: one to a cause, counted, excused, silenced as the config
// says, and written to the journal as they are made.
package policy

import (
	"cmp"
	"slices"
	"sync"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
)

// Ledger is safe for concurrent use.
type Ledger struct {
	journal *journal.Writer
	ignore  []config.Ignore

	mu      sync.Mutex
	entries []*entry
	ignored map[string]bool
	// aside holds the sightings that the journal has, and asides counts them by whether they are excused.
	aside  map[string]bool
	asides map[bool]int
}

type entry struct {
	finding.Finding
	// news is set until the finding has been told, and unsaved while the journal has an older count.
	news, unsaved bool
	// trial marks a suspect, which is never saved.
	trial bool
	// by is the tab that saw it.
	by *Witness
}

// New returns an empty ledger.
func New(w *journal.Writer, ignore []config.Ignore) *Ledger {
	return &Ledger{journal: w, ignore: ignore, ignored: map[string]bool{}, aside: map[string]bool{}, asides: map[bool]int{}}
}

// Recount notes that a known fault has been seen again, on this many elements, at these widths, and perhaps
// by a shorter way.
func (l *Ledger) Recount(f finding.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := l.index(f.ID); i >= 0 {
		if e := l.entries[i]; len(f.Repro) > 0 && len(f.Repro) < len(e.Repro) && e.Element != nil && e.Element.Selector == f.Element.Selector {
			e.Repro, e.URL, e.Element, e.Clues, e.Recheck = f.Repro, f.URL, f.Element, f.Clues, nil
		}
		if e := l.entries[i]; f.Count > e.Count || e.Widths == "" && f.Widths != "" {
			e.Count, e.Widths = max(e.Count, f.Count), cmp.Or(e.Widths, f.Widths)
			l.save(e)
		}
	}
}

// Aggravate tells of a fault's result in that fault's own finding, and reports whether there is such a finding.
func (l *Ledger) Aggravate(id string, result finding.Finding) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := l.index(id)
	if i < 0 || l.entries[i].Severity.Rank() < result.Severity.Rank() {
		return false
	}
	l.entries[i].Detail += "; then: " + result.What()
	l.save(l.entries[i])
	return true
}

func (l *Ledger) save(e *entry) {
	if e.unsaved = false; !e.trial {
		l.journal.Add(journal.Entry{Finding: &e.Finding})
	}
}

func (l *Ledger) remove(id string) {
	if i := l.index(id); i >= 0 {
		l.entries = slices.Delete(l.entries, i, i+1)
		l.journal.Add(journal.Entry{Retract: id})
	}
}

func (l *Ledger) index(id string) int {
	return slices.IndexFunc(l.entries, func(e *entry) bool { return e.ID == id })
}

// News returns, worst first, the findings that were seen since the last call, and brings the journal up to date.
func (l *Ledger) News() []finding.Finding {
	return l.list(func(e *entry) bool {
		if e.unsaved {
			l.save(e)
		}
		news := e.news
		e.news = false
		return news
	})
}

// All returns the findings, worst first.
func (l *Ledger) All() []finding.Finding { return l.list(func(*entry) bool { return true }) }

func (l *Ledger) list(keep func(*entry) bool) []finding.Finding {
	l.mu.Lock()
	defer l.mu.Unlock()
	var found []finding.Finding
	for _, e := range l.entries {
		if keep(e) {
			found = append(found, e.Finding)
		}
	}
	finding.WorstFirst(found)
	return found
}

// Remove drops a finding.
func (l *Ledger) Remove(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(id)
}

// Forget drops all findings, so that the same faults can be found anew.
func (l *Ledger) Forget() {
	for _, f := range l.All() {
		l.Remove(f.ID)
	}
}

// Lacks reports whether there is no finding with this id.
func (l *Ledger) Lacks(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.index(id) < 0
}

// Restore takes in the findings that another host made, which the journal already has.
func (l *Ledger) Restore(findings []finding.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range findings {
		l.entries = append(l.entries, &entry{Finding: f})
	}
}
