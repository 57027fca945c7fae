package adapters

import "context"

// Inspector is a target that can say why an element cannot be reached, and find one again.
type Inspector interface {
	// Inspect looks at a node without scrolling, focusing or clicking. A ref of 0 means what the pointer is on.
	Inspect(ctx context.Context, ref int) (*Inspection, error)
	// Reacquire finds the element that once had this identity. It returns nil if none is surely the same.
	Reacquire(ctx context.Context, was Identity) (*Reacquired, error)
}

// Explainer is a target that can also say where its elements come from.
type Explainer interface {
	Inspector
	// Listeners lists the event handlers of a node, and then those above it that may serve it.
	Listeners(ctx context.Context, ref int) ([]Listener, error)
	// Declaration returns the style that wins for the first suspect that has an authored one, or nil.
	Declaration(ctx context.Context, suspects []Suspect) (*Declaration, error)
	// Scripts lists the addresses of the scripts that the window has run, and Text returns one of them or a page.
	Scripts() []string
	Text(ctx context.Context, address string) (string, bool)
}

// Identity is what tells an element from all others, in another run and after an edit to the app.
type Identity struct {
	Tag        string            `json:"tag"`
	Attributes map[string]string `json:"attributes,omitempty"`
	// Label is its name, or else its text.
	Label string `json:"label,omitempty"`
	// Path has its place among its like at each level, so that it changes when one of them is removed.
	Path string `json:"path"`
	// Twins counts the elements that read the same, this one included, and Twin is its place among them.
	Twin  int `json:"twin,omitempty"`
	Twins int `json:"twins,omitempty"`
	// Near is a text that tells it from its twins, in the container that is Climb levels up.
	Near  string `json:"near,omitempty"`
	Climb int    `json:"climb,omitempty"`
	// NearFollows is set if that text comes after the element.
	NearFollows bool `json:"nearFollows,omitempty"`
	// Neighbours are the labels of the elements that would take its place if it were removed.
	Neighbours []string `json:"neighbours,omitempty"`
	// Unique is set if no other element has its tag and attributes.
	Unique bool `json:"unique,omitempty"`
	// Unseen marks one that only a screen reader met.
	Unseen bool `json:"unseen,omitempty"`
	// Origin serves only to find its source, and is not stored.
	Origin *Origin `json:"origin,omitempty"`
}

// Origin is what is known of where an element was written.
type Origin struct {
	// Page is the address that its document was loaded from.
	Page string
	// Text is the start of its text, and Parent the id and classes of what holds it.
	Text, Parent string
	// Makers begins with the element, and goes on with the components that rendered it.
	Makers []Maker
}

// Maker is a framework's note of where a tag was written: a stack, a file and line, or only a file.
type Maker struct {
	Stack        string
	File         string
	Line, Column int
	// Outer marks a component above the element.
	Outer bool
}

// Reacquired is an element that has been found again.
type Reacquired struct {
	Node Node
	// Content measures what it shows, in letters. Unseen is set if nobody could see it or its text.
	Content int
	Unseen  bool
	// Beyond is set if it reaches past the side of the window, where no scroller holds it.
	Beyond bool
}

// Suspect is a node's properties that may be the cause of a fault, the likeliest first.
type Suspect struct {
	Ref int
	// Pseudo is "before" or "after" for one of the node's pseudo-elements.
	Pseudo     string
	Properties []string
}

// Declaration is one property in one style rule.
type Declaration struct {
	Selector, Property, Value string
	// Sheet is the text that holds it, at Line and Column, which count from 1. It is "" for a style attribute of Ref.
	// Line is 0 if the browser does not say.
	Sheet        string
	Line, Column int
	Ref          int
	// URL is the sheet's address or, if it is Embedded, that of its page. Module is a dev server's id for it.
	URL, MapURL, Module string
	Embedded            bool
}

// Listener is an event handler.
type Listener struct {
	Type string
	// On names the ancestor that has it, and is "" for the node's own.
	On string
	At Location
}

// Some of the causes for which a pointer cannot reach an element. The others are FOREIGN_OCCLUSION,
// POINTER_EVENTS_NONE, CLIPPED and INERT.
const (
	CauseNone      = "NONE"
	CauseHidden    = "HIDDEN"
	CauseZeroSize  = "ZERO_SIZE"
	CauseOffscreen = "OFFSCREEN"
	CauseDisabled  = "DISABLED"
)

// Inspection is how an element stands on the screen.
type Inspection struct {
	Node               Node
	Styles, Attributes map[string]string
	// Reachable is the part of its surface that a pointer can hit.
	Reachable          float64
	Cause, Explanation string
	Suspects           []Suspect
	Blocker            *Blocker
}

// Blocker is what a pointer hits in place of an element.
type Blocker struct {
	Node   Node
	Pseudo string
	// Over and Under are the stacking contexts of the blocker and of the element, outermost first, from where they part.
	Over, Under []Layer
}

// Layer is a stacking context.
type Layer struct {
	Element string `json:"element"`
	ZIndex  string `json:"zIndex"`
	Because string `json:"because"`
}
