package flat

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/uidebug/uidebug/adapters"
)

// Inspect says how a node stands, as far as its tree tells.
func (t *Target) Inspect(ctx context.Context, ref int) (*adapters.Inspection, error) {
	if ref == 0 {
		return nil, errors.New("this target cannot say what the pointer is on; give a target")
	}
	tree, err := t.Tree(ctx)
	if err != nil {
		return nil, err
	}
	it, err := tree.Find(ref)
	if err != nil {
		return nil, err
	}
	seen := &adapters.Inspection{Node: tree.Described(tree.index(ref)), Styles: map[string]string{}, Attributes: map[string]string{"class": it.Class}}
	shown := it.Box.Intersect(it.View)
	switch placed := tree.Size.W > 0; {
	case it.Hidden:
		seen.Cause, seen.Explanation = adapters.CauseHidden, "it is hidden"
	case it.Inert:
		seen.Cause, seen.Explanation = "INERT", "a dialog or a menu has the input"
	case it.Disabled:
		seen.Cause, seen.Explanation = adapters.CauseDisabled, "it is disabled"
	case placed && shown.W == 0:
		seen.Cause, seen.Explanation = adapters.CauseOffscreen, "it is out of view"
	default:
		seen.Cause, seen.Explanation, seen.Reachable = adapters.CauseNone, "it is shown and enabled; this target cannot tell whether something is drawn over it", 1
		if placed {
			seen.Reachable = shown.W * shown.H / (it.Box.W * it.Box.H)
		}
	}
	return seen, nil
}

// Reacquire finds an element by its id, else by its name, else by its place. Among twins the place must agree.
func (t *Target) Reacquire(ctx context.Context, was adapters.Identity) (*adapters.Reacquired, error) {
	tree, err := t.Tree(ctx)
	if err != nil {
		return nil, err
	}
	if was.Tag == "body" {
		return &adapters.Reacquired{Content: len(slices.DeleteFunc(slices.Clone(tree.Items), func(it Item) bool { return it.Foreign || it.Hidden }))}, nil
	}
	inPlace := func(it Item) bool { return it.Selector == was.Path }
	for _, same := range []func(Item) bool{
		func(it Item) bool { return it.TestID != "" && it.TestID == was.Attributes["id"] },
		func(it Item) bool { return was.Label != "" && cmp.Or(it.Name, it.Text) == was.Label },
		// A named control that reads differently may be a neighbour that has moved up.
		func(it Item) bool { return inPlace(it) && (!it.Control || was.Label == "") && was.Attributes == nil },
	} {
		found := slices.DeleteFunc(slices.Clone(tree.Items), func(it Item) bool { return it.Role != was.Tag || !same(it) })
		if len(found) > 1 {
			found = slices.DeleteFunc(found, func(it Item) bool { return !inPlace(it) })
		}
		if len(found) == 1 {
			n := tree.Described(tree.index(found[0].Ref))
			return &adapters.Reacquired{Node: n, Content: len(n.Name + n.Text + n.Value)}, nil
		}
	}
	return nil, nil
}
