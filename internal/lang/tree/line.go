// Package tree writes a snapshot as compact text within a budget, and tells how one differs from the last.
package tree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	maxName    = 120
	maxText    = 400
	maxOptions = 12
	maxIndent  = 10
)

// Label is a node's role and name, such as `button "Pay"`.
func Label(n adapters.Node) string {
	if name := cmp.Or(n.Name, n.Text, n.Placeholder); name != "" {
		return n.Role + " " + textfmt.Quote(textfmt.Clip(name, 60))
	}
	return n.Role
}

// Mention is a node's Label with what is needed to pick it.
func Mention(n adapters.Node) string {
	if n.TestID != "" {
		return fmt.Sprintf("%s [ref=e%d] [testid=%s]", Label(n), n.Ref, textfmt.Clip(textfmt.Line(n.TestID), 60))
	}
	return fmt.Sprintf("%s [ref=e%d]", Label(n), n.Ref)
}

var referable = []string{"dialog", "alertdialog", "iframe", "img", "form", "table"}

func hasRef(n adapters.Node) bool {
	return n.Control || n.Scrollable || n.TestID != "" || slices.Contains(referable, n.Role)
}

// Style says what a line shows besides the node itself.
type Style struct {
	// Layout adds each node's box and contrast.
	Layout bool
	// AllRefs gives every node its ref, and not only those that one would act on.
	AllRefs bool
	// Source, if set, says where a node was written.
	Source func(adapters.Node) string
}

// Line describes one node, without indent or bullet.
func (s Style) Line(n adapters.Node) string {
	if n.Role == adapters.RoleFold {
		return foldLine(n.Folded, n.Name, n.Ref)
	}
	var b strings.Builder
	b.WriteString(textfmt.Clip(textfmt.Line(n.Role), 30))
	if n.Name != "" {
		b.WriteString(" " + textfmt.Quote(textfmt.Clip(n.Name, maxName)))
	} else if n.Text != "" {
		b.WriteString(" " + textfmt.Quote(textfmt.Clip(n.Text, maxText)))
	}
	if s.AllRefs || hasRef(n) {
		fmt.Fprintf(&b, " [ref=e%d]", n.Ref)
	}
	for _, state := range states(n) {
		b.WriteString(" [" + state + "]")
	}
	for _, fact := range facts(n) {
		if fact[1] != "" {
			b.WriteString(" " + fact[0] + "=" + textfmt.Quote(textfmt.Clip(fact[1], maxText)))
		}
	}
	if s.Layout {
		fmt.Fprintf(&b, " box=%.0f,%.0f,%.0fx%.0f", n.Box.X, n.Box.Y, n.Box.W, n.Box.H)
		if n.Contrast > 0 {
			fmt.Fprintf(&b, " contrast=%.2f", n.Contrast)
		}
	}
	if s.Source != nil && s.Source(n) != "" {
		b.WriteString(" @ " + s.Source(n))
	}
	return b.String()
}

func foldLine(count int, role string, ref int) string {
	return fmt.Sprintf("… %s [cursor=e%d]", textfmt.Count(count, "more "+cmp.Or(textfmt.Line(role), "item")), ref)
}

func states(n adapters.Node) []string {
	var all []string
	add := func(when bool, state string) {
		if when {
			all = append(all, state)
		}
	}
	add(n.TestID != "", "testid="+textfmt.Clip(textfmt.Line(n.TestID), 60))
	add(n.Level > 0, fmt.Sprint("level=", n.Level))
	add(!slices.Contains([]string{"", "text", "select", "option", "submit", "button", "checkbox", "radio", "search"}, n.Type), n.Type)
	add(n.Checked == "true", "checked")
	add(n.Checked == "mixed", "mixed")
	add(n.Pressed == "true", "pressed")
	add(n.Expanded == "true", "expanded")
	add(n.Expanded == "false", "collapsed")
	add(n.Selected, "selected")
	add(n.Disabled, "disabled")
	add(n.ReadOnly, "readonly")
	add(n.Required, "required")
	add(n.Invalid, "invalid")
	add(n.Focused, "focused")
	add(n.Hidden, "hidden")
	add(n.Scrollable && n.Role != "scrollable", "scrollable")
	return all
}

func facts(n adapters.Node) [][2]string {
	var all [][2]string
	if n.Name != "" && n.Text != n.Name {
		all = append(all, [2]string{"text", n.Text})
	}
	if n.Secret && n.Value != "" {
		n.Value = redact.Mask(n.Value)
	}
	if n.Value == "" && n.Placeholder != n.Name {
		all = append(all, [2]string{"placeholder", n.Placeholder})
	}
	options := strings.Join(n.Options[:min(len(n.Options), maxOptions)], " | ")
	if more := len(n.Options) - maxOptions; more > 0 {
		options += fmt.Sprintf(" | and %d more", more)
	}
	return append(all, [2]string{"value", n.Value}, [2]string{"options", options}, [2]string{"href", textfmt.Clip(n.Href, 80)})
}

func indent(depth int) string { return strings.Repeat("  ", min(depth, maxIndent)) }

// Bullet is Line with its indent and bullet.
func (s Style) Bullet(n adapters.Node) string { return indent(n.Depth) + "- " + s.Line(n) + "\n" }
