// Package flat is what the targets have in common whose UI is read whole, as a list of nodes: desktop, Android and
// the bridge. Given such a list and a picture, it answers snapshots, page checks, inspections and screenshots.
package flat

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// leastFold is how many siblings out of view are worth a fold.
const leastFold = 12

// Item is a node as its adapter reads it.
type Item struct {
	adapters.Node
	// Key is the same for as long as the element lives, and Class is the toolkit's name for its kind.
	Key, Class string
	// View is the part of the screen through which it can be seen.
	View adapters.Rect
	// Confirms marks what is in a dialog that asks whether to go ahead, and Foreign what is not the app's own.
	Confirms, Foreign bool
	// Unlisted marks one that has no line in the tree, and that only its id, a selector or its ref finds.
	Unlisted bool
	// Prose marks an unlisted item whose text is split among listed ones.
	Prose bool
	// Cut marks one at the edge of a scrolling area, where the target tells only of the part in view, box and labels alike.
	Cut bool

	parent int
}

// Tree is a UI at one moment, in reading order.
type Tree struct {
	Title, URL, Document string
	// Size is the screen's. It is zero where no layout is known.
	Size  adapters.Rect
	Items []Item
	// Blind says why there are no items although there is a UI.
	Blind string
	// Partial says why the items may not be all of the app's.
	Partial string
	// Select, if set, returns the keys of the items that match a CSS selector.
	Select func(css string) ([]string, error)
}

// Find returns the item with a ref.
func (t *Tree) Find(ref int) (*Item, error) {
	if i := t.index(ref); i >= 0 {
		return &t.Items[i], nil
	}
	return nil, adapters.ErrStale
}

func (t *Tree) index(ref int) int {
	return slices.IndexFunc(t.Items, func(it Item) bool { return it.Ref == ref })
}

// Above returns the nearest container of an item that passes a test, or nil.
func (t *Tree) Above(it *Item, test func(*Item) bool) *Item {
	for it.parent >= 0 {
		if it = &t.Items[it.parent]; test(it) {
			return it
		}
	}
	return nil
}

// end is the index after an item's last descendant.
func (t *Tree) end(i int) int {
	end := i + 1
	for end < len(t.Items) && t.Items[end].Depth > t.Items[i].Depth {
		end++
	}
	return end
}

// Same reports whether two trees show the same, the focus aside.
func (t *Tree) Same(other *Tree) bool {
	return t.Title == other.Title && t.URL == other.URL && slices.EqualFunc(t.Items, other.Items, func(a, b Item) bool {
		return a.Role == b.Role && a.Name == b.Name && a.Text == b.Text && a.Value == b.Value && a.Box == b.Box && a.Hidden == b.Hidden &&
			a.Checked == b.Checked && a.Pressed == b.Pressed && a.Expanded == b.Expanded && a.Selected == b.Selected && a.Disabled == b.Disabled
	})
}

// refs gives each key a number of its own.
type refs struct {
	recent, older map[string]int
	next          int
}

func (r *refs) of(key string) int {
	if r.recent == nil || len(r.recent) > 20000 {
		r.recent, r.older = map[string]int{}, r.recent
	}
	ref := cmp.Or(r.recent[key], r.older[key])
	if ref == 0 {
		r.next++
		ref = r.next
	}
	r.recent[key] = ref
	return ref
}

// link gives each item its ref, its containers and a selector.
func (t *Tree) link(r *refs) {
	type family struct {
		parent int
		role   string
	}
	places := map[family]int{}
	for i := range t.Items {
		it := &t.Items[i]
		for it.parent = i - 1; it.parent >= 0 && t.Items[it.parent].Depth >= it.Depth; {
			it.parent = t.Items[it.parent].parent
		}
		places[family{it.parent, it.Role}]++
		selector := fmt.Sprintf("%s:nth(%d)", it.Role, places[family{it.parent, it.Role}])
		it.Ref, it.Path, it.Origin = r.of(it.Key), []int{-1}, adapters.OriginOf(t.URL)
		if it.parent >= 0 {
			parent := &t.Items[it.parent]
			it.Path, selector = append(slices.Clip(parent.Path), parent.Ref), parent.Selector+" > "+selector
		}
		it.Selector = cmp.Or(it.Selector, selector)
	}
}

// answer returns what a query asks for.
func (t *Tree) answer(q adapters.Query) (*adapters.Snapshot, error) {
	s := &adapters.Snapshot{URL: t.URL, Title: t.Title, Document: t.Document, Viewport: t.Size, Partial: t.Partial}
	switch {
	case q.Header:
		return s, nil
	case q.Find != nil:
		return s, t.search(s, *q.Find)
	case t.Blind != "":
		s.Nodes = []adapters.Node{{Role: "note", Text: t.Blind}}
		return s, nil
	}
	from, to, depth := 0, len(t.Items), 0
	if ref := max(q.Root, q.From); ref > 0 {
		if from = t.index(ref); from < 0 {
			return nil, adapters.ErrStale
		}
		if q.Root > 0 {
			to, depth = t.end(from), t.Items[from].Depth
		}
	}
	for i := from; i < to; i++ {
		it := t.Items[i]
		if it.Hidden || it.Unlisted {
			continue
		}
		if count, end := t.unseen(i); count >= leastFold && !q.Unfolded && i > from {
			it.Node, i = adapters.Node{Ref: it.Ref, Depth: it.Depth, Role: adapters.RoleFold, Folded: count}, end-1
		}
		if q.Limit > 0 && len(s.Nodes) >= q.Limit {
			s.Next = it.Ref
			break
		}
		it.Depth -= depth
		s.Nodes = append(s.Nodes, it.Node)
	}
	return s, nil
}

// unseen counts the siblings from an item on that are of its role and out of view, and returns the index after them.
func (t *Tree) unseen(i int) (count, end int) {
	for end = i; end < len(t.Items) && t.Size.W > 0; end, count = t.end(end), count+1 {
		if it := t.Items[end]; it.Depth != t.Items[i].Depth || it.Role != t.Items[i].Role || it.Box.Intersect(it.View).W > 0 {
			break
		}
	}
	return count, end
}

// search returns all that may match, since what a name matches is decided above the adapters.
func (t *Tree) search(s *adapters.Snapshot, f adapters.Find) (err error) {
	// Nothing found must never pass for "it is not there".
	if t.Blind != "" && !f.Focused {
		return errors.New(t.Blind)
	}
	var selected []string
	if f.CSS != "" && t.Select != nil {
		if selected, err = t.Select(f.CSS); err != nil {
			return err
		}
	} else if f.CSS != "" && !strings.Contains(f.CSS, ":nth(") {
		return fmt.Errorf("this target has no CSS; use a role, a name, testid= or a ref in place of %s", textfmt.Quote(textfmt.Clip(f.CSS, 60)))
	}
	for i, it := range t.Items {
		switch {
		case it.Unlisted && f.Ref == 0 && f.CSS+f.TestID == "" && (!it.Prose || !f.Prose):
		case f.Ref != 0 && it.Ref != f.Ref, f.Focused && !it.Focused, f.Within != 0 && !slices.Contains(it.Path, f.Within),
			f.TestID != "" && it.TestID != f.TestID, f.Roles != nil && !slices.Contains(f.Roles, it.Role),
			f.CSS != "" && it.Selector != f.CSS && !slices.Contains(selected, it.Key), f.At != nil && !it.Box.Intersect(it.View).Contains(*f.At):
		default:
			s.Nodes = append(s.Nodes, t.Described(i))
		}
	}
	if f.At != nil || f.Focused {
		s.Nodes = s.Nodes[max(0, len(s.Nodes)-1):]
	}
	return nil
}

// Described returns an item's node with its identity, and for a container, with the text that it holds.
func (t *Tree) Described(i int) adapters.Node {
	it := t.Items[i]
	it.Identity = &adapters.Identity{Tag: it.Role, Label: cmp.Or(it.Name, it.Text), Path: it.Selector}
	if it.TestID != "" {
		it.Identity.Attributes = map[string]string{"id": it.TestID}
	}
	if it.Text == "" && !it.Editable && (!it.Control || it.Name == "") {
		it.Text = Words(t.Items[i+1 : t.end(i)])
	}
	return it.Node
}

// Operable says why an item cannot take an action now, if it cannot.
func (it *Item) Operable() error {
	switch {
	case it.Hidden:
		return &adapters.NotReadyError{Why: "it is hidden"}
	case it.Disabled:
		return &adapters.NotReadyError{Why: "it is disabled"}
	case it.Inert:
		return &adapters.BlockedError{Cover: "a dialog or a menu", Deliberate: true}
	}
	return nil
}

// Words joins what items show, as the text of one that holds them.
func Words(items []Item) string {
	var words []string
	for _, it := range items[:min(len(items), 200)] {
		if text := cmp.Or(it.Text, it.Name); !it.Hidden && !it.Unlisted && text != "" {
			words = append(words, text)
		}
	}
	return strings.Join(words, " ")
}

// ReadBack returns what became of text that was typed into a field. A password field shows only its length, if that.
func ReadBack(before Item, after *Tree, text string) *adapters.Field {
	now, err := after.Find(before.Ref)
	if err != nil || before.Secret && now.Value == "" && text != "" {
		return nil
	}
	field := &adapters.Field{Before: before.Value, After: now.Value, Restricted: before.Role == "spinbutton"}
	if before.Secret && utf8.RuneCountInString(now.Value) == utf8.RuneCountInString(text) {
		field.After = text
	}
	return field
}
