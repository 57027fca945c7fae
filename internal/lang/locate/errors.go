package locate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// MissingError means that nothing that is shown matches a locator.
type MissingError struct {
	Locator *steps.Locator
	Hidden  []adapters.Node
	// advice is what Advise found.
	advice string
}

func (e *MissingError) Error() string {
	switch {
	case len(e.Hidden) > 0:
		return fmt.Sprintf("%s is on the page but hidden; open or reveal what holds it first%s", e.Locator, e.advice)
	case e.Locator.Ref != 0:
		return fmt.Sprintf("%s is no longer on the page%s", e.Locator, cmp.Or(e.advice, "; observe again for current refs"))
	}
	return fmt.Sprintf("no %s%s", e.Locator, e.advice)
}

// AmbiguousError means that a locator matches several elements.
type AmbiguousError struct {
	Locator *steps.Locator
	Matches Matches
	// places tells each match from the others, by the text around it.
	places []string
}

const listed = 6

func (e *AmbiguousError) Error() string {
	count := fmt.Sprint(len(e.Matches.Shown))
	if e.Matches.More {
		count += " or more"
	}
	var items []string
	for i, n := range e.Matches.Shown[:min(listed, len(e.Matches.Shown))] {
		item := tree.Mention(n)
		if i < len(e.places) && e.places[i] != "" {
			item += " in " + textfmt.Quote(textfmt.Clip(e.places[i], 50))
		}
		items = append(items, item)
	}
	return fmt.Sprintf(`%s matches %s elements: %s; use a ref, or add nth=N or in "nearby text"`, e.Locator, count, strings.Join(items, ", "))
}

// Advise adds to a locator's error what its author needs to get it right next time. It reads the page again, so it is
// for an error that is final. known tells what a ref stood for when it was last shown.
func Advise(ctx context.Context, view View, err error, known func(ref int) (adapters.Node, bool)) {
	var missing *MissingError
	var ambiguous *AmbiguousError
	switch {
	case errors.As(err, &ambiguous):
		ambiguous.places = places(ctx, view, ambiguous.Matches.Shown)
	case !errors.As(err, &missing):
	case missing.Locator.Ref == 0:
		if step := asOption(ctx, view, missing.Locator); step != "" {
			missing.advice = "; it is an option, so write: " + step
		} else if near := nearest(ctx, view, missing.Locator); near != "" && len(missing.Hidden) == 0 {
			missing.advice = "; nearest: " + near
		}
	default:
		if was, ok := known(missing.Locator.Ref); ok {
			l := &steps.Locator{Role: was.Role, Name: cmp.Or(was.Name, was.Text)}
			missing.advice = fmt.Sprintf("; it was %s; nearest now: %s", l, cmp.Or(nearest(ctx, view, l), "nothing"))
		}
	}
}

// asOption returns the step that picks the locator's name from a dropdown, if one offers it.
func asOption(ctx context.Context, view View, l *steps.Locator) string {
	page, err := view(ctx, adapters.Query{})
	if err != nil || l.Name == "" {
		return ""
	}
	for _, n := range page.Nodes {
		if slices.ContainsFunc(n.Options, func(option string) bool { return normal(option) == normal(l.Name) }) {
			return fmt.Sprintf("select %s %s", &steps.Locator{Role: n.Role, Name: n.Name}, textfmt.Quote(l.Name))
		}
	}
	return ""
}

// nearest lists the elements whose names, or test ids, are closest to the locator's.
func nearest(ctx context.Context, view View, l *steps.Locator) string {
	if l.Name == "" && l.TestID == "" {
		return ""
	}
	var nodes []adapters.Node
	for _, q := range []adapters.Query{{}, {Find: &adapters.Find{}, Limit: 200}} {
		if snapshot, err := view(ctx, q); err == nil {
			nodes = append(nodes, snapshot.Nodes...)
		}
	}
	distance := func(n adapters.Node) int {
		text, wanted := cmp.Or(n.Name, n.Text), l.Name
		if l.TestID != "" {
			text, wanted = n.TestID, l.TestID
		}
		d := 2 * textfmt.Distance(text, wanted)
		switch {
		case text == "" || n.Hidden || n.Role == adapters.RoleFold:
			return 1000
		case Contains(text, wanted) || len(text) > 3 && Contains(wanted, text):
			d = min(d, 4)
		}
		if n.Role != l.Role && (l.Role != "" || !n.Control) {
			d++
		}
		return d
	}
	scores := map[int]int{}
	nodes = slices.DeleteFunc(nodes, func(n adapters.Node) bool {
		_, seen := scores[n.Ref]
		scores[n.Ref] = distance(n)
		return seen || scores[n.Ref] == 1000
	})
	slices.SortStableFunc(nodes, func(a, b adapters.Node) int { return scores[a.Ref] - scores[b.Ref] })
	var items []string
	for _, n := range nodes[:min(3, len(nodes))] {
		if scores[n.Ref] <= scores[nodes[0].Ref]+3 {
			items = append(items, tree.Mention(n))
		}
	}
	return strings.Join(items, ", ")
}

// places returns, for the first few matches, the text of the largest container that holds that match and no other.
func places(ctx context.Context, view View, matches []adapters.Node) []string {
	holds := map[int]int{}
	for _, n := range matches {
		for _, ref := range n.Path {
			holds[ref]++
		}
	}
	texts := make([]string, min(listed, len(matches)))
	for i := range texts {
		own := slices.IndexFunc(matches[i].Path, func(ref int) bool { return holds[ref] == 1 })
		if own < 0 {
			continue
		}
		snapshot, err := view(ctx, adapters.Query{Root: matches[i].Path[own], Unfolded: true, Limit: 10})
		if err != nil {
			continue
		}
		for _, n := range snapshot.Nodes {
			if text := cmp.Or(n.Name, n.Text); texts[i] == "" && n.Ref != matches[i].Ref {
				texts[i] = text
			}
		}
	}
	return texts
}
