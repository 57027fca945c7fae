package tree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// maxRemoved bounds the lines spent on what is gone, which matters less than what is there now.
const maxRemoved = 8

// Diff writes how after differs from before, in at most budget bytes: "+" is new, "~" has changed, "-" is gone. It
// returns "" if nothing but the focus has changed.
func Diff(before, after *adapters.Snapshot, budget int) string {
	describe := func(n adapters.Node) string {
		n.Focused = false
		return Style{}.Line(n)
	}
	old, now := map[int]string{}, map[int]bool{}
	// A thing has moved if it, or its twin, was under another name.
	wasIn, wereIn := map[int]string{}, map[string][]string{}
	placesBefore, titlesBefore := placesOf(before.Nodes)
	for i, place := range placesBefore {
		n := before.Nodes[i]
		old[n.Ref], wasIn[n.Ref], wereIn[anonymous(n)] = describe(n), place, append(wereIn[anonymous(n)], place)
	}
	for _, n := range after.Nodes {
		now[n.Ref] = true
	}
	// A framework may replace an element with its twin. That is no change, unless the twin's new ref is needed.
	gone := map[string]int{}
	for _, n := range before.Nodes {
		if !now[n.Ref] {
			gone[anonymous(n)]++
		}
	}

	var lines []string
	parents := parentsOf(after.Nodes)
	places, _ := placesOf(after.Nodes)
	depths := make([]int, len(after.Nodes))
	// named is the place that the lines have last been said to be in.
	named := ""
	for i, n := range after.Nodes {
		was, existed := old[n.Ref]
		moved := places[i] != "" && (existed && wasIn[n.Ref] != places[i] || !existed && gone[anonymous(n)] > 0 && !slices.Contains(wereIn[anonymous(n)], places[i])) &&
			slices.Contains(titlesBefore, places[i])
		within := parents[i] >= 0 && depths[parents[i]] > 0
		switch {
		case moved && !within && n.Role != adapters.RoleFold:
			gone[anonymous(n)]--
			depths[i], named = 1, ""
			lines = append(lines, "~ "+Style{}.Line(n)+" (moved to "+places[i]+")")
		case n.Role == adapters.RoleFold && (existed || gone[anonymous(n)] > 0), existed && was == describe(n):
			if within {
				depths[i] = depths[parents[i]]
			}
		case existed:
			lines = append(lines, "~ "+Style{}.Line(n))
		case gone[anonymous(n)] > 0 && !hasRef(n):
			gone[anonymous(n)]--
		default:
			gone[anonymous(n)]--
			if depths[i] = 1; parents[i] >= 0 {
				depths[i] += depths[parents[i]]
			}
			line := "+ " + indent(depths[i]-1) + Style{}.Line(n)
			if !within && places[i] != named && hasRival(after.Nodes, places, i) {
				line, named = line+" (in "+places[i]+")", places[i]
			}
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 && reordered(before.Nodes, after.Nodes) {
		const header = "the order changed; it is now:\n"
		return header + Style{}.Render(after, budget-len(header))
	}
	return fit(append(lines, removed(before, after, now, gone)...), budget)
}

func anonymous(n adapters.Node) string {
	n.Ref, n.Focused, n.Folded = 0, false, 0
	return Style{}.Line(n)
}

func reordered(before, after []adapters.Node) bool {
	return len(before) == len(after) && !slices.EqualFunc(before, after, func(a, b adapters.Node) bool {
		return a.Depth == b.Depth && anonymous(a) == anonymous(b)
	})
}

func removed(before, after *adapters.Snapshot, now map[int]bool, gone map[string]int) []string {
	folds := slices.ContainsFunc(after.Nodes, func(n adapters.Node) bool { return n.Role == adapters.RoleFold })
	if folds && before.Viewport != after.Viewport {
		return nil // What scrolled out of view has only been folded away.
	}
	var lines []string
	count := 0
	parents := parentsOf(before.Nodes)
	withParent := make([]bool, len(before.Nodes))
	for i, n := range before.Nodes {
		if now[n.Ref] || n.Role == adapters.RoleFold || gone[anonymous(n)] <= 0 {
			continue
		}
		gone[anonymous(n)]--
		named := n.Name != "" || n.Text != ""
		if p := parents[i]; p >= 0 && withParent[p] {
			withParent[i] = true
			continue
		}
		// A named container stands for what it held. A nameless one says nothing, so its content speaks for it.
		if withParent[i] = named; !named && !n.Control {
			continue
		}
		if count++; count <= maxRemoved {
			lines = append(lines, "- "+Label(n))
		}
	}
	if count > maxRemoved {
		lines = append(lines, fmt.Sprintf("- and %d more", count-maxRemoved))
	}
	return lines
}

func fit(lines []string, budget int) string {
	const reserve = 60
	var b strings.Builder
	for i, line := range lines {
		if b.Len()+len(line)+reserve > budget {
			fmt.Fprintf(&b, "… %d more changes; observe shows the page\n", len(lines)-i)
			break
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
