package desktop

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/uidebug/uidebug/adapters"
)

const (
	maxChildren = 600
	maxNodes    = 6000
	maxDepth    = 60
	maxText     = 20000
)

// AT-SPI's states, by their bit.
const (
	stateChecked       = 4
	stateEditable      = 7
	stateExpandable    = 9
	stateExpanded      = 10
	stateFocused       = 12
	stateModal         = 16
	statePressed       = 20
	stateSelected      = 23
	stateSensitive     = 24
	stateShowing       = 25
	stateVisible       = 30
	stateIndeterminate = 32
	stateRequired      = 33
	stateInvalid       = 36
)

// Roles of our own, for what has no place in the tree or gets its role later.
const (
	roleBox     = "box"
	roleSkipped = "skipped"
	roleWindow  = "window"
	rolePopup   = "popup"
)

// roles maps AT-SPI's numbers, which unlike its names are the same in every toolkit. Any other is a box.
var roles = map[uint32]string{
	2: "alertdialog", 3: "progressbar", 6: "img", 7: "checkbox", 8: "menuitemcheckbox", 9: "dialog", 10: "columnheader", 11: "combobox",
	16: "dialog", 19: "dialog", 22: "dialog", 23: roleWindow, 26: "img", 27: "img", 29: adapters.RoleText, 31: "list", 32: "listitem",
	33: "menu", 34: "menubar", 35: "menuitem", 37: "tab", 38: "tablist", 40: "textbox", 41: "menu", 42: "progressbar", 43: "button",
	44: "radio", 45: "menuitemradio", 48: roleSkipped, 49: "scrollable", 50: roleSkipped, 51: "slider", 52: "spinbutton", 54: "status",
	55: "table", 56: "cell", 57: "columnheader", 58: "rowheader", 60: "textbox", 61: "textbox", 62: "button", 63: "toolbar",
	64: roleSkipped, 65: "tree", 66: "table", 69: rolePopup, 73: adapters.RoleText, 79: "textbox", 83: "heading", 88: "link", 90: "row",
	91: "treeitem", 98: "listbox", 101: "alert", 102: "alert", 103: "meter", 116: adapters.RoleText, 129: "button", 130: "switch",
}

// Numbers of the roles that share one of ours.
const (
	numberFileChooser = 19
	numberPassword    = 40
	numberToggle      = 62
)

// labelledBy is the number of the relation that names a field.
const labelledBy = 2

// kind is what does not change about an accessible.
type kind struct {
	number uint32
	role   string
	// id is the name that the app's code knows it by, and label what names it if it has no name of its own.
	id, placeholder string
	label           *object
}

// accessible is one node as the app gave it.
type accessible struct {
	object
	kind
	states      uint64
	name, value string
	box         adapters.Rect
	children    []*accessible
}

func (a *accessible) is(state int) bool { return a.states&(1<<state) != 0 }

// walk is one reading of one app's tree. Its calls overlap, since each waits for a trip through the bus.
type walk struct {
	*bus
	owner
	ctx context.Context
	// extents is the kind of coordinates that are asked for.
	extents uint32
	slots   chan struct{}
	count   atomic.Int32
	// cut is set once a limit has left something out.
	cut atomic.Bool
}

// children reads what is in an accessible. scrolled is set inside a scroll area, where what is out of view is kept.
func (w *walk) children(parent *accessible, depth int, scrolled bool) {
	var all []object
	w.slots <- struct{}{}
	err := w.call(w.ctx, parent.object, "Accessible.GetChildren").Store(&all)
	if len(all) > maxChildren || errors.Is(err, context.DeadlineExceeded) || depth > maxDepth || w.count.Load() > maxNodes {
		w.cut.Store(true)
	}
	if <-w.slots; err != nil || depth > maxDepth {
		return
	}
	parent.children = make([]*accessible, min(len(all), maxChildren))
	var siblings sync.WaitGroup
	for i := range parent.children {
		siblings.Go(func() {
			w.slots <- struct{}{}
			child := w.read(all[i], scrolled)
			if <-w.slots; child != nil && child.holdsMore() {
				w.children(child, depth+1, scrolled && child.role != "combobox" && child.role != "menu" || child.role == "scrollable")
			}
			parent.children[i] = child
		})
	}
	siblings.Wait()
	parent.children = slices.DeleteFunc(parent.children, func(a *accessible) bool { return a == nil })
}

var leaves = []string{adapters.RoleText, "img", "textbox", "slider", "progressbar", "meter", "spinbutton", "columnheader"}

func (a *accessible) holdsMore() bool {
	switch a.role {
	case "tab":
		return a.is(stateSelected) || a.name == ""
	case "button", "checkbox", "radio":
		return a.name == "" || a.is(stateExpanded) || a.is(stateChecked) && a.role == "button" || a.is(statePressed)
	}
	return !slices.Contains(leaves, a.role)
}

// read returns one accessible, or nil if it is not shown.
func (w *walk) read(o object, scrolled bool) *accessible {
	var states []uint32
	if w.count.Load() > maxNodes || w.call(w.ctx, o, "Accessible.GetState").Store(&states) != nil || len(states) < 2 {
		return nil
	}
	a := &accessible{object: o, states: uint64(states[0]) | uint64(states[1])<<32}
	if !a.is(stateVisible) || !a.is(stateShowing) && !w.gtk4 && !scrolled {
		return nil
	}
	if a.kind = w.kindOf(o); a.role == roleSkipped {
		return nil
	}
	w.count.Add(1)
	if a.role != roleBox || a.id != "" || w.gtk4 || w.qt {
		a.box = w.boxOf(o)
	}
	if a.role != roleBox {
		a.name = w.nameOf(a)
	}
	switch a.role {
	case "textbox", "spinbutton":
		// GTK 4 gives nothing for an end of -1.
		if count := property[int32](w.ctx, w.bus, o, "Text", "CharacterCount"); count > 0 {
			_ = w.call(w.ctx, o, "Text.GetText", int32(0), min(count, maxText)).Store(&a.value)
		} else if a.role == "spinbutton" {
			a.value = w.numberOf(o)
		}
	case "combobox":
		var chosen object
		if w.call(w.ctx, o, "Selection.GetSelectedChild", int32(0)).Store(&chosen) == nil && chosen.Owner != "" {
			a.value = property[string](w.ctx, w.bus, chosen, "Accessible", "Name")
		}
	case "slider", "meter":
		a.value = w.numberOf(o)
	}
	return a
}

func (w *walk) numberOf(o object) string {
	return strconv.FormatFloat(property[float64](w.ctx, w.bus, o, "Value", "CurrentValue"), 'g', 6, 64)
}

func (w *walk) boxOf(o object) adapters.Rect {
	var box struct{ X, Y, W, H int32 }
	_ = w.call(w.ctx, o, "Component.GetExtents", w.extents).Store(&box)
	return adapters.Rect{X: float64(box.X), Y: float64(box.Y), W: float64(box.W), H: float64(box.H)}
}

func (w *walk) nameOf(a *accessible) string {
	var name string
	if a.label != nil {
		name = property[string](w.ctx, w.bus, *a.label, "Accessible", "Name")
	}
	if name == "" {
		name = property[string](w.ctx, w.bus, a.object, "Accessible", "Name")
	}
	// GTK 4.8 gives a widget's type for a name that it lacks, and leaves in the mark of a shortcut's letter.
	if w.gtk4 && (typeName.MatchString(name) || a.role == "tab" && name == "Tab") {
		name = ""
	} else if w.gtk4 && a.role != adapters.RoleText && strings.Count(name, "_") == 1 {
		name = strings.Replace(name, "_", "", 1)
	}
	if name == "" && slices.Contains(controls, a.role) {
		name = property[string](w.ctx, w.bus, a.object, "Accessible", "Description")
	}
	return strings.TrimSpace(name)
}

func (w *walk) isText(o object) bool {
	var number uint32
	return w.call(w.ctx, o, "Accessible.GetRole").Store(&number) == nil && roles[number] == adapters.RoleText
}

func (w *walk) kindOf(o object) kind {
	w.mu.Lock()
	k, known := w.kinds[o]
	w.mu.Unlock()
	if known && !w.qt || w.call(w.ctx, o, "Accessible.GetRole").Store(&k.number) != nil {
		return k
	}
	k = kind{number: k.number, role: cmp.Or(roles[k.number], roleBox)}
	if k.role != "cell" && k.role != roleSkipped {
		k.id = property[string](w.ctx, w.bus, o, "Accessible", "AccessibleId")
	}
	if slices.Contains([]string{"textbox", "combobox", "spinbutton", "slider", "switch"}, k.role) {
		var attributes map[string]string
		var relations []struct {
			Kind    uint32
			Targets []object
		}
		_ = w.call(w.ctx, o, "Accessible.GetAttributes").Store(&attributes)
		_ = w.call(w.ctx, o, "Accessible.GetRelationSet").Store(&relations)
		for _, r := range relations {
			// Qt also counts the group around a field as its label.
			if r.Kind == labelledBy && len(r.Targets) > 0 && r.Targets[0] != o && w.isText(r.Targets[0]) {
				k.label = &r.Targets[0]
			}
		}
		k.placeholder = attributes["placeholder-text"]
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.kinds) > 10*maxNodes {
		clear(w.kinds)
	}
	if w.ctx.Err() == nil {
		w.kinds[o] = k
	}
	return k
}
