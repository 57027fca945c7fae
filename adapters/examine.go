package adapters

import "context"

// Examiner is a target that runs the page checks itself. Those of a target that is read whole run on its tree.
type Examiner interface {
	Examine(ctx context.Context, scope Scope) (*Examination, error)
}

// Surveyor is a target that can list what can be operated on it, and show where a node is.
type Surveyor interface {
	// Controls lists the controls that a user could reach, above the fold or below.
	Controls(ctx context.Context) ([]Control, error)
	// Portrait takes a picture of the viewport with a node in view, and leaves the scroll position as it was.
	Portrait(ctx context.Context, ref int) (*Portrait, error)
}

// Scope says how much to examine.
type Scope struct {
	// LayoutOnly leaves out the rules that do not depend on the viewport's width.
	LayoutOnly  bool `json:"layoutOnly"`
	Breakpoints bool `json:"breakpoints"`
	// Relations adds the flaws that have a Relation. With Pair, nothing is checked but whether that relation holds.
	Relations bool      `json:"relations"`
	Pair      *Relation `json:"pair"`
	// Watch is a node whose flaws, and those of what it holds, are to be marked Watched.
	Watch int `json:"watch"`
	// Patterns holds, by rule, the expression that its check looks for.
	Patterns map[string]string `json:"patterns"`
}

// Examination is what the page checks saw.
type Examination struct {
	Flaws []Flaw
	// Breakpoints are the widths at which the app's own styles change.
	Breakpoints []int
	// Dark is set, with Breakpoints, if the page has a dark scheme.
	Dark bool
	// Dialog tells one modal dialog from another, and is "" if none is open.
	Dialog string
	// AsksLogin is set if a field for a password is shown.
	AsksLogin bool
	// BuildError is what a dev server's overlay says. Nothing is checked while one is up.
	BuildError string
	// Stance is that of the scope's Pair, if both its boxes show and it holds.
	Stance string
	// Small is set if there is so little to check that a slow examination was the machine's doing.
	Small bool
}

// Relation is a box that is not within another, or not apart from it. At one width, that may be a fault or a design.
type Relation struct {
	// Kind is the side of Other that Ref should stay within, or "apart". Other is 0 for the window.
	Kind  string `json:"kind"`
	Ref   int    `json:"ref"`
	Other int    `json:"other"`
	// Words is set if it is the text of Ref that counts.
	Words bool `json:"words"`
	// Depth is by how many pixels it is broken.
	Depth float64 `json:"depth"`
	// Placed is set if the author has moved one of the two from the flow. Stance changes with the styles that place them.
	Placed bool   `json:"placed"`
	Stance string `json:"stance"`
}

// Flaw is one cause of a fault on the screen.
type Flaw struct {
	Rule string
	// Key tells it from others of its rule, in any run.
	Key   string
	Node  Node
	Count int
	// What ends a sentence about Node, and is followed by Other, a text of the app's, if that is set.
	What, Other string
	// Layout marks one that depends on the viewport's width, and Lasting one that is a fault only if it stays.
	Layout, Lasting bool
	// Excuse says why it is no fault. Mild marks one that may well be meant.
	Excuse string
	Mild   bool
	// Sentence is the text around Other. Surplus marks one past the limit for its rule, of which only Node is told.
	Sentence string
	Surplus  bool
	// Ink is set on text whose contrast is, or may be, too low.
	Ink *Ink
	// Relation is set on one that only a comparison of widths can show to be a fault.
	Relation *Relation
	// Suspects are the styles that may cause it.
	Suspects []Suspect
	Watched  bool
	// Place is where content should come when a wait ends, and PlaceContent what it has apart from the wait.
	Place        *Identity
	PlaceContent int
}

// Ink is the colour of a text. Channels run to 255, and alpha to 1.
type Ink struct {
	Color [4]float64
	Needs float64
	// Ratio and Ground are set unless only the pixels can tell what is behind the text.
	Ratio  float64
	Ground *[4]float64
	// Halos is what its shadows lay over the ground, on each side of a letter.
	Halos [][4]float64
}

// Portrait is a JPEG of the viewport, with where a node is in it.
type Portrait struct {
	Frame
	Box Rect
	// Lines are the boxes of the node's own text.
	Lines []Rect
	// Covered is set if something else is drawn over the node.
	Covered bool
}

// Control is a node that can be operated, with what an explorer needs to know of it.
type Control struct {
	Node
	// Kind is the same for look-alikes, such as the buttons of a list's rows.
	Kind string
	// Look changes when the app marks the control as chosen, or stops doing so.
	Look string
	// Address is where a link leads. Elsewhere marks one that opens another window or saves a file.
	Address   string
	Elsewhere bool
	// Shared marks a control in a header, menu or footer, which is the same one on every page.
	Shared bool
	// Unlike marks a control whose words no sibling has, whatever their numbers.
	Unlike bool
	// Heads marks a control in the header of a table's column.
	Heads bool
	// Foreign marks a control of a header, menu or footer that is in another language than its page, as in a choice of languages.
	Foreign bool
	// Confirms marks a control of a dialog that asks whether to go ahead.
	Confirms bool
	// Submits marks a form's submit button, and HasSubmit a control of a form that has one.
	Submits, HasSubmit bool
	// Fields are the refs of the fields that a button may read.
	Fields []int
	// Validated marks a field whose limits the browser enforces when its form is sent.
	Validated bool
	// Keys is NoKeys, "own" if Tab reaches it and only the app's script can work it, or "" where the browser or a neighbour makes it work by keyboard.
	Keys string
	// Rel is a link's relation to its page.
	Rel string
	// Hints are words from its markup, such as its id.
	Hints  string
	Limits Limits
	// Unlisted, on a frame's first control, counts those of its controls that were too many to list.
	Unlisted int
}

// HoverMenu is the Type of what shows more controls while the pointer is over it.
const HoverMenu = "hover"

// NoKeys marks a control that the Tab key does not reach.
const NoKeys = "none"

// AnyWord stands for a word of mixed case.
const AnyWord = "Auditsample"

// Limits are what a field says that it takes.
type Limits struct {
	Min, Max, Pattern string
	// Fits is a word that the pattern takes, if one is known. It is AnyWord if the pattern takes that.
	Fits                 string
	MinLength, MaxLength int
}
