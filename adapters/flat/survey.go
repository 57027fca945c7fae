package flat

import (
	"context"
	"errors"
	"regexp"
	"slices"

	"github.com/uidebug/uidebug/adapters"
)

var digits = regexp.MustCompile(`:nth[\w-]*\(\d+\)`)

// Kind is the same for look-alikes, such as the buttons of a list's rows.
func (it *Item) Kind() string { return digits.ReplaceAllString(it.Selector, "") + " " + it.TestID }

// Controls lists what can be operated. The fields that a button may read are those before it in its window.
func (t *Target) Controls(ctx context.Context) (all []adapters.Control, err error) {
	tree, err := t.Tree(ctx)
	if err == nil && tree.Blind != "" {
		err = errors.New(tree.Blind)
	}
	if err != nil {
		return nil, err
	}
	var fields []int
	for i := range tree.Items {
		it := &tree.Items[i]
		if it.Role == "dialog" || it.Role == "alertdialog" || it.Role == "form" {
			fields = nil
		}
		if !it.Control || it.Hidden || it.Inert || it.Foreign {
			continue
		}
		c := adapters.Control{Node: it.Node, Kind: it.Kind(), Confirms: it.Confirms, Hints: it.TestID, Address: it.Href, HasSubmit: true}
		if it.Editable {
			fields = append(fields, it.Ref)
		} else if it.Role == "button" {
			c.Fields = slices.Clone(fields[max(0, len(fields)-4):])
		}
		all = append(all, c)
	}
	return all, nil
}

// Portrait takes a picture of the screen, with where a node is in it.
func (t *Target) Portrait(ctx context.Context, ref int) (*adapters.Portrait, error) {
	tree, err := t.Tree(ctx)
	if err != nil {
		return nil, err
	}
	it, err := tree.Find(ref)
	if err != nil || it.Box.Intersect(it.View).W == 0 {
		return nil, adapters.ErrStale
	}
	return &adapters.Portrait{Frame: t.Frame(ctx), Box: it.Box}, nil
}
