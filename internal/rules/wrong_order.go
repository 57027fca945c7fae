package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/order"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// WrongOrder is a sort that does not sort.
var WrongOrder = declare(Rule{
	Name: "wrong-order", Kind: flow, Severity: finding.High,
	FiresOn: "A column that is out of order after its header, or a choice that names it, has sorted it; words that run against the direction that their header states; five numbers or dates that any sort leaves in the order of their spelling; a sort that loses rows. In a goal run, also a sort by a column of numbers or dates that does nothing. Low for names such as `user10` before `user2`",
	NotOn:   "A sort by relevance, by a hidden key or by last name; ranks such as High and Low; mixed units; a pinned row",
})

var _ = declareOracle(Oracle{
	Name: "sorting", Subject: "it sorts",
	Match: func(t *Trial) bool {
		b, judged := judgeOrder(t)
		_, _, isHeader := headOf(t.Before, t.Control)
		return b != nil || isHeader && judged || t.Drifted && (isHeader || t.Control.Heads && t.Control.Checked == "" || t.Option != "")
	},
	Watch: func(t *Trial) (*Rule, *Breach) {
		b, sorted := judgeOrder(t)
		if b == nil && !sorted {
			b = judgeIdleSort(t)
		}
		return WrongOrder, b
	},
	Test: func(lab Lab, c adapters.Control) {
		sorted := false
		// A header's second click sorts the other way.
		for again := true; again; {
			t := lab.Use(c, Input{})
			b, judged := judgeOrder(t)
			if b != nil {
				lab.Broken(WrongOrder, *b)
				return
			}
			l, i, isHeader := headOf(t.Before, c)
			now := t.After.like(l)
			if again, sorted = isHeader && judged && !sorted && i < len(now.Heads), sorted || judged; again {
				c, again = t.After.control(slices.Max(append([]int{0}, slices.DeleteFunc(slices.Clone(now.Heads[i].Controls), func(ref int) bool {
					other, known := t.After.control(ref)
					return !known || other.Role != c.Role
				})...)))
			}
		}
		if sorted {
			lab.Kept(WrongOrder)
		}
	},
})

// leastByChance is how many values are seldom in an order by chance: one time in sixty.
const leastByChance = 5

// headOf returns the list and the column whose header holds a control.
func headOf(s *Scene, c adapters.Control) (adapters.List, int, bool) {
	for _, l := range s.Lists {
		if i := slices.IndexFunc(l.Heads, func(h adapters.Head) bool { return slices.Contains(h.Controls, c.Ref) }); i >= 0 && c.Checked == "" && !c.Editable && c.Type != "select" {
			return l, i, true
		}
	}
	return adapters.List{}, 0, false
}

// judgeOrder returns how a trial has left rows out of order, or else whether it has put them in order.
func judgeOrder(t *Trial) (b *Breach, sorted bool) {
	own, at, isHeader := headOf(t.Before, t.Control)
	if _, row := t.Before.rowOf(t.Control); t.Control.Editable || t.held() || row >= 0 && !isHeader && !isLayoutOf(t.Before, t.Control) {
		return nil, false
	}
	for was, now := range t.lists() {
		switch named := slices.IndexFunc(now.Heads, func(h adapters.Head) bool { return names(t.Option, h) }); {
		case len(was.Rows) < 3 || len(now.Rows) < 2 || isHeader && was.Selector != own.Selector:
		case isHeader && at < len(now.Heads):
			return judgeHeader(t, was, now, at)
		case len(now.Rows) != len(was.Rows) || sameRows(was, now):
		case named >= 0:
			return judgeColumn(t, was, now, now.Heads[named], false)
		default:
			return judgeAnyColumn(t, was, now)
		}
	}
	return nil, false
}

func isLayoutOf(s *Scene, c adapters.Control) bool {
	l, _ := s.rowOf(c)
	return isLayout(l)
}

func letters(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }), " ")
}

func names(option string, h adapters.Head) bool {
	return letters(h.Text) != "" && strings.Contains(" "+letters(option)+" ", " "+letters(h.Text)+" ")
}

func judgeHeader(t *Trial, was, now adapters.List, at int) (*Breach, bool) {
	before, head := was.Heads[at], now.Heads[at]
	marked := head.Sort != before.Sort && strings.HasSuffix(head.Sort, "scending") ||
		head.Text != before.Text && letters(head.Text) == letters(before.Text) && strings.ContainsAny(head.Text, "▲▼↑↓△▽⬆⬇")
	switch lost := without(rowTexts(was), rowTexts(now)); {
	case !marked && sameRows(was, now), head.Sort == "none":
		return nil, false
	case marked && len(now.Rows) < len(was.Rows) && len(lost) == len(was.Rows)-len(now.Rows):
		return &Breach{What: fmt.Sprintf("Sorting by %s loses the row %s", quoted(before.Text), quoted(lost[0])), Expect: rowCount(now, len(was.Rows))}, false
	case !marked && len(now.Rows) != len(was.Rows):
		return nil, false
	}
	return judgeColumn(t, was, now, head, marked)
}

func outOfOrder(t *Trial, l adapters.List, key string, descending bool) *Breach {
	direction, column := map[bool]string{false: "ascending", true: "descending"}[descending], order.Read(cells(l, key))
	return &Breach{
		What:   fmt.Sprintf("%s leaves its rows out of order: %s", t.label(), column.Fault(descending)),
		Expect: steps.Cond{Kind: steps.CondSorted, Target: &steps.Locator{CSS: l.Selector + key}, Text: direction},
		Mild:   column.InOrderAsSpelt(descending) && !slices.ContainsFunc(cells(l, key), func(text string) bool { return !handle.MatchString(text) }),
	}
}

// handle is a name that may end in a number, which databases rightly sort by its spelling.
var handle = regexp.MustCompile(`^\pL{3,}[-_]?\d*$`)

// spelling reports whether a column has been sorted as text and is therefore out of order, and in which direction.
func spelling(c order.Column) (descending, found bool) {
	return !c.InOrderAsSpelt(false), c.Disorder() > 0 && (c.InOrderAsSpelt(false) || c.InOrderAsSpelt(true))
}

// judgeColumn judges the column that the sort names. marked says that its header now claims to be sorted.
func judgeColumn(t *Trial, was, now adapters.List, head adapters.Head, marked bool) (*Breach, bool) {
	c, stated := order.Read(cells(now, head.Key)), strings.HasSuffix(head.Sort, "scending")
	descending := head.Sort == "descending" || !stated && len(c.Breaks(true)) < len(c.Breaks(false))
	spelt, asText := spelling(c)
	// A pinned row, or folders ahead of files, make one break.
	jumbled := c.Disorder() >= 2 || c.Disorder() == 1 && marked && sameRows(was, now) && c.Kind != order.Text
	switch {
	case c.Distinct() < 3:
		return nil, false
	case asText:
		return outOfOrder(t, now, head.Key, spelt), false
	// Numbers and dates may be shown as ranks and ages, which run the other way.
	case c.Disorder() == 0 && stated && marked && c.Breaks(descending) != nil && (c.Kind == order.Numbers && sameRows(was, now) || c.Kind == order.Text && c.Distinct() >= leastByChance):
		return outOfOrder(t, now, head.Key, descending), false
	case c.Disorder() == 0:
		return nil, true
	case jumbled && (c.Kind == order.Numbers || c.Kind == order.Dates) && (marked || sortedElsewhere(was, now)):
		return outOfOrder(t, now, head.Key, descending), false
	}
	// Words may be ranks, and names may be sorted by their last part.
	var lastWords []string
	for _, text := range c.Texts {
		lastWords = append(lastWords, text[strings.LastIndex(text, " ")+1:])
	}
	alphabetic := !strings.ContainsFunc(strings.Join(c.Texts, ""), func(r rune) bool { return unicode.IsLetter(r) && !unicode.IsUpper(r) && !unicode.IsLower(r) })
	if jumbled && alphabetic && marked && c.Distinct() == len(now.Rows) && c.Distinct() >= leastByChance && order.Read(lastWords).Disorder() >= 2 && sameRows(was, now) {
		return outOfOrder(t, now, head.Key, descending), false
	}
	return nil, false
}

// moved returns the columns that differ between two orders. One that numbers the rows does not.
func moved(was, now adapters.List) []string {
	return slices.DeleteFunc(columns(now), func(key string) bool { return slices.Equal(cells(was, key), cells(now, key)) })
}

func sortedElsewhere(was, now adapters.List) bool {
	return slices.ContainsFunc(moved(was, now), func(key string) bool {
		c := order.Read(cells(now, key))
		return c.Distinct() >= leastByChance && c.Disorder() == 0
	})
}

// judgeAnyColumn judges a sort whose key is not known, and may not be shown.
func judgeAnyColumn(t *Trial, was, now adapters.List) (b *Breach, sorted bool) {
	// A pager or a filter brings other rows, and so does a sort of a list that has more pages.
	reordered := len(without(titles(now), titles(was))) == 0
	for _, key := range moved(was, now) {
		c := order.Read(cells(now, key))
		if descending, asText := spelling(c); asText && c.Distinct() >= leastByChance && (reordered || t.Option != "") {
			b = outOfOrder(t, now, key, descending)
		}
		sorted = sorted || c.Distinct() >= 3 && c.Disorder() == 0
	}
	if sorted {
		return nil, true
	}
	return b, false
}

// These words only say which control to suspect, and which column. The column's order decides.
var (
	readsAsSort  = regexp.MustCompile(`(?i)\bsort|order by|\btri(er)?\b|\borden|\bordina|low(est)? to high|high(est)? to low`)
	readsAsPrice = regexp.MustCompile(`(?i)\b(price|preis|prix|precio|prezzo|cheap)`)
	money        = regexp.MustCompile(`^\P{L}*\p{Sc}\P{L}*$`)
)

// judgeIdleSort judges a sort that names its column, and has left the rows as they were.
func judgeIdleSort(t *Trial) *Breach {
	c := t.Control
	if c.HasSubmit && !c.Submits || c.Editable || c.Expanded != "" || t.held() || !readsAsSort.MatchString(c.Name+" "+t.Option+" "+c.Hints) {
		return nil
	}
	for was, now := range t.lists() {
		for _, key := range columns(now) {
			named := slices.ContainsFunc(now.Heads, func(h adapters.Head) bool { return h.Key == key && names(t.chosen(), h) }) ||
				readsAsPrice.MatchString(t.chosen()) && !slices.ContainsFunc(cells(now, key), func(text string) bool { return !money.MatchString(text) })
			if column := order.Read(cells(now, key)); named && column.Kind != order.Text && len(t.After.Controls) == len(t.Before.Controls) && sameRows(was, now) {
				if column.Distinct() < 3 || column.Disorder() == 0 {
					return nil
				}
				return outOfOrder(t, now, key, len(column.Breaks(true)) < len(column.Breaks(false)))
			}
		}
	}
	return nil
}
