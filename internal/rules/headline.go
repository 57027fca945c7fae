package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is the one plain sentence of an error, without what a framework says around it.

// longHeadline is the length past which only the first sentence of a line is taken.
const longHeadline = 160

var (
	sentenceEnd = regexp.MustCompile(`[^.]{20}\. [A-Z]`)
	minified    = regexp.MustCompile(`Minified React error #(\d+)`)
	// What React says in production, by number or at length, in place of an error of the server's.
	serverRender = regexp.MustCompile(`Minified React error #441\b|^\w*Error: An error occurred in the Server Components render`)
)

// Headline returns an error's own words.
func Headline(text string) string {
	if serverRender.MatchString(text) {
		return "Error: the server failed as it rendered the page"
	}
	if m := minified.FindStringSubmatch(text); m != nil && slices.Contains([]string{"418", "423", "425"}, m[1]) {
		return "Error: hydration failed, as the browser rendered otherwise than the server (React error #" + m[1] + ")"
	}
	if d := readMismatch(text); d != nil && d.server+d.client != "" {
		return fmt.Sprintf("Error: hydration failed, as <%s> in <%s> has %s on the server and %s in the browser", d.tag, d.Component, told(d.server), told(d.client))
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) == 0 {
		return ""
	}
	// A line that only announces the rest is no sentence.
	line := strings.TrimSpace(lines[0])
	if len(lines) > 1 && (strings.ContainsAny(line[len(line)-1:], ":[{(,") || !strings.Contains(line, " ")) {
		line = text
	}
	if at := sentenceEnd.FindStringIndex(line); at != nil && len(line) > longHeadline {
		line = line[:at[1]-2]
	}
	return textfmt.Clip(textfmt.Line(line), 400)
}

func told(rendered string) string {
	if rendered == "" {
		return "nothing"
	}
	return textfmt.Quote(textfmt.Clip(rendered, 80))
}

// mismatch is what React's account of a failed hydration says.
type mismatch struct {
	finding.Mismatch
	tag, server, client string
}

var (
	hydration = regexp.MustCompile(`react\.dev/link/hydration-mismatch|will cause a hydration error`)
	// treeLine is a line of that account: its mark, its indentation, and the name of the tag that it opens, if it does.
	treeLine = regexp.MustCompile(`^([-+> ]) ( *)(?:<([A-Za-z][\w.-]*))?`)
)

func readMismatch(text string) *mismatch {
	at := hydration.FindStringIndex(text)
	if at == nil {
		return nil
	}
	type opened struct {
		name  string
		depth int
	}
	var open []opened
	d := &mismatch{}
	for line := range strings.Lines(text[at[1]:]) {
		m := treeLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		mark, depth, name, content := m[1], len(m[2]), m[3], strings.TrimSpace(line[1:])
		if mark == " " && d.server+d.client != "" {
			break
		}
		if name != "" || mark != " " {
			open = slices.DeleteFunc(open, func(o opened) bool { return o.depth >= depth && d.server+d.client == "" })
		}
		switch {
		case mark == "-":
			d.server = cmp.Or(d.server, content)
		case mark == "+" && d.client == "":
			if d.client = content; name == "" && !strings.Contains(content, "=") {
				d.Text = strings.Trim(content, `{"}`)
			}
		case name != "" && mark != "+":
			open = append(open, opened{name, depth})
		}
		// Of tags that may not be nested, the inner is marked last.
		if mark == ">" && !strings.Contains(strings.SplitN(text[at[1]:], line, 2)[1], "\n>") {
			break
		}
	}
	var tags []string
	for _, o := range open {
		if unicode.IsUpper(rune(o.name[0])) {
			d.Component, tags = o.name, nil
		} else {
			tags = append(tags, o.name)
		}
	}
	if len(tags) == 0 || slices.ContainsFunc(tags, func(tag string) bool { return strings.Contains(tag, ".") }) {
		return nil
	}
	d.tag, d.Selector = tags[len(tags)-1], strings.Join(tags, " > ")
	return d
}
