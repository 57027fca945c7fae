package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// WrongFilter is a search or a filter that picks the wrong rows.
var WrongFilter = declare(Rule{
	Name: "wrong-filter", Kind: flow, Severity: finding.High,
	FiresOn: "A search that misses a row by its own word and finds it by a part of that, finds all but that row, finds others by their names but not that one, or does not bring the rows back when cleared; a filter that loses a row with its value. Low if the filter's name says that it hides",
	NotOn:   "A fuzzy search, one of a field that is not shown, a threshold, or a list with more pages",
})

var _ = declareOracle(Oracle{
	Name: "filtering", Subject: "it keeps the right rows",
	Match: func(t *Trial) bool {
		b, _ := judgeFilter(t)
		return b != nil || t.Drifted && (t.Option != "" || t.Control.Role == "radio" || t.Control.Role == "tab" || t.Control.Role == "button" && inGroup(t.Before, t.Control))
	},
	Watch: func(t *Trial) (*Rule, *Breach) {
		b, _ := judgeFilter(t)
		return WrongFilter, b
	},
	Test: func(lab Lab, c adapters.Control) {
		if b, kept := judgeFilter(lab.Use(c, Input{})); b != nil {
			lab.Broken(WrongFilter, *b)
		} else if kept {
			lab.Kept(WrongFilter)
		}
	},
})

// inGroup reports whether a control is one of a few like ones outside any row, as a filter's buttons are.
func inGroup(s *Scene, c adapters.Control) bool {
	_, row := s.rowOf(c)
	like := slices.DeleteFunc(slices.Clone(s.Controls), func(other adapters.Control) bool { return other.Kind != c.Kind })
	return row < 0 && len(like) > 2 && len(c.Fields) == 0
}

var hides = regexp.MustCompile(`(?i)\b(hide|exclude|except|without|not|ausblenden|ohne|masquer|sauf|sans|ocultar|excluir|sin)\b`)

// judgeFilter judges a choice that is a value of one of a list's columns.
func judgeFilter(t *Trial) (b *Breach, kept bool) {
	value := strings.TrimSpace(strings.TrimRight(t.chosen(), "0123456789() "))
	toggledOff := t.Control.Checked == "true" || t.Control.Pressed == "true"
	if _, _, isHeader := headOf(t.Before, t.Control); isHeader || toggledOff || t.Control.Editable || len(t.Writes) > 0 || !aWord.MatchString(value) {
		return nil, false
	}
	for was, now := range t.lists() {
		own := slices.ContainsFunc(was.Rows, func(r adapters.Row) bool { return slices.Contains(r.Controls, t.Control.Ref) })
		for _, key := range columns(was) {
			var with, others []string
			for i, text := range cells(was, key) {
				if strings.EqualFold(text, value) {
					with = append(with, titles(was)[i])
				} else {
					others = append(others, titles(was)[i])
				}
			}
			if own || len(with) == 0 || len(others) == 0 || areDistinct(cells(was, key)) || sameRows(was, now) || len(now.Rows) >= len(was.Rows) {
				continue
			}
			lost := slices.IndexFunc(with, func(title string) bool { return rowWith(now, title) < 0 && !t.After.shows(title) })
			// A filter that brings rows which were not listed has shown another set, such as the archived ones.
			if lost < 0 || slices.ContainsFunc(now.Rows, func(r adapters.Row) bool { return len(r.Cells) > 1 && !slices.Contains(rowTexts(was), r.Text) }) {
				return nil, lost < 0
			}
			return &Breach{
				What: fmt.Sprintf("%s loses the row %s, which is %s", t.label(), quoted(with[lost]), quoted(value)), Expect: listed(with[lost], false),
				Mild: hides.MatchString(t.Control.Name+" "+t.Control.Hints) || t.Control.Role == "checkbox" || t.Control.Role == "switch",
			}, false
		}
	}
	return nil, false
}
