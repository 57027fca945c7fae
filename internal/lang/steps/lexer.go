package steps

import (
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const openingQuotes = "\"'“”„«‘’‚"

var placeholder = regexp.MustCompile(`^\{\{\s*([\w.-]+)\s*\}\}`)

// token is a bare word, a quoted string, or both as in css="a > b".
type token struct {
	word   string
	quoted bool
	value  Value
	end    int
}

func (t token) text() string { return t.word + t.value.Text() }

// lexer reads one line, a token at a time, since cdp's JSON is not made of tokens.
type lexer struct {
	line string
	pos  int
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// peek returns the next token without taking it. ok is false at the end of the line or at a comment.
func (l *lexer) peek() (t token, ok bool, err error) {
	rest := strings.TrimLeftFunc(l.line[l.pos:], isSpace)
	if rest == "" {
		return t, false, nil
	}
	start := len(l.line) - len(rest)
	if next, _ := utf8.DecodeRuneInString(rest[1:]); rest[0] == '#' && (l.pos == 0 || len(rest) == 1 || isSpace(next)) {
		return t, false, nil
	}
	depth := 0
	for i, r := range rest {
		switch {
		case depth == 0 && strings.ContainsRune(openingQuotes, r) && (i == 0 || takesString(rest[:i])):
			value, n, err := readString(rest[i:])
			return token{word: rest[:i], quoted: true, value: value, end: start + i + n}, true, err
		case r == '[' || r == '(':
			depth++
		case depth > 0 && (r == ']' || r == ')'):
			depth--
		case depth == 0 && isSpace(r):
			return token{word: rest[:i], end: start + i}, true, nil
		}
	}
	return token{word: strings.TrimRightFunc(rest, isSpace), end: len(l.line)}, true, nil
}

func takesString(prefix string) bool {
	return strings.EqualFold(prefix, "css=") || strings.EqualFold(prefix, "testid=")
}

// readString reads the quoted string at the start of s, and returns how many bytes it took.
func readString(s string) (Value, int, error) {
	open, i := utf8.DecodeRuneInString(s)
	closers, single := `"`, false
	switch open {
	case '“', '”', '„':
		closers = `”“"`
	case '«':
		closers = "»"
	case '\'', '‘', '’', '‚':
		closers, single = "'’‘", true
	}
	var value Value
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			value = append(value, Part{Text: text.String()})
			text.Reset()
		}
	}
	for i < len(s) {
		if m := placeholder.FindStringSubmatch(s[i:min(len(s), i+200)]); m != nil {
			flush()
			value = append(value, Part{Text: m[1], Secret: true})
			i += len(m[0])
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		i += size
		next, nextSize := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == '\\' && next == 'n':
			text.WriteByte('\n')
			i += nextSize
		case r == '\\' && (next == '\\' || next == '{' || strings.ContainsRune(openingQuotes, next)):
			text.WriteRune(next)
			i += nextSize
		// An apostrophe inside a word does not close a single-quoted string.
		case strings.ContainsRune(closers, r) && (!single || i == len(s) || isSpace(next)):
			flush()
			return value, i, nil
		default:
			text.WriteRune(r)
		}
	}
	return nil, 0, errors.New("a quote is not closed")
}
