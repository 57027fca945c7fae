package policy

import (
	"cmp"
	"math/bits"
	"slices"
	"time"

	"github.com/uidebug/uidebug/internal/record/finding"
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

// Witness is one tab's hand on the ledger: where that tab stands, and what it has seen. It shares the ledger's lock.
type Witness struct {
	*Ledger
	// Excuses, if set before any use, says why a fault that is seen now is none of the app's, or returns "".
	Excuses func(finding.Finding) string

	now   Moment
	added int
	// suspects is not nil during a Trial.
	suspects, excused []finding.Finding
}

// Move changes the moment.
func (w *Witness) Move(change func(*Moment)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.now)
}

// Now returns the moment.
func (w *Witness) Now() Moment {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.now
}

// Add records one sighting of a fault, and reports whether it had no excuse.
func (w *Witness) Add(f finding.Finding) bool {
	return w.record(f, func(e *entry) {
		e.Count++
		e.news, e.unsaved = true, true
		// A page that throws in a loop must not fill the disk.
		if bits.OnesCount(uint(e.Count)) == 1 {
			w.save(e)
		}
	})
}

// Merge records more about a fault that may be known already, without counting it again.
func (w *Witness) Merge(f finding.Finding) {
	w.record(f, func(e *entry) {
		was := e.Finding
		// A picture is best told of by its element, and a request by its last state, which has the server's reason.
		if e.Element == nil && f.Element != nil || e.Count == 1 && !f.Clues.Written {
			if e.Element == nil && f.Element != nil {
				e.Element, e.Recheck = f.Element, nil
			}
			e.Detail, e.Issue = f.Detail, f.Issue
		}
		if e.Count == 1 && f.Evidence != "" {
			e.Evidence = f.Evidence
		}
		if len(e.Clues.Server) == 0 && len(f.Clues.Server) > 0 {
			e.Clues.Server, e.Recheck = f.Clues.Server, nil
		}
		if e.What() != was.What() || e.Evidence != was.Evidence || e.Element != was.Element {
			w.save(e)
		}
	})
}

func (w *Witness) record(f finding.Finding, known func(*entry)) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.added++
	if f.URL == "" {
		w.now.Stamp(&f)
	}
	if w.excuse(f) {
		return false
	}
	if w.suspects == nil {
		w.enter(f, known)
	} else if i := slices.IndexFunc(w.suspects, func(s finding.Finding) bool { return s.ID == f.ID }); i >= 0 {
		e := entry{Finding: w.suspects[i], trial: true}
		known(&e)
		w.suspects[i] = e.Finding
	} else if len(w.suspects) < maxAlike {
		w.suspects = append(w.suspects, f)
	} else if !w.silences(f) {
		w.setAside(f)
	}
	return true
}

// Trial returns what is added while f runs, and records none of it.
func (w *Witness) Trial(f func()) (suspects []finding.Finding) {
	w.mu.Lock()
	w.suspects = []finding.Finding{}
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		suspects, w.suspects = w.suspects, nil
	}()
	f()
	return nil
}

// Enter records a finding as it is, even during a Trial. A known one counts again only on another element.
func (w *Witness) Enter(f finding.Finding) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.enter(f, func(e *entry) {
		if e.Element != nil && f.Element != nil && e.Element.Selector != f.Element.Selector {
			e.Count += f.Count
			w.save(e)
		}
	})
}

// Knows reports whether there is nothing new in f: it is recorded or silenced, or there are too many like it.
func (w *Witness) Knows(f finding.Finding) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	f.URL = cmp.Or(f.URL, w.now.URL)
	return w.like(f) >= 0 || w.silences(f) || w.crowdsOut(f)
}

// Withdraw takes back one sighting. The finding goes with its last.
func (w *Witness) Withdraw(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.IndexFunc(w.suspects, func(f finding.Finding) bool { return f.ID == id }); i >= 0 {
		w.suspects = slices.Delete(w.suspects, i, i+1)
	} else if i := w.index(id); i >= 0 && w.entries[i].Count > 1 {
		w.entries[i].Count--
		w.entries[i].unsaved = true
	} else {
		w.remove(id)
	}
}

// Sightings counts every call of Add and Merge, silenced or not.
func (w *Witness) Sightings() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.added
}

// Unexplained returns the findings, and the new suspects, that have yet to be traced to their source.
func (w *Witness) Unexplained() []finding.Finding {
	fresh := w.list(func(e *entry) bool { return e.Recheck == nil && (e.by == w || e.by == nil) })
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, f := range w.suspects {
		if f.Recheck == nil && w.index(f.ID) < 0 {
			fresh = append(fresh, f)
		}
	}
	return fresh
}

// Explained adds what has been worked out about one of them.
func (w *Witness) Explained(f finding.Finding) {
	w.mu.Lock()
	defer w.mu.Unlock()
	complete := func(to *finding.Finding) {
		to.Source, to.Unmapped, to.Cause, to.Recheck, to.Screenshot = f.Source, f.Unmapped, f.Cause, f.Recheck, cmp.Or(f.Screenshot, to.Screenshot)
		// A request's evidence may have grown meanwhile, and a stack's has been mapped.
		if to.Excerpt = f.Excerpt; f.Clues.Request == nil {
			to.Evidence = f.Evidence
		}
	}
	if i := w.index(f.ID); i >= 0 {
		complete(&w.entries[i].Finding)
		w.save(w.entries[i])
	} else if i := slices.IndexFunc(w.suspects, func(s finding.Finding) bool { return s.ID == f.ID }); i >= 0 {
		complete(&w.suspects[i])
	}
}
