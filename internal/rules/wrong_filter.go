package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// WrongFilter is a search or a filter that picks the wrong rows.
var WrongFilter = declare(Rule{
	Name: "wrong-filter", Kind: flow, Severity: finding.High,
	FiresOn: "A search that misses a row by its own word and finds it by a part of that, finds all but that row, or does not bring the rows back when cleared; a filter that loses a row with its value. Low if the filter's name says that it hides",
	NotOn:   "A fuzzy search, one of a field that is not shown, a threshold, or a list with more pages",
})

var _ = declareOracle(Oracle{
	Name: "searching", Subject: "it finds what is listed",
	Match: func(t *Trial) bool {
		field, found := searchField(t.Before, t.Control)
		if !found || len(t.Writes) > 0 || len(t.Typed) == 0 && field.Value == "" {
			return false
		}
		for was, now := range t.lists() {
			if len(now.Rows) < len(was.Rows) && len(was.Rows) > 1 {
				return true
			}
		}
		return field.Role == "searchbox" && (t.Drifted || len(t.Before.Lists) > 0 && urls.Path(t.Before.URL) == urls.Path(t.After.URL))
	},
	Test: testSearch,
})

// searchField returns the one field for text that a control is, or sends.
func searchField(s *Scene, c adapters.Control) (adapters.Control, bool) {
	fields := s.fields(c)
	if len(fields) != 1 || !c.Editable && !c.Submits {
		return c, false
	}
	return fields[0], fields[0].Role == "searchbox" || fields[0].Role == "textbox"
}

// search enters a text, and sends it if the rows do not follow by themselves.
func search(lab Lab, c adapters.Control, text string) *Trial {
	c, _ = lab.Find(c)
	t := lab.On(c, "fill", text)
	if t.Before.Content() == t.After.Content() {
		t = across(t, lab.Do(pressEnter))
	}
	return t
}

var aTerm = regexp.MustCompile(`\p{Han}{2,}|\pL{3,}\d*`)

// ownWord returns the longest word of a row that few others have.
func ownWord(l adapters.List, title string) (word string) {
	for _, candidate := range aTerm.FindAllString(title, 8) {
		has := slices.DeleteFunc(rowTexts(l), func(text string) bool { return !locate.Contains(text, candidate) })
		if len(candidate) > len(word) && len(has) <= max(1, len(l.Rows)/3) {
			word = candidate
		}
	}
	return word
}

func testSearch(lab Lab, c adapters.Control) {
	start := lab.Scene()
	c, _ = searchField(start, c)
	var all adapters.List
	var title, word string
	for _, l := range start.Lists {
		for i, named := range titles(l) {
			if own := ownWord(l, named); own != "" && (word == "" || all.Selector == l.Selector && i <= len(l.Rows)/2) && len(l.Rows) > 1 && !l.Partial && !isLayout(l) {
				all, title, word = l, named, own
			}
		}
	}
	if word == "" {
		return
	}
	narrowed := func(text string) (adapters.List, bool) {
		t := search(lab, c, text)
		now := t.After.like(all)
		return now, !now.Partial && !t.Faulty && !t.held() && urls.Path(t.After.URL) == urls.Path(start.URL) && len(now.Rows) < len(all.Rows)
	}
	found, fewer := narrowed(word)
	if !fewer {
		return
	}
	if rowWith(found, title) >= 0 || lab.Scene().listing(title) != nil {
		if back, _ := narrowed(""); len(back.Rows) > 0 && sameRows(back, found) && len(found.Rows) < len(all.Rows) {
			lab.Broken(WrongFilter, Breach{What: fmt.Sprintf("Clearing %s brings back %d of %d rows", tree.Label(c.Node), len(back.Rows), len(all.Rows)), Expect: rowCount(all, len(all.Rows))})
		} else {
			lab.Kept(WrongFilter)
		}
		return
	}
	// It may search something else. That it does not is shown by a result of all the others, or by a text that finds the row.
	why := ""
	if others := slices.DeleteFunc(rowTexts(all), func(text string) bool { return locate.Contains(text, word) }); len(others) > 1 && slices.Equal(others, rowTexts(found)) {
		why = "and lists every row that does not have it"
	}
	for _, other := range slices.Compact([]string{strings.ToLower(word), string([]rune(word)[1:])}) {
		if why == "" && other != word && utf8.RuneCountInString(other) > 2 {
			if now, fewer := narrowed(other); fewer && rowWith(now, title) >= 0 {
				why = "which " + quoted(other) + " finds"
				narrowed(word)
			}
		}
	}
	if why != "" {
		lab.Broken(WrongFilter, Breach{
			What:   fmt.Sprintf("Searching for %s in %s misses the row %s, %s", quoted(word), tree.Label(c.Node), quoted(title), why),
			Expect: steps.Cond{Kind: "visible", Target: &steps.Locator{Name: title, In: &steps.Locator{CSS: all.Selector}}},
		})
	}
}

var _ = declareOracle(Oracle{
	Name: "filtering", Subject: "it keeps the right rows",
	Match: func(t *Trial) bool {
		b, _ := judgeFilter(t)
		return b != nil || t.Drifted && (t.Option != "" || t.Control.Role == "radio" || t.Control.Role == "tab" || t.Control.Role == "button" && inGroup(t.Before, t.Control))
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
