package source

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// This file is how an element of a shared component, such as a design system's button, is traced to its use.

var (
	anyOpening = regexp.MustCompile(`^<[A-Za-z][\w.:-]*`)
	spreadName = regexp.MustCompile(`\{\s*\.\.\.([\w$]+)\s*\}`)
	// givenContent is how a component puts in what it was given.
	givenContent = regexp.MustCompile(`^\s*(\{\s*(props\.)?children\s*\}|\{@render |<slot\b)`)
)

// written is a tag as it is in its file.
type written struct {
	tag
	// file is the text that it is in, and rest what follows its attributes.
	file, rest string
}

func (r *Resolver) writtenAt(s *finding.Source) (w written) {
	w.file = r.textOf(s)
	lines := strings.SplitAfterN(w.file, "\n", s.Line+1)
	if s.Line < 1 || s.Line > len(lines) {
		return w
	}
	line := lines[s.Line-1]
	at := strings.LastIndexByte(line[:min(len(line), max(s.Column, 1))], '<')
	if at < 0 {
		at = max(0, strings.IndexByte(line, '<'))
	}
	text := strings.Join(lines[s.Line-1:], "")[at:]
	if name := anyOpening.FindString(text); name != "" {
		w.tag = readTag(text[len(name):])
		w.rest = strings.TrimPrefix(text[len(name)+len(w.attributes):], ">")
	}
	return w
}

func (w written) says(text string) bool {
	return text != "" && strings.Contains(w.attributes+w.text, text)
}

func (w written) hasClass(class string) bool {
	return slices.Contains(strings.FieldsFunc(w.attributes, func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`", r) }), class)
}

// passesOn reports whether the tag gets its content or its attributes from whoever uses its component.
func (w written) passesOn() bool {
	return givenContent.MatchString(w.rest) || slices.ContainsFunc(spreadName.FindAllStringSubmatch(w.attributes, -1), func(m []string) bool {
		name := regexp.QuoteMeta(m[1])
		return strings.HasPrefix(m[1], "$$") || regexp.MustCompile(`\.\.\.`+name+`,?\s*\}\s*[):=,]|\(`+name+`\s*[,):]`).MatchString(w.file)
	})
}

// shared follows an element from the tag that made it out to the use that gives it its content, or else that gives it a class.
func (r *Resolver) shared(ctx context.Context, el *adapters.Identity, own *finding.Source, outer []adapters.Maker, class string) *finding.Source {
	at, w := own, r.writtenAt(own)
	for class == "" || !w.hasClass(class) {
		var use *finding.Source
		if len(el.Origin.Makers) > 0 && (w.passesOn() || !w.says(el.Label)) {
			use, outer, _ = r.nextMaker(ctx, el, outer)
		} else if at == own && w.passesOn() {
			use, _ = r.only(bestUses(el, r.localFiles(markupFile)))
		}
		if use == nil || use.Line == 0 || *use == *at {
			break
		}
		using := r.writtenAt(use)
		if !w.passesOn() && !using.says(el.Label) {
			break
		}
		at, w = use, using
	}
	if at == own || class != "" && !w.hasClass(class) {
		return own
	}
	at.Definition = own
	return at
}

var componentOpening = regexp.MustCompile(`<([A-Z][\w.]*|[a-z]+-[\w-]+)[\s/>]`)

// bestUses returns the tags of components that are given the element's own text, name or address.
func bestUses(el *adapters.Identity, files []file) []match {
	var matches []match
	for _, f := range files {
		text := blank(f.text, htmlComment)
		for _, at := range componentOpening.FindAllStringIndex(text, 5000) {
			t, score := readTag(text[at[1]-1:]), 0
			for name, value := range t.fixed {
				if value != "" && (value == el.Label || value == el.Attributes[name] && (marks[name] >= 3 || name == "class")) {
					score++
				}
			}
			if words := strings.Join(strings.Fields(t.text), " "); words != "" && words == el.Origin.Text {
				score += 2
			}
			if score > 0 {
				matches = append(matches, match{file: f, offset: at[0], score: score})
			}
		}
	}
	return best(matches)
}
