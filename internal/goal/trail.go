package goal

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
)

var digits = regexp.MustCompile(`\d+`)

// withAnyNumbers matches a text whatever its numbers are, and captures them. It is nil for a text with no number, or
// with too little else to know it by.
func withAnyNumbers(text string) *regexp.Regexp {
	if !digits.MatchString(text) || len(digits.ReplaceAllString(text, "")) < 3 {
		return nil
	}
	pattern, _ := regexp.Compile(`(?i)` + digits.ReplaceAllLiteralString(regexp.QuoteMeta(text), `(\d+)`))
	return pattern
}

func texts(page *adapters.Snapshot) string {
	var b strings.Builder
	for _, n := range page.Nodes {
		b.WriteString(n.Name + "\n" + n.Text + "\n")
	}
	return b.String()
}

// trail follows the number in a criterion, such as "Quantity: 2", from action to action.
type trail struct {
	text             string
	pattern          *regexp.Regexp
	last             int
	seen, rose, fell bool
}

func (p *proof) follow(c *steps.Cond) {
	if pattern := withAnyNumbers(c.Text); pattern != nil && c.Kind == steps.CondText {
		t := &trail{text: c.Text, pattern: pattern}
		t.read(p.first, false)
		p.trails = append(p.trails, t)
	}
}

func (t *trail) read(page *adapters.Snapshot, counts bool) {
	if found := t.pattern.FindAllStringSubmatch(texts(page), 2); len(found) == 1 {
		now, _ := strconv.Atoi(found[0][1])
		if counts && t.seen {
			t.rose, t.fell = t.rose || now > t.last, t.fell || now < t.last
		}
		t.last, t.seen = now, true
	}
}

// extendTrails reads the page after an action. What a reload takes back is the app's doing, and so does not count.
func (d *Driver) extendTrails(ctx context.Context, m *session.Move) {
	if len(d.proof.trails) == 0 {
		return
	}
	if page, err := m.Target.Snapshot(ctx, adapters.Query{}); err == nil {
		for _, t := range d.proof.trails {
			t.read(page, m.Step.Verb != "reload" && m.Step.Verb != "open")
		}
	}
}

// wavered names a number that the driver moved both ways, and so may have got right or wrong by luck.
func (p *proof) wavered() string {
	for _, t := range p.trails {
		if t.rose && t.fell {
			return fmt.Sprintf("the driver moved the number in %s both up and down", textfmt.Quote(t.text))
		}
	}
	return ""
}

var quoted = regexp.MustCompile(`["“]([^"“”]+)["”]`)

// astray says how a driver in plain mode went about the goal so oddly that the outcome shows nothing, either way.
func (p *proof) astray(goal string) string { return cmp.Or(p.untyped(goal), p.wavered()) }

// untyped names a value that the goal quotes, where the run left the page's fields empty and used it in no other way.
func (p *proof) untyped(goal string) string {
	if p.took("fill", "type") || !slices.ContainsFunc(p.first.Nodes, func(n adapters.Node) bool { return n.Editable && n.Value == "" }) {
		return ""
	}
	for _, m := range quoted.FindAllStringSubmatch(goal, -1) {
		shown := func(t *tried) bool { return t.Held && !t.HeldBefore && locate.Contains(t.cond.String(), m[1]) }
		if !locate.Contains(captions(p.actions), m[1]) && !slices.ContainsFunc(p.checks, shown) {
			return fmt.Sprintf("the goal gives %s, and nothing was typed", textfmt.Quote(m[1]))
		}
	}
	return ""
}

func (p *proof) took(verbs ...string) bool {
	return slices.ContainsFunc(p.actions, func(a action) bool { return slices.Contains(verbs, a.verb) })
}
