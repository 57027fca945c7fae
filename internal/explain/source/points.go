package source

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-sourcemap/sourcemap"

	"github.com/uidebug/uidebug/adapters"
)

// This file is the way back from a source's lines to the places in a script that they became.

// Compiled is one source as a script has it. Text is "" if the map leaves it out.
type Compiled struct {
	Name, Text string
	// Points are in the script's order.
	Points []Point
}

// Point is a place in a script, in UTF-16 units, that stands for a line of a source.
type Point struct{ Offset, Line int }

// Compiled returns those of a script's sources whose last names are wanted, and the script's length. It fails for a bundle
// of the app's whose sources cannot be told.
func (r *Resolver) Compiled(ctx context.Context, script adapters.Covered, wanted map[string]bool) (all []Compiled, length int, err error) {
	if r.isForeign(script.URL) {
		return nil, 0, nil
	}
	served := file{nameOf(script.URL), script.Text(ctx)}
	length = len(utf16.Encode([]rune(served.text)))
	m, err := r.mapOf(ctx, script.URL, mapReference(served.text))
	switch {
	case err != nil:
		return nil, length, err
	case m != nil:
		all, err = m.compiled(served.text, wanted)
		return all, length, err
	case library.MatchString("/" + served.name):
		return nil, length, nil
	case !script.Inline && (isBuilt(served) || output.MatchString(served.name)):
		return nil, length, fmt.Errorf("%s is a bundle with no source map", served.name)
	}
	own := Compiled{Name: served.name, Text: served.text}
	if script.Inline {
		own.Text, _ = r.App.Text(ctx, script.URL)
	}
	eachToken(served.text, func(offset, line, _ int) { own.Points = append(own.Points, Point{offset, script.Line + line + 1}) })
	return []Compiled{own}, length, nil
}

// eachToken calls f for each word and each sign of a text. Its line and column count from 0.
func eachToken(text string, f func(offset, line, column int)) {
	offset, line, start, inWord := 0, 0, 0, false
	for _, c := range text {
		isWord := c == '_' || c == '$' || unicode.IsLetter(c) || unicode.IsDigit(c)
		if !unicode.IsSpace(c) && (!isWord || !inWord) {
			f(offset, line, offset-start)
		}
		if offset, inWord = offset+utf16.RuneLen(c), isWord; c == '\n' {
			line, start = line+1, offset
		}
	}
}

func (m *sourceMap) compiled(text string, wanted map[string]bool) (all []Compiled, err error) {
	// The reader trusts the indexes in a map.
	defer func() {
		if recover() != nil {
			all, err = nil, m.broken()
		}
	}()
	readers := map[*section]*sourcemap.Consumer{}
	for _, s := range m.sections {
		if slices.ContainsFunc(s.list().Sources, func(name string) bool { return wanted[path.Base(m.nameOf(name))] }) {
			if readers[s], err = sourcemap.Parse("", s.Map); err != nil {
				return nil, m.broken()
			}
		}
	}
	if len(readers) == 0 {
		return nil, nil
	}
	type origin struct {
		name         string
		line, column int
	}
	var last origin
	index := map[string]int{}
	eachToken(text, func(offset, line, column int) {
		s := m.sectionAt(line, column)
		if readers[s] == nil {
			return
		}
		if line -= s.Offset.Line; line == 0 {
			column -= s.Offset.Column
		}
		// The reader answers for any place with the mapping before it, so a mapping is where its answer changes.
		name, _, toLine, toColumn, ok := readers[s].Source(line+1, column)
		if now := (origin{name, toLine, toColumn}); !ok || now == last {
			return
		} else if last = now; index[name] == 0 {
			if index[name] = -1; isUsers(m.nameOf(name)) && wanted[path.Base(m.nameOf(name))] {
				all = append(all, Compiled{Name: m.nameOf(name), Text: readers[s].SourceContent(name)})
				index[name] = len(all)
			}
		}
		if i := index[name] - 1; i >= 0 {
			all[i].Points = append(all[i].Points, Point{offset, toLine})
		}
	})
	return all, nil
}

// SameFile reports whether two paths, either of which may lack its first folders, may be those of one file.
func SameFile(a, b string) bool {
	return sharedEnd(strings.TrimLeft(a, "./"), strings.TrimLeft(b, "./")) != ""
}
