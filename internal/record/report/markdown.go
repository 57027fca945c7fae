package report

import (
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
)

var (
	markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|#~&@$]")
	listMarker     = regexp.MustCompile(`^(\d*)([-+=.)])`)
	backticks      = regexp.MustCompile("`+")
	// hostSyntax is what GitHub turns into a mention, a link or an emoji once the Markdown is rendered, and so in spite of any backslash.
	hostSyntax = regexp.MustCompile(`(?i)@|#\d|gh-\d|://|www\.|:[\w+-]+:`)
	address    = strings.NewReplacer("<", "%3C", ">", "%3E", `\`, "%5C")
)

// inline makes text safe in a line of Markdown.
func inline(text string) string {
	return markdownSyntax.ReplaceAllString(textfmt.Line(text), `\$0`)
}

// prose is inline for at most so many characters of a comment, where text must not call anybody or link anywhere.
func prose(text string, most int) string {
	words := strings.Fields(textfmt.Clip(textfmt.Line(text), most))
	for i, word := range words {
		if hostSyntax.MatchString(word) {
			bare := strings.TrimRight(word, ".,;")
			words[i] = code(bare, most) + word[len(bare):]
		} else {
			words[i] = inline(word)
		}
	}
	text = strings.Join(words, " ")
	if marker := listMarker.FindStringSubmatch(text); marker != nil {
		return marker[1] + `\` + text[len(marker[1]):]
	}
	return text
}

// code sets at most so many characters as code.
func code(text string, most int) string {
	if text = textfmt.Clip(textfmt.Line(text), most); text == "" {
		return ""
	}
	fence := "`"
	for _, run := range backticks.FindAllString(text, -1) {
		fence = max(fence, run+"`")
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// link makes a link of Markdown, if there is anywhere to go.
func link(markdown, to string) string {
	if to == "" {
		return markdown
	}
	return "[" + markdown + "](<" + address.Replace(textfmt.Line(to)) + ">)"
}

// block writes lines as an indented code block, which nothing in them can close.
func block(b *strings.Builder, lines []string) {
	for _, line := range lines {
		b.WriteString("    " + textfmt.Line(line) + "\n")
	}
	b.WriteString("\n")
}

// excerpt is block for source code, whose indents stay.
func excerpt(b *strings.Builder, text string) {
	b.WriteString("    " + strings.ReplaceAll(textfmt.Lines(text), "\n", "\n    ") + "\n\n")
}
