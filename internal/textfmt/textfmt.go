// Package textfmt shapes text from users and pages for messages: one line, bounded, and free of control characters.
package textfmt

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Line puts s on one line and replaces whatever a terminal would obey rather than show.
func Line(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || isBidiOverride(r) {
			return utf8.RuneError
		}
		return r
	}, strings.Join(strings.Fields(s), " "))
}

// Lines makes each of the lines of s safe for a terminal, and keeps their indents.
func Lines(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' || isBidiOverride(r) {
			return utf8.RuneError
		}
		return r
	}, s)
}

func isBidiOverride(r rune) bool {
	return r >= 0x202A && r <= 0x202E || r >= 0x2066 && r <= 0x2069
}

// Clip cuts s to at most n characters, and ends it with an ellipsis if it was cut.
func Clip(s string, n int) string {
	if len(s) <= n || utf8.RuneCountInString(s) <= n {
		return s
	}
	return string([]rune(s)[:max(n-1, 0)]) + "…"
}

// Head returns at most n bytes from the start of s, without splitting a character.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:max(n, 0)]
}

// Quote writes s as a string of the step language, which is also how replies show a page's text.
func Quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for i, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '{' && strings.HasPrefix(s[i+1:], "{"):
			b.WriteString(`\{`)
		case r == '\t':
			b.WriteRune(r)
		case unicode.IsControl(r) || isBidiOverride(r):
			b.WriteRune(utf8.RuneError)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// Count writes "1 step" or "3 steps".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "x") || strings.HasSuffix(noun, "ch") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Distance is the edit distance between the starts of a and b, ignoring case.
func Distance(a, b string) int {
	return levenshtein.ComputeDistance(strings.ToLower(Clip(a, 80)), strings.ToLower(Clip(b, 80)))
}

// Nearest returns the choice that is closest to word, or "" if there are no choices.
func Nearest(word string, choices []string) string {
	best, least := "", -1
	for _, c := range choices {
		if d := Distance(word, c); least < 0 || d < least {
			best, least = c, d
		}
	}
	return best
}

// Slug makes a short file name part from s.
func Slug(s string) string {
	words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	if len(words) == 0 {
		return "x"
	}
	return strings.TrimRight(Head(strings.Join(words, "-"), 40), "-")
}

// JSON encodes a value on one line, and leaves <, > and & as they are.
func JSON(value any) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return strings.TrimSuffix(b.String(), "\n"), err
}

// Digest is a short mark that changes when a text does. It is stored with findings, and so must not change itself.
func Digest(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }
