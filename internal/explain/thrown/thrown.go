// Package thrown reads the errors and stacks that a server prints or answers with, in the forms of the usual languages.
package thrown

import (
	"cmp"
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Error is one that a server has printed or answered with.
type Error struct {
	Message string
	// Stack is innermost first.
	Stack []adapters.Location
	// End counts the lines up to its last frame.
	End int
}

const (
	maxFrames = 40
	maxLine   = 2000
	extension = `\.(?:[cm]?[jt]sx?|vue|svelte|astro|ejs|pug|py|rb|erb|go|php|exs?|rs)`
)

var (
	// frames are those of V8 and Nuxt, Python, PHP, and then Ruby, Go and Rust.
	frames = []*regexp.Regexp{
		regexp.MustCompile(`^\s*at (?:async )?(?:.*? \()(\S.*?` + extension + `)(?:\?\S*)?:(\d{1,7}):(\d{1,7})\)(?: \{)?$`),
		regexp.MustCompile(`^\s*at (?:.* )?([^\s(]\S*?` + extension + `)(?:\?\S*)?:(\d{1,7})(?::(\d{1,7}))?\)?(?: \{)?$`),
		regexp.MustCompile(`^\s*(?:File "|Exception Location:\s*)(\S[^"]*?\.py)"?\s*, line (\d{1,7})()`),
		regexp.MustCompile(`(?:^#\d+ | in )(/\S+\.php)(?:\(|:| on line )(\d{1,7})()`),
		regexp.MustCompile(`^\s*(?:from )?(\S+` + extension + `):(\d{1,7})(?::in |(?: \+0x\w+)?$)()`),
	}
	named = regexp.MustCompile(`^\W*((?:[\w.:\\]*(?:Error|Exception)\b(?: \(\d+\)| \[\w+\])?|panic(?: serving \S+)?|(?:PHP )?Fatal error): .*)`)
)

func frameIn(line string) (adapters.Location, bool) {
	for _, form := range frames {
		if m := form.FindStringSubmatch(line); m != nil {
			return adapters.Location{URL: m[1], Line: adapters.Number(m[2]), Column: adapters.Number(m[3])}, true
		}
	}
	return adapters.Location{}, false
}

// InLog returns the errors that have a stack among some lines, in order.
func InLog(lines []string) []Error {
	all := []Error{{}}
	// Python names the error last, and its innermost frame last too.
	backwards := false
	for i, line := range lines {
		line, last := strings.TrimRight(textfmt.Head(line, maxLine), " \r"), &all[len(all)-1]
		if strings.Contains(line, "Traceback (most recent call last)") {
			all, backwards = append(all, Error{}), true
			continue
		}
		if m := named.FindStringSubmatch(line); m != nil && backwards {
			last.Message, backwards = m[1], false
			all = append(all, Error{})
			continue
		} else if m != nil {
			all = append(all, Error{Message: m[1]})
			last = &all[len(all)-1]
		}
		if at, found := frameIn(line); found && backwards {
			last.Stack, last.End = slices.Insert(last.Stack[:min(len(last.Stack), maxFrames)], 0, at), i+1
		} else if found && len(last.Stack) < maxFrames {
			last.Stack, last.End = append(last.Stack, at), i+1
		}
	}
	return slices.DeleteFunc(all, func(e Error) bool { return len(e.Stack) == 0 })
}

// A body may have been cut, so it is not parsed whole.
var (
	quoted      = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	message     = regexp.MustCompile(`"message"\s*:\s*(` + quoted.String() + `)`)
	flightError = regexp.MustCompile(`(?m)^\w+:E\{.*`)
	flightFrame = regexp.MustCompile(`\[` + quoted.String() + `,(` + quoted.String() + `),(\d{1,7}),(\d{1,7})`)
	unseen      = regexp.MustCompile(`(?is)<script\b.*?(</script>|$)|<style\b.*?(</style>|$)`)
	lineBreak   = regexp.MustCompile(`(?i)<(br|/?(pre|p|div|li|tr|h\d))\b[^>]*>`)
	cellBreak   = regexp.MustCompile(`(?i)</t[hd]>\s*`)
	anyTag      = regexp.MustCompile(`(?i)<[a-z!/][^>]*>`)
)

func unquote(literal string) (text string) {
	_ = json.Unmarshal([]byte(literal), &text)
	return text
}

// MessageIn returns the first field of some JSON that is named "message", or "".
func MessageIn(body string) string {
	return unquote(append(message.FindStringSubmatch(body), "", "")[1])
}

// InBody returns the error that an answer describes: as text, a page, JSON, or React's wire format. It may have no stack.
func InBody(body string) (e Error) {
	if row := flightError.FindString(body); row != "" {
		e.Message = MessageIn(row)
		for _, m := range flightFrame.FindAllStringSubmatch(row, maxFrames) {
			e.Stack = append(e.Stack, adapters.Location{URL: "about://React/Server/" + unquote(m[1]), Line: adapters.Number(m[2]), Column: adapters.Number(m[3])})
		}
		return e
	}
	text, said := body, ""
	switch start := strings.TrimSpace(body); {
	case strings.HasPrefix(start, "<"):
		text = cellBreak.ReplaceAllString(lineBreak.ReplaceAllString(unseen.ReplaceAllString(body, ""), "\n"), " ")
		text = strings.ReplaceAll(html.UnescapeString(anyTag.ReplaceAllString(text, "")), "\u00a0", " ")
	case strings.HasPrefix(start, "{"):
		text, said = "", MessageIn(body)
		for _, literal := range quoted.FindAllString(body, 1000) {
			text += unquote(literal) + "\n"
		}
	}
	if all := InLog(strings.Split(text, "\n")); len(all) > 0 {
		e = all[0]
		e.Message = cmp.Or(e.Message, said)
	}
	return e
}
