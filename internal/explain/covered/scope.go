package covered

import (
	"slices"

	"github.com/uidebug/uidebug/internal/explain/changed"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is which pages a change may show on, by what has run on them.

// Nearness is how near to the change the code is that has run on a page.
type Nearness int

// From the nearest on.
const (
	// Touched is a function with a changed line, and Around a function that holds one, as a component does its handler.
	Touched Nearness = iota
	Around
	// Beside is another function of a changed file, or one of a file that imports it.
	Beside
	// Loaded is a changed line that runs as its file is loaded.
	Loaded
	Apart
)

// Scope is how much of the app has to be worked, as far as is known yet.
type Scope struct {
	// UpTo is the furthest page whose controls must be tried. It is Apart until the change has been found.
	UpTo Nearness
	// Scouting is set while the change may show on pages that have not been opened.
	Scouting bool
}

func (t *Tracker) nearness(address string) Nearness {
	if n, seen := t.pages[urls.RoutePath(address)]; seen {
		return n
	}
	return Apart
}

// Nearness returns that of the page at an address, on whichever host.
func (t *Tracker) Nearness(address string) Nearness {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.nearness(address)
}

// Visited reports whether the run has been on the page at an address.
func (t *Tracker) Visited(address string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, seen := t.pages[urls.RoutePath(address)]
	return seen
}

// Suggests reports whether the sources' text points to the page at an address.
func (t *Tracker) Suggests(address string) bool {
	// The last word says what a page is. The first may be the same in every address.
	words := changed.Words(urls.RoutePath(address))
	words = slices.DeleteFunc(words, func(word string) bool { return urls.Stable(word) == "#" })
	return len(words) > 0 && slices.Contains(t.set.Hints, words[len(words)-1])
}

// Narrows reports whether any part of the app could be left out.
func (t *Tracker) Narrows() bool { return !t.set.Whole }

// Scope returns how much of the app has to be worked.
func (t *Tracker) Scope() (s Scope) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.set.Whole {
		return Scope{Apart, true}
	}
	for _, f := range t.files {
		states := f.states()
		called, uncalled, unrun := 0, 0, 0
		for _, line := range states {
			switch {
			case line.inFunction && line.entered:
				called++
			case line.inFunction:
				uncalled++
			case !line.ran:
				unrun++
			}
		}
		users := slices.DeleteFunc(slices.Clone(f.Importers), isPage)
		// An importer that only lists routes has no function to run.
		unmet := slices.ContainsFunc(users, func(name string) bool { return !t.entered[name] && (!t.loaded[name] || len(users) > 1) })
		need := Apart
		switch onlyLoads := len(states) > 0 && called+uncalled+unrun == 0; {
		case f.shown && uncalled == 0:
			need = Touched
		case called > 0:
			need = Around
		case onlyLoads && len(users) == 0:
			need = Loaded
		case onlyLoads && slices.ContainsFunc(users, func(name string) bool { return t.entered[name] }):
			need = Beside
		}
		// Each page may load a script that none imports.
		s.UpTo, s.Scouting = max(s.UpTo, need), s.Scouting || need == Apart || uncalled > 0 || unmet || len(users) == 0 && !isPage(f.Name) && len(f.Importers) != 1
	}
	return s
}
