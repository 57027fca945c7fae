package rules

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/order"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Scene is a screen as the oracles see it.
type Scene struct {
	adapters.Scene
	URL      string
	Controls []adapters.Control
}

// like returns the list that stands for one of an earlier screen.
func (s *Scene) like(was adapters.List) adapters.List {
	kin := slices.DeleteFunc(slices.Clone(s.Lists), func(l adapters.List) bool { return l.Kind != was.Kind })
	if i := slices.IndexFunc(kin, func(l adapters.List) bool { return l.Selector == was.Selector }); i >= 0 {
		return kin[i]
	}
	if len(kin) == 1 {
		return kin[0]
	}
	// Of several, it cannot be told which is meant.
	return adapters.List{Kind: was.Kind, Selector: was.Selector, Partial: len(kin) > 1}
}

func (s *Scene) says(text string) bool {
	return slices.ContainsFunc(s.Texts, func(t adapters.Text) bool { return t.Text == text })
}

// shows reports whether a text is part of what the screen says, outside its fields.
func (s *Scene) shows(part string) bool {
	return slices.ContainsFunc(s.Texts, func(t adapters.Text) bool { return locate.Contains(t.Text, part) }) || s.listing(part) != nil
}

// holds reports whether a field has a text in it.
func (s *Scene) holds(part string) bool {
	return slices.ContainsFunc(s.Controls, func(c adapters.Control) bool { return c.Editable && strings.Contains(c.Value, part) })
}

// listing returns the innermost list with a row that has a text in it, or nil.
func (s *Scene) listing(part string) (found *adapters.List) {
	for i, l := range s.Lists {
		if rowWith(l, part) >= 0 && (found == nil || l.Bottom-l.Top < found.Bottom-found.Top && len(l.Rows) > 1 && isLayout(*found)) {
			found = &s.Lists[i]
		}
	}
	return found
}

// isLayout reports whether a list's rows may as well be the sections of a page.
func isLayout(l adapters.List) bool {
	return !strings.HasSuffix(l.Kind, ">li") && !strings.HasSuffix(l.Kind, ">tr") && len(l.Rows) < 4
}

// rowOf returns the innermost list that holds a control and the place of its row, or -1.
func (s *Scene) rowOf(c adapters.Control) (list adapters.List, at int) {
	at = -1
	for _, l := range s.Lists {
		i := slices.IndexFunc(l.Rows, func(r adapters.Row) bool { return slices.Contains(r.Controls, c.Ref) })
		if i >= 0 && (at < 0 || len(l.Rows[i].Controls) < len(list.Rows[at].Controls)) {
			list, at = l, i
		}
	}
	return list, at
}

func (s *Scene) control(ref int) (adapters.Control, bool) {
	i := slices.IndexFunc(s.Controls, func(c adapters.Control) bool { return c.Ref == ref })
	if i < 0 {
		return adapters.Control{}, false
	}
	return s.Controls[i], true
}

// fields returns those that a control reads. A field that is sent by Enter reads itself.
func (s *Scene) fields(c adapters.Control) []adapters.Control {
	return slices.DeleteFunc(slices.Clone(s.Controls), func(f adapters.Control) bool {
		return !f.Editable || f.Disabled || f.ReadOnly || f.Ref != c.Ref && !slices.Contains(c.Fields, f.Ref)
	})
}

// look is the same for screens that a user could not tell apart.
func (s *Scene) look() string {
	var b strings.Builder
	for _, t := range s.Texts {
		b.WriteString(t.Text + "\n")
	}
	for _, c := range s.Controls {
		fmt.Fprintln(&b, c.Name, c.Checked, c.Pressed, c.Expanded, c.Selected)
	}
	return s.URL + b.String()
}

// Content is the same while the screen's lists show the same rows in the same order.
func (s *Scene) Content() string {
	var all []string
	for _, l := range s.Lists {
		all = append(all, rowTexts(l)...)
	}
	return strings.Join(all, "\n")
}

// beside returns the short texts just above and below a list.
func (s *Scene) beside(l adapters.List) []adapters.Text {
	const reach = 220
	return slices.DeleteFunc(slices.Clone(s.Texts), func(t adapters.Text) bool {
		return t.InRow || t.InControl || utf8.RuneCountInString(t.Text) > 80 || t.Y < l.Top-reach || t.Y > l.Bottom+reach
	})
}

func rowTexts(l adapters.List) (texts []string) {
	for _, r := range l.Rows {
		texts = append(texts, r.Text)
	}
	return texts
}

func rowWith(l adapters.List, part string) int {
	return slices.IndexFunc(l.Rows, func(r adapters.Row) bool { return locate.Contains(r.Text, part) })
}

func sameRows(a, b adapters.List) bool { return slices.Equal(rowTexts(a), rowTexts(b)) }

// without returns the texts of a that b lacks.
func without(a, b []string) []string {
	return slices.DeleteFunc(slices.Clone(a), func(text string) bool { return slices.Contains(b, text) })
}

func areDistinct(texts []string) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(texts)))) == len(texts)
}

func cells(l adapters.List, key string) (texts []string) {
	for _, r := range l.Rows {
		texts = append(texts, r.Cells[key])
	}
	return texts
}

// columns returns the keys of the cells that most rows have, in reading order.
func columns(l adapters.List) []string {
	counts, places := map[string]int{}, map[string]int{}
	for _, r := range l.Rows {
		for key, text := range r.Cells {
			if text != "" {
				counts[key]++
				places[key] = strings.Index(r.Text, text)
			}
		}
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(counts)), func(key string) bool { return 5*counts[key] < 4*len(l.Rows) })
	slices.SortStableFunc(keys, func(a, b string) int { return places[a] - places[b] })
	return keys
}

// titleKey returns the column that names the rows: the first whose texts have words, and all differ.
func titleKey(l adapters.List) (string, bool) {
	for _, key := range columns(l) {
		texts := cells(l, key)
		if kind := order.Read(texts).Kind; areDistinct(texts) && !slices.Contains(texts, "") && kind != order.Dates && (kind != order.Numbers || aWord.MatchString(texts[0])) {
			return key, true
		}
	}
	return "", false
}

// titles returns what each row is called.
func titles(l adapters.List) []string {
	if key, ok := titleKey(l); ok {
		return cells(l, key)
	}
	return rowTexts(l)
}

var (
	aWord    = regexp.MustCompile(`\p{Han}{2,}|\pL{3,}`)
	aNumeral = regexp.MustCompile(`\d+([.,:/]\d+)*`)
)

func isNumeral(text string) bool { _, err := strconv.Atoi(text); return err == nil }

// numbersIn returns the whole numbers of a text.
func numbersIn(text string) (all []int) {
	for _, numeral := range aNumeral.FindAllString(strings.ReplaceAll(text, "/", " / "), 8) {
		if n, err := strconv.Atoi(numeral); err == nil {
			all = append(all, n)
		}
	}
	return all
}

func rowCount(l adapters.List, n int) steps.Cond {
	return steps.Cond{Kind: steps.CondCount, Target: &steps.Locator{CSS: l.Selector}, Number: n}
}

// listed is the condition that a list has a row with a text, or with not that it has none.
func listed(text string, not bool) steps.Cond {
	return steps.Cond{Kind: steps.CondText, Text: textfmt.Head(text, 120), Not: not}
}
