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

// Excuse reports whether a sighting has an excuse, and lists it if so.
func (l *Ledger) Excuse(f finding.Finding) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if f.URL == "" {
		l.now.Stamp(&f)
	}
	return l.excuse(f)
}

func (l *Ledger) excuse(f finding.Finding) bool {
	if f.Clues.Excuse == "" && l.Excuses != nil {
		f.Clues.Excuse = l.Excuses(f)
	}
	if f.Clues.Excuse == "" {
		return false
	}
	if l.index(f.ID) < 0 && !Silenced(l.ignore, f) {
		l.excused = slices.DeleteFunc(l.excused, func(e finding.Finding) bool { return e.ID == f.ID })
		l.excused = append(l.excused[max(0, len(l.excused)-maxAside):], f)
		l.setAside(f)
	}
	return true
}

// Excused returns the sightings that have been excused since the last call.
func (l *Ledger) Excused() (excused []finding.Finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	excused, l.excused = l.excused, nil
	return excused
}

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
		l.journal.Add(journal.Entry{Unchecked: fmt.Sprintf("the rest of the run's faults, since it had over %d", maxAside)})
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

func (l *Ledger) enter(f finding.Finding, known func(*entry)) {
	switch i := l.like(f); {
	case l.silences(f):
	// The app's own request may fail just as a third party's did.
	case i >= 0 && f.Severity.Rank() > l.entries[i].Severity.Rank():
		f.ID = l.entries[i].ID
		l.entries[i] = &entry{Finding: f, news: true}
		l.save(l.entries[i])
	case i >= 0:
		known(l.entries[i])
	case !l.crowdsOut(f):
		e := &entry{Finding: f, news: true}
		l.entries = append(l.entries, e)
		l.save(e)
	}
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
