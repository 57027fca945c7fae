package source

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

var styleFile = regexp.MustCompile(`\.(css|scss|less|vue|svelte|astro|html?)$`)

// Declaration returns where a style was written. page is the address of the page that has it.
func (r *Resolver) Declaration(ctx context.Context, d *adapters.Declaration, page string) (*finding.Source, error) {
	address := cmp.Or(d.URL, page)
	if r.isForeign(address) || thirdParty.MatchString(d.Module) {
		return nil, errThirdParty
	}
	if d.Line == 0 {
		// Of two declarations that are alike, the later one wins.
		if matches := bestDeclarations(d, []file{{text: d.Sheet}}); len(matches) > 0 {
			d.Line, d.Column = position(d.Sheet, matches[len(matches)-1].offset)
		}
	}
	if d.Line == 0 || utilities.MatchString(d.Sheet) {
		return r.authored(d, r.localFiles(styleFile))
	}
	if m, err := r.mapOf(ctx, address, cmp.Or(d.MapURL, mapReference(d.Sheet))); m != nil && err == nil {
		f, line, column, err := m.lookUp(d.Line, d.Column)
		// Some tools map only each rule, or only each file.
		if err == nil && (f.text == "" || strings.Contains(lineOf(f.text, line), d.Property)) && !utilities.MatchString(f.text) {
			// A map may give what a plugin made of the file.
			if found := r.place(f, line, column, finding.Symbolicated); found.Line > 0 {
				return found, nil
			}
			return r.authored(d, r.localFiles(styleFile))
		}
		if errors.Is(err, errThirdParty) {
			return nil, err
		}
		if matches := bestDeclarations(d, m.sources()); len(matches) > 0 {
			return r.only(matches)
		}
	}
	written := r.sheetSource(ctx, d, page)
	// A sheet that is in its file word for word, as most that are not compiled are, needs no search.
	if start := strings.Index(written.text, d.Sheet); start >= 0 && strings.Count(written.text, d.Sheet) == 1 && !isBuilt(written) {
		line, column := position(written.text, start)
		if d.Line > 1 {
			column = 1
		}
		certainty := finding.Heuristic
		if local, ok := r.local(written); ok && local.text == written.text || d.Module != "" {
			certainty = finding.Exact
		}
		if certainty == finding.Exact || len(bestDeclarations(d, r.localFiles(styleFile))) == 0 && strings.Contains(written.name, ".") {
			return r.place(written, line+d.Line-1, column+d.Column-1, certainty), nil
		}
	}
	searches := []func() []file{
		func() []file { return r.localFiles(styleFile) },
		func() []file {
			return slices.DeleteFunc(r.originals(ctx, ""), func(f file) bool { return !styleFile.MatchString(f.name) })
		},
	}
	if d.Module != "" {
		searches = slices.Insert(searches, 0, func() []file { return []file{written} })
	}
	for _, files := range searches {
		if found, err := r.authored(d, files()); !errors.Is(err, errGenerated) {
			return found, err
		}
	}
	return nil, errGenerated
}

var (
	errGenerated = errors.New("the style is generated, and not written out in the app's sources")
	// utilities marks the sheet that Tailwind or UnoCSS makes of the classes in the markup.
	utilities = regexp.MustCompile(`/\*! ?tailwindcss v|! tailwindcss v|/\* layer: (preflights|default) \*/|@layer utilities ?\{[\s\S]*--tw-|--tw-border-spacing-x`)
)

// authored searches for a declaration in those of some files that no tool wrote.
func (r *Resolver) authored(d *adapters.Declaration, files []file) (*finding.Source, error) {
	matches := bestDeclarations(d, slices.DeleteFunc(files, func(f file) bool { return utilities.MatchString(f.text) }))
	if len(matches) == 0 {
		return nil, errGenerated
	}
	return r.only(matches)
}

// sheetSource returns the file that a sheet was made from, as far as the app says.
func (r *Resolver) sheetSource(ctx context.Context, d *adapters.Declaration, page string) file {
	switch {
	case d.Embedded:
		return r.page(ctx, cmp.Or(d.URL, page))
	case d.Module == "":
		return file{nameOf(d.URL), d.Sheet}
	}
	name := nameOf(d.Module)
	if local, ok := r.local(file{name: name}); ok {
		return local
	}
	for _, address := range r.App.Scripts() {
		if module := sharedEnd(nameOf(address), name); module != "" && !r.isForeign(address) {
			return file{module, r.written(ctx, address)}
		}
	}
	return file{name: relative(name)}
}

var (
	outsideStyle = regexp.MustCompile(`(?is)(^|</style>).*?(<style[^>]*>|$)`)
	styleComment = regexp.MustCompile(`(?s)/\*.*?\*/|(?m:(^|\s)//[^\n]*)`)
	// scoping is what Vue and Svelte add to a selector, or take from it.
	scoping      = regexp.MustCompile(`\[data-v-\w+\]|:where\(\.(svelte|s)-[\w-]+\)|\.svelte-\w+|\.s-[\w-]{12}|:global|:deep`)
	moduleClass  = regexp.MustCompile(`\._([a-zA-Z][\w-]*?)_[a-z\d]{5}_\d+\b|\.[\w-]+_([a-zA-Z][a-zA-Z\d-]*)__[\w-]{5}\b`)
	selectorWord = regexp.MustCompile(`[.#]?[\w-]+`)
)

// wordsOf reduces a selector to what no compiler changes.
func wordsOf(selector string) string {
	selector = moduleClass.ReplaceAllString(scoping.ReplaceAllString(selector, ""), ".$1$2")
	return strings.Join(selectorWord.FindAllString(selector, -1), " ")
}

// nest returns the selectors of a rule that is written inside others.
func nest(outer []string, written string) (all []string) {
	if strings.HasPrefix(written, "@") {
		return outer
	}
	for own := range strings.SplitSeq(written, ",") {
		if own = strings.TrimSpace(own); !strings.Contains(own, "&") {
			own = "& " + own
		}
		for _, parent := range outer[:min(len(outer), 20)] {
			if len(parent)*strings.Count(own, "&") < 2000 && len(all) < 200 {
				all = append(all, strings.ReplaceAll(own, "&", parent))
			}
		}
	}
	return all
}

// bestDeclarations returns the places in CSS, SCSS, Less or a component's styles that declare the same.
func bestDeclarations(d *adapters.Declaration, files []file) []match {
	wanted := wordsOf(d.Selector)
	squeeze := func(value string) string { return strings.Join(strings.Fields(strings.ToLower(value)), "") }
	var matches []match
	for _, f := range files {
		text := f.text
		if markupFile.MatchString(f.name) {
			text = blank(text, outsideStyle)
		}
		text = blank(text, styleComment)
		open, start := [][]string{{""}}, 0
		for end, c := range []byte(text) {
			if c != '{' && c != '}' && c != ';' {
				continue
			}
			statement := strings.TrimLeft(text[start:end], " \t\r\n")
			property, value, _ := strings.Cut(statement, ":")
			selectors := open[len(open)-1]
			// The browser gives a rule that it nests itself by its own part of the selector.
			same := func(s string) bool {
				return wordsOf(s) == wanted || strings.HasPrefix(d.Selector, "&") && strings.HasSuffix(wordsOf(s), wanted)
			}
			if c != '{' && strings.TrimSpace(property) == d.Property && slices.ContainsFunc(selectors, same) {
				m := match{file: f, offset: end - len(statement)}
				if squeeze(value) == squeeze(d.Value) {
					m.score++
				}
				matches = append(matches, m)
			}
			if start = end + 1; c == '{' {
				open = append(open, nest(selectors, statement))
			} else if c == '}' && len(open) > 1 {
				open = open[:len(open)-1]
			}
		}
	}
	return best(matches)
}
