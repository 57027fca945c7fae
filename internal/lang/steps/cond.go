package steps

import (
	"regexp"
	"strings"
)

var states = []string{"visible", "hidden", "enabled", "disabled", "checked", "unchecked", "focused"}

var methods = []string{"get", "post", "put", "patch", "delete", "head", "options"}

const condForms = `[no] text "…" | L visible/hidden/enabled/disabled/checked/unchecked/focused | L text "…" | L value "…" | ` +
	`L count N | L sorted ascending/descending | url "…" | title "…" | request METHOD "path" STATUS | request METHOD "path" count N | clipboard "…" | download "name" | notice | no errors`

func (p *parser) cond() *Cond {
	if !p.more() {
		p.fail("the condition is missing")
	}
	switch first := p.keyword("no", CondText, CondURL, CondTitle, CondRequest, CondNotice, CondClipboard, CondDownload); first {
	case CondNotice:
		return &Cond{Kind: first}
	case "no":
		if p.oneOf(CondText, "errors") == "errors" {
			return &Cond{Kind: CondNoErrors}
		}
		return &Cond{Kind: CondText, Not: true, Text: p.name()}
	case CondText:
		c := &Cond{Kind: CondText, Text: p.name()}
		c.Not = p.keyword("visible", "hidden") == "hidden"
		return c
	case CondURL, CondTitle, CondClipboard, CondDownload:
		return &Cond{Kind: first, Text: p.name()}
	case CondRequest:
		c := &Cond{Kind: first, Method: strings.ToUpper(p.oneOf(methods...)), Text: p.text("the path")}
		if p.keyword(CondCount) != "" {
			c.Kind, c.Number = CondSent, p.number("the count", 0, 1e6)
		} else {
			c.Number = p.number("the status", 100, 599)
		}
		return c
	}
	c := &Cond{Target: p.locator()}
	switch c.Kind = p.oneOf(append([]string{CondText, CondValue, CondCount, CondSorted}, states...)...); c.Kind {
	case CondText:
		c.Text = p.name()
	case CondValue:
		c.Text = p.quotedValue("the value").Text()
	case CondSorted:
		c.Text = p.oneOf("ascending", "descending")
	case CondCount:
		c.Number = p.number("the count", 0, 1e6)
	}
	return c
}

var bullet = regexp.MustCompile(`^([-*•]|\d+[.)])\s+`)

// Criteria returns the lines of a list of criteria, without their bullets.
func Criteria(text string) []string {
	var criteria []string
	for _, line := range Lines(text) {
		if line = bullet.ReplaceAllString(strings.TrimSpace(line), ""); line != "" {
			criteria = append(criteria, line)
		}
	}
	return criteria
}
