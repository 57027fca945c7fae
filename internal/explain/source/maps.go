package source

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-sourcemap/sourcemap"
)

// sourceMap is a map that has been read, or why it could not be.
type sourceMap struct {
	// address is that of the script or sheet that it maps, and base what its sources are relative to.
	address, base string
	size          int
	// sections are in the order of the script. A plain map is one.
	sections []*section
	err      error
}

// section maps the part of a script from its offset on. It is read when it is first needed.
type section struct {
	Offset struct{ Line, Column int }
	Map    json.RawMessage

	listed   *listing
	consumer *sourcemap.Consumer
}

type listing struct {
	Sources, SourcesContent []string
	SourceRoot, Mappings    string
	IgnoreList              []int
	OlderIgnoreList         []int `json:"x_google_ignoreList"`
}

func (m *sourceMap) read(data []byte) {
	data = bytes.TrimPrefix(data, []byte(")]}'"))
	var index struct{ Sections []*section }
	if m.size = len(data); json.Unmarshal(data, &index) != nil || slices.Contains(index.Sections, nil) {
		m.err = m.broken()
	} else if m.sections = index.Sections; len(m.sections) == 0 {
		m.sections = []*section{{Map: data}}
	}
}

func (s *section) list() *listing {
	if s.listed == nil {
		s.listed = &listing{}
		_ = json.Unmarshal(s.Map, s.listed) // What is wrong with it shows when a place is looked up.
	}
	return s.listed
}

func (m *sourceMap) broken() error {
	return fmt.Errorf("the source map of %s is broken", nameOf(m.address))
}

// lookUp maps a position. Both it and the result count from 1.
func (m *sourceMap) lookUp(line, column int) (f file, toLine, toColumn int, err error) {
	// The reader trusts the indexes in a map.
	defer func() {
		if recover() != nil {
			err = m.broken()
		}
	}()
	uncovered := fmt.Errorf("the source map of %s does not cover line %d", nameOf(m.address), line)
	s := m.sectionAt(line-1, column-1)
	if s == nil {
		return f, 0, 0, uncovered
	}
	if line -= s.Offset.Line; line == 1 {
		column -= s.Offset.Column
	}
	if all := s.list().Sources; len(all) > 0 && !slices.ContainsFunc(all, func(name string) bool { return isUsers(m.nameOf(name)) }) {
		return f, 0, 0, errThirdParty
	}
	if s.consumer == nil {
		if s.consumer, err = sourcemap.Parse("", s.Map); err != nil {
			return f, 0, 0, m.broken()
		}
	}
	name, _, toLine, toColumn, ok := s.consumer.Source(line, column-1)
	if !ok || name == "" || toLine < 1 || s.listed.skips(line) {
		return f, 0, 0, uncovered
	}
	f = file{m.nameOf(name), s.consumer.SourceContent(name)}
	if !isUsers(f.name) || s.listed.ignores(slices.Index(s.listed.Sources, name)) {
		return f, 0, 0, errThirdParty
	}
	if f.text != "" && toLine > strings.Count(f.text, "\n")+1 {
		return f, 0, 0, m.broken()
	}
	return f, toLine, toColumn + 1, nil
}

func (m *sourceMap) sectionAt(line, column int) *section {
	for _, s := range slices.Backward(m.sections) {
		if s.Offset.Line < line || s.Offset.Line == line && s.Offset.Column <= max(column, 0) {
			return s
		}
	}
	return nil
}

// skips reports whether a line has no mapping. For such a line the reader gives the last of an earlier one.
func (l *listing) skips(line int) bool {
	for segments := range strings.SplitSeq(l.Mappings, ";") {
		if line--; line == 0 {
			return segments == ""
		}
	}
	return true
}

func (l *listing) ignores(index int) bool {
	return slices.Contains(l.IgnoreList, index) || slices.Contains(l.OlderIgnoreList, index)
}

// nameOf makes one of the map's sources relative to the app's root, unless all that is known is its place on the disk.
func (m *sourceMap) nameOf(source string) string {
	// A dev server's plugin may name the file by its place on the disk, of which the module's address is the end.
	if module := nameOf(m.address); strings.HasSuffix(strings.ReplaceAll(source, `\`, "/"), "/"+module) && !strings.Contains(source, "://") {
		return module
	}
	if source = resolve(m.base, source); strings.HasPrefix(source, "file:") {
		return "/" + nameOf(source)
	}
	return nameOf(source)
}

// sources lists the app's own files that the map has the text of.
func (m *sourceMap) sources() (all []file) {
	for _, s := range m.sections {
		l := s.list()
		for i, text := range l.SourcesContent[:min(len(l.SourcesContent), len(l.Sources))] {
			name := l.Sources[i]
			if l.SourceRoot != "" && !strings.Contains(name, "://") {
				name = strings.TrimSuffix(l.SourceRoot, "/") + "/" + name
			}
			if name = m.nameOf(name); text != "" && isUsers(name) && !l.ignores(i) {
				all = append(all, file{name, text})
			}
		}
	}
	return all
}
