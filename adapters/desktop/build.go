package desktop

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
)

// builder makes one tree from what the toolkits give.
type builder struct {
	*flat.Tree
	surfaces []surface
	windows  []window
	seen     map[object]bool
	owner
	wayland bool
	// unplaced holds, by key, what is in a menu whose place nobody tells.
	unplaced map[string]object
	// modal is the dialog that has the input, and menus the items of the menus that are open.
	modal *window
	menus []int
}

// spot is where in the tree, and on the screen, an accessible is.
type spot struct {
	depth    int
	offset   adapters.Point
	view     adapters.Rect
	confirms bool
	// holder is the role of the nearest container that is in the tree, and height is that container's.
	holder   string
	height   float64
	unplaced bool
}

func (b *builder) blind() {
	b.Blind, b.Items, b.windows, b.modal = noTree, nil, nil, nil
	for _, s := range b.surfaces {
		if !s.popup {
			b.windows = append(b.windows, window{key: strconv.Itoa(s.id), title: s.title, surface: s})
		}
	}
}

func (b *builder) addApp(root *accessible, o owner) {
	b.owner = o
	var last adapters.Point
	for _, top := range root.children {
		at := spot{view: b.Size, offset: last, confirms: top.role == "alertdialog" || top.number == numberFileChooser}
		if top.role == rolePopup || top.role == "menu" || top.role == "list" {
			b.add(top, at)
			continue
		}
		s, shown := b.surfaceOf(top)
		if !shown {
			continue
		}
		if b.wayland || o.gtk4 {
			at.offset = offsetOf(top, s.box)
		}
		w := window{key: top.key(), title: cmp.Or(top.name, s.title), surface: s, first: len(b.Items)}
		if last, top.name = at.offset, w.title; top.role == roleBox {
			top.role = roleWindow
		}
		b.add(top, at)
		w.end = len(b.Items)
		if b.windows = append(b.windows, w); top.is(stateModal) {
			b.modal = &w
		}
	}
}

// surfaceOf takes the surface that is most like a window of the tree.
func (b *builder) surfaceOf(top *accessible) (surface, bool) {
	best, least := -1, 0.0
	for i, s := range b.surfaces {
		distance := max(s.box.W-top.box.W, top.box.W-s.box.W) + max(s.box.H-top.box.H, top.box.H-s.box.H)
		if s.title != top.name {
			distance += 200
		}
		taken := slices.ContainsFunc(b.windows, func(w window) bool { return w.surface.id == s.id })
		if !s.popup && !taken && (best < 0 || distance < least) {
			best, least = i, distance
		}
	}
	if best < 0 {
		return surface{}, false
	}
	return b.surfaces[best], true
}

// offsetOf places a window whose extents are relative to itself. GTK 4's leave out the border that its surface has, and
// GTK 3's take in a shadow that a Wayland surface leaves out, which is a little deeper below than above.
func offsetOf(top *accessible, on adapters.Rect) adapters.Point {
	side, above := (on.W-top.box.W)/2, (on.H-top.box.H)/2
	if side < -10 && above < -10 {
		above += 3
	}
	return adapters.Point{X: on.X + side - top.box.X, Y: on.Y + above - top.box.Y}
}

// float places what is on a surface of its own. GTK 4 gives its extents as if it were at its parent's corner, and so
// does GTK 3 for a menu on Wayland, where the surface's place is not to be had either.
func (b *builder) float(a *accessible, at spot) spot {
	opens := at.holder == "button" || at.holder == "combobox"
	if popover := b.gtk4 && (a.role == "menu" || opens && a.box.H > at.height+20); !popover {
		at.unplaced = at.unplaced || b.wayland && !b.qt && !b.gtk4 && strings.HasPrefix(at.holder, "menu") && at.holder != "menubar" && a.role != adapters.RoleText
		return at
	}
	at.unplaced, at.view, at.height = true, b.Size, a.box.H
	least := 150.0
	for _, s := range b.surfaces {
		if distance := math.Abs(s.box.W-a.box.W) + math.Abs(s.box.H-a.box.H); s.popup && distance < least {
			on, from := s.box.Centre(), a.box.Centre()
			at.offset, at.unplaced, least = adapters.Point{X: on.X - from.X, Y: on.Y - from.Y}, false, distance
		}
	}
	return at
}

func (b *builder) add(a *accessible, at spot) {
	at = b.float(a, at)
	it := flat.Item{Key: a.key() + a.role, Class: a.role, View: at.view, Confirms: at.confirms, Node: adapters.Node{
		Depth: at.depth, Role: a.role, Name: a.name, Value: a.value, Placeholder: a.placeholder, TestID: a.id, Box: a.box,
		Focused: a.is(stateFocused), Selected: a.is(stateSelected), Required: a.is(stateRequired), Invalid: a.is(stateInvalid),
	}}
	it.Box.X, it.Box.Y = it.Box.X+at.offset.X, it.Box.Y+at.offset.Y
	if b.seen[a.object] || !b.shows(a, it) {
		return
	}
	b.seen[a.object] = true
	if describe(&it, a, at.holder); at.unplaced {
		it.Box, b.unplaced[it.Key] = adapters.Rect{}, a.object
	}
	// Qt has no role for a scroll area, but it cuts each widget off at the edge of its parent.
	if b.qt && it.Role == roleBox && slices.ContainsFunc(a.children, func(c *accessible) bool { return c.role == roleBox && c.box.H > a.box.H+4 }) {
		it.Role, it.Scrollable = "scrollable", true
	}
	it.Scrollable = it.Scrollable || b.qt && (a.role == "list" || a.role == "table" || a.role == "tree")
	switch inner := at; {
	case it.Role == "menu" || it.Role == "listbox" && at.holder == "combobox" || a.role == rolePopup:
		inner.view = b.Size
		b.addOpenMenu(it, a, inner)
	case it.Role == roleBox || a.role == roleWindow && at.depth > 0:
		first := len(b.Items)
		if b.addAll(a.children, inner); it.TestID != "" {
			it.Role, it.Unlisted, it.Text = "group", true, flat.Words(b.Items[first:])
			b.Items = append(b.Items, it)
		}
	case it.Role == "button" && it.Name == "Close" && a.number != numberToggle && it.Box.Y < at.view.Y+60 && at.depth == 1:
		it.Foreign = true
		b.Items = append(b.Items, it)
	case it.Name+it.Text == "" && (it.Role == "img" || it.Role == adapters.RoleText):
	default:
		b.addWithChildren(it, a, inner)
	}
}

// shows reports whether a user could see an accessible, if need be by scrolling.
func (b *builder) shows(a *accessible, it flat.Item) bool {
	switch {
	case b.gtk4:
		return a.box.W > 0 && a.box.H > 0 || a.role == roleBox && len(a.children) > 0 && a.box == adapters.Rect{}
	case b.qt && a.role == "list" && a.box.W == 0:
		return false
	case a.is(stateShowing) || a.role == roleBox:
		return true
	}
	return it.Box.Intersect(it.View).W == 0 && (a.box.W > 1 || a.role == "cell")
}

func (b *builder) addAll(all []*accessible, at spot) {
	for _, child := range all {
		b.add(child, at)
	}
}

func (b *builder) addOpenMenu(it flat.Item, a *accessible, inner spot) {
	if a.role == rolePopup {
		b.addAll(a.children, inner)
		return
	}
	first := len(b.Items)
	if b.addWithChildren(it, a, inner); len(b.Items) == first+1 {
		b.Items = b.Items[:first]
	}
}

func (b *builder) addWithChildren(it flat.Item, a *accessible, inner spot) {
	switch inner.depth, inner.holder, inner.height = inner.depth+1, it.Role, a.box.H; {
	case it.Scrollable, it.Depth == 0 && it.Role != "menu":
		inner.view = inner.view.Intersect(it.Box)
	case it.Role == "menuitem" || it.Role == "combobox":
		inner.view = b.Size
	}
	first := len(b.Items)
	b.Items = append(b.Items, it)
	// A page is beside its tab, and not a part of it.
	if it.Role == "tab" && it.Name != "" {
		inner.depth--
	}
	b.addAll(a.children, inner)
	b.absorb(first)
	for i := first + 1; i < len(b.Items) && (it.Role == "menu" || it.Role == "menuitem" || it.Role == "combobox"); i++ {
		if strings.HasPrefix(b.Items[i].Role, "menuitem") || b.Items[i].Role == "option" {
			b.menus = append(b.menus, i)
		}
	}
	// A field with no name is known to its user by the label before it.
	if before := b.Items[max(0, first-1)]; it.Editable && it.Name+it.Placeholder == "" && before.Role == adapters.RoleText && before.Depth == it.Depth {
		b.Items[first].Placeholder = before.Text
	}
}

// absorb names a control by the labels in it, which then need no lines of their own.
func (b *builder) absorb(first int) {
	it := &b.Items[first]
	if !it.Control {
		return
	}
	end := first + 1
	var words []string
	for ; end < len(b.Items) && !b.Items[end].Control && b.Items[end].Depth > it.Depth && (b.Items[end].Role == adapters.RoleText || b.Items[end].Role == "img"); end++ {
		words = append(words, b.Items[end].Text+b.Items[end].Name)
	}
	if text := strings.Join(words, " "); it.Role == "combobox" {
		it.Value = cmp.Or(text, it.Value)
	} else if it.Name == "" || len(words) > 0 && it.Name == words[0] {
		it.Name = cmp.Or(it.Name, text)
	} else {
		return
	}
	b.Items = slices.Delete(b.Items, first+1, end)
}

// describe gives an item the role and states that the same thing has on the web.
func describe(it *flat.Item, a *accessible, holder string) {
	on := strconv.FormatBool(a.is(stateChecked) || a.is(statePressed))
	switch {
	case a.role == roleWindow:
		it.Role = "application"
	case a.role == adapters.RoleText:
		it.Name, it.Text = "", it.Name
	// GTK 3 has no item for a menu that opens: the menu stands for both.
	case a.role == "menu" && (holder == "menubar" || holder == "menuitem" || holder == "menu") && a.name != "" && !a.popup():
		it.Role, it.Expanded = "menuitem", strconv.FormatBool(len(a.children) > 0)
	case holder == "combobox" && a.role == "list":
		it.Role = "listbox"
	case holder == "listbox" && a.role == "listitem":
		it.Role = "option"
	case slices.Contains([]string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}, a.role):
		if it.Checked = on; a.is(stateIndeterminate) {
			it.Checked = "mixed"
		}
	case a.number == numberToggle:
		it.Pressed = on
	case a.role == "textbox" || a.role == "spinbutton":
		it.Editable, it.ReadOnly, it.Secret = true, !a.is(stateEditable) && a.role == "textbox", a.number == numberPassword
	case a.is(stateExpandable):
		it.Expanded = strconv.FormatBool(a.is(stateExpanded))
	}
	it.Control, it.Scrollable = slices.Contains(controls, it.Role), it.Role == "scrollable"
	it.Disabled = it.Control && !a.is(stateSensitive)
	it.Foreign = it.Role == "button" && slices.Contains(windowButtons, it.Name)
}

// popup reports whether a menu's box is that of its items, as opposed to that of the entry that opens it.
func (a *accessible) popup() bool {
	return len(a.children) > 0 && a.box.Contains(a.children[0].box.Centre())
}

// markInert marks what cannot be reached while a dialog or a menu has the input.
func (b *builder) markInert() {
	for i := range b.Items {
		it := &b.Items[i]
		inMenu := slices.Contains(b.menus, i) || strings.HasPrefix(it.Role, "menu")
		if len(b.menus) > 0 {
			it.Inert = !inMenu && it.Control
		} else {
			it.Inert = b.modal != nil && (i < b.modal.first || i >= b.modal.end)
		}
	}
}
