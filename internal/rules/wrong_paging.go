package rules

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// WrongPaging is pages that do not add up.
var WrongPaging = declare(Rule{
	Name: "wrong-paging", Kind: flow, Severity: finding.High,
	FiresOn: "A row that ends one page and begins the next, or comes twice with \"more\"; up to six pages whose rows fall short of the total that the list states",
	NotOn:   "A carousel, a pinned row, or data that changes between loads",
})

const mostPages = 6

var _ = declareOracle(Oracle{
	Name: "paging", Subject: "its pages add up",
	Match: func(t *Trial) bool {
		_, _, turned := turnOf(t)
		return turned || t.Drifted && (t.Control.Name == "2" || t.Control.Rel == "next")
	},
	Test: testPaging,
})

var (
	pageParameter = regexp.MustCompile(`(?i)[?&/]_?(page|p|offset|skip|start|cursor|after)[=/]`)
	// nextParameter is in the address of a page that follows the first.
	nextParameter = regexp.MustCompile(`(?i)[?&]_?((next|cursor|after|page_?token)=[^&]|page=2\b)`)
)

// turnOf returns the list whose next page a trial has shown or added.
func turnOf(t *Trial) (was, now adapters.List, turned bool) {
	_, _, isHeader := headOf(t.Before, t.Control)
	if isHeader || t.Control.Editable || t.Option != "" || t.Control.Checked != "" || len(t.Writes) > 0 || len(t.Typed) > 0 {
		return was, now, false
	}
	for was, now = range t.lists() {
		own := slices.ContainsFunc(was.Rows, func(r adapters.Row) bool { return slices.Contains(r.Controls, t.Control.Ref) })
		fresh := len(without(rowTexts(now), rowTexts(was)))
		switch n := len(was.Rows); {
		case own || n < 3 || fresh == 0 || !areDistinct(rowTexts(was)):
		case len(now.Rows) > n+1 && slices.Equal(rowTexts(now)[:n], rowTexts(was)):
			return was, now, true
		case len(now.Rows) <= n+1 && 2*fresh > len(now.Rows) && looksPaged(t, was):
			return was, now, true
		}
	}
	return was, now, false
}

// looksPaged reports whether anything but the rows says that the trial went on to a next page.
func looksPaged(t *Trial, l adapters.List) bool {
	if isNumeral(t.Control.Name) {
		return t.Control.Name == "2"
	}
	counted := slices.ContainsFunc(t.news(), func(text adapters.Text) bool {
		numbers := numbersIn(text.Text)
		return slices.Contains(numbers, 2) || slices.Contains(numbers, len(l.Rows)+1) || slices.Contains(numbers, len(l.Rows))
	})
	// The way back opens.
	opened := slices.ContainsFunc(t.Before.Controls, func(c adapters.Control) bool {
		now, _ := t.After.control(c.Ref)
		return c.Disabled && now.Ref != 0 && !now.Disabled && math.Abs(c.Box.Y-t.Control.Box.Y) < 10 && !inGroup(t.Before, t.Control)
	})
	asked := pageParameter.MatchString(t.After.URL) || slices.ContainsFunc(t.Requests, func(x adapters.Exchange) bool { return pageParameter.MatchString(x.URL) })
	below := t.Control.Box.Y > 0 && slices.ContainsFunc(t.Before.Controls, func(c adapters.Control) bool { return c.Name == "2" && math.Abs(c.Box.Y-t.Control.Box.Y) < 10 })
	return t.Control.Rel == "next" || nextParameter.MatchString(t.Control.Address) && !nextParameter.MatchString(t.Before.URL) || opened || below && t.Control.Box.X > pageTwoAt(t.Before) && asked || counted && len(t.Before.fields(t.Control)) == 0 && !inGroup(t.Before, t.Control)
}

func pageTwoAt(s *Scene) float64 {
	return s.Controls[slices.IndexFunc(s.Controls, func(c adapters.Control) bool { return c.Name == "2" })].Box.X
}

// seam returns how many rows end one page and begin the next.
func seam(first, second []string) int {
	for k := min(len(first)/2, len(second)); k > 0; k-- {
		if slices.Equal(first[len(first)-k:], second[:k]) {
			return k
		}
	}
	return 0
}

func testPaging(lab Lab, c adapters.Control) {
	t := lab.Use(c, Input{})
	first, now, turned := turnOf(t)
	if !turned {
		return
	}
	start, size, sum, last := t.Before, len(first.Rows), len(first.Rows), rowTexts(first)
	adds := len(now.Rows) > size+1
	for page := 2; ; page++ {
		rows := rowTexts(now)
		if adds {
			rows = rows[min(sum, len(rows)):]
		}
		if seam(last, rows) > 0 {
			title := rows[0]
			if key, named := titleKey(first); named {
				title = cells(now, key)[slices.Index(rowTexts(now), rows[0])]
			}
			b := Breach{What: fmt.Sprintf("After %s, the row %s ends page %d and also begins page %d", t.label(), quoted(title), page-1, page), Expect: listed(title, true)}
			if adds {
				b.Expect = steps.Cond{Kind: steps.CondCount, Target: &steps.Locator{Name: title}, Number: 1}
			}
			// A row that comes in at the top pushes one over the seam.
			if c = lab.Afresh(); sameRows(lab.Scene().like(first), first) {
				for n := 2; n <= page; n++ {
					lab.Use(c, Input{})
					c, _ = nextPager(lab, c, n+1)
				}
				lab.Broken(WrongPaging, b)
			}
			return
		}
		sum, last = sum+len(rows), rows
		next, more := nextPager(lab, c, page+1)
		if more && page == mostPages {
			lab.Kept(WrongPaging)
			return
		}
		if more {
			after := lab.Use(next, Input{}).After.like(first)
			if more = !sameRows(after, now) && len(after.Rows) > 0; more && len(without(rowTexts(after), rowTexts(first))) == 0 {
				return // It has come round to the first page.
			} else if more {
				now = after
			} else if len(after.Rows) == 0 {
				return
			}
		}
		if !more {
			judgeTotal(lab, start, first, now, sum, page)
			return
		}
	}
}

// nextPager returns the control that leads to a page, given the one that led to the second.
func nextPager(lab Lab, c adapters.Control, page int) (adapters.Control, bool) {
	if isNumeral(c.Name) {
		c.Name, c.Selector = strconv.Itoa(page), ""
	}
	c, found := lab.Find(c)
	return c, found && !c.Disabled
}

// judgeTotal compares the rows of all pages with what the first one says that there are.
func judgeTotal(lab Lab, start *Scene, first, last adapters.List, sum, pages int) {
	var stated []int
	for _, text := range start.beside(first) {
		// A total is the same on every page.
		for _, n := range numbersIn(text.Text) {
			if slices.ContainsFunc(lab.Scene().Texts, func(now adapters.Text) bool {
				return urls.Stable(now.Text) == urls.Stable(text.Text) && slices.Contains(numbersIn(now.Text), n)
			}) {
				stated = append(stated, n)
			}
		}
	}
	// A pager that skips numbers does not lead through every page.
	beyond := slices.ContainsFunc(lab.Scene().Controls, func(c adapters.Control) bool { n, _ := strconv.Atoi(c.Name); return n > pages })
	i := slices.IndexFunc(stated, func(n int) bool { return n > sum && n <= sum+max(len(first.Rows), pages) })
	if i < 0 || beyond || slices.Contains(stated, sum) {
		lab.Kept(WrongPaging)
		return
	}
	lab.Broken(WrongPaging, Breach{
		What:   fmt.Sprintf("The list says that it has %d rows, and its %d pages show %d", stated[i], pages, sum),
		Expect: rowCount(last, len(last.Rows)+stated[i]-sum),
	})
}
