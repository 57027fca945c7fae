package rules

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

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
		return !t.held() && (t.saved() != nil || resaves(t) || slices.ContainsFunc(t.Typed, func(text string) bool {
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
	case write != nil && write.Top && judgePostedEdit(lab, made, *write):
		return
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

// resaves reports whether a form has sent the text that it came with, as that of a record does.
func resaves(t *Trial) bool {
	sent := Trial{Writes: t.Writes}
	for _, field := range t.Before.fields(t.Control) {
		sent.Typed = append(sent.Typed, field.Value)
	}
	return t.Control.Submits && sent.saved() != nil
}

// judgePostedEdit opens a record's form again, after the server has answered it with a page that still has the old text.
// It reports whether the edit is lost.
func judgePostedEdit(lab Lab, made *Trial, write adapters.Exchange) bool {
	fields := made.Before.fields(made.Control)
	i := slices.IndexFunc(fields, func(f adapters.Control) bool { return f.Ref == made.Marked })
	// A form that is headed by one of its own values is that of a record, and no new one with its defaults.
	named := slices.ContainsFunc(made.Before.Texts, func(text adapters.Text) bool {
		return text.Heading && slices.ContainsFunc(fields, func(f adapters.Control) bool { return len(f.Value) > 3 && text.Text == f.Value })
	})
	if i < 0 || !named || fields[i].Value == "" || made.After.shows(made.Mark) || slices.ContainsFunc(made.news(), isAlarming) ||
		!made.After.shows(fields[i].Value) && !made.After.holds(fields[i].Value) {
		return false
	}
	lab.Do(allowLate)
	form := lab.Do(steps.Step{Verb: "open", Value: steps.Literal(made.Before.URL)}).After
	if form.holds(made.Mark) {
		lab.Kept(LostWrite)
	}
	if form.shows(made.Mark) || !slices.ContainsFunc(form.Controls, func(c adapters.Control) bool { return c.Selector == fields[i].Selector && c.Value == fields[i].Value }) {
		return false
	}
	lab.Broken(LostWrite, Breach{
		What:   fmt.Sprintf("What %s saved with %s is gone when its form is opened again", made.label(), requestName(write)),
		Expect: steps.Cond{Kind: steps.CondValue, Target: &steps.Locator{CSS: fields[i].Selector}, Text: made.Mark},
	})
	return true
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
		if field.Value != "" && strings.Contains(now.Value, made.Mark) && back && (write.Method != http.MethodPost || len(made.news()) > 0 && (readsFrom(loaded, write, field.Value) != nil || editsOwnPage(made, write))) {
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

// editsOwnPage reports whether a form that the server had filled in whole was posted to its own page, as a server action is.
// One that has an empty field sends a message, and one whose answer shows the text is a calculator.
func editsOwnPage(made *Trial, write adapters.Exchange) bool {
	return urls.Path(write.URL) == urls.Path(made.Before.URL) && !made.After.shows(made.Mark) &&
		!slices.ContainsFunc(made.Before.fields(made.Control), func(f adapters.Control) bool { return f.Editable && f.Value == "" })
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
