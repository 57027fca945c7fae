// Package covered follows which of a diff's lines have run in the browser, and on which pages.
package covered

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/changed"
	"github.com/uidebug/uidebug/internal/explain/source"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// Tracker serves all of a run's tabs.
type Tracker struct {
	set changed.Set
	// wanted has the last names of the changed files and of their importers.
	wanted map[string]bool

	mu    sync.Mutex
	files []*file
	// scripts holds what each script has of those files, by its digest.
	scripts map[string][]*compiled
	// loaded has the importers that the browser has loaded, and entered those of which a function has run.
	loaded, entered map[string]bool
	pages           map[string]Nearness
	// unmapped says why the first bundle that could not be read could not.
	unmapped error
}

// file is a changed file, and what is known of it so far.
type file struct {
	changed.File
	copies []*compiled
	// shown is set once a function of it has run or, if it is a page, once that has been served.
	shown bool
	// stale is set if the app has another version of it.
	stale bool
}

// New returns a tracker by which nothing has run.
func New(set changed.Set) *Tracker {
	t := &Tracker{set: set, wanted: map[string]bool{}, scripts: map[string][]*compiled{}, loaded: map[string]bool{}, entered: map[string]bool{}, pages: map[string]Nearness{}}
	for _, f := range set.Files {
		t.files = append(t.files, &file{File: f})
		for _, name := range append([]string{f.Name}, f.Importers...) {
			t.wanted[path.Base(name)] = true
		}
	}
	return t
}

// Take notes what has run on the page at an address.
func (t *Tracker) Take(ctx context.Context, resolver *source.Resolver, address string, scripts []adapters.Covered) {
	t.mu.Lock()
	defer t.mu.Unlock()
	nearest := t.nearness(address)
	for _, script := range scripts {
		// A page's scripts are the same text in many pages.
		key := script.Digest
		if script.Inline {
			key += fmt.Sprint(script.Line, urls.Path(script.URL))
		}
		if _, known := t.scripts[key]; !known {
			t.scripts[key] = t.read(ctx, resolver, script)
		}
		for _, c := range t.scripts[key] {
			nearest = min(nearest, t.take(c, script.Stretches))
		}
	}
	for _, f := range t.files {
		if !isPage(f.Name) || resolver.App == nil {
			continue
		}
		if text, ok := resolver.App.Text(ctx, address); ok && changed.Digest(text) == f.Digest {
			f.shown, nearest = true, Touched
		}
	}
	t.pages[urls.RoutePath(address)] = nearest
}

func isPage(name string) bool { return strings.HasPrefix(path.Ext(name), ".htm") }

// read finds the changed files and their importers in a script.
func (t *Tracker) read(ctx context.Context, resolver *source.Resolver, script adapters.Covered) (all []*compiled) {
	sources, length, err := resolver.Compiled(ctx, script, t.wanted)
	if t.unmapped == nil {
		t.unmapped = err
	}
	for _, s := range sources {
		if len(s.Points) == 0 {
			continue
		}
		c, digest := &compiled{points: s.Points, length: length}, changed.Digest(s.Text)
		for _, f := range t.files {
			named := source.SameFile(s.Name, f.Name)
			switch {
			// A server may serve a file under a path that is not its own.
			case digest == f.Digest && (path.Base(s.Name) == path.Base(f.Name) || script.Inline), named && s.Text == "":
				c.follow(f)
			case named && !isPage(f.Name):
				f.stale = true
			}
			for _, importer := range f.Importers {
				if source.SameFile(s.Name, importer) {
					c.importer, t.loaded[importer] = importer, true
				}
			}
		}
		if c.file != nil || c.importer != "" {
			all = append(all, c)
		}
	}
	return all
}

// take notes what has run of one source, and returns how near that is to the change.
func (t *Tracker) take(c *compiled, stretches []adapters.Stretch) Nearness {
	entered, nearest := c.take(stretches)
	if entered && c.importer != "" {
		t.entered[c.importer], nearest = true, min(nearest, Beside)
	}
	return nearest
}

// Diff says how many of the lines have run so far.
func (t *Tracker) Diff() *finding.Diff {
	t.mu.Lock()
	defer t.mu.Unlock()
	d := &finding.Diff{Ref: t.set.Ref, Missed: []finding.Line{}, Notes: slices.Clone(t.set.Notes)}
	var stale, unseen []string
	for _, f := range t.files {
		states := f.states()
		switch awaited := slices.ContainsFunc(f.Importers, func(name string) bool { return t.loaded[name] }); {
		case len(f.copies) > 0 || f.shown:
		case f.stale:
			stale = append(stale, f.Name)
		// The browser has the code that would load it, so it is the browser's.
		case awaited:
			for _, line := range f.Lines {
				states[line] = state{}
			}
		case len(f.Lines) > 0:
			unseen = append(unseen, f.Name)
		}
		for _, line := range f.Lines {
			if s, isCode := states[line]; isCode && s.ran && s.entered {
				d.Ran++
			} else if isCode {
				d.Missed = append(d.Missed, finding.Line{File: f.Name, Line: line})
			}
		}
	}
	if d.Lines = d.Ran + len(d.Missed); len(stale) > 0 {
		d.Notes = append(d.Notes, "The app serves another version of "+changed.Some(stale)+", so the change was not tested; build or deploy it, and run again")
	}
	switch {
	case len(unseen) > 0 && t.unmapped != nil:
		d.Notes = append(d.Notes, fmt.Sprintf("Whether %s ran is not known, as %v; serve source maps with the build", changed.Some(unseen), t.unmapped))
	case len(unseen) > 0:
		d.Notes = append(d.Notes, "The browser never loaded "+changed.Some(unseen)+"; code that runs on a server is not counted")
	}
	return d
}
