package rules

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// LostWrite is something saved that a reload loses.
var LostWrite = declare(Rule{
	Name: "lost-write", Kind: flow, Severity: finding.High,
	FiresOn: "With `--writes`, a new record or an edit that the server took and that is gone after a reload. In any audit, a removal or a tick that a reload undoes, on a row that the audit made and the app kept",
	NotOn:   "An app that keeps nothing, a record that waits for approval or may be on another page, a removal that can still be undone",
})

// This oracle follows a record of the audit's own: it makes one, reloads, and works the controls of its row.
var _ = declareOracle(Oracle{
	Name: "saving", Subject: "what it saves is kept", Writes: true,
	Match: func(t *Trial) bool {
		return !t.held() && (t.saved() != nil || slices.ContainsFunc(t.Typed, func(text string) bool {
			l := t.After.listing(text)
			return len(text) > 3 && l != nil && len(l.Rows) > len(t.Before.like(*l).Rows)
		}))
	},
	Test: testSaving,
})

func testSaving(lab Lab, c adapters.Control) {
	made := lab.Use(c, Input{Marked: true})
	mark, write := made.Mark, made.saved()
	if mark == "" || made.held() || made.Faulty || write == nil && made.After.listing(mark) == nil {
		return
	}
	judgeCount(lab, made)
	// To reload the answer to a form would send it again.
	again := reload
	if write != nil && write.Top && urls.Route(write.URL) == urls.Route(made.After.URL) && write.Status == http.StatusOK {
		again = steps.Step{Verb: "open", Value: steps.Literal(made.After.URL)}
	}
	loaded := lab.Do(again)
	kept, list := loaded.After.shows(mark) || loaded.After.holds(mark), loaded.After.listing(mark)
	switch {
	case kept && write != nil && list != nil && !made.After.shows(mark) && len(made.After.like(*list).Rows) > 0:
		lab.Kept(LostWrite)
		judgeStaleView(lab)
		return
	case kept:
		lab.Kept(LostWrite)
		lab.Kept(StaleView)
	case write != nil && isLost(made, loaded, *write):
		if late := across(lab.Do(allowLate), lab.Do(again)); !late.After.shows(mark) && !late.After.holds(mark) {
			lab.Broken(LostWrite, Breach{What: fmt.Sprintf("What %s saved with %s is gone after a reload", made.label(), requestName(*write)), Expect: listed(mark, false)})
		}
		return
	}
	if made.After.listing(mark) != nil {
		testOwnRow(lab, c, mark, kept, again)
	}
}

func requestName(x adapters.Exchange) string { return x.Method + " " + urls.Path(x.URL) }

// isLost reports whether a page that lacks what was saved is the place where it should be.
func isLost(made, loaded *Trial, write adapters.Exchange) bool {
	if loaded.Faulty || loaded.held() || slices.ContainsFunc(made.news(), isAlarming) ||
		slices.ContainsFunc(loaded.Requests, func(x adapters.Exchange) bool { return strings.Contains(x.ResponseBody, made.Mark) }) {
		return false
	}
	// An edit: the field had a value, kept ours when it was saved, and has its old one back.
	for _, field := range made.Before.fields(made.Control) {
		now, _ := made.After.control(field.Ref)
		back := slices.ContainsFunc(loaded.After.Controls, func(c adapters.Control) bool { return c.Selector == field.Selector && c.Value == field.Value })
		if field.Value != "" && strings.Contains(now.Value, made.Mark) && back && (write.Method != http.MethodPost || len(made.news()) > 0 && readsFrom(loaded, write, field.Value) != nil) {
			return true
		}
	}
	// A new record: its list has shown it, or is read from where it was written. A full page may be one of several.
	for _, l := range loaded.After.Lists {
		read, shown := readsFrom(loaded, write, titles(l)[0]), rowWith(made.After.like(l), made.Mark) >= 0
		paged := len(l.Rows) >= 5 && len(l.Rows)%5 == 0 || len(l.Rows) > 11 || slices.ContainsFunc(loaded.After.Controls, func(c adapters.Control) bool { return c.Name == "2" || c.Rel == "next" })
		if (read != nil || shown) && !paged && !l.Partial && (read == nil || !isSetApart(write.ResponseBody, read.ResponseBody)) {
			return true
		}
	}
	return false
}

// readsFrom returns the request that read a text from the address of a write, or nil.
func readsFrom(t *Trial, write adapters.Exchange, text string) *adapters.Exchange {
	for i, x := range t.Requests {
		if x.Method == http.MethodGet && !x.Top && urls.Path(x.URL) == urls.Path(write.URL) && !strings.Contains(x.URL, "?") && strings.Contains(x.ResponseBody, text) {
			return &t.Requests[i]
		}
	}
	return nil
}

var flag = regexp.MustCompile(`"(\w+)": ?(true|false|null|"[A-Za-z_]{1,20}")`)

// isSetApart reports whether a new record is in a state that no listed one is in, as a draft is.
func isSetApart(record, list string) bool {
	states := map[string][]string{}
	for _, m := range flag.FindAllStringSubmatch(list, -1) {
		states[m[1]] = append(states[m[1]], m[2])
	}
	return slices.ContainsFunc(flag.FindAllStringSubmatch(record, -1), func(m []string) bool {
		listed := states[m[1]]
		return len(listed) > 0 && !slices.Contains(listed, m[2]) && len(slices.Compact(listed)) == 1 || len(listed) == 0 && (m[1] == "status" || m[1] == "state") && m[2] != `"ok"` && m[2] != `"success"`
	})
}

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
			return !slices.Contains(l.Rows[rowWith(*l, mark)].Controls, c.Ref) || c.Editable || c.Disabled || c.Address != "" || c.Type == "select"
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
