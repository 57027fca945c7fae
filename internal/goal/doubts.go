package goal

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// This file finds the ways in which checks can hold while the goal is not reached. A doubt never blames the app, and each
// names what would settle it.

// counts reports whether a check that held may be counted on. One of the driver's that asks for less than another that
// failed may not.
func (p *proof) counts(t *tried) bool {
	return t.Held && (t.Step == 0 || !p.renumbered(t)) && !slices.ContainsFunc(p.checks, func(failed *tried) bool {
		return !failed.Held && t.Step > failed.Step && isWeaker(t.cond, failed.cond) && !p.latest(failed.cond).Held
	})
}

// isWeaker reports whether a condition asks for only a part of what another does.
func isWeaker(c, than *steps.Cond) bool {
	if c.String() == than.String() || c.Not != than.Not {
		return false
	}
	names := func(c *steps.Cond) string {
		if c.Kind == "visible" && c.Target.Name != "" {
			return c.Target.Name
		}
		return c.Text
	}
	looser := c.Target == nil || than.Target != nil && (c.Target.Nth == 0 || c.Target.Nth == than.Target.Nth) && (c.Target.In == nil || than.Target.In != nil) &&
		(c.Target.Role == than.Target.Role || c.Kind == "visible") && (c.Target.Name == than.Target.Name || c.Kind == "visible")
	switch {
	case c.Not:
		return locate.Contains(c.Text, than.Text)
	// That the thing is there says nothing of its state.
	case c.Kind == "visible" && than.Target != nil && c.Target.Name == than.Target.Name && c.Target.Role == than.Target.Role:
		return true
	case c.Kind != than.Kind && c.Kind != steps.CondText && c.Kind != "visible", names(c) == "":
		return false
	}
	part := strings.ToLower(names(c))
	return looser && (strings.Contains(strings.ToLower(names(than)), part) || than.Target != nil && strings.Contains(strings.ToLower(than.Target.Name), part))
}

// renumbered reports whether a check shows only that a text has given way to the same one with other numbers in it.
func (p *proof) renumbered(t *tried) bool {
	pattern := withAnyNumbers(t.cond.Text)
	return t.cond.Not && pattern != nil && t.proves > 0 && p.now != nil && p.actions[t.proves-1].before.tree != nil &&
		len(pattern.FindAllString(texts(p.actions[t.proves-1].before.tree), -1)) == 1 && len(pattern.FindAllString(texts(p.now), -1)) == 1
}

// idle says why no check shows what the last control did, if none does.
func (p *proof) idle(checks []*tried) string {
	last := p.lastOperation()
	if last == 0 || slices.ContainsFunc(checks, func(t *tried) bool { return t.actions >= last && t.provesLast && p.counts(t) }) {
		return ""
	}
	gap := "no check shows what " + p.actions[last-1].caption + " did"
	for _, t := range checks {
		switch {
		case t.actions < last || !t.Held:
		case p.renumbered(t):
			return gap + ", as " + t.Check.Check + " shows only that a number changed; expect the right number"
		case t.provesLast:
			return gap + ", as " + t.Check.Check + " asks for less than a check that failed; expect the exact result"
		default:
			gap = "no check shows what " + p.actions[last-1].caption + " did, as " + t.Check.Check + " held before it"
		}
	}
	return gap + "; expect something that was not so before it"
}

// evasion says how the driver got around a check that failed, if it did. It may instead return a remark for the second
// opinion, which alone can tell a slip of the driver's from a way around a fault.
func (p *proof) evasion(failed *tried, later []*tried, goal string) (gap, remark string) {
	at := fmt.Sprintf("%s failed at step %d", failed.Check.Check, failed.Step)
	for _, t := range later {
		before, between := p.actions[:failed.actions], p.actions[failed.actions:t.actions]
		isNew := func(a action) bool {
			return operates(a.verb) && !slices.ContainsFunc(before, func(earlier action) bool { return earlier.caption == a.caption })
		}
		operated := slices.ContainsFunc(between, func(a action) bool { return operates(a.verb) })
		switch {
		case !t.Held:
		case t.is(failed) && len(between) == 0:
			return "", ""
		case t.is(failed) && !operated:
			return "", fmt.Sprintf("%s held only after %s.", t.Check.Check, captions(between))
		case t.is(failed) && !slices.ContainsFunc(between, isNew) && !slices.ContainsFunc(between, func(a action) bool { return a.verb == "open" }):
			return at + ", and held only once the same action was repeated; if the goal needs that, open the app again and take all the steps before you expect", ""
		case t.is(failed):
			return "", fmt.Sprintf("%s failed after %s, and held only after %s.", t.Check.Check, captions(before[max(0, len(before)-3):]), captions(between))
		// The caller's own number needs no working out.
		case !operated && t.Step > 0 && shapeOf(t.cond) == shapeOf(failed.cond) && !slices.ContainsFunc(later, func(c *tried) bool { return c.Step == 0 && c.is(t) }):
			return p.refitted(failed, t, goal)
		}
	}
	if !slices.ContainsFunc(later, func(t *tried) bool { return p.counts(t) && (t.proves > 0 || p.lastOperation() == 0) }) {
		return at + ", and nothing as exact has held since; if the check was mistaken, write the right one", ""
	}
	return "", ""
}

// refitted weighs a check whose number was changed once it had failed. The driver may have corrected its own sum.
func (p *proof) refitted(failed, now *tried, goal string) (gap, remark string) {
	hasNumber := func(t *tried) bool {
		return t.Held && t.Step > failed.Step && shapeOf(t.cond) != shapeOf(failed.cond) && (digits.MatchString(t.cond.Text) || t.cond.Kind == steps.CondCount)
	}
	given := !slices.ContainsFunc(digits.FindAllString(now.cond.Text, -1), func(n string) bool { return !locate.Contains(goal, n) }) && now.cond.Kind != steps.CondCount
	if !given && !slices.ContainsFunc(p.checks, hasNumber) {
		return fmt.Sprintf("%s failed at step %d, and its number was then changed to match the page; if your own sum was wrong, also expect each number that it is made of",
			failed.Check.Check, failed.Step), ""
	}
	return "", "The number in " + now.Check.Check + " was copied from the page. Agree only if you can work it out from the goal and the other checks."
}

// repeated remarks on a check that came true only when one action had been taken several times running.
func (p *proof) repeated(t *tried) string {
	times := 1
	for t.proves > times && p.actions[t.proves-1-times].caption == p.actions[t.proves-1].caption {
		times++
	}
	if times == 1 || !operates(p.actions[t.proves-1].verb) {
		return ""
	}
	return fmt.Sprintf("%s held only after %s had been done %d times.", t.Check.Check, p.actions[t.proves-1].caption, times)
}

// speaksOfReload can only ask for more proof. Without criteria, the second opinion reads that in any language.
var speaksOfReload = regexp.MustCompile(`(?i)\b(after|on|across|survives?|then|and)( an?| the)?( page)? (reload|refresh)(s|es|ing)?\b`)

// shapeOf is a condition without the numbers that it expects.
func shapeOf(c *steps.Cond) string {
	shape := *c
	shape.Text = digits.ReplaceAllString(c.Text, "#")
	if c.Kind == steps.CondCount {
		shape.Number = 0
	}
	return shape.String()
}

func captions(actions []action) string {
	var all []string
	for _, a := range actions {
		all = append(all, a.caption)
	}
	return strings.Join(all, ", ")
}
