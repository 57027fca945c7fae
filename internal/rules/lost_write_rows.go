package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// This file is the part of the oracle "saving" that works the controls of the audit's own row.

// mostRowControls bounds the controls of the audit's own row that are tried.
const mostRowControls = 3

// testOwnRow works the controls of a row that the audit made, beside a second one that must stay as it is.
func testOwnRow(lab Lab, form adapters.Control, mark string, keeps bool, again steps.Step) {
	another := func() string {
		if c, found := lab.Find(form); found {
			return lab.Use(c, Input{Marked: true}).Mark
		}
		return ""
	}
	if !keeps {
		mark = another()
	}
	if mark == "" || another() == "" {
		return
	}
	for tried := 0; tried < mostRowControls; tried++ {
		s := lab.Scene()
		l := s.listing(mark)
		if l == nil {
			return
		}
		controls := slices.DeleteFunc(slices.Clone(s.Controls), func(c adapters.Control) bool {
			return !slices.Contains(l.Rows[rowWith(*l, mark)].Controls, c.Ref) || c.Editable || c.Disabled || c.Address != "" && !strings.HasSuffix(c.Address, "#") || c.Type == "select"
		})
		if tried >= len(controls) {
			return
		}
		t := lab.Use(controls[tried], Input{Agree: true})
		if t.held() || t.Faulty || judgeRow(lab, t) {
			return
		}
		if keeps && !judgeLasting(lab, t, *l, mark, again) || t.After.Modal != 0 && !keeps {
			return
		}
	}
}

// judgeLasting reloads after a control of a row has been used, and reports whether all is well.
func judgeLasting(lab Lab, t *Trial, was adapters.List, mark string, again steps.Step) bool {
	before, now := was.Rows[rowWith(was, mark)], t.After.like(was)
	at := rowWith(now, mark)
	// New controls may offer to undo it, and a tick that changes nothing else may only select the row.
	removed := at < 0 && t.After.Modal == 0 && len(now.Rows) == len(was.Rows)-1 && !t.After.holds(mark) && (len(t.Writes) > 0 || !slices.ContainsFunc(t.After.Controls, func(c adapters.Control) bool {
		return !slices.ContainsFunc(t.Before.Controls, func(old adapters.Control) bool { return old.Name == c.Name })
	}))
	ticked := at >= 0 && t.Control.Checked == "false" && (now.Rows[at].Struck != before.Struck || len(t.Writes) > 0 && now.Rows[at].State != before.State)
	if removed || ticked {
		lab.Do(steps.Step{Verb: "wait", Pause: 600 * time.Millisecond}) // An app may save after a pause.
	}
	loaded := lab.Do(again).After.like(was)
	if at = rowWith(loaded, mark); at < 0 || standing(loaded.Rows[at]) != standing(before) || !removed && !ticked || slices.ContainsFunc(t.news(), isAlarming) {
		return true
	}
	b := Breach{What: fmt.Sprintf("The row that %s removed is back after a reload", t.label()), Expect: listed(mark, true)}
	if ticked {
		b = Breach{What: fmt.Sprintf("What %s changed is undone by a reload", t.label()), Expect: steps.Cond{Kind: "checked", Target: &steps.Locator{Role: t.Control.Role, In: &steps.Locator{Name: mark}}}}
	}
	lab.Broken(LostWrite, b)
	return false
}
