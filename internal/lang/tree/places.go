package tree

import (
	"cmp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// placesOf names what each node is in: the nearest container that has a name, or that a heading opens or precedes. It is
// "" for a node that is in none. titles has what each container is itself called.
func placesOf(nodes []adapters.Node) (places, titles []string) {
	parents := parentsOf(nodes)
	titles, places = make([]string, len(nodes)), make([]string, len(nodes))
	for i, n := range nodes {
		if p := parents[i]; p >= 0 {
			places[i] = cmp.Or(titles[p], places[p])
		}
		if !slices.Contains(containers, n.Role) {
			continue
		}
		heads := func(j, depth int) bool {
			return j >= 0 && j < len(nodes) && nodes[j].Role == "heading" && nodes[j].Depth == depth
		}
		switch {
		case n.Name != "":
			titles[i] = Label(n)
		case heads(i-1, n.Depth):
			titles[i] = "the " + n.Role + " under " + Label(nodes[i-1])
		case heads(i+1, n.Depth+1):
			titles[i] = "the " + n.Role + " of " + Label(nodes[i+1])
		}
	}
	return places, titles
}

var containers = strings.Fields("list listbox region group table grid tree treegrid tabpanel form article scrollable")

// hasRival reports whether things like a node are in another place too, so that its own needs naming.
func hasRival(nodes []adapters.Node, places []string, i int) bool {
	for j, other := range nodes {
		if places[i] != "" && places[j] != "" && places[j] != places[i] && other.Role == nodes[i].Role && other.Depth == nodes[i].Depth {
			return true
		}
	}
	return false
}

var frame = strings.Fields("banner navigation complementary contentinfo")

// leastKept is how many nodes a part of the frame must have for it to be left out.
const leastKept = 6

// WithoutKept returns a page that a router has led to, with one line for each header, menu and footer that stayed as it was.
func WithoutKept(before, after *adapters.Snapshot) *adapters.Snapshot {
	was := map[int]string{}
	for _, n := range before.Nodes {
		was[n.Ref] = anonymous(n)
	}
	page := *after
	page.Nodes = nil
	for rest := after.Nodes; len(rest) > 0; {
		n, size := rest[0], 1
		for size < len(rest) && rest[size].Depth > n.Depth {
			size++
		}
		changed := func(n adapters.Node) bool { return was[n.Ref] != anonymous(n) }
		if size < leastKept || !slices.Contains(frame, n.Role) || slices.ContainsFunc(rest[:size], changed) {
			size = 1
		} else {
			n.Name = strings.TrimSpace(n.Name + " (as before)")
		}
		page.Nodes, rest = append(page.Nodes, n), rest[size:]
	}
	return &page
}
