package source

import (
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// This file reads tags in anything that looks like HTML: a page, JSX, a component's template, a string in a script.

// match is a place in a file that reads like what is looked for.
type match struct {
	file          file
	offset, score int
	// named is set if it has the element's own id.
	named bool
}

// best keeps the matches with the highest score.
func best(matches []match) []match {
	top := -1 << 30
	for _, m := range matches {
		top = max(top, m.score)
	}
	return slices.DeleteFunc(matches, func(m match) bool { return m.score < top })
}

// tag is an opening tag, and the text up to the next.
type tag struct {
	// fixed holds the attributes that are written out, and computed the names of those that are not.
	fixed    map[string]string
	computed map[string]bool
	spreads  bool
	// attributes is all of them as they are written.
	attributes, text string
}

var (
	htmlComment   = regexp.MustCompile(`(?s)<!--.*?-->|\{/\*.*?\*/\}`)
	interpolation = regexp.MustCompile(`(?s)\$?\{.*\}|\$?\{.*|<[%?].*|['"] *\+.*`)
	// partWord is a word of which an interpolation, marked by a zero, makes a part.
	partWord      = regexp.MustCompile(`\S*\x00\S*`)
	attributeName = regexp.MustCompile(`^[^\s=>/{"']+`)
	spelledAs     = map[string]string{"classname": "class", "htmlfor": "for"}
)

// blank replaces each match with spaces, so that the rest keeps its offsets.
func blank(text string, what *regexp.Regexp) string {
	return what.ReplaceAllStringFunc(text, func(found string) string { return strings.Repeat(" ", len(found)) })
}

// valueLength returns the length of the quoted, braced or bare value that text begins with.
func valueLength(text string) int {
	if text[0] == '"' || text[0] == '\'' {
		return min(strings.IndexByte(text[1:]+text[:1], text[0])+2, len(text))
	}
	depth := 0
	for i, c := range []byte(text) {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case depth <= 0 && i > 0 && strings.IndexByte(" \t\r\n>", c) >= 0:
			return i
		}
	}
	return len(text)
}

// readTag reads what follows a tag's name.
func readTag(text string) tag {
	t := tag{fixed: map[string]string{}, computed: map[string]bool{}}
	whole := text[:min(len(text), 4000)]
	for text = whole; ; {
		if text = strings.TrimLeft(text, " \t\r\n/"); text == "" || text[0] == '>' {
			break
		}
		name := attributeName.FindString(text)
		if name == "" {
			t.spreads, text = true, text[valueLength(text):]
			continue
		}
		value := ""
		if text = text[len(name):]; len(text) > 1 && text[0] == '=' {
			length := valueLength(text[1:])
			value, text = text[1:1+length], text[1+length:]
		}
		bare := strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(name, "v-bind"), ":"))
		if other, ok := spelledAs[bare]; ok {
			bare = other
		}
		switch value = strings.Trim(value, `"'\`); {
		case bare == "":
			t.spreads = true
		case len(bare) != len(name) && spelledAs[strings.ToLower(name)] == "" || strings.HasPrefix(value, "{") || strings.HasPrefix(bare, "class:"):
			t.computed[strings.Split(bare, ":")[0]] = true
		case interpolation.MatchString(value):
			if t.computed[bare] = true; bare == "class" {
				t.fixed[bare] = partWord.ReplaceAllString(interpolation.ReplaceAllString(value, "\x00"), "")
			}
		default:
			t.fixed[bare] = html.UnescapeString(value)
		}
	}
	t.attributes = whole[:len(whole)-len(text)]
	t.text, _, _ = strings.Cut(strings.TrimPrefix(text, ">"), "<")
	return t
}

// marks are the attributes that tell one tag from another, each with its weight.
var marks = map[string]int{
	"id": 10, "data-testid": 10, "data-test": 10, "data-cy": 10, "aria-label": 4, "name": 3, "placeholder": 3, "alt": 3, "href": 3, "for": 3,
	"title": 2, "role": 1, "type": 1, "src": 3,
}

// likeness scores a tag as the maker of an element. It is not ok if the tag cannot have made it.
func likeness(t tag, el *adapters.Identity) (score int, ok bool) {
	for name, weight := range marks {
		written, isFixed := t.fixed[name]
		switch has, present := el.Attributes[name]; {
		case isFixed && written == has:
			score += weight
		// Bundlers rewrite the address of a picture.
		case isFixed && name != "src":
			return 0, false
		case present && !isFixed && !t.computed[name] && !t.spreads:
			score -= min(weight, 3)
		}
	}
	classes := strings.Fields(el.Attributes["class"])
	for _, class := range strings.Fields(t.fixed["class"]) {
		if slices.Contains(classes, class) {
			score += 2
		} else {
			score -= 2
		}
	}
	if len(classes) > 0 && t.fixed["class"] == "" && !t.computed["class"] && !t.spreads {
		score--
	}
	for piece := range strings.SplitSeq(interpolation.ReplaceAllString(t.text, "\x00"), "\x00") {
		switch piece = strings.Join(strings.Fields(html.UnescapeString(piece)), " "); {
		case len(piece) < 2 || el.Tag == "img" || el.Tag == "input":
		case piece == el.Origin.Text:
			score += 5
		case strings.Contains(el.Origin.Text, piece[:min(len(piece), 200)]):
			score += 3
		default:
			score -= 3
		}
	}
	return score, true
}

// bestTags returns the tags that read most like the element. Where it is surelyThere, little is needed to pick one.
func bestTags(el *adapters.Identity, files []file, surelyThere bool) []match {
	opening := regexp.MustCompile(`(?i)<` + regexp.QuoteMeta(el.Tag) + `[\s/>]`)
	var matches []match
	for _, f := range files {
		text := blank(f.text, htmlComment)
		for _, at := range opening.FindAllStringIndex(text, 5000) {
			t := readTag(text[at[1]-1:])
			score, ok := likeness(t, el)
			if !ok || score < 2 && !surelyThere || score < 0 {
				continue
			}
			// What it is written inside only breaks a tie.
			score *= 2
			before := text[max(0, at[0]-300):at[0]]
			if slices.ContainsFunc(strings.Fields(el.Origin.Parent), func(word string) bool { return strings.Contains(before, `"`+word) }) && el.Twins <= 1 {
				score++
			}
			matches = append(matches, match{f, at[0], score, t.fixed["id"] != ""})
		}
	}
	return best(matches)
}

// isRepeatable reports whether what follows this much of a page is in a template or a script, and so may make many elements.
func isRepeatable(before string) bool {
	return slices.ContainsFunc([]string{"template", "script"}, func(name string) bool {
		return strings.LastIndex(before, "<"+name) > strings.LastIndex(before, "</"+name)
	})
}

// agreesWithLandmark reports whether a tag is beside the text that its element is beside. A script may have reordered them.
func agreesWithLandmark(el *adapters.Identity, m match) bool {
	from, to := strings.Index(m.file.text, el.Near), m.offset
	if el.Near == "" || el.Origin.Text == "" || strings.Count(m.file.text, el.Near) != 1 {
		return true
	}
	own := 0
	if el.NearFollows {
		from, to, own = to, from, 1
	}
	return from < to && strings.Count(m.file.text[from:to], ">"+el.Origin.Text+"<") <= own
}
