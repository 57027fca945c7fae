package bidi

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// This file says what Chrome would have called one of Firefox's errors. Both word the rest alike.

var (
	noProperty = regexp.MustCompile(`can't access property (?:"(.*?)"|(\d+))(?:, .* is| of) (undefined|null)`)
	rewordings = []struct {
		firefox *regexp.Regexp
		chrome  string
	}{
		{regexp.MustCompile(`NetworkError when attempting to fetch resource\.`), "Failed to fetch"},
		{regexp.MustCompile(`can't access property Symbol\.iterator, (.*) is (undefined|null)`), "$1 is not iterable"},
		{regexp.MustCompile(`can't access lexical declaration ('.*') before initialization`), "Cannot access $1 before initialization"},
		{regexp.MustCompile(`invalid assignment to const '.*'`), "Assignment to constant variable."},
		{regexp.MustCompile(`can't convert (undefined|null) to object`), "Cannot convert undefined or null to object"},
		{regexp.MustCompile(`InternalError: too much recursion`), "RangeError: Maximum call stack size exceeded"},
		{regexp.MustCompile(`RangeError: invalid date`), "RangeError: Invalid time value"},
		{regexp.MustCompile(`RangeError: invalid array length`), "RangeError: Invalid array length"},
		{regexp.MustCompile(`URIError: malformed URI sequence`), "URIError: URI malformed"},
		{regexp.MustCompile(`reduce of empty array`), "Reduce of empty array"},
		{regexp.MustCompile(`JSON\.parse: unexpected end of data at line 1 column 1 of the JSON data`), "Unexpected end of JSON input"},
	}
)

// inChromesWords rewords an error. code gives the script from where it was thrown, which tells a write from a read.
func inChromesWords(text string, code func() string) string {
	if m := noProperty.FindStringSubmatch(text); m != nil {
		name, wording := m[1]+m[2], "Cannot read properties of "+m[3]+" (reading '"
		if _, after, _ := strings.Cut(code(), "."+name); assignment.MatchString(after) {
			wording = "Cannot set properties of " + m[3] + " (setting '"
		}
		return strings.Replace(text, m[0], wording+name+"')", 1)
	}
	for _, r := range rewordings {
		text = r.firefox.ReplaceAllString(text, r.chrome)
	}
	return text
}

var assignment = regexp.MustCompile(`^\s*=[^=]`)

// codeAt returns a function, to be called by a handler, that gives the line of a stack's top from its column on.
func (b *Browser) codeAt(stack []adapters.Location) func() string {
	return func() (code string) {
		if len(stack) == 0 {
			return ""
		}
		b.meanwhile(func(ctx context.Context) {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			code, _ = b.Text(ctx, stack[0].URL)
		})
		for range min(stack[0].Line-1, len(code)) {
			_, code, _ = strings.Cut(code, "\n")
		}
		line, _, _ := strings.Cut(code, "\n")
		letters := []rune(line)
		// A column may be that of the property's name, just past its dot.
		return string(letters[max(0, min(stack[0].Column-2, len(letters))):])
	}
}
