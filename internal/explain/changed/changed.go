// Package changed reads what a git diff touches, as plain data that a run can carry to a worker with no checkout.
package changed

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// MaxBytes bounds a Set as text, since it is kept in the run's history.
const MaxBytes = 150_000

// Set is the difference between a project and a git ref.
type Set struct {
	Ref   string `json:"ref"`
	Files []File `json:"files,omitempty"`
	// Hints are words that the addresses of the pages that it touches may have in them.
	Hints []string `json:"hints,omitempty"`
	// Whole is set if the change may show anywhere, so that no part of the app can be left out.
	Whole bool     `json:"whole,omitempty"`
	Notes []string `json:"notes,omitempty"`
}

// File is a changed script or page, or one that stands for its own changed style sheet. Names are relative to the project.
type File struct {
	Name   string `json:"name"`
	Digest string `json:"digest"`
	// Lines are the changed ones that are more than a comment or a bracket.
	Lines []int `json:"lines,omitempty"`
	// Cut is set if lines were deleted with none put in their place.
	Cut       bool     `json:"cut,omitempty"`
	Importers []string `json:"importers,omitempty"`
}

// String returns the set as a run carries it.
func (s Set) String() string {
	data, _ := json.Marshal(s) // Plain data always encodes.
	return string(data)
}

// Parse undoes String.
func Parse(text string) (s Set, err error) {
	if len(text) > MaxBytes {
		return s, fmt.Errorf("the changed lines take over %d bytes", MaxBytes)
	}
	return s, json.Unmarshal([]byte(text), &s)
}

// Digest is the same for two copies of a source that differ only in how an editor or git saved them.
func Digest(text string) string {
	return textfmt.Digest(strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")))
}

var (
	script = regexp.MustCompile(`\.([cm]?[jt]sx?|vue|svelte|astro|html?)$`)
	style  = regexp.MustCompile(`\.(css|scss|sass|less)$`)
	// inert is what is no part of a running app, or is made from what is.
	inert = regexp.MustCompile(`\.(md|txt|map|steps|d\.ts)$|\.(test|spec|stories)\.\w+$|(^|/)(\.git\w*|\.?uidebug[\w.-]*|\.ci|node_modules|__tests__|dist|LICENSE)(/|$)`)
	built = regexp.MustCompile(`(?m)^/[/*][#@] sourceMappingURL=`)
	// comment matches a line that begins one, or goes on with one.
	comment = regexp.MustCompile(`^\s*(//|\{?/\*|\*|<!--)`)
	letter  = regexp.MustCompile(`[\pL\pN]`)
)

// Read compares the project in dir, with its uncommitted work, to where it parted from a ref. What goes wrong is in the
// notes, and the set is then Whole.
func Read(ctx context.Context, dir, ref string) Set {
	s := Set{Ref: ref}
	repo, err := open(ctx, dir)
	var edits []edit
	if err == nil {
		edits, err = repo.edits(ref)
	}
	if err != nil {
		return Set{Ref: ref, Whole: true, Notes: []string{"The diff could not be read: " + err.Error()}}
	}
	s.Notes = repo.notes
	s.take(repo, slices.DeleteFunc(edits, func(e edit) bool { return inert.MatchString(e.name) || built.MatchString(repo.text(e.name)) }))
	if len(s.String()) > MaxBytes {
		return Set{Ref: ref, Whole: true, Notes: []string{fmt.Sprintf("The diff against %s is too large to follow (%s)", ref, textfmt.Count(len(edits), "file"))}}
	}
	return s
}

func (s *Set) take(repo *repository, edits []edit) {
	imports := repo.imports()
	var untraced []string
	for _, e := range edits {
		owners := imports.owners(e.name)
		s.Hints = append(s.Hints, imports.hints(e.name)...)
		switch {
		case script.MatchString(e.name) && e.deleted: // Whatever used it has changed too.
		case script.MatchString(e.name):
			s.add(repo, imports, e)
		case len(owners) > 0:
			for _, owner := range owners {
				if !slices.ContainsFunc(edits, func(other edit) bool { return other.name == owner }) {
					s.add(repo, imports, edit{name: owner})
				}
			}
		default:
			untraced = append(untraced, repo.inProject(e.name))
		}
	}
	s.Hints = slices.Compact(slices.Sorted(slices.Values(s.Hints)))
	switch s.Whole = len(untraced) > 0 || len(s.Files) == 0; {
	case len(untraced) > 0:
		s.Notes = append(s.Notes, "No coverage tells where a change to "+Some(untraced)+" shows")
	case s.Whole:
		s.Notes = append(s.Notes, "None of the app's code differs from "+s.Ref)
	}
}

func (s *Set) add(repo *repository, imports graph, e edit) {
	text := repo.text(e.name)
	f, lines := File{Name: repo.inProject(e.name), Digest: Digest(text), Cut: e.cut}, strings.Split(text, "\n")
	for i, line := range lines {
		if _, edited := slices.BinarySearch(e.lines, i+1); (edited || e.untracked) && letter.MatchString(line) && !comment.MatchString(line) {
			f.Lines = append(f.Lines, i+1)
		}
	}
	for _, name := range append(imports.levels(e.name), nil)[0] {
		f.Importers = append(f.Importers, repo.inProject(name))
	}
	s.Files = append(s.Files, f)
}

func (r *repository) inProject(name string) string {
	relative, _ := filepath.Rel(path.Join("/", r.prefix), "/"+name)
	return filepath.ToSlash(relative)
}

// Some names the first few of some files.
func Some(names []string) string {
	if more := len(names) - 3; more > 0 {
		return strings.Join(names[:3], ", ") + " and " + textfmt.Count(more, "other file")
	}
	return strings.Join(names, ", ")
}
