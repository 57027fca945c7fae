package adapters

import "context"

// SceneReader is a target that can tell the records on a screen from the rest of it.
type SceneReader interface {
	// Scene reads the window's own document. The lists of the known kinds are given however few rows they have left.
	Scene(ctx context.Context, known []string) (*Scene, error)
}

// Scene is what a screen says.
type Scene struct {
	Lists []List
	Texts []Text
	// Modal is the dialog that shuts out the rest, or 0. The browser itself has Escape close a NativeModal.
	Modal       int
	NativeModal bool
	// Fragment is set if the address ends in one that has the form of a place, and the page has neither that place nor scrolled.
	Fragment *LostFragment
}

// LostFragment is a fragment that names nothing on its page. It is Heeded if a script listens for a change of it.
type LostFragment struct {
	Lacks  string
	Heeded bool
}

// List is a run of like rows: a table's, a list's, a grid of cards.
type List struct {
	// Kind is the same while the list is drawn by the same code. Selector finds its rows.
	Kind, Selector string
	Heads          []Head
	Rows           []Row
	// Top and Bottom are its edges on the page. Partial is set if some rows were not read.
	Top, Bottom float64
	Partial     bool
}

// Head is a column's header.
type Head struct {
	Text string
	// Key is that of its cells, and Sort its aria-sort.
	Key, Sort string
	Controls  []int
}

// Row is one record.
type Row struct {
	Text string
	// Cells holds each of its texts by a selector that follows the row's own.
	Cells map[string]string
	// State is what its switches and fields hold, and Struck whether its text is crossed out.
	State    string
	Struck   bool
	Controls []int
}

// Text is one element's own text.
type Text struct {
	Ref  int
	Text string
	Y    float64
	// Tone is Alarming, Glad or "", by its colour and its markup.
	Tone                      string
	InRow, InControl, Heading bool
	// Own marks one that says who is signed in. It is not the adapter's to set.
	Own bool
}

// The tones of a text.
const (
	Alarming = "alarming"
	Glad     = "glad"
)
