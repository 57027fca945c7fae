package adapters

import "strings"

// Query says what a snapshot should hold. The zero value asks for the tree around the viewport.
type Query struct {
	// Find, if set, asks for candidates for a locator instead of a tree.
	Find *Find `json:"find,omitempty"`
	// Header asks for the title and address alone.
	Header bool `json:"header,omitempty"`
	// Root limits the tree to what is inside one node.
	Root int `json:"root,omitempty"`
	// Unfolded asks for nodes in order wherever they are, beginning at From if that is set.
	Unfolded bool `json:"unfolded,omitempty"`
	From     int  `json:"from,omitempty"`
	// Limit bounds the number of nodes. Exact matches of Find.Text do not count against it.
	Limit int `json:"limit,omitempty"`
	// Contrast asks for the contrast of each text.
	Contrast bool `json:"contrast,omitempty"`
	// Identities asks for the identity of each of the first nodes.
	Identities bool `json:"identities,omitempty"`
}

// Find narrows a search. Ref, CSS, At and Focused must be answered exactly. The others only spare an adapter work: it
// may return more than they describe, hidden nodes included, but never less.
type Find struct {
	Ref     int    `json:"ref,omitempty"`
	CSS     string `json:"css,omitempty"`
	At      *Point `json:"at,omitempty"`
	Focused bool   `json:"focused,omitempty"`

	TestID string   `json:"testId,omitempty"`
	Roles  []string `json:"roles,omitempty"`
	// Text is part of a name, text, placeholder or value, in any case.
	Text string `json:"text,omitempty"`
	// Within limits the search to what is inside one entry of a node's Path.
	Within int `json:"within,omitempty"`
	// Prose says that Text is looked for as words on the page, which may span elements.
	Prose bool `json:"-"`
}

// Snapshot is the UI at one moment.
type Snapshot struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Document changes when the window gets a new page, whose refs are all new.
	Document string `json:"-"`
	// Viewport has the scroll position as its corner.
	Viewport Rect `json:"viewport"`
	// Nodes are in reading order.
	Nodes []Node `json:"nodes"`
	// Next is the first node that Limit left out, or 0.
	Next int `json:"next"`
	// Partial, if set, says why what is missing from the nodes may still be in the app.
	Partial string `json:"-"`
	// Dialog is set while a native dialog hides the UI. There are no nodes then.
	Dialog *Dialog `json:"-"`
}

// Roles that are ours rather than ARIA's.
const (
	RoleText = "text"
	// RoleFold stands for Folded siblings that were left out. Its Ref is that of the first.
	RoleFold = "fold"
)

// Node is an element or a run of text.
type Node struct {
	// Ref is unique in the run, and stays the same while the element lives.
	Ref   int    `json:"ref"`
	Depth int    `json:"depth"`
	Role  string `json:"role"`
	Name  string `json:"name"`
	// Text is what the node shows, where that is not its name.
	Text        string `json:"text"`
	Value       string `json:"value"`
	Placeholder string `json:"placeholder"`
	TestID      string `json:"testId"`
	// Type is the kind of field, such as "email" or "file".
	Type    string   `json:"type"`
	Href    string   `json:"href"`
	Level   int      `json:"level"`
	Options []string `json:"options"`
	Box     Rect     `json:"box"`
	Folded  int      `json:"folded"`
	// Contrast is 0 unless it was asked for and could be worked out.
	Contrast float64 `json:"contrast"`

	// Control marks what a user can operate, and Editable what takes text.
	Control  bool `json:"control"`
	Editable bool `json:"editable"`
	// Grip marks what is there to be dragged.
	Grip bool `json:"grip,omitempty"`
	// Secret marks a field whose Value must never be shown.
	Secret bool `json:"secret"`
	Hidden bool `json:"hidden"`
	// Doubt, if set, says why one that is not Hidden may not show either.
	Doubt string `json:"-"`
	// Inert marks what is behind a modal dialog.
	Inert      bool `json:"inert"`
	Scrollable bool `json:"scrollable"`
	Disabled   bool `json:"disabled"`
	ReadOnly   bool `json:"readOnly"`
	Required   bool `json:"required"`
	Invalid    bool `json:"invalid"`
	Focused    bool `json:"focused"`
	Selected   bool `json:"selected"`
	// Checked, Pressed and Expanded are "true", "false", "mixed", or "" where they do not apply.
	Checked  string `json:"checked"`
	Pressed  string `json:"pressed"`
	Expanded string `json:"expanded"`

	// The rest can be relied on only in the results of a Find.

	// Path lists the containers that hold the node, outermost first.
	Path     []int  `json:"path"`
	Selector string `json:"selector"`
	// Offset is where the node would be if nothing were scrolled. It is set where a Find names its Ref.
	Offset Point `json:"offset,omitzero"`
	// Chosen holds the choices that a list shows, and Multiple marks an option of a list that takes several.
	Chosen   []string `json:"chosen,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
	// Identity is set where there are only a few results.
	Identity *Identity `json:"identity"`
	// Faded marks one that is drawn at about half strength or less, as a disabled control is.
	Faded bool `json:"faded"`
	// Dangling marks a link to a part of its own page that is not there.
	Dangling bool `json:"dangling"`
	// Origin is that of the document that holds the node.
	Origin string `json:"-"`
}

// OriginOf returns a node's Origin, from the address of its document.
func OriginOf(address string) string {
	parts := strings.SplitN(address, "/", 4)
	return strings.Join(parts[:min(3, len(parts))], "/")
}
