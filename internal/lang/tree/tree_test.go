package tree_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/lang/tree"
)

func page(nodes ...adapters.Node) *adapters.Snapshot {
	return &adapters.Snapshot{Nodes: nodes, Viewport: adapters.Rect{W: 1280, H: 720}}
}

func TestAnyTreeFitsItsBudgetAndSaysWhenItIsCut(t *testing.T) {
	fixture.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		var nodes []adapters.Node
		depth := -1
		for i := range rapid.IntRange(1, 200).Draw(t, "nodes") {
			depth = rapid.IntRange(0, depth+1).Draw(t, "depth")
			nodes = append(nodes, adapters.Node{Ref: i + 1, Depth: depth, Role: "button", Control: true, Name: rapid.String().Draw(t, "name"), Box: adapters.Rect{Y: float64(40 * i)}})
		}
		budget := rapid.IntRange(500, 8000).Draw(t, "budget")
		got := tree.Style{}.Render(page(nodes...), budget)
		whole := strings.Count(got, "\n") == len(nodes) && !strings.Contains(got, "(cut to fit")
		if len(got) > budget || !whole && !strings.Contains(got, "[cursor=e") || strings.Contains(got, "\x1b") {
			t.Fatalf("%d bytes for a budget of %d:\n%s", len(got), budget, got)
		}
	})
}

func TestTheViewportComesFirst(t *testing.T) {
	var nodes []adapters.Node
	for i := range 300 {
		nodes = append(nodes, adapters.Node{Ref: i + 1, Role: "text", Text: fmt.Sprint("Line ", i), Box: adapters.Rect{Y: float64(40 * (i - 150)), H: 40}})
	}
	fixture.Match(t, tree.Style{}.Render(page(nodes...), 700), `"Line 150".*"Line 167"`, `!"Line 100"`, `!"Line 299"`)
}

func TestDiff(t *testing.T) {
	text := func(ref int, s string) adapters.Node { return adapters.Node{Ref: ref, Role: "text", Text: s} }
	before := page(text(1, "a"), text(2, "b"))
	for want, after := range map[string]*adapters.Snapshot{
		"":                             page(text(1, "a"), text(3, "b")),
		"~ text \"c\"\n":               page(text(1, "a"), text(2, "c")),
		"+ text \"c\"\n- text \"a\"\n": page(text(2, "b"), text(3, "c")),
		"the order changed; it is now:\n- text \"b\"\n- text \"a\"\n": page(text(2, "b"), text(1, "a")),
	} {
		if got := tree.Diff(before, after, 1000); got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}

func TestADiffSaysWhereAThingHasGone(t *testing.T) {
	lane := func(ref int, name string) adapters.Node { return adapters.Node{Ref: ref, Role: "list", Name: name} }
	card := func(ref int, text string) adapters.Node {
		return adapters.Node{Ref: ref, Role: "listitem", Text: text, Depth: 1}
	}
	before := page(lane(1, "Open"), card(2, "a"), card(3, "b"), lane(4, "Done"))
	for want, after := range map[string]*adapters.Snapshot{
		`~ listitem "a" (moved to list "Done")`: page(lane(1, "Open"), card(3, "b"), lane(4, "Done"), card(2, "a")),
		`~ listitem "b" (moved to list "Done")`: page(lane(1, "Open"), card(2, "a"), lane(4, "Done"), card(9, "b")),
		`+ listitem "c" (in list "Done")`:       page(lane(1, "Open"), card(2, "a"), card(3, "b"), lane(4, "Done"), card(9, "c")),
		`~ list "Todo"`:                         page(lane(1, "Todo"), card(2, "a"), card(3, "b"), lane(4, "Done")),
	} {
		if got := strings.TrimSpace(tree.Diff(before, after, 1000)); got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}
