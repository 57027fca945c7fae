package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
)

// This file is what becomes of a sighting: it is excused, silenced by the config, counted with its cause, listed as one
// too many, or made a finding. Each of these leaves a trace in the record.

const (
	// maxAlike bounds the findings of one rule and severity. Mild ones therefore never crowd out one that fails the run.
	maxAlike = 50
	// maxAside bounds the sightings that are listed as excused, and likewise those that are one too many.
	maxAside = 2000
)

func (l *Ledger) setAside(f finding.Finding) {
	excused := f.Clues.Excuse != ""
	key := fmt.Sprint(f.ID, excused)
	if l.aside[key] || l.asides[excused] > maxAside {
		return
	}
	l.aside[key] = true
	if l.asides[excused]++; l.asides[excused] <= maxAside {
		l.journal.Add(journal.Entry{Aside: new(f.Sighting())})
	} else if !excused {
		l.journal.Add(journal.Entry{Doubt: fmt.Sprintf("it had over %d faults, and the rest were not recorded", maxAside)})
	}
}

// crowdsOut reports whether there are too many findings like f, and lists it if so.
func (l *Ledger) crowdsOut(f finding.Finding) bool {
	alike := 0
	for _, e := range l.entries {
		if e.Rule == f.Rule && e.Severity == f.Severity {
			alike++
		}
	}
	if alike >= maxAlike {
		l.setAside(f)
	}
	return alike >= maxAlike
}

// like returns the place of the finding with f's id or else with its root, or -1.
func (l *Ledger) like(f finding.Finding) int {
	if i := l.index(f.ID); i >= 0 || f.Clues.Root == "" {
		return i
	}
	return slices.IndexFunc(l.entries, func(e *entry) bool { return e.Rule == f.Rule && e.Clues.Root == f.Clues.Root })
}

// Silenced reports whether one of the config's entries is for f.
func Silenced(ignore []config.Ignore, f finding.Finding) bool {
	return slices.ContainsFunc(ignore, func(i config.Ignore) bool {
		onElement := i.Selector == "" || f.Element != nil && strings.Contains(f.Element.Selector, i.Selector)
		onURL := strings.Contains(f.URL, i.URL) || f.Kind == "network" && strings.Contains(f.Detail+f.Evidence, i.URL)
		return i.ID == f.ID || i.Rule == f.Rule && onElement && onURL
	})
}

func (l *Ledger) silences(f finding.Finding) bool {
	if !Silenced(l.ignore, f) {
		return false
	}
	// An image is seen first as a request, and only then as the element that a selector names.
	if i := l.index(f.ID); i >= 0 && l.entries[i].Element == nil && l.entries[i].URL == f.URL {
		l.remove(f.ID)
	}
	if !l.ignored[f.ID] && len(l.ignored) < 1000 {
		l.ignored[f.ID] = true
		l.journal.Add(journal.Entry{Ignored: f.ID})
	}
	return true
}

// Excuse reports whether a sighting has an excuse, and lists it if so.
func (w *Witness) Excuse(f finding.Finding) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if f.URL == "" {
		w.now.Stamp(&f)
	}
	return w.excuse(f)
}

func (w *Witness) excuse(f finding.Finding) bool {
	if f.Clues.Excuse == "" && w.Excuses != nil {
		f.Clues.Excuse = w.Excuses(f)
	}
	if f.Clues.Excuse == "" {
		return false
	}
	if w.index(f.ID) < 0 && !Silenced(w.ignore, f) {
		w.excused = slices.DeleteFunc(w.excused, func(e finding.Finding) bool { return e.ID == f.ID })
		w.excused = append(w.excused[max(0, len(w.excused)-maxAside):], f)
		w.setAside(f)
	}
	return true
}

// Excused returns the sightings that have been excused since the last call.
func (w *Witness) Excused() (excused []finding.Finding) {
	w.mu.Lock()
	defer w.mu.Unlock()
	excused, w.excused = w.excused, nil
	return excused
}

func (w *Witness) enter(f finding.Finding, known func(*entry)) {
	switch i := w.like(f); {
	case w.silences(f):
	// The app's own request may fail just as a third party's did.
	case i >= 0 && f.Severity.Rank() > w.entries[i].Severity.Rank():
		f.ID = w.entries[i].ID
		w.entries[i] = &entry{Finding: f, news: true, by: w}
		w.save(w.entries[i])
	case i >= 0:
		known(w.entries[i])
	case !w.crowdsOut(f):
		e := &entry{Finding: f, news: true, by: w}
		w.entries = append(w.entries, e)
		w.save(e)
	}
}

// Unlist lists a fault that a limit has kept from being looked into.
func (w *Witness) Unlist(f finding.Finding) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.now.Stamp(&f); !w.silences(f) {
		w.setAside(f)
	}
}
