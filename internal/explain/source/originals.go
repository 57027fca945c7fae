package source

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"
)

// originals lists the sources of the scripts that the page has run. With a name, it stops at that file.
func (r *Resolver) originals(ctx context.Context, wanted string) (all []file) {
	scripts := slices.DeleteFunc(r.App.Scripts(), r.isForeign)
	// The module of that name comes first, and of its hot updates the last.
	slices.Reverse(scripts)
	slices.SortStableFunc(scripts, func(a, b string) int {
		return len(sharedEnd(nameOf(b), wanted)) - len(sharedEnd(nameOf(a), wanted))
	})
	for _, address := range scripts[:min(len(scripts), maxSearched)] {
		text, _ := r.App.Text(ctx, address)
		// Vite wraps a style sheet in a script, and maps that to itself.
		if strings.Contains(text, "__vite__updateStyle(") {
			continue
		}
		var files []file
		if m, err := r.mapOf(ctx, address, mapReference(text)); m != nil && err == nil {
			files = m.sources()
		} else if served := (file{nameOf(address), text}); !isBuilt(served) && !library.MatchString("/"+served.name) {
			files = []file{served}
		}
		for _, f := range files {
			if sharedEnd(f.name, wanted) != "" {
				return []file{f}
			}
			if wanted == "" && !slices.ContainsFunc(all, func(known file) bool { return known.name == f.name }) {
				all = append(all, f)
			}
		}
	}
	return all
}

// written asks Vite for one of the app's files as it is written, which it serves as a module that exports the text.
func (r *Resolver) written(ctx context.Context, address string) (text string) {
	raw, _ := r.fetch(ctx, resolve(address, "/"+nameOf(address)+"?import&raw"))
	_ = json.NewDecoder(strings.NewReader(strings.TrimPrefix(string(raw), "export default "))).Decode(&text)
	return text
}

// original returns a source by its name: from a map, or from the project, or else without its text.
func (r *Resolver) original(ctx context.Context, name string) file {
	if found := r.originals(ctx, name); len(found) == 1 {
		return found[0]
	}
	if local, ok := r.local(file{name: name}); ok {
		return local
	}
	return file{name: relative(name)}
}

// page returns a page as it was served or, from Vite, as it was written.
func (r *Resolver) page(ctx context.Context, address string) file {
	text, _ := r.App.Text(ctx, address)
	if !strings.Contains(text, "/@vite/client") {
		return file{nameOf(address), text}
	}
	// Vite answers every route of an app with the one page.
	if !strings.HasSuffix(nameOf(address), ".html") || r.written(ctx, address) == "" {
		address = resolve(address, "/")
	}
	return file{nameOf(address), cmp.Or(r.written(ctx, address), text)}
}
