package report

import (
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxSideLines bounds each list in the story and the report.
const maxSideLines = 200

// sideList is one of the lists that a report shows beside the findings.
type sideList struct {
	Title string
	Lines []string
}

// sideLists returns the lists that have anything in them, each cut to at most so many lines.
func sideLists(doc *finding.Document, most int) []sideList {
	return slices.Concat(unlisted(doc, most), excused(doc, most), writeLists(doc, most))
}

func unlisted(doc *finding.Document, most int) []sideList {
	var lines []string
	for _, s := range doc.Unlisted {
		lines = append(lines, s.Rule+": "+textfmt.Clip(s.What, 120))
	}
	return listOf("More faults, past the limit for their rule", lines, len(lines), most)
}

func excused(doc *finding.Document, most int) []sideList {
	var lines []string
	for _, e := range doc.Excused {
		for _, what := range append([]string{e.Example}, e.Others...) {
			lines = append(lines, fmt.Sprintf("%s: %s (%s)", e.Rule, textfmt.Clip(what, 120), e.Reason))
		}
	}
	return listOf("Seen and excused", lines, countExcused(doc), most)
}

func countExcused(doc *finding.Document) (n int) {
	for _, e := range doc.Excused {
		n += e.Count
	}
	return n
}

func listOf(title string, lines []string, total, most int) []sideList {
	if lines = lines[:min(len(lines), most)]; total > len(lines) {
		lines = append(lines, fmt.Sprintf("and %d more", total-len(lines)))
	}
	if total == 0 {
		return nil
	}
	return []sideList{{Title: fmt.Sprintf("%s (%d)", title, total), Lines: lines}}
}

func writeLists(doc *finding.Document, most int) (lists []sideList) {
	if doc.Coverage == nil || doc.Coverage.Writes == nil {
		return nil
	}
	all := doc.Coverage.Writes
	for _, kind := range []struct {
		title  string
		writes []finding.Write
	}{{"Writes that were sent", all.Sent}, {"Writes that were held back", all.Held}, {"Writes that the app sends for any visitor, which were let through", all.OnLoad}} {
		requests := finding.Requests(kind.writes)
		if len(requests) == 0 {
			continue
		}
		list := sideList{Title: fmt.Sprintf("%s (%d)", kind.title, finding.Total(kind.writes))}
		for _, request := range requests[:min(len(requests), most)] {
			list.Lines = append(list.Lines, writeLine(request, kind.writes))
		}
		if more := len(requests) - most; more > 0 {
			list.Lines = append(list.Lines, fmt.Sprintf("and %d more, in findings.json", more))
		}
		lists = append(lists, list)
	}
	return lists
}

// writeLine names a request, how often it was made, and the first step that caused it.
func writeLine(request string, writes []finding.Write) string {
	var same []finding.Write
	for _, w := range writes {
		if w.Request == request {
			same = append(same, w)
		}
	}
	if total := finding.Total(same); total > 1 {
		request += fmt.Sprintf(" (×%d)", total)
	}
	return fmt.Sprintf("%s, at step %d: %s", request, same[0].Step, textfmt.Clip(same[0].Action, 80))
}
