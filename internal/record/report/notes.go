package report

import (
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
)

const maxNotes = 5

// notes returns a record's notes as sentences that follow a summary.
func notes(all []string) (text string) {
	for _, note := range all[:min(len(all), maxNotes)] {
		text += " Also, " + strings.TrimRight(textfmt.Line(note), ". ") + "."
	}
	if len(all) > maxNotes {
		text += fmt.Sprintf(" journal.jsonl has %s.", textfmt.Count(len(all)-maxNotes, "more note"))
	}
	return text
}
