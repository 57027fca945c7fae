package locate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// Frozen is a View of a tree as it once was. It cannot answer for a CSS selector or a position.
func Frozen(snapshot *adapters.Snapshot) View {
	nodes := slices.Clone(snapshot.Nodes)
	var above []int // indexes of the containers of the node in hand
	for i := range nodes {
		for len(above) > 0 && nodes[above[len(above)-1]].Depth >= nodes[i].Depth {
			above = above[:len(above)-1]
		}
		nodes[i].Path = []int{-1}
		for _, j := range above {
			nodes[i].Path = append(nodes[i].Path, nodes[j].Ref)
			if len(nodes[j].Text) < 2000 && !nodes[j].Control {
				nodes[j].Text = strings.Join([]string{nodes[j].Text, nodes[i].Name, nodes[i].Text}, " ")
			}
		}
		above = append(above, i)
	}
	return func(_ context.Context, q adapters.Query) (*adapters.Snapshot, error) {
		result := *snapshot
		result.Next = 0
		find := q.Find
		if find == nil {
			return &result, nil
		}
		if find.CSS != "" || find.At != nil {
			return nil, errors.New("a stored tree has no markup or layout")
		}
		result.Nodes = keep(nodes, func(n adapters.Node) bool {
			return (find.Ref == 0 || n.Ref == find.Ref) && (find.Within == 0 || slices.Contains(n.Path, find.Within)) && n.Role != adapters.RoleFold
		})
		return &result, nil
	}
}

// Durable returns a locator for n that still works after a reload. among is the tree that n is in.
func Durable(n adapters.Node, among []adapters.Node) *steps.Locator {
	n.Name = cmp.Or(n.Name, n.Placeholder)
	var sameName, sameTestID int
	for _, other := range among {
		if other.Ref != n.Ref && other.Role == n.Role && likeness(other, n.Name) == same {
			sameName++
		}
		if other.Ref != n.Ref && other.TestID == n.TestID {
			sameTestID++
		}
	}
	named := n.Name != "" && !strings.Contains(n.Name, "<redacted") && len(n.Name) <= 80 && slices.Contains(steps.Roles, n.Role)
	switch {
	case named && n.Identity != nil && n.Identity.Near != "":
		return &steps.Locator{Role: n.Role, Name: n.Name, In: &steps.Locator{Name: n.Identity.Near}}
	case named && sameName == 0 && (n.Identity == nil || n.Identity.Twins <= 1):
		return &steps.Locator{Role: n.Role, Name: n.Name}
	case n.TestID != "" && sameTestID == 0:
		return &steps.Locator{TestID: n.TestID}
	case n.Selector != "":
		return &steps.Locator{CSS: n.Selector}
	}
	return &steps.Locator{Ref: n.Ref}
}
