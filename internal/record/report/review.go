package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// newFindings returns the findings that the base lacks, worst first.
func newFindings(doc *finding.Document) []finding.Finding {
	return slices.DeleteFunc(doc.Findings(), func(f finding.Finding) bool { return f.Known })
}

// knownFindings returns the rest.
func knownFindings(doc *finding.Document) []finding.Finding {
	return slices.DeleteFunc(doc.Findings(), func(f finding.Finding) bool { return !f.Known })
}

func sightingLine(s finding.Sighting) string {
	return fmt.Sprintf("%s %s: %s (%s)", s.Severity, s.Rule, textfmt.Clip(s.What, 120), s.ID)
}

func fixed(doc *finding.Document, most int) []sideList {
	var lines []string
	for _, s := range cmp.Or(doc.Base, &finding.Base{}).Fixed {
		lines = append(lines, sightingLine(s))
	}
	return listOf("Fixed", lines, len(lines), most)
}

func alreadyThere(doc *finding.Document, most int) []sideList {
	var lines []string
	for _, f := range knownFindings(doc) {
		lines = append(lines, sightingLine(f.Sighting()))
	}
	return listOf("Already there", lines, len(lines), most)
}

// reviewNotes says what could not be compared or counted.
func reviewNotes(doc *finding.Document) []string {
	return slices.Concat(cmp.Or(doc.Base, &finding.Base{}).Notes, cmp.Or(doc.Diff, &finding.Diff{}).Notes)
}

// baseName says what the run was held against, or returns "".
func baseName(doc *finding.Document) string {
	switch {
	case doc.Base == nil:
		return ""
	case doc.Base.Run != "":
		return "the run " + doc.Base.Run
	}
	return doc.Base.URL
}

// screensLine counts the changes. It is empty if nothing was compared, which must not read as if nothing had changed.
func screensLine(doc *finding.Document) string {
	compared := cmp.Or(doc.Base, &finding.Base{}).Screens
	switch {
	case len(doc.Changes) > 0:
		return fmt.Sprintf("%s on screen (%s compared)", textfmt.Count(len(doc.Changes), "change"), textfmt.Count(compared, "screen"))
	case compared > 0:
		return fmt.Sprintf("No change on screen (%s compared)", textfmt.Count(compared, "screen"))
	}
	return ""
}

// linesLine counts the changed lines that ran. It is empty if the notes say why there is no count.
func linesLine(doc *finding.Document) string {
	switch d := doc.Diff; {
	case d == nil || d.Lines == 0 && len(d.Notes) > 0:
		return ""
	case d.Lines == 0:
		return "No changed line holds code for the browser"
	default:
		return fmt.Sprintf("%d of %s ran", d.Ran, textfmt.Count(d.Lines, "changed line"))
	}
}

// missedLines lists the ranges of changed lines that did not run.
func missedLines(doc *finding.Document) []string {
	gaps, more := first(cmp.Or(doc.Diff, &finding.Diff{}).Gaps(), maxSideLines)
	if more > 0 {
		return append(gaps, "and "+textfmt.Count(more, "more place")+", in findings.json")
	}
	return gaps
}

// pathOf names a screen without the app's origin.
func pathOf(doc *finding.Document, url string) string {
	if origin := urls.Origin(url); origin == urls.Origin(doc.URL) || doc.Base != nil && origin == urls.Origin(doc.Base.URL) {
		url = strings.TrimPrefix(url, origin)
	}
	return cmp.Or(url, "/")
}

// alsoOn counts a change's other screens, to follow the name of its first.
func alsoOn(c finding.Change) string {
	if len(c.Also) == 0 {
		return ""
	}
	return " and " + textfmt.Count(len(c.Also), "other screen")
}

// causeOf is a change's summary, or "" if that only repeats its first element, which follows it.
func causeOf(c finding.Change) string {
	if len(c.Elements) > 0 && strings.HasPrefix(c.Summary, c.Elements[0].What) {
		return ""
	}
	return c.Summary
}

// screenOf names a change's first screen: its page, and the step that led there if that took more than opening it.
func screenOf(doc *finding.Document, c finding.Change) string {
	if len(c.Steps) > 1 {
		return pathOf(doc, c.URL) + " after " + c.Steps[len(c.Steps)-1]
	}
	return pathOf(doc, c.URL)
}

// elementLines says in plain text what became of at most so many of a change's elements.
func elementLines(c finding.Change, most int) (lines []string) {
	shown, more := first(c.Elements, most)
	for _, e := range shown {
		if e.Source != nil {
			e.What += " (" + e.Source.String() + ")"
		}
		lines = append(lines, e.What)
	}
	if more > 0 {
		lines = append(lines, "and "+textfmt.Count(more, "more element"))
	}
	return lines
}

// first returns the start of a list, and the length of the rest.
func first[T any](list []T, most int) (shown []T, more int) {
	return list[:min(len(list), most)], max(0, len(list)-most)
}
