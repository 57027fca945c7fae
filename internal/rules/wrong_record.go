package rules

import (
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// WrongRecord is an action that hits another row than its own.
var WrongRecord = declare(Rule{
	Name: "wrong-record", Kind: flow, Severity: finding.High,
	FiresOn: "A row's control that leaves its row alone and removes, changes or opens exactly one other. Where that takes a write, only with `--writes`, on rows that the audit made",
	NotOn:   "A move up or down, a choice that one row takes from another, or live data",
})

// This oracle is for what a page does by itself. The rows that a server keeps are left to "saving".
var _ = declareOracle(Oracle{
	Name: "rows", Subject: "it acts on its own row",
	Match: func(t *Trial) bool {
		b, _ := judgeRecord(t)
		stale, _, _ := countOf(t)
		return len(t.Writes) == 0 && (b != nil || stale != nil)
	},
	Watch: func(t *Trial) (*Rule, *Breach) {
		if b, _ := judgeRecord(t); b != nil {
			return WrongRecord, b
		}
		return StaleCount, staleCount(t)
	},
	Test: func(lab Lab, c adapters.Control) {
		if t := lab.Use(c, Input{}); len(t.Writes) == 0 {
			judgeRow(lab, t)
		}
	},
})

// judgeRow judges what a trial did to the rows, and to their count. It reports whether it hit another row.
func judgeRow(lab Lab, t *Trial) bool {
	b, kept := judgeRecord(t)
	if b != nil {
		// Rows that go on changing by themselves are live data.
		if lab.Do(allowLate).After.Content() == t.After.Content() {
			lab.Broken(WrongRecord, *b)
		}
		return true
	}
	if kept {
		lab.Kept(WrongRecord)
	}
	judgeCount(lab, t)
	return false
}

func standing(r adapters.Row) string { return fmt.Sprint(r.Text, r.State, r.Struck) }

func judgeRecord(t *Trial) (b *Breach, kept bool) {
	was, at := t.Before.rowOf(t.Control)
	if at < 0 || len(was.Rows) < 2 || t.Control.Editable || t.held() || was.Partial || !areDistinct(rowTexts(was)) {
		return nil, false
	}
	names, now := titles(was), t.After.like(was)
	var stand []string
	for _, r := range now.Rows {
		stand = append(stand, standing(r))
	}
	var hit []int
	for i, r := range was.Rows {
		if !slices.Contains(stand, standing(r)) {
			hit = append(hit, i)
		}
	}
	intro := fmt.Sprintf("%s in the row %s", t.label(), quoted(names[at]))
	switch {
	case len(hit) == len(was.Rows) || len(hit) == 0:
		return judgeOpened(t, intro, names, at)
	case slices.Contains(hit, at):
		return nil, len(hit) == 1
	case len(hit) > 1 || now.Partial:
	case len(now.Rows) == len(was.Rows)-1:
		return &Breach{What: fmt.Sprintf("%s removes the row %s", intro, quoted(names[hit[0]])), Expect: listed(names[hit[0]], false)}, false
	case len(now.Rows) == len(was.Rows) && (now.Rows[hit[0]].State != was.Rows[hit[0]].State || now.Rows[hit[0]].Struck != was.Rows[hit[0]].Struck) && t.Control.Checked != "":
		expect := steps.Cond{Kind: "checked", Target: &steps.Locator{Role: t.Control.Role, In: &steps.Locator{Name: names[at]}}}
		if t.Control.Checked == "true" {
			expect.Kind = "unchecked"
		}
		return &Breach{What: fmt.Sprintf("%s changes the row %s", intro, quoted(names[hit[0]])), Expect: expect}, false
	case len(now.Rows) == len(was.Rows) && len(t.news()) == 0 && len(t.Requests) == len(t.Writes):
		return &Breach{What: fmt.Sprintf("%s changes the row %s", intro, quoted(names[hit[0]])), Expect: listed(was.Rows[hit[0]].Text, false)}, false
	}
	return nil, false
}

// judgeOpened judges a control that has brought up a record's details.
func judgeOpened(t *Trial, intro string, names []string, at int) (b *Breach, kept bool) {
	count := func(s *Scene, part string, whole bool) (n int) {
		for _, text := range s.Texts {
			if !text.InRow && !text.InControl && (text.Text == part || !whole && locate.Contains(text.Text, part)) {
				n++
			}
		}
		for _, c := range s.Controls {
			if c.Editable && c.Value == part {
				n++
			}
		}
		return n
	}
	if count(t.After, names[at], false) > 0 {
		return nil, count(t.Before, names[at], false) == 0
	}
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return !aWord.MatchString(name) || count(t.After, name, true) <= count(t.Before, name, true)
	})
	// A link to something of the row's own, such as its parent, is named after where it leads.
	l, _ := t.Before.rowOf(t.Control)
	if len(others) != 1 || isLayout(l) || locate.Contains(l.Rows[at].Text, others[0]) || urls.Route(t.Before.URL) != urls.Route(t.After.URL) && t.After.shows(names[at]) {
		return nil, false
	}
	b = &Breach{What: fmt.Sprintf("%s opens %s", intro, quoted(others[0]))}
	for _, text := range t.After.Texts {
		if text.Text == others[0] && !text.InRow {
			b.Expect = steps.Cond{Kind: steps.CondText, Target: &steps.Locator{Ref: text.Ref}, Text: names[at]}
		}
	}
	for _, c := range t.After.Controls {
		if c.Editable && c.Value == others[0] {
			b.Expect = steps.Cond{Kind: steps.CondValue, Target: &steps.Locator{Ref: c.Ref}, Text: names[at]}
		}
	}
	return b, false
}
