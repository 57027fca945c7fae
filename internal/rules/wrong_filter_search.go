package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is wrong-filter for a search.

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

// searched returns the lists that a field may search. Of several, those are the ones that nonsense empties.
func searched(lab Lab, c adapters.Control, start *Scene) []adapters.List {
	lists := slices.DeleteFunc(slices.Clone(start.Lists), func(l adapters.List) bool { return len(l.Rows) < 2 || l.Partial || isLayout(l) })
	if len(lists) < 2 {
		return lists
	}
	after := search(lab, c, "qzxjv").After
	return slices.DeleteFunc(lists, func(l adapters.List) bool { return len(after.like(l).Rows) >= len(l.Rows) })
}

func testSearch(lab Lab, c adapters.Control) {
	start := lab.Scene()
	c, _ = searchField(start, c)
	var all adapters.List
	var title, word string
	for _, l := range searched(lab, c, start) {
		for i, named := range titles(l) {
			if own := ownWord(l, named); own != "" && (word == "" || all.Selector == l.Selector && i <= len(l.Rows)/2) {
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
	for _, part := range sharedParts(titles(all)) {
		if why != "" {
			break
		}
		if now, fewer := narrowed(part); fewer && findsOnlySome(all, now, part) {
			why = fmt.Sprintf("though %s finds %s by its name", quoted(part), quoted(titles(all)[slices.Index(rowTexts(all), now.Rows[0].Text)]))
			if again, _ := narrowed(word); rowWith(again, title) >= 0 {
				return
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

// sharedParts returns up to two short texts that several of the titles have, and not all.
func sharedParts(titles []string) []string {
	counts := map[string]int{}
	for _, title := range titles {
		own := map[string]bool{}
		for _, word := range aWord.FindAllString(strings.ToLower(title), 8) {
			for i, letters := 0, []rune(word); i+2 <= len(letters); i++ {
				own[string(letters[i:i+2])], own[string(letters[i:min(i+3, len(letters))])] = true, true
			}
		}
		for part := range own {
			counts[part]++
		}
	}
	parts := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(part string) bool { return counts[part] < 2 || counts[part] == len(titles) })
	slices.SortStableFunc(parts, func(a, b string) int { return len(b)*counts[b] - len(a)*counts[a] })
	return parts[:min(len(parts), 2)]
}

// findsOnlySome reports whether a search has gone by the rows' titles, and left out one that has the text as well as those found do.
func findsOnlySome(all, found adapters.List, part string) bool {
	var hits, misses []string
	for i, title := range titles(all) {
		switch has := locate.Contains(title, part); {
		case slices.Contains(rowTexts(found), all.Rows[i].Text) && has:
			hits = append(hits, title)
		case has:
			misses = append(misses, title)
		}
	}
	begins := func(title string) bool { return strings.HasPrefix(strings.ToLower(title), part) }
	within := func(title string) bool { return !strings.Contains(" "+letters(title), " "+part) }
	return len(hits) > 0 && len(hits) == len(found.Rows) && len(misses) > 0 && (slices.ContainsFunc(hits, within) || slices.ContainsFunc(misses, begins))
}
