package report

import (
	"fmt"

	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/plain"
)

// maxWritesShown bounds each list in the story and the report.
const maxWritesShown = 200

// writeList is one list of an audit's writes, as every kind of report shows it.
type writeList struct {
	Title string
	Lines []string
}

// writeLists returns the lists that have anything in them, each cut to at most so many lines.
func writeLists(doc *finding.Document, most int) (lists []writeList) {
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
		list := writeList{Title: fmt.Sprintf("%s (%d)", kind.title, finding.Total(kind.writes))}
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
	return fmt.Sprintf("%s, at step %d: %s", request, same[0].Step, plain.Clip(same[0].Action, 80))
}
