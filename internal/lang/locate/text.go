package locate

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/uidebug/uidebug/adapters"
)

// How well a node matches a name, worst first.
const (
	unlike = iota
	contains
	sameButCase
	same
)

func likeness(n adapters.Node, name string) int {
	name = normal(name)
	best := unlike
	for _, text := range []string{n.Name, n.Text, n.Placeholder} {
		// A label's colon or asterisk is not part of what a person calls the field.
		text = normal(text)
		bare := strings.TrimRight(text, " *:")
		switch {
		case text == name || bare == name:
			return same
		case strings.EqualFold(text, name) || strings.EqualFold(bare, name):
			best = sameButCase
		case Contains(text, name):
			best = max(best, contains)
		}
	}
	return best
}

var lookalikes = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "|", " ")

// normal removes the differences that a reader does not see: spacing, kinds of quote, icon-font glyphs, and the bars
// that the tree puts between a row's cells.
func normal(s string) string {
	s = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Co, r) || r == '\u00ad' || r == '\u200b' {
			return -1
		}
		return r
	}, lookalikes.Replace(norm.NFKC.String(s)))
	return strings.Join(strings.Fields(s), " ")
}

// Equal reports whether two texts read the same, ignoring case.
func Equal(a, b string) bool { return strings.EqualFold(normal(a), normal(b)) }

// These match at a cut, which is written as a NUL, inside a number. A sign is a part of it, and a fraction of zeros is not.
var (
	splitsStart = regexp.MustCompile(`\p{Nd}[.,]?\x00\p{Nd}|(^|[^\pL\p{Nd}-])[-−](\x00\p{Sc}?|\p{Sc}\x00)\p{Nd}`)
	splitsEnd   = regexp.MustCompile(`\p{Nd}\x00(\p{Nd}|[.,](0?[1-9]|00\d))`)
)

// Contains reports whether part is in text, ignoring case. A match never begins or ends in the middle of a number, so
// that a count of 10 does not pass for "1", nor "$5.99" for "$5".
func Contains(text, part string) bool {
	if normal(part) == "" {
		return strings.Contains(text, part)
	}
	text, part = strings.ToLower(normal(text)), strings.ToLower(normal(part))
	_, size := utf8.DecodeRuneInString(part)
	for from := 0; ; {
		i := strings.Index(text[from:], part)
		if i < 0 {
			return false
		}
		i += from
		before, after := text[max(0, i-8):i], text[i+len(part):]
		if !splitsStart.MatchString(before+"\x00"+part) && !splitsEnd.MatchString(part+"\x00"+after[:min(8, len(after))]) {
			return true
		}
		from = i + size
	}
}

// Shows reports whether text is part of what a node shows or is called. A secret field's value never counts.
func Shows(n adapters.Node, text string) bool {
	return Contains(n.Name, text) || Contains(n.Text, text) || !n.Secret && Contains(n.Value, text)
}
