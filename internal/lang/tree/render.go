package tree

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const cutNotice = "(cut to fit: observe with a cursor above to read on from there, or with a query)\n"

// Render writes the tree in at most budget bytes. What is in the viewport comes first, then what is near it; long
// repeats out of view go last. Each gap says how much it leaves out, and gives the cursor that reads it.
func (s Style) Render(snapshot *adapters.Snapshot, budget int) string {
	nodes := snapshot.Nodes
	if len(nodes) == 0 {
		return "(the page shows nothing)\n"
	}
	lines := make([]string, len(nodes))
	for i, n := range nodes {
		lines[i] = s.Bullet(n)
	}
	parents := parentsOf(nodes)
	order := byImportance(snapshot, parents)
	with := func(count int) string {
		shown := make([]bool, len(nodes))
		for _, i := range order[:count] {
			for ; i >= 0 && !shown[i]; i = parents[i] {
				shown[i] = true
			}
		}
		return write(nodes, lines, shown)
	}
	if all := with(len(nodes)); len(all) <= budget {
		return all
	}
	return with(max(0, sort.Search(len(nodes), func(count int) bool { return len(with(count)) > budget })-1))
}

func write(nodes []adapters.Node, lines []string, shown []bool) string {
	var b strings.Builder
	cut := false
	for i := 0; i < len(nodes); {
		if shown[i] && nodes[i].Role != adapters.RoleFold {
			b.WriteString(lines[i])
			i++
			continue
		}
		first, count, role := nodes[i], 0, roleOf(nodes[i])
		for ; i < len(nodes) && (!shown[i] || nodes[i].Role == adapters.RoleFold) && nodes[i].Depth >= first.Depth; i++ {
			if nodes[i].Depth == first.Depth {
				count += max(1, nodes[i].Folded)
				if roleOf(nodes[i]) != role {
					role = ""
				}
			}
		}
		b.WriteString(indent(first.Depth) + "- " + foldLine(count, role, first.Ref) + "\n")
		cut = true
	}
	if cut {
		b.WriteString(cutNotice)
	}
	return b.String()
}

func roleOf(n adapters.Node) string {
	if n.Role == adapters.RoleFold {
		return n.Name
	}
	return n.Role
}

// parentsOf returns the index of each node's container, or -1.
func parentsOf(nodes []adapters.Node) []int {
	parents := make([]int, len(nodes))
	for i, n := range nodes {
		p := i - 1
		for p >= 0 && nodes[p].Depth >= n.Depth {
			p = parents[p]
		}
		parents[i] = p
	}
	return parents
}

func byImportance(snapshot *adapters.Snapshot, parents []int) []int {
	const repeatFrom, repeatCost, inertCost = 8, 1e7, 1e3
	type kind struct {
		parent int
		role   string
	}
	nodes := snapshot.Nodes
	seen := map[kind]int{}
	repeats := make([]bool, len(nodes))
	inDialog := make([]bool, len(nodes))
	costs := make([]float64, len(nodes))
	order := make([]int, len(nodes))
	modal := slices.ContainsFunc(nodes, func(n adapters.Node) bool { return n.Inert })
	for i, n := range nodes {
		p := parents[i]
		seen[kind{p, n.Role}]++
		repeats[i] = seen[kind{p, n.Role}] > repeatFrom || p >= 0 && repeats[p]
		inDialog[i] = strings.HasSuffix(n.Role, "dialog") || p >= 0 && inDialog[p]
		order[i] = i
		costs[i] = max(0, -n.Box.Y-n.Box.H, n.Box.Y-snapshot.Viewport.H, -n.Box.X-n.Box.W, n.Box.X-snapshot.Viewport.W)
		if costs[i] > 0 && repeats[i] {
			costs[i] += repeatCost
		}
		if modal && !inDialog[i] {
			costs[i] += inertCost
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(costs[a], costs[b]) })
	return order
}

// Page writes nodes in order, each by line, until the budget is spent, and ends with the cursor for the rest. next is
// the node after the last of nodes, or 0.
func Page(nodes []adapters.Node, next, budget int, line func(adapters.Node) string) string {
	const reserve = 40
	var b strings.Builder
	for _, n := range nodes {
		text := line(n)
		if b.Len() > 0 && b.Len()+len(text)+reserve > budget {
			next = n.Ref
			break
		}
		b.WriteString(text)
	}
	if next != 0 {
		fmt.Fprintf(&b, "… there is more [cursor=e%d]\n", next)
	}
	return b.String()
}

// Text is what a node shows as plain text, for Page.
func Text(n adapters.Node) string {
	text := cmp.Or(n.Text, n.Name)
	if n.Value != "" && !n.Secret {
		text += ": " + n.Value
	}
	if text == "" {
		return ""
	}
	return "  " + textfmt.Line(text) + "\n"
}
