package source

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

var (
	errNotWritten = errors.New("no markup in the app's sources reads like the element")
	errAmbiguous  = errors.New("several places in the app's sources read like the element")
	markupFile    = regexp.MustCompile(`\.([jt]sx|vue|svelte|astro|html?|php|erb|ejs|hbs|njk|jinja2?|twig|tmpl|gohtml|templ|heex|cshtml|razor)$`)
)

// Element returns the tag that made an element. For one from a library or a shared component, that is the component's use.
func (r *Resolver) Element(ctx context.Context, el *adapters.Identity) (*finding.Source, error) {
	return r.Carrier(ctx, el, "")
}

// Carrier is Element for a fault of one of the element's classes, which is placed at the tag that has it.
func (r *Resolver) Carrier(ctx context.Context, el *adapters.Identity, class string) (*finding.Source, error) {
	if el == nil || el.Origin == nil {
		return nil, errors.New("the element is gone")
	}
	own, outer, err := r.nextMaker(ctx, el, el.Origin.Makers)
	if len(el.Origin.Makers) == 0 {
		if r.isForeign(el.Origin.Page) {
			return nil, errThirdParty
		}
		if own, err = r.search(ctx, el); err != nil {
			if use, _ := r.only(bestUses(el, r.localFiles(markupFile))); use != nil && use.Line > 0 {
				own, err = use, nil
			}
		}
	}
	if err != nil {
		return nil, err
	}
	return r.Vouch(r.shared(ctx, el, own, outer, class), nil)
}

// nextMaker returns the place of the first of some makers that is the app's own, and the makers that follow it.
func (r *Resolver) nextMaker(ctx context.Context, el *adapters.Identity, makers []adapters.Maker) (*finding.Source, []adapters.Maker, error) {
	for i, maker := range makers {
		if found, err := r.madeBy(ctx, el, maker); !errors.Is(err, errThirdParty) {
			return found, makers[i+1:], err
		}
	}
	return nil, nil, errThirdParty
}

func (r *Resolver) madeBy(ctx context.Context, el *adapters.Identity, maker adapters.Maker) (*finding.Source, error) {
	// A framework's word is taken only if the source has such a tag on that line.
	bearsOut := func(text string, line int) bool {
		return text != "" && (strings.Contains(lineOf(text, line), "<"+el.Tag) || maker.Outer && componentTag.MatchString(lineOf(text, line)))
	}
	sure := func(found *finding.Source) (*finding.Source, error) {
		if maker.Outer {
			found.Certainty = finding.Heuristic
		}
		return found, nil
	}
	if maker.Stack != "" {
		// The first frame is React's own.
		stack := adapters.ParseStack(maker.Stack)
		if len(stack) < 2 || strings.Contains(stack[1].Function, "UnknownOwner") {
			return r.search(ctx, el)
		}
		found, _, err := r.frame(ctx, stack[1])
		if err != nil {
			return nil, err
		}
		return sure(found)
	}
	name := nameOf(maker.File)
	if !isUsers(name) {
		return nil, errThirdParty
	}
	f, shifted := r.original(ctx, name), r.shifted(ctx, maker)
	if shifted == nil && bearsOut(f.text, maker.Line) {
		return sure(r.place(f, maker.Line, maker.Column, finding.Exact))
	}
	if shifted != nil {
		if found, text, err := r.frame(ctx, *shifted); err == nil && bearsOut(text, found.Line) {
			return sure(found)
		}
	}
	if found, err := r.bestTag(el, []file{f}, true); err == nil && !maker.Outer {
		return found, nil
	}
	if found, err := r.only(bestUses(el, []file{f})); err == nil && maker.Outer {
		return found, nil
	}
	return r.place(f, 0, 0, finding.Heuristic), nil
}

var componentTag = regexp.MustCompile(`<[A-Z]`)

// shifted returns where React 18's note of a line is in the served module, if a plugin has put lines above the
// source before they were counted. The module's map then has the true line.
func (r *Resolver) shifted(ctx context.Context, maker adapters.Maker) *adapters.Location {
	for _, address := range slices.Backward(r.App.Scripts()) {
		if maker.Line == 0 || r.isForeign(address) || sharedEnd(nameOf(address), nameOf(maker.File)) == "" {
			continue
		}
		text, _ := r.App.Text(ctx, address)
		note := regexp.MustCompile(fmt.Sprintf(`lineNumber: %d,\s+columnNumber: %d\b`, maker.Line, maker.Column)).FindStringIndex(text)
		if note == nil {
			continue
		}
		at := adapters.Location{URL: address}
		at.Line, at.Column = position(text, note[0])
		if m, err := r.mapOf(ctx, address, mapReference(text)); m != nil && err == nil {
			if _, line, _, err := m.lookUp(at.Line, at.Column); err == nil && line == maker.Line {
				return nil
			}
		}
		return &at
	}
	return nil
}

// search looks for an element's tag in its page as that was served, then in the scripts' sources, then in the project.
func (r *Resolver) search(ctx context.Context, el *adapters.Identity) (*finding.Source, error) {
	page := r.page(ctx, el.Origin.Page)
	text := page.text
	local, known := r.local(page)
	tags := bestTags(el, append([]file{page}, r.originals(ctx, "")...), false)
	if len(tags) > 0 && tags[0].file == page {
		// Look-alikes that are all written out in the page are in the same order there.
		if len(tags) < el.Twins && !tags[0].named && !isRepeatable(text[:tags[0].offset]) {
			return nil, errAmbiguous
		}
		if len(tags) == el.Twins && tags[len(tags)-1].file == page && el.Twin >= 0 {
			tags = tags[el.Twin : el.Twin+1]
		}
		line, column := position(text, tags[0].offset)
		switch {
		case len(tags) > 1:
		case !agreesWithLandmark(el, tags[0]):
			return r.place(page, 0, 0, finding.Heuristic), nil
		case known && local.text == text && tags[0].named:
			return &finding.Source{File: local.name, Line: line, Column: column, Certainty: finding.Exact}, nil
		case known || strings.HasSuffix(page.name, ".html") && len(r.localFiles(markupFile)) == 0:
			return r.place(page, line, column, finding.Heuristic), nil
		}
	} else if len(tags) > 0 {
		return r.only(tags)
	}
	found, err := r.bestTag(el, r.localFiles(markupFile), false)
	switch {
	case err == nil || len(tags) == 0:
		return found, err
	case len(tags) > 1:
		return nil, errAmbiguous
	}
	return nil, errors.New("it is in a page that the server generates")
}

func (r *Resolver) bestTag(el *adapters.Identity, files []file, surelyThere bool) (*finding.Source, error) {
	tags := bestTags(el, files, surelyThere)
	if surelyThere && len(tags) == el.Twins && el.Twin >= 0 && agreesWithLandmark(el, tags[el.Twin]) {
		tags = tags[el.Twin : el.Twin+1]
	}
	return r.only(tags)
}

// only returns the one match, or the file if all are in one.
func (r *Resolver) only(matches []match) (*finding.Source, error) {
	if len(matches) == 0 {
		return nil, errNotWritten
	}
	f := matches[0].file
	switch line, column := position(f.text, matches[0].offset); {
	case len(matches) == 1:
		return r.place(f, line, column, finding.Heuristic), nil
	case matches[len(matches)-1].file.name == f.name:
		return r.place(f, 0, 0, finding.Heuristic), nil
	}
	return nil, errAmbiguous
}
