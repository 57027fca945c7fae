package goal

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file finds the ways in which checks can hold while the goal is not reached. A doubt never blames the app.

var (
	asksForChange = regexp.MustCompile(`(?i)(^\W*|[,;.:] |\b(and|then|to|can|please) )(add|apply|book|buy|cancel|change|choose|clear|click|close|convert|create|delete|` +
		`disable|drag|edit|enable|enter|fill|filter|log|mark|move|order|pay|pick|place|press|raise|register|remove|rename|reset|save|search|select|send|` +
		`set|sign|sort|submit|subscribe|switch|toggle|turn|type|update)\b`)
	asksForReload = regexp.MustCompile(`(?i)\b(after|on|across|survives?|then|and)( an?| the)?( page)? (reload|refresh)(s|es|ing)?\b`)
	quoted        = regexp.MustCompile(`["“]([^"“”]+)["”]`)
)

// pass is what the driver claims to have reached, and the page as it left it.
type pass struct {
	goal, criteria string
	plain          bool
	page           *adapters.Snapshot
}

// doubts returns why the checks that held do not show that the goal was reached.
func (p *proof) doubts(c pass) (gaps []string) {
	switch operated := p.took("click", "dblclick", "fill", "type", "select", "check", "uncheck", "drag"); {
	case len(p.actions) == 0 && asksForChange.MatchString(c.goal):
		gaps = append(gaps, "the goal asks for an action, and none was taken")
	case c.criteria == "" && (operated || asksForChange.MatchString(c.goal)):
		gaps = append(gaps, p.weakness(c.page))
	}
	if c.plain {
		gaps = append(gaps, p.astray(c.goal))
	}
	if asksForReload.MatchString(c.goal+"\n"+c.criteria) && !p.reloaded() && !slices.ContainsFunc(p.checks, func(t tried) bool { return t.Held && t.reloaded }) {
		gaps = append(gaps, "the goal is about a reload, and nothing was checked after one")
	}
	for i, t := range p.checks {
		if !t.Held {
			gaps = append(gaps, p.evasion(t, p.checks[i+1:]))
		}
	}
	return slices.Compact(slices.DeleteFunc(gaps, func(gap string) bool { return gap == "" }))
}

func (p *proof) took(verbs ...string) bool {
	return slices.ContainsFunc(p.actions, func(a action) bool { return slices.Contains(verbs, a.verb) })
}

// weakness says why the driver's own choice of checks shows no result, if it shows none.
func (p *proof) weakness(page *adapters.Snapshot) (gap string) {
	for _, t := range p.checks {
		switch {
		case !t.Held:
		case t.HeldBefore:
			if gap == "" {
				gap = "every check already held before the run acted, so none shows a result"
			}
		case t.gone != "" && p.renumbered(t.gone, page):
			gap = t.Check.Check + " shows only that a number changed, and not that it is right"
		default:
			return ""
		}
	}
	return gap
}

// renumbered reports whether a text has given way to the same one with other numbers in it.
func (p *proof) renumbered(text string, page *adapters.Snapshot) bool {
	pattern := withAnyNumbers(text)
	if pattern == nil {
		return false
	}
	before, now := pattern.FindAllString(texts(p.first), -1), pattern.FindAllString(texts(page), -1)
	return len(before) == 1 && len(now) == 1
}

// astray says how a driver in plain mode went about the goal so oddly that the outcome shows nothing, either way.
func (p *proof) astray(goal string) string { return cmp.Or(p.untyped(goal), p.wavered()) }

func (p *proof) captions() string {
	var b strings.Builder
	for _, a := range p.actions {
		b.WriteString(a.caption + "\n")
	}
	return b.String()
}

// untyped names a value that the goal quotes, where the run left the page's fields empty and used it in no other way.
func (p *proof) untyped(goal string) string {
	if p.took("fill", "type") || !slices.ContainsFunc(p.first.Nodes, func(n adapters.Node) bool { return n.Editable && n.Value == "" }) {
		return ""
	}
	for _, m := range quoted.FindAllStringSubmatch(goal, -1) {
		shown := func(t tried) bool { return t.Held && !t.HeldBefore && locate.Contains(t.cond, m[1]) }
		if !locate.Contains(p.captions(), m[1]) && !slices.ContainsFunc(p.checks, shown) {
			return fmt.Sprintf("the goal gives %s, and nothing was typed", textfmt.Quote(m[1]))
		}
	}
	return ""
}

// evasion says how the driver got around a check that failed, if it did.
func (p *proof) evasion(failed tried, later []tried) string {
	if len(later) == 0 && failed.actions == len(p.actions) {
		return "its last check, " + failed.Check.Check + ", failed"
	}
	for _, t := range later {
		before, between := p.actions[:failed.actions], p.actions[failed.actions:t.actions]
		isNew := func(a action) bool { return !slices.Contains(before, a) }
		switch {
		case !t.Held:
		case t.cond == failed.cond && len(between) > 0 && !slices.ContainsFunc(between, isNew):
			return fmt.Sprintf("%s failed at step %d, and held only once the same action was repeated", failed.Check.Check, failed.Step)
		case t.cond == failed.cond:
			return ""
		case len(between) == 0 && t.shape == failed.shape:
			return fmt.Sprintf("%s failed at step %d, and its number was then changed to match the page", failed.Check.Check, failed.Step)
		}
	}
	return ""
}

// reloaded reports whether the page has been loaded again since the driver last put something into it.
func (p *proof) reloaded() bool {
	for i, a := range slices.Backward(p.actions) {
		switch a.verb {
		case "reload", "open":
			return i > 0
		case "fill", "type", "select", "check", "uncheck", "drag":
			return false
		}
	}
	return false
}

// shapeOf is a condition without the numbers that it expects.
func shapeOf(c *steps.Cond) string {
	shape := *c
	shape.Text = digits.ReplaceAllString(c.Text, "#")
	if c.Kind == steps.CondCount {
		shape.Number = 0
	}
	return shape.String()
}
