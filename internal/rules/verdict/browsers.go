package verdict

import (
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// OfBrowsers returns the sentences that a second browser adds to a run's summary.
func OfBrowsers(doc *finding.Document, second string) string {
	switch name := finding.BrowserName(second); {
	case second == "":
		return ""
	case doc.Second == nil:
		return fmt.Sprintf(" It ended before %s had its turn.", name)
	case doc.Second.Unfinished != "" && strings.Contains(doc.Summary, doc.Second.Unfinished):
		return onlyIn(doc)
	case doc.Second.Unfinished != "":
		return fmt.Sprintf(" There is no verdict in %s: %s", name, sentence(doc.Second.Unfinished)) + onlyIn(doc)
	default:
		return fmt.Sprintf(" It ran in %s and in %s.", finding.BrowserName(doc.Browser), name) + onlyIn(doc)
	}
}

func onlyIn(doc *finding.Document) (text string) {
	for _, browser := range []string{doc.BrowserOf(finding.Finding{}), doc.Second.Browser} {
		n := 0
		for _, f := range doc.Findings() {
			if f.Only == browser {
				n++
			}
		}
		if n > 0 {
			text += fmt.Sprintf(" Only in %s: %s.", finding.BrowserName(browser), textfmt.Count(n, "finding"))
		}
	}
	return text
}
