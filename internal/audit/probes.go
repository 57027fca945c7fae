package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// maxTyped bounds the text that is made up for a field.
const maxTyped = 500

// on is the step that does something to a control of the screen.
func on(c adapters.Control, screen Screen, verb, value string) Probe {
	var among []adapters.Node
	for _, other := range screen.Controls {
		among = append(among, other.Node)
	}
	p := Probe{Step: steps.Step{Verb: verb, Target: locate.Durable(c.Node, among)}, Ref: c.Ref, Risky: risky(c)}
	if inRecord.MatchString(c.Kind) {
		p.Place = c.Selector
	}
	if verb != "click" && verb != "check" && verb != "focus" && verb != "hover" {
		p.Value, p.Risky = steps.Literal(value), p.Risky || verb == "select" && destructive.MatchString(value)
	}
	return p
}

// probesOf returns the steps that try a control of the screen. option is what to choose, and given holds what to enter in fields, by ref.
func probesOf(c adapters.Control, screen Screen, option string, given map[int]string) []Probe {
	text := cmp.Or(given[c.Ref], plausible(c, true))
	switch {
	case c.Editable && (c.HasSubmit || c.Role != "textbox" && c.Role != "searchbox" || c.Type == "" || picked(c) != ""):
		return []Probe{on(c, screen, "fill", text)}
	case c.Editable:
		enter := Probe{Step: steps.Step{Verb: "press", Value: steps.Literal("Enter")}, MadeUp: true, Risky: readByRiskyButton(c, screen)}
		return []Probe{on(c, screen, "fill", text), enter}
	case c.Type == adapters.HoverMenu:
		return []Probe{on(c, screen, "hover", "")}
	case c.Type == "select":
		return []Probe{on(c, screen, "select", option)}
	case navigates(c) && c.Elsewhere:
		open := opening(c.Address)
		open.Link = &c.Node
		return []Probe{open}
	}
	click := on(c, screen, "click", "")
	if navigates(c) {
		click.Link = &c.Node
	}
	var all []Probe
	for _, field := range screen.Controls {
		switch text, isGiven := given[field.Ref]; {
		case isGiven:
			all = append(all, on(field, screen, "fill", text))
		case !slices.Contains(c.Fields, field.Ref) || dismisses(c) && !c.Submits || !usable(field) || searches(field) && !c.Submits && !searching.MatchString(c.Name):
		case field.Editable && (field.Value == "" || field.Value == plausible(field, false)):
			all = append(all, on(field, screen, "fill", plausible(field, false)))
		case field.Type == "select" && field.Required && len(field.Options) > 1:
			all = append(all, on(field, screen, "select", field.Options[1]))
		case field.Required && field.Checked == "false":
			all = append(all, on(field, screen, "check", ""))
		}
	}
	click.MadeUp = len(all) > 0 && c.Submits
	return append(all, click)
}

// readByRiskyButton reports whether Enter in a field may do what a risky button beside it does.
func readByRiskyButton(field adapters.Control, screen Screen) bool {
	return slices.ContainsFunc(screen.Controls, func(c adapters.Control) bool { return risky(c) && slices.Contains(c.Fields, field.Ref) })
}

// values gives a field's text by the first pattern that its type, name and markup match. Addresses and numbers are
// from the ranges that are set aside for examples.
var values = []struct {
	pattern *regexp.Regexp
	value   string
}{
	{regexp.MustCompile(`password|passphrase`), "Audit-Pass-4821!"},
	{regexp.MustCompile(`e-?mail`), "ada@example.test"},
	{regexp.MustCompile(`\burl\b|website|homepage`), "https://example.test/"},
	{regexp.MustCompile(`\btel\b|phone|mobile`), "2025550143"},
	{regexp.MustCompile(`cc-number|card.?n(umber|o)`), "4242424242424242"},
	{regexp.MustCompile(`cvc|cvv|csc|security code`), "123"},
	{regexp.MustCompile(`expir|cc-exp|mm ?/ ?yy`), "12/34"},
	{regexp.MustCompile(`zip|post.?(al|code)`), "94105"},
	{regexp.MustCompile(`\botp\b|one-time|\bpin\b|verification`), "123456"},
	{regexp.MustCompile(`\byear\b`), "2024"},
	{regexp.MustCompile(`\bnumeric|decimal|amount|price|quantity|\bqty\b|\bage\b|\bcount\b|number of`), "12"},
	{regexp.MustCompile(`coupon|voucher|promo|code`), "WELCOME10"},
	{regexp.MustCompile(`search|filter|find|query`), "an"},
	{regexp.MustCompile(`user.?name|handle|login|slug`), "ada1815"},
	{regexp.MustCompile(`address|street`), "12 Example Street"},
	{regexp.MustCompile(`city|town`), "Springfield"},
	{regexp.MustCompile(`name`), "Ada Example"},
}

// plausible returns a value that a field should take. With changed, it is not the one that the field has.
func plausible(c adapters.Control, changed bool) string {
	value := cmp.Or(picked(c), "Sample text")
	about := strings.ToLower(strings.Join([]string{c.Type, c.Name, c.Placeholder, c.Hints}, " "))
	for _, v := range slices.Backward(values) {
		if picked(c) == "" && v.pattern.MatchString(about) {
			value = v.value
		}
	}
	// A field with suggestions has some for a common letter.
	if c.Role == "combobox" && picked(c) == "" {
		value = "a"
	}
	if pattern, err := regexp.Compile("^(?:" + c.Limits.Pattern + ")$"); err == nil && c.Limits.Pattern != "" {
		tries := []string{value, strings.TrimPrefix(c.Placeholder, "e.g. "), "1234567890", "sample", example(c.Limits.Pattern), c.Value}
		value = tries[max(0, slices.IndexFunc(tries, func(try string) bool { return try != "" && pattern.MatchString(try) }))]
	} else if err != nil {
		value = cmp.Or(c.Limits.Fits, value)
	}
	for utf8.RuneCountInString(value) < min(c.Limits.MinLength, maxTyped) {
		value += value
	}
	if runes := []rune(value); c.Limits.MaxLength > 0 && len(runes) > c.Limits.MaxLength {
		value = strings.TrimSpace(string(runes[:c.Limits.MaxLength]))
	}
	if runes := []rune(value); changed && value == c.Value && picked(c) == "" && len(runes) > 1 {
		value = string(runes[1:])
	}
	return value
}

// picked returns a value within its limits for a field whose type fixes the format, or "".
func picked(c adapters.Control) string {
	soon := time.Now().AddDate(0, 0, 14)
	if strings.Contains(strings.ToLower(c.Name+c.Hints), "birth") {
		soon = time.Date(1990, time.May, 17, 0, 0, 0, 0, time.UTC)
	}
	value := map[string]string{
		"date": soon.Format(time.DateOnly), "month": soon.Format("2006-01"), "datetime-local": soon.Format("2006-01-02") + "T12:00",
		"week": fmt.Sprintf("%d-W20", soon.Year()+1), "time": "12:00", "color": "#336699", "range": cmp.Or(c.Limits.Max, "100"), "number": "2",
	}[c.Type]
	below := func(a, b string) bool {
		x, errX := strconv.ParseFloat(a, 64)
		y, errY := strconv.ParseFloat(b, 64)
		return a != "" && b != "" && (errX == nil && errY == nil && x < y || (errX != nil || errY != nil) && a < b)
	}
	switch {
	case below(value, c.Limits.Min):
		return c.Limits.Min
	case below(c.Limits.Max, value):
		return c.Limits.Max
	}
	return value
}
