// Package locate decides which element a locator means, the same way for every kind of target.
package locate

import (
	"context"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// View reads a UI: a live target's Snapshot, or a Frozen one.
type View func(context.Context, adapters.Query) (*adapters.Snapshot, error)

// Want is what a step needs of its element. It breaks ties between matches. Only FileInput adds any: hidden inputs.
type Want int

// What a step may want.
const (
	Anything Want = iota
	// Control prefers, among equally good matches, one that can be operated.
	Control
	// The others prefer any match that the step can work on, however partial.
	TextField
	Choice
	Toggle
	FileInput
)

// Suits reports whether n is the kind of element that a step on a field needs.
func (w Want) Suits(n adapters.Node) bool {
	switch w {
	case TextField:
		return n.Editable || n.Role == "slider" || n.Role == "spinbutton"
	case Choice:
		return n.Role == "combobox" || n.Role == "listbox"
	case Toggle:
		return n.Checked != "" || n.Pressed != ""
	case FileInput:
		return n.Type == "file"
	}
	return false
}

// usualLimit is how many candidates are asked for when only one is wanted.
const usualLimit = 30

// Matches is what a locator matches.
type Matches struct {
	Shown, Hidden []adapters.Node
	// More is set if there are more than the limit.
	More bool
}

// One returns the element that l means. It fails with a MissingError or an AmbiguousError.
func One(ctx context.Context, view View, l *steps.Locator, want Want) (adapters.Node, error) {
	m, err := All(ctx, view, l, want, usualLimit)
	switch {
	case err != nil:
		return adapters.Node{}, err
	case len(m.Shown) == 0:
		return adapters.Node{}, &MissingError{Locator: l, Hidden: m.Hidden}
	}
	if reachable := keep(m.Shown, func(n adapters.Node) bool { return !n.Inert }); len(reachable) == 1 {
		return reachable[0], nil
	}
	if len(m.Shown) > 1 {
		return adapters.Node{}, &AmbiguousError{Locator: l, Matches: m}
	}
	return m.Shown[0], nil
}

// All returns what l matches, up to about limit.
func All(ctx context.Context, view View, l *steps.Locator, want Want, limit int) (Matches, error) {
	limit = max(limit, l.Nth)
	var m Matches
	var err error
	if l.In == nil {
		m, err = within(ctx, view, l, want, limit, 0)
	} else {
		m, err = beside(ctx, view, l, want, limit)
	}
	if l.Nth > 0 {
		m = Matches{Shown: m.Shown[min(l.Nth-1, len(m.Shown)):min(l.Nth, len(m.Shown))]}
	}
	return m, err
}

// FindFor is the search for l's own candidates, wherever they are.
func FindFor(l *steps.Locator) *adapters.Find {
	find := &adapters.Find{Ref: l.Ref, CSS: l.CSS, TestID: l.TestID, Text: l.Name, Roles: rolesFor(l.Role)}
	if l.At != nil {
		find.At = &adapters.Point{X: float64(l.At.X), Y: float64(l.At.Y)}
	}
	return find
}

func within(ctx context.Context, view View, l *steps.Locator, want Want, limit, scope int) (Matches, error) {
	find := FindFor(l)
	find.Within = scope
	snapshot, err := view(ctx, adapters.Query{Find: find, Limit: limit})
	if err != nil {
		return Matches{}, err
	}
	if snapshot.Dialog != nil {
		return Matches{}, &adapters.DialogError{Dialog: *snapshot.Dialog}
	}
	var shown, hidden []adapters.Node
	for _, n := range snapshot.Nodes {
		switch {
		case find.Roles != nil && !slices.Contains(find.Roles, n.Role), l.TestID != "" && n.TestID != l.TestID:
		case n.Hidden && (want != FileInput || n.Type != "file"):
			hidden = append(hidden, n)
		default:
			shown = append(shown, n)
		}
	}
	if l.Name == "" {
		return Matches{Shown: shown, Hidden: hidden, More: snapshot.Next != 0}, nil
	}
	shown, exact := byName(shown, l.Name, want)
	hidden, _ = byName(hidden, l.Name, want)
	return Matches{Shown: shown, Hidden: hidden, More: snapshot.Next != 0 && (!exact || len(shown) >= limit)}, nil
}

func rolesFor(role string) []string {
	switch role {
	case "":
		return nil
	case "textbox":
		return []string{role, "searchbox", "spinbutton"}
	case "dialog":
		return []string{role, "alertdialog"}
	case "checkbox":
		return []string{role, "switch"}
	}
	return []string{role}
}

// byName keeps the nodes that match name best, and reports whether they match it exactly.
func byName(nodes []adapters.Node, name string, want Want) ([]adapters.Node, bool) {
	nodes = keep(nodes, func(n adapters.Node) bool { return likeness(n, name) > unlike })
	nodes = prefer(nodes, want.Suits)
	if want == TextField {
		// A slider often has a field of the same name beside it.
		nodes = prefer(nodes, func(n adapters.Node) bool {
			return n.Editable || likeness(n, name) >= sameButCase && !anyField(nodes, name)
		})
	}
	if want != Anything {
		nodes = prefer(nodes, func(n adapters.Node) bool { return !n.Inert })
	}
	best := unlike
	for _, n := range nodes {
		best = max(best, likeness(n, name))
	}
	if want != Anything && best == same {
		// A button that differs only in case, as CSS often makes it, still beats a heading with the very same words.
		if controls := keep(nodes, func(n adapters.Node) bool { return n.Control && likeness(n, name) >= sameButCase }); len(controls) > 0 {
			return innermost(prefer(controls, func(n adapters.Node) bool { return likeness(n, name) == same })), true
		}
	}
	nodes = keep(nodes, func(n adapters.Node) bool { return likeness(n, name) == best })
	if want != Anything {
		nodes = prefer(nodes, func(n adapters.Node) bool { return n.Control })
	}
	return innermost(nodes), best >= sameButCase
}

func anyField(nodes []adapters.Node, name string) bool {
	return slices.ContainsFunc(nodes, func(n adapters.Node) bool { return n.Editable && likeness(n, name) >= sameButCase })
}

// innermost drops a match that holds another: both match for the same text.
func innermost(nodes []adapters.Node) []adapters.Node {
	holders := map[int]bool{}
	for _, n := range nodes {
		for _, ref := range n.Path {
			holders[ref] = true
		}
	}
	return keep(nodes, func(n adapters.Node) bool { return !holders[n.Ref] })
}

func keep(nodes []adapters.Node, test func(adapters.Node) bool) []adapters.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n adapters.Node) bool { return !test(n) })
}

// prefer keeps the nodes that pass the test, or all of them if none does.
func prefer(nodes []adapters.Node, test func(adapters.Node) bool) []adapters.Node {
	if kept := keep(nodes, test); len(kept) > 0 {
		return kept
	}
	return nodes
}
