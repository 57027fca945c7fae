package locate

import (
	"context"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// This file is what "in" means.

// containers are what "in" never looks outside of: `click "OK" in dialog` must not find an OK behind the dialog.
var containers = []string{
	"dialog", "alertdialog", "row", "listitem", "list", "table", "grid", "form", "group", "region", "article", "navigation",
	"banner", "contentinfo", "complementary", "main", "menu", "listbox", "tabpanel", "toolbar", "iframe", "scrollable",
}

// beside finds l in the closest container that also holds what l.In matches.
func beside(ctx context.Context, view View, l *steps.Locator, want Want, limit int) (Matches, error) {
	anchors, err := All(ctx, view, l.In, Anything, usualLimit)
	if err != nil {
		return Matches{}, err
	}
	if len(anchors.Shown) == 0 {
		return Matches{}, &MissingError{Locator: l.In, Hidden: anchors.Hidden}
	}
	if len(anchors.Shown) > 10 {
		return Matches{}, &AmbiguousError{Locator: l.In, Matches: anchors}
	}
	// A name is often on a page twice, as in a product's card and in the cart. The mention that has the element
	// closest to it is the one that is meant.
	var best Matches
	bestClimb := -1
	for _, anchor := range anchors.Shown {
		m, climb, err := closestTo(ctx, view, l, want, limit, anchor)
		switch {
		case err != nil:
			return m, err
		case len(m.Shown) == 0:
			best.Hidden = append(best.Hidden, m.Hidden...)
		case bestClimb < 0 || climb < bestClimb:
			best, bestClimb = m, climb
		case climb == bestClimb:
			best.Shown = append(best.Shown, keep(m.Shown, func(n adapters.Node) bool {
				return !slices.ContainsFunc(best.Shown, func(seen adapters.Node) bool { return seen.Ref == n.Ref })
			})...)
		}
	}
	return best, nil
}

func closestTo(ctx context.Context, view View, l *steps.Locator, want Want, limit int, anchor adapters.Node) (m Matches, climb int, err error) {
	scopes := []int{anchor.Ref}
	if !slices.Contains(containers, anchor.Role) {
		scopes = slices.Concat(anchor.Path, scopes)
		slices.Reverse(scopes)
	}
	for climb, scope := range scopes {
		// A hidden match ends the climb too: it is the one that was meant, and a neighbour's must not stand in for it.
		if m, err = within(ctx, view, l, want, limit, scope); err != nil || len(m.Shown)+len(m.Hidden) > 0 {
			if err == nil && climb > 1 {
				own := func(n adapters.Node) bool { return !isInPeer(ctx, view, anchor, n, len(anchor.Path)-climb+1) }
				m.Shown, m.Hidden = keep(m.Shown, own), keep(m.Hidden, own)
			}
			return m, climb, err
		}
	}
	return m, len(scopes), nil
}

// isInPeer reports whether a match lies in a neighbour of the anchor's own container: another column, card or row. Such
// a neighbour is built like that container, and has a title of its own. Their paths part at depth.
func isInPeer(ctx context.Context, view View, anchor, match adapters.Node, depth int) bool {
	if depth >= len(match.Path) {
		return false
	}
	find := func(f adapters.Find) []adapters.Node {
		found, err := view(ctx, adapters.Query{Find: &f, Limit: usualLimit})
		if err != nil {
			return nil
		}
		return found.Nodes
	}
	own, other := find(adapters.Find{Ref: anchor.Path[depth]}), find(adapters.Find{Ref: match.Path[depth]})
	if len(own) != 1 || len(other) != 1 || !alike(own[0], other[0]) || slices.Contains([]string{"td", "th"}, tagOf(own[0])) {
		return false
	}
	titles := adapters.Find{Roles: []string{anchor.Role}, Within: other[0].Ref}
	if tag := tagOf(anchor); tag != "" {
		titles = adapters.Find{CSS: tag, Within: other[0].Ref}
	} else if anchor.Role != "heading" {
		return false
	}
	return slices.ContainsFunc(find(titles), func(n adapters.Node) bool {
		// A link beside the matching link is one more action, and a wrapper of the match is no title.
		return n.Ref != match.Ref && !slices.Contains(match.Path, n.Ref) && len(n.Path) == len(anchor.Path) && alike(n, anchor) &&
			(!n.Control || n.Role != match.Role)
	})
}

func tagOf(n adapters.Node) string {
	if n.Identity == nil {
		return ""
	}
	return n.Identity.Tag
}

// alike reports whether two nodes have one role, and as far as is known one tag and one first class.
func alike(a, b adapters.Node) bool {
	if a.Identity == nil || b.Identity == nil {
		return a.Role == b.Role
	}
	class := func(n adapters.Node) string { return append(strings.Fields(n.Identity.Attributes["class"]), "")[0] }
	return a.Role == b.Role && a.Identity.Tag == b.Identity.Tag && class(a) == class(b)
}
