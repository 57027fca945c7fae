package android

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// view is a node of uiautomator's dump. Only newer versions of Android give Hint.
type view struct {
	Text          string  `xml:"text,attr"`
	ID            string  `xml:"resource-id,attr"`
	Class         string  `xml:"class,attr"`
	Package       string  `xml:"package,attr"`
	Description   string  `xml:"content-desc,attr"`
	Hint          *string `xml:"hint,attr"`
	Bounds        string  `xml:"bounds,attr"`
	Checkable     bool    `xml:"checkable,attr"`
	Checked       bool    `xml:"checked,attr"`
	Clickable     bool    `xml:"clickable,attr"`
	LongClickable bool    `xml:"long-clickable,attr"`
	Enabled       bool    `xml:"enabled,attr"`
	Focused       bool    `xml:"focused,attr"`
	Scrollable    bool    `xml:"scrollable,attr"`
	Password      bool    `xml:"password,attr"`
	Selected      bool    `xml:"selected,attr"`
	Children      []*view `xml:"node"`
}

func parseDump(document string) (root *view, rotation int, err error) {
	var hierarchy struct {
		XMLName  xml.Name `xml:"hierarchy"`
		Rotation int      `xml:"rotation,attr"`
		Roots    []*view  `xml:"node"`
	}
	if err := xml.Unmarshal([]byte(document), &hierarchy); err != nil || len(hierarchy.Roots) == 0 {
		return nil, 0, cmp.Or(err, errors.New("it is empty"))
	}
	return hierarchy.Roots[0], hierarchy.Rotation, nil
}

// roles go by the end of a class's name. Compose and Flutter report the same classes as views do.
var roles = [][2]string{
	{"EditText", "textbox"}, {"AutoCompleteTextView", "textbox"}, {"RadioButton", "radio"}, {"ToggleButton", "switch"}, {"Switch", "switch"},
	{"SwitchCompat", "switch"}, {"CheckBox", "checkbox"}, {"Button", "button"}, {"Spinner", "combobox"}, {"SeekBar", "slider"},
	{"ProgressBar", "progressbar"}, {"ImageView", "img"}, {"ListView", "list"}, {"GridView", "list"}, {"RecyclerView", "list"}, {"$Tab", "tab"},
}

func (v *view) role() string {
	if i := slices.IndexFunc(roles, func(r [2]string) bool { return strings.HasSuffix(v.Class, r[0]) }); i >= 0 {
		return roles[i][1]
	}
	return ""
}

func (v *view) label() string {
	if v.role() == "textbox" {
		return v.Description
	}
	return strings.TrimSpace(cmp.Or(v.Text, v.Description))
}

func (v *view) operable() bool {
	return v.Clickable && v.role() != "list" || v.Checkable || v.role() == "textbox" || v.role() == "slider" || v.LongClickable && v.role() != "list"
}

// find returns the first view, of this one and those in it, that passes a test.
func (v *view) find(test func(*view) bool) *view {
	if test(v) {
		return v
	}
	for _, child := range v.Children {
		if found := child.find(test); found != nil {
			return found
		}
	}
	return nil
}

// inner returns the labels in a control that are not those of another control, and a role that one of them gives it.
// In Compose the view that takes the tap has neither.
func (v *view) inner() (words []string, role string) {
	for _, child := range v.Children {
		if child.operable() || child.Scrollable {
			continue
		}
		more, deeper := child.inner()
		if words = append(words, child.label()); child.role() != "img" && child.role() != "progressbar" {
			role = cmp.Or(role, child.role())
		}
		words, role = append(words, more...), cmp.Or(role, deeper)
	}
	return slices.DeleteFunc(words, func(w string) bool { return w == "" }), role
}

// builder makes a tree from a dump.
type builder struct {
	*flat.Tree
	app   string
	scale float64
	hints map[string]string
	// keys counts the uses of each key.
	keys     map[string]int
	confirms bool
}

// spot is where in the tree a view is.
type spot struct {
	depth int
	key   string
	// row is set on the rows of a list that takes their taps for them, and named inside a control that has taken its labels.
	row, named bool
	// edges are where the scrolling areas around it end.
	edges []edge
}

func (b *builder) box(v *view) adapters.Rect {
	var left, top, right, bottom int
	_, _ = fmt.Sscanf(v.Bounds, "[%d,%d][%d,%d]", &left, &top, &right, &bottom)
	return adapters.Rect{X: float64(left) / b.scale, Y: float64(top) / b.scale, W: float64(right-left) / b.scale, H: float64(bottom-top) / b.scale}
}

func (b *builder) build(root *view) {
	b.keys = map[string]int{}
	b.confirms = root.find(func(v *view) bool { return v.ID == "android:id/button1" }) != nil
	window := flat.Item{Key: root.Package, Class: root.Class, View: b.Size, Foreign: root.Package != b.app}
	if window.Role, window.Name, window.Box = "application", root.Package, b.box(root); window.Box.H < b.Size.H*0.8 || window.Box.W < b.Size.W*0.95 {
		window.Role, window.Key = "dialog", root.Package+" dialog"
	}
	b.Items = []flat.Item{window}
	if b.add(root, spot{depth: 1, key: window.Key}); !slices.ContainsFunc(b.Items[1:], func(it flat.Item) bool { return !it.Unlisted }) {
		b.Items, b.Blind = nil, "this screen has nothing in its accessibility tree, so nothing on it can be found or checked by name; "+
			"ask look where something is, and act with at=X,Y"
	}
}

func (b *builder) add(v *view, at spot) {
	it := flat.Item{Class: v.Class, View: b.Size, Confirms: b.confirms, Foreign: v.Package != b.app, Node: adapters.Node{
		Depth: at.depth, Role: v.role(), Name: v.label(), TestID: v.ID[strings.LastIndex(v.ID, "/")+1:], Box: b.box(v),
		Control: v.operable() || at.row, Scrollable: v.Scrollable, Focused: v.Focused, Selected: v.Selected,
	}}
	if it.Box.W <= 0 || it.Box.H <= 0 {
		return
	}
	it.Cut = slices.ContainsFunc(at.edges, func(e edge) bool { return e.touches(it.Box) })
	// A view has no identity. A control is known by its name, so that a ref never passes to the one that takes its place.
	describe(&it, v, at.row)
	key := at.key + "/" + v.Class + "#" + v.ID
	if it.Control && !it.Editable {
		key += " " + it.Name
	}
	b.keys[key]++
	if it.Key = textfmt.Digest(key) + textfmt.Digest(key+strconv.Itoa(b.keys[key])); it.Editable && v.Hint == nil && it.Name == "" && !it.Secret {
		// An empty field gives its hint as its text.
		b.hints[it.Key] = cmp.Or(b.hints[it.Key], it.Value)
		it.Placeholder = b.hints[it.Key]
	}
	inner := spot{depth: at.depth, key: it.Key, named: at.named && !v.Scrollable || it.Control, edges: slices.Concat(at.edges, b.edges(v))}
	first, listed := len(b.Items), it.Control || it.Scrollable || !at.named && (it.Name+it.Text != "" || it.Role == "list" || it.Role == "progressbar")
	if listed {
		b.Items = append(b.Items, it)
		inner.depth++
	}
	inner.row = strings.HasSuffix(v.Class, "ListView") || strings.HasSuffix(v.Class, "GridView")
	for _, child := range v.Children {
		// A list uses its rows again as it scrolls.
		if first := child.find(func(c *view) bool { return c.label() != "" || c.role() == "textbox" }); v.Scrollable && len(v.Children) > 1 && first != nil {
			inner.key = it.Key + first.label()
		} else {
			inner.key = it.Key
		}
		b.add(child, inner)
	}
	if !listed && it.TestID != "" {
		it.Unlisted, it.Text = true, cmp.Or(it.Text, flat.Words(b.Items[first:]))
		b.Items = append(b.Items, it)
	}
}

// describe gives an item the role, name and states that the same thing has on the web.
func describe(it *flat.Item, v *view, row bool) {
	if !it.Control {
		if it.Scrollable {
			it.Role = cmp.Or(it.Role, "scrollable")
		} else if it.Role == "" {
			it.Role, it.Name, it.Text = adapters.RoleText, "", it.Name
		}
		return
	}
	words, role := v.inner()
	switch text := strings.Join(words, " "); {
	case it.Role == "combobox":
		it.Value = text
	case it.Name == "":
		it.Name = text
	default:
		it.Text = text
	}
	switch it.Disabled = !v.Enabled; {
	case it.Role == "textbox":
		if it.Editable, it.Secret, it.Value = true, v.Password, v.Text; v.Hint != nil {
			if it.Placeholder = *v.Hint; v.Text == *v.Hint {
				it.Value = ""
			}
		}
	case row && it.Role == "":
		it.Role, it.Selected = "option", v.Checked || v.Selected
	case v.Checkable:
		it.Role, it.Checked = cmp.Or(it.Role, role, "checkbox"), strconv.FormatBool(v.Checked)
	case it.Role == "" && !v.Clickable:
		it.Role = "clickable"
	case it.Role == "" || it.Role == "img":
		it.Role = cmp.Or(role, "button")
	}
}
