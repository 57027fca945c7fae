package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// InvalidAccepted is a form that takes nonsense.
var InvalidAccepted = declare(Rule{
	Name: "invalid-accepted", Kind: flow, Severity: finding.Medium,
	FiresOn: "A form that takes an empty required field, a number outside its bounds or an email address with no @, as it takes good input; a negative quantity; an end before its start",
	NotOn:   "A write that was held back, which the server might have refused; a negative number that may be meant",
})

var _ = declareOracle(Oracle{
	Name: "refusing", Subject: "it refuses bad input", Writes: true,
	Match: func(t *Trial) bool {
		return !t.Control.Editable && len(t.Typed) > 0 && !t.held() && !t.Faulty && len(nonsense(t.Before, t.Control)) > 0 && (grown(t) != nil || consumed(t) && len(t.news()) > 0)
	},
	Test: testRefusing,
})

// wrongInput is something that a form should refuse. Its values are by the field's place among the form's.
type wrongInput struct {
	what   string
	values map[int]string
}

// These raise a suspicion where a field states no bounds.
var (
	counts = regexp.MustCompile(`(?i)\b(quantity|qty|age|price|seats|guests|tickets|stock|number of|how many|menge|anzahl|alter|preis|quantit[éeà]|prix|cantidad|edad|precio|quantidade)(\b|\s|$)|数量|价格|年龄|年齢|количество|цена`)
	starts = regexp.MustCompile(`(?i)\b(start|from|begin|check.?in|depart|von|beginn|début|debut|inicio|desde)|开始|開始|начал`)
	ends   = regexp.MustCompile(`(?i)\b(end|to\b|until|check.?out|return|bis\b|fin\b|hasta)|结束|終了|окончан`)
)

const mostWrongInputs = 4

func nonsense(s *Scene, submit adapters.Control) (all []wrongInput) {
	fields := s.fields(submit)
	about := func(f adapters.Control) string { return f.Name + " " + f.Hints }
	for i, f := range fields {
		add := func(what, value string) {
			all = append(all, wrongInput{what + " in " + tree.Label(f.Node), map[int]string{i: value}})
		}
		least, noLeast := strconv.ParseFloat(f.Limits.Min, 64)
		most, noMost := strconv.ParseFloat(f.Limits.Max, 64)
		switch {
		case f.Type == "number" && noLeast == nil && !f.Validated:
			add(fmt.Sprintf("%v, below its least value,", least-1), fmt.Sprint(least-1))
		case f.Type == "number" && noMost == nil && !f.Validated:
			add(fmt.Sprintf("%v, above its greatest value,", most+1), fmt.Sprint(most+1))
		case f.Type == "number" && noLeast != nil && counts.MatchString(about(f)):
			add("-3", "-3")
		case f.Type == "email" && !f.Validated:
			add(`"nobody"`, "nobody")
		case f.Type == "date" && i > 0 && fields[i-1].Type == "date" && f.Limits.Min+f.Limits.Max+fields[i-1].Limits.Max == "" && starts.MatchString(about(fields[i-1])) && ends.MatchString(about(f)):
			day := func(n int) string { return time.Now().AddDate(0, 0, n).Format(time.DateOnly) }
			all = append(all, wrongInput{"a " + tree.Label(f.Node) + " before its " + tree.Label(fields[i-1].Node), map[int]string{i - 1: day(21), i: day(14)}})
		}
		if f.Required && !f.Validated || !f.Required && strings.HasSuffix(f.Name, "*") {
			add("nothing", "")
		}
	}
	return all[:min(len(all), mostWrongInputs)]
}

// grown returns the list that a trial has added a row to, as it was, or nil.
func grown(t *Trial) *adapters.List {
	for _, now := range t.After.Lists {
		if was := t.Before.like(now); len(now.Rows) == len(was.Rows)+1 && !was.Partial && !isLayout(now) && t.Before.URL == t.After.URL && !slices.ContainsFunc(t.news(), isAlarming) {
			return &was
		}
	}
	return nil
}

// consumed reports whether the fields no longer hold what was typed, as when a form has been sent.
func consumed(t *Trial) bool {
	return len(t.Typed) > 0 && !slices.ContainsFunc(t.Typed, func(text string) bool { return len(text) > 3 && t.After.holds(text) })
}

func testRefusing(lab Lab, c adapters.Control) {
	wrong := nonsense(lab.Scene(), c)
	// A server may refuse a record that it has already.
	unique := len(rehearse(lab, c).Writes) > 0
	good := lab.Use(lab.Afresh(), Input{Marked: unique})
	if grown(good) == nil && (!consumed(good) || len(good.news()) == 0) || good.held() {
		return
	}
	for _, w := range wrong {
		c = lab.Afresh()
		values := map[int]string{}
		for i, f := range lab.Scene().fields(c) {
			if value, set := w.values[i]; set {
				values[f.Ref] = value
			}
		}
		t := lab.Use(c, Input{Values: values, Marked: unique})
		b := Breach{What: fmt.Sprintf("%s takes %s", t.label(), w.what)}
		switch list, into := grown(t), grown(good); {
		case t.held() || t.Faulty:
			return
		case list != nil && into != nil && list.Kind == into.Kind && !isMended(t, *list, w):
			b.Expect = rowCount(t.After.like(*list), len(list.Rows))
		case movesOnAlike(good, t):
			b.Expect = steps.Cond{Kind: steps.CondURL, Text: urls.Path(t.Before.URL)}
		case into == nil && len(t.news()) > 0 && len(good.news()) > 0 && t.news()[0].Text == good.news()[0].Text && t.news()[0].Ref != 0 && !isAlarming(t.news()[0]) && !slices.ContainsFunc(t.Typed, t.After.holds):
			b.Expect = listed(t.news()[0].Text, true)
		default:
			continue
		}
		lab.Broken(InvalidAccepted, b)
		return
	}
	lab.Kept(InvalidAccepted)
}

// isMended reports whether the new row lacks the bad number, as when the app has put a good one in its place.
func isMended(t *Trial, was adapters.List, w wrongInput) bool {
	added := strings.Join(without(rowTexts(t.After.like(was)), rowTexts(was)), " ")
	for _, value := range w.values {
		if _, err := strconv.ParseFloat(value, 64); err == nil {
			return !locate.Contains(strings.Map(func(r rune) rune {
				if unicode.Is(unicode.Sc, r) {
					return -1
				}
				return r
			}, added), value)
		}
	}
	return false
}

// movesOnAlike reports whether a server has answered two posts of a form with the same other page, and with good news
// or one more row.
func movesOnAlike(good, t *Trial) bool {
	landing := urls.Stable(urls.Path(t.After.URL))
	if landing == urls.Stable(urls.Path(t.Before.URL)) || landing != urls.Stable(urls.Path(good.After.URL)) || slices.ContainsFunc(t.news(), isAlarming) ||
		!slices.ContainsFunc(t.Writes, succeeded) || strings.Contains(t.After.URL, urls.Path(t.Before.URL)) {
		return false
	}
	return slices.ContainsFunc(good.news(), isGlad) && slices.ContainsFunc(t.news(), isGlad) || slices.ContainsFunc(good.After.Lists, func(l adapters.List) bool {
		return good.Mark != "" && rowWith(l, good.Mark) >= 0 && len(t.After.like(l).Rows) == len(l.Rows)+1
	})
}
