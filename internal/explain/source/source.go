// Package source finds the line that a stack, an element or a style was written on. It works from what the app serves:
// source maps and the dev server's module ids. The project's files only refine that.
//
// A wrong line is worse than none, so each method either is sure enough, gives only the file, or says why it cannot.
package source

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
)

// App is the running app's code, as its browser has it.
type App interface {
	Scripts() []string
	Text(ctx context.Context, address string) (string, bool)
}

// Resolver serves one run, one call at a time.
type Resolver struct {
	App App
	// Project is the folder whose files may be read, or "". Workspace is a folder in it that holds no sources.
	Project, Workspace string
	// Owns reports whether an address is on one of the app's own origins. Nothing else is fetched.
	Owns   func(address string) bool
	Client *http.Client

	maps   map[[32]byte]*sourceMap
	recent map[string]fetchedMap
	// texts holds those of the sources that have been named and are not in the project.
	texts map[string]string
	files checkout
}

// file is a source's name, and its text where that is known.
type file struct{ name, text string }

var (
	errThirdParty = errors.New("it is in third-party code")
	errNoStack    = errors.New("the browser gave no stack")
)

// IsNobodys reports whether a stack was refused for having none of the app's code in it.
func IsNobodys(err error) bool { return errors.Is(err, errThirdParty) || errors.Is(err, errNoStack) }

// Stack returns the innermost frame that is the app's own.
func (r *Resolver) Stack(ctx context.Context, stack []adapters.Location) (*finding.Source, error) {
	err := errNoStack
	for _, frame := range stack {
		if frame.URL == "" {
			continue
		}
		var found *finding.Source
		// A caller further out must not stand in for a frame of the app's that cannot be mapped.
		if found, _, err = r.frame(ctx, frame); !errors.Is(err, errThirdParty) {
			return found, err
		}
	}
	return nil, err
}

// Frames writes the app's own frames of a stack as they are in the source, and counts the others.
func (r *Resolver) Frames(ctx context.Context, stack []adapters.Location) (own []string, others int) {
	for _, at := range stack {
		found, _, err := r.frame(ctx, at)
		if err != nil {
			others++
			continue
		}
		line := "at " + logbook.Place(adapters.Location{Function: at.Function, URL: found.File, Line: found.Line, Column: found.Column}, "")
		if found.Line > 0 && !slices.Contains(own, line) {
			own = append(own, line)
		}
	}
	return own, others
}

// frame maps one place in a script, and also returns the text of its source if that is known.
func (r *Resolver) frame(ctx context.Context, at adapters.Location) (*finding.Source, string, error) {
	if r.isForeign(at.URL) {
		return nil, "", errThirdParty
	}
	return r.mapped(ctx, at)
}

func (r *Resolver) mapped(ctx context.Context, at adapters.Location) (*finding.Source, string, error) {
	served, reference, err := r.script(ctx, at.URL)
	if err != nil {
		return nil, "", err
	}
	m, err := r.mapOf(ctx, at.URL, reference)
	switch {
	case err != nil:
		return nil, "", err
	case m == nil:
		found, err := r.unmapped(file{nameOf(at.URL), served}, at)
		return found, served, err
	}
	original, line, column, err := m.lookUp(at.Line, at.Column)
	if err != nil {
		return nil, "", err
	}
	return r.place(original, line, column, finding.Symbolicated), original.text, nil
}

var (
	hashedName = regexp.MustCompile(`[.-][\w-]*(\d[a-zA-Z]|[a-zA-Z]\d|[a-z][A-Z]\w*[A-Z])[\w-]*\.(js|css)$`)
	// injected is a tag that a tool has put into a page, which moves the lines below it.
	injected = regexp.MustCompile(`/@vite/client|<script type="module" crossorigin src=|<script defer(="defer")? src=`)
	longLine = regexp.MustCompile(`[^\n]{1000}`)
)

// isBuilt reports whether a served script or sheet is a tool's output, in which a line is of no use to anyone.
func isBuilt(served file) bool {
	lines := strings.Count(served.text, "\n") + 1
	return len(served.text)/lines > 300 || hashedName.MatchString(served.name) && longLine.MatchString(served.text) ||
		strings.Contains(served.text, "__webpack_modules__") || strings.Contains(served.text, "function __webpack_require__")
}

// unmapped places a frame of a script that has no map. It is its own source, unless a tool has been at it.
func (r *Resolver) unmapped(served file, at adapters.Location) (*finding.Source, error) {
	local, known := r.local(served)
	switch {
	case library.MatchString("/" + served.name):
		return nil, errThirdParty
	case known && local.text == served.text:
		return &finding.Source{File: local.name, Line: at.Line, Column: at.Column, Certainty: finding.Exact}, nil
	case (isBuilt(served) || output.MatchString(served.name)) && !strings.HasSuffix(served.name, ".html"):
		return nil, fmt.Errorf("%s is a bundle with no source map", served.name)
	case known:
		return carried(served.text, at.Line, at.Column, local), nil
	case strings.HasPrefix(at.URL, "webpack"):
		return &finding.Source{File: served.name, Certainty: finding.Heuristic}, nil
	case !strings.Contains(served.name, "."):
		return nil, errors.New("it is in a page that the server generates")
	}
	return r.place(served, at.Line, at.Column, finding.Heuristic), nil
}

// place names a position in a source. If the project's copy has since changed, it looks for the same line there.
func (r *Resolver) place(f file, line, column int, certainty finding.Certainty) *finding.Source {
	local, known := r.local(f)
	switch {
	case !known && strings.HasSuffix(f.name, ".html") && injected.MatchString(f.text):
		line, column = 0, 0
	case !known:
		r.remember(f)
	case f.text != "" && line > 0 && lineOf(local.text, line) != lineOf(f.text, line):
		return carried(f.text, line, column, local)
	default:
		f.name = local.name
	}
	return &finding.Source{File: f.name, Line: line, Column: column, Certainty: certainty}
}

// carried finds a line of one text in another version of it, or else gives the file alone.
func carried(from string, line, column int, to file) *finding.Source {
	found := &finding.Source{File: to.name, Certainty: finding.Heuristic}
	wanted, count := lineOf(from, line), 0
	for i, text := range strings.Split(to.text, "\n") {
		if strings.TrimSpace(text) == strings.TrimSpace(wanted) && len(strings.TrimSpace(wanted)) > 3 {
			count++
			found.Line, found.Column = i+1, max(1, column+indentOf(text)-indentOf(wanted))
		}
	}
	if count != 1 {
		found.Line, found.Column = 0, 0
	}
	return found
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		if number--; number == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// position returns the line and column of an offset, counted as editors and browsers count them.
func position(text string, offset int) (line, column int) {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	return strings.Count(text[:offset], "\n") + 1, len(utf16.Encode([]rune(text[start:offset]))) + 1
}

// File names a place that a build tool has reported, by its path on the dev server's machine.
func (r *Resolver) File(path string, line, column int) *finding.Source {
	f := file{name: nameOf(path)}
	if _, known := r.local(f); !known {
		f.name = relative(f.name)
	}
	return r.place(f, line, column, finding.Exact)
}
