package rules

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// SilentFailure is a failure that nobody is told of. The oracle "failing" finds it for a write, and --faults for a read.
var SilentFailure = declare(Rule{
	Name: "silent-failure", Kind: flow, Severity: finding.Medium,
	FiresOn: "A failed write of what the user typed or asked for, after which the page says nothing. With `--faults`, rows that a failed read takes away without a word",
	NotOn:   "A write that only counts clicks or remembers the layout, one that is tried again, or an update that is rolled back",
})

var notice = steps.Cond{Kind: steps.CondNotice}

// judgeSilence judges a failed write that brought up no text. The write must be what the user was after.
func judgeSilence(failed, granted *Trial, write adapters.Exchange, intro string) (Breach, *Rule) {
	var meant bool
	switch ticked := failed.Control.Checked != ""; {
	// A control may tell of it by its own name.
	case !ticked && slices.ContainsFunc(failed.After.Controls, func(c adapters.Control) bool {
		return !failed.Before.says(c.Name) && c.Name != "" && failed.After.says(c.Name)
	}):
	// Rows that came without the answer are a search's, and the write only logs it.
	case failed.carries(write) && failed.Before.Content() != failed.During.Content():
	case failed.carries(write), ticked && write.Method != http.MethodPost:
		meant = true
	default:
		meant = !failed.changed() && (granted.changed() || write.Method == http.MethodDelete)
	}
	if !meant {
		return Breach{}, nil
	}
	return Breach{What: intro + "nothing tells the user", Expect: notice}, SilentFailure
}

// Unsaid returns the breach of a page that has lost its rows to a failed read and says nothing, or nil.
func Unsaid(t *Trial, read adapters.Exchange) *Breach {
	for was, now := range t.lists() {
		if len(was.Rows) > 1 && len(now.Rows) == 0 && !t.Faulty && len(t.Said) == 0 && strings.Contains(read.ResponseBody, titles(was)[0]) &&
			!slices.ContainsFunc(t.After.Texts, func(text adapters.Text) bool { return !t.Before.says(text.Text) }) {
			return &Breach{What: fmt.Sprintf("When %s fails, its %s are missing and nothing tells the user", requestName(read), textfmt.Count(len(was.Rows), "row")), Expect: notice}
		}
	}
	return nil
}
