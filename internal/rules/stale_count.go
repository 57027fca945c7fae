package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// StaleCount is a count that stays behind its rows.
var StaleCount = declare(Rule{
	Name: "stale-count", Kind: flow, Severity: finding.Medium,
	FiresOn: "A number beside a list that equalled its rows, and stays when one is added or removed",
	NotOn:   "A total beside a filtered list, or a limit beside a count that does change",
})

// judgeCount judges the number beside a list that a trial has added one row to, or taken its own row from.
func judgeCount(lab Lab, t *Trial) {
	if _, _, follows := countOf(t); follows {
		lab.Kept(StaleCount)
	} else if b := staleCount(t); b != nil {
		lab.Broken(StaleCount, *b)
	}
}

func staleCount(t *Trial) *Breach {
	text, rows, _ := countOf(t)
	if text == nil {
		return nil
	}
	return &Breach{
		What:   fmt.Sprintf("After %s the list has %s, and the page still says %s", t.label(), textfmt.Count(rows, "row"), quoted(text.Text)),
		Expect: steps.Cond{Kind: steps.CondText, Target: &steps.Locator{Ref: text.Ref}, Text: strconv.Itoa(rows)},
	}
}

// countOf returns the text that counted a list's rows and no longer does, and how many those are, or else whether it still does.
func countOf(t *Trial) (stale *adapters.Text, rows int, follows bool) {
	for was, now := range t.lists() {
		gone, come := without(rowTexts(was), rowTexts(now)), without(rowTexts(now), rowTexts(was))
		own := slices.ContainsFunc(was.Rows, func(r adapters.Row) bool { return slices.Contains(r.Controls, t.Control.Ref) })
		added := len(now.Rows) == len(was.Rows)+1 && len(gone) == 0 && len(come) == 1 && len(t.Typed) > 0
		if removed := own && len(now.Rows) == len(was.Rows)-1 && len(come) == 0; !added && !removed || len(was.Rows) < 2 || t.held() || isLayout(was) && !added {
			continue
		}
		counts := func(n int) func(adapters.Text) bool {
			return func(text adapters.Text) bool { return slices.Contains(numbersIn(text.Text), n) }
		}
		before, after := t.Before.beside(was), t.After.beside(now)
		if !slices.ContainsFunc(before, counts(len(was.Rows))) {
			continue
		}
		if slices.ContainsFunc(after, func(text adapters.Text) bool { return counts(len(now.Rows))(text) && !t.Before.says(text.Text) }) {
			return nil, 0, true
		}
		// A sum of money is no count, and neither is a number among others.
		if i := slices.IndexFunc(after, func(text adapters.Text) bool {
			return slices.Equal(numbersIn(text.Text), []int{len(was.Rows)}) && t.Before.says(text.Text) && !measure.MatchString(text.Text) && len(strings.Fields(text.Text)) <= 4
		}); i >= 0 {
			return &after[i], len(now.Rows), false
		}
	}
	return nil, 0, false
}

var measure = regexp.MustCompile(`[\p{Sc}%#°]|\pL\d`)
