package rules

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// FalseSuccess is a failed write that looks like a good one.
var FalseSuccess = declare(Rule{
	Name: "false-success", Kind: flow, Severity: finding.High,
	FiresOn: "A page that answers a failed write just as it does a good one: with the same message and an emptied form, or with a row added or removed for good",
	NotOn:   "An update that is rolled back or flagged, a write that is tried again or kept for later, a message that looks like an error",
})

// This oracle fails a write and then grants it. Both answers are mocks, so no server hears of either.
var _ = declareOracle(Oracle{
	Name: "failing", Subject: "a failure shows", Mocks: true,
	Match: func(t *Trial) bool {
		write := askedFor(t)
		return write != nil && !t.Faulty && (write.Tag == "" || !admits(t) && (consumed(t) || len(t.news()) == 0 || slices.ContainsFunc(t.news(), isGlad)))
	},
	Test: testFailing,
})

// failureText ends as the answer to a held write does, so that a page which shows either is known to have told of it.
const failureText = "Failed by uidebug"

// Refusing is the step that has the server fail a request.
func Refusing(x adapters.Exchange) steps.Step {
	return steps.Step{Verb: "mock", Key: x.Method, Path: urls.Path(x.URL), Number: http.StatusInternalServerError, Value: steps.Literal(`{"error":"` + failureText + `","message":"` + failureText + `"}`)}
}

// granting is the step that has the server take a write. Most answer with the record, or with a word that all is well.
func granting(x adapters.Exchange) steps.Step {
	record := map[string]any{}
	_ = json.Unmarshal([]byte(x.RequestBody), &record)
	answer := map[string]any{"id": 987654, "ok": true, "success": true}
	for key, value := range record {
		if text, _ := textfmt.JSON(value); !redact.IsMasked(text) {
			answer[key] = value
		}
	}
	body, _ := textfmt.JSON(answer)
	return steps.Step{Verb: "mock", Key: x.Method, Path: urls.Path(x.URL), Number: http.StatusOK, Value: steps.Literal(body)}
}

// askedFor returns the one write that a user could have meant by a trial, or nil.
func askedFor(t *Trial) *adapters.Exchange {
	writes := slices.DeleteFunc(slices.Clone(t.Writes), func(x adapters.Exchange) bool { return !isForData(x) })
	if i := slices.IndexFunc(writes, t.carries); i >= 0 && (!t.Control.Editable || !t.Control.HasSubmit && t.Control.Type != "") {
		return &writes[i]
	}
	if len(writes) != 1 || t.Control.Editable || t.Control.Address != "" || t.Control.Role == "tab" || t.Control.Expanded != "" {
		return nil
	}
	return &writes[0]
}

func isAlarming(text adapters.Text) bool {
	return text.Tone == adapters.Alarming || strings.Contains(text.Text, "by uidebug") || slices.ContainsFunc(numbersIn(text.Text), func(n int) bool { return n == 500 || n == 503 })
}

func isGlad(text adapters.Text) bool { return text.Tone == adapters.Glad }

// admits reports whether the page has plainly told of a failure.
func admits(t *Trial) bool {
	return slices.ContainsFunc(t.news(), isAlarming) || t.After.shows("by uidebug") || slices.ContainsFunc(t.After.Controls, func(c adapters.Control) bool {
		was, _ := t.Before.control(c.Ref)
		return c.Invalid && was.Ref != 0 && !was.Invalid && c.Value != ""
	})
}

// records is the same while the rows and the switches are.
func records(s *Scene) string {
	var b strings.Builder
	for _, l := range s.Lists {
		for _, r := range l.Rows {
			if !isLayout(l) {
				b.WriteString(standing(r))
			}
		}
	}
	for _, c := range s.Controls {
		b.WriteString(strings.TrimSuffix(c.Checked+c.Pressed, "false"))
	}
	return b.String()
}

func sayings(t *Trial) (all []string) {
	for _, text := range t.news() {
		all = append(all, urls.Stable(text.Text))
	}
	return all
}

func testFailing(lab Lab, c adapters.Control) {
	met := rehearse(lab, c)
	write := askedFor(met)
	if write == nil {
		return
	}
	answered := func(mock steps.Step, late bool) *Trial {
		c := lab.Afresh()
		lab.Do(mock)
		t := lab.Use(c, Input{})
		// A write whose address differs each time gets past the mock.
		if !slices.ContainsFunc(t.Writes, func(x adapters.Exchange) bool { return x.Tag == adapters.TagMock }) {
			return nil
		}
		if late && !admits(t) && len(t.news()) == 0 {
			later := lab.Do(allowLate)
			t = across(t, later)
			t.Writes = later.Writes
		}
		if t.Option = met.Option; t.During == nil {
			return nil
		}
		return t
	}
	sound := func() { lab.Kept(FalseSuccess); lab.Kept(SilentFailure) }
	failed := answered(Refusing(*write), false)
	if failed == nil {
		return
	}
	if rolledBack := records(failed.During) != records(failed.Before) && records(failed.After) == records(failed.Before); rolledBack || admits(failed) {
		sound()
		return
	}
	granted := answered(granting(*write), false)
	if granted == nil {
		return
	}
	b, rule := judgeFailure(failed, granted, *write)
	if rule == nil {
		if len(failed.news()) > 0 && !slices.Equal(sayings(failed), sayings(granted)) {
			sound()
		}
		return
	}
	// A change that a reload keeps has been stored for later, and a write that is sent again has not failed yet.
	if rule == FalseSuccess && len(failed.news()) == 0 && answered(Refusing(*write), false) != nil {
		if was := records(lab.Scene()); records(lab.Do(reload).After) == was {
			sound()
			return
		}
	}
	if again := answered(Refusing(*write), true); again != nil && slices.Equal(sayings(again), sayings(failed)) && records(again.After) == records(failed.After) && (len(again.news()) > 0 || len(again.Writes) == 0) {
		lab.Broken(rule, b)
	}
}

// judgeFailure compares what a page does about a failed write with what it does about a good one.
func judgeFailure(failed, granted *Trial, write adapters.Exchange) (Breach, *Rule) {
	intro := fmt.Sprintf("When %s fails after %s, ", requestName(write), failed.label())
	news, alike := failed.news(), slices.Equal(sayings(failed), sayings(granted)) && !granted.Faulty
	if len(news) > 0 {
		if alike && claimsSuccess(failed, write) {
			return Breach{What: intro + "the page says " + quoted(news[0].Text) + ", as it does when all is well", Expect: listed(news[0].Text, true)}, FalseSuccess
		}
		return Breach{}, nil
	}
	if i := slices.IndexFunc(failed.Typed, func(text string) bool {
		return len(text) > 3 && failed.After.listing(text) != nil && !failed.Before.shows(text)
	}); i >= 0 && alike {
		if l := failed.After.listing(failed.Typed[i]); rowTexts(*l)[rowWith(*l, failed.Typed[i])] == rowOrNone(granted.After.like(*l), failed.Typed[i]) {
			return Breach{What: intro + "the new row stays, and nothing says that it was not saved", Expect: rowCount(*l, len(l.Rows)-1)}, FalseSuccess
		}
		return Breach{}, nil
	}
	if l, at := failed.Before.rowOf(failed.Control); at >= 0 && alike && !isLayout(l) && write.Method == http.MethodDelete && len(failed.After.like(l).Rows) == len(l.Rows)-1 {
		return Breach{What: intro + "the row goes, and nothing says that it was not removed", Expect: rowCount(l, len(l.Rows))}, FalseSuccess
	}
	return judgeSilence(failed, granted, write, intro)
}

// claimsSuccess reports whether what a page has said is about a write, and is good news. That it says the same to our
// made-up success is not enough: it may have refused that, or the write may only count the click.
func claimsSuccess(t *Trial, write adapters.Exchange) bool {
	news := t.news()
	answers, emptied := !t.During.says(news[0].Text), consumed(t) && t.carries(write)
	if slices.ContainsFunc(news, isGlad) && (answers || emptied) {
		return true
	}
	_, stays := t.After.control(t.Control.Ref)
	awaited := !consumed(&Trial{Typed: t.Typed, After: t.During})
	return emptied && (awaited || !answers && stays && len(news) <= 2 && len(t.After.fields(t.Control)) > 0 && t.Before.Content() == t.After.Content())
}

func rowOrNone(l adapters.List, part string) string {
	if i := rowWith(l, part); i >= 0 {
		return l.Rows[i].Text
	}
	return ""
}
