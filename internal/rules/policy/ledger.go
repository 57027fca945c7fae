// Package policy keeps a live run's findings: one to a cause, counted, silenced as the config says, and written to the
// journal as they are made.
package policy

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
)

// Moment is where a run stands, which a new finding takes note of.
type Moment struct {
	Step  int
	URL   string
	Repro []string
	// Rested is when the last action ended, and is zero during one.
	Rested time.Time
}

// Stamp notes in f that it was seen at this moment.
func (m Moment) Stamp(f *finding.Finding) {
	if f.URL, f.Step, f.Repro = m.URL, m.Step, m.Repro; !m.Rested.IsZero() {
		f.Clues.Late = time.Since(m.Rested)
	}
}

// Ledger is safe for concurrent use.
type Ledger struct {
	// Excuses, if set before any use, says why a fault that is seen now is none of the app's, or returns "".
	Excuses func(finding.Finding) string

	journal *journal.Writer
	ignore  []config.Ignore

	mu      sync.Mutex
	now     Moment
	entries []*entry
	ignored map[string]bool
	// aside holds the sightings that the journal has, and asides counts them by whether they are excused.
	aside  map[string]bool
	asides map[bool]int
	added  int
	// suspects is not nil during a Trial.
	suspects []finding.Finding
	excused  []finding.Finding
}

type entry struct {
	finding.Finding
	// news is set until the finding has been told, and unsaved while the journal has an older count.
	news, unsaved bool
	// trial marks a suspect, which is never saved.
	trial bool
}

// New returns an empty ledger.
func New(w *journal.Writer, ignore []config.Ignore) *Ledger {
	return &Ledger{journal: w, ignore: ignore, ignored: map[string]bool{}, aside: map[string]bool{}, asides: map[bool]int{}}
}

// Move changes the moment.
func (l *Ledger) Move(change func(*Moment)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.now)
}

// Now returns the moment.
func (l *Ledger) Now() Moment {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.now
}

// Add records one sighting of a fault.
func (l *Ledger) Add(f finding.Finding) {
	l.record(f, func(e *entry) {
		e.Count++
		e.news, e.unsaved = true, true
		// A page that throws in a loop must not fill the disk.
		if bits.OnesCount(uint(e.Count)) == 1 {
			l.save(e)
		}
	})
}

// Merge records more about a fault that may be known already, without counting it again.
func (l *Ledger) Merge(f finding.Finding) {
	l.record(f, func(e *entry) {
		was := e.Finding
		// A picture is best told of by its element, and a request by its last state, which has the server's reason.
		if e.Element == nil && f.Element != nil || e.Count == 1 && f.Rule != finding.BrokenImage {
			if e.Element == nil && f.Element != nil {
				e.Element, e.Recheck = f.Element, nil
			}
			e.Detail, e.Issue = f.Detail, f.Issue
		}
		if e.Count == 1 && f.Evidence != "" {
			e.Evidence = f.Evidence
		}
		if e.What() != was.What() || e.Evidence != was.Evidence || e.Element != was.Element {
			l.save(e)
		}
	})
}

func (l *Ledger) record(f finding.Finding, known func(*entry)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.added++
	if f.URL == "" {
		l.now.Stamp(&f)
	}
	if l.excuse(f) {
		return
	}
	if l.suspects == nil {
		l.enter(f, known)
	} else if i := slices.IndexFunc(l.suspects, func(s finding.Finding) bool { return s.ID == f.ID }); i >= 0 {
		e := entry{Finding: l.suspects[i], trial: true}
		known(&e)
		l.suspects[i] = e.Finding
	} else if len(l.suspects) < maxAlike {
		l.suspects = append(l.suspects, f)
	} else if !l.silences(f) {
		l.setAside(f)
	}
}

// Trial returns what is added while f runs, and records none of it.
func (l *Ledger) Trial(f func()) (suspects []finding.Finding) {
	l.mu.Lock()
	l.suspects = []finding.Finding{}
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		suspects, l.suspects = l.suspects, nil
	}()
	f()
	return nil
}

// Enter records a finding as it is, even during a Trial. A known one counts again only on another element.
func (l *Ledger) Enter(f finding.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.enter(f, func(e *entry) {
		if e.Element != nil && f.Element != nil && e.Element.Selector != f.Element.Selector {
			e.Count += f.Count
			l.save(e)
		}
	})
}

// Knows reports whether there is nothing new in f: it is recorded or silenced, or there are too many like it.
func (l *Ledger) Knows(f finding.Finding) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	f.URL = cmp.Or(f.URL, l.now.URL)
	return l.like(f) >= 0 || l.silences(f) || l.crowdsOut(f)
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

// Withdraw takes back one sighting. The finding goes with its last.
func (l *Ledger) Withdraw(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.suspects, func(f finding.Finding) bool { return f.ID == id }); i >= 0 {
		l.suspects = slices.Delete(l.suspects, i, i+1)
	} else if i := l.index(id); i >= 0 && l.entries[i].Count > 1 {
		l.entries[i].Count--
		l.entries[i].unsaved = true
	} else {
		l.remove(id)
	}
}

// Sightings counts every call of Add and Merge, silenced or not.
func (l *Ledger) Sightings() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.added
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
