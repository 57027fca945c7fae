package adapters

import "context"

// Measurer is a target that can say how fast and how steady the page in hand has been.
type Measurer interface {
	Vitals(ctx context.Context) (*Vitals, error)
}

// Vitals is a page's Core Web Vitals, since it was loaded. One that has had no occasion is nil.
type Vitals struct {
	// LCP is the paint of the largest content, CLS the worst burst of layout shifts, and INP the slowest response to input.
	LCP, CLS, INP *Vital
	// Tasks are the longest for which the app held up a frame, of TaskCount in all.
	Tasks     []Vital
	TaskCount int
}

// Vital is one measure, in milliseconds or as a score, and what it is owed to.
type Vital struct {
	Value float64
	// What names the picture, the event or the script's caller.
	What string
	// Request is the address whose answer a task followed, if no Script is known.
	Request string
	// Node is its element, if that is still there, and otherwise Gone names it.
	Node   *Node
	Gone   string
	Script *Script
}

// Script is where a function begins.
type Script struct {
	URL, Function string
	// Offset counts UTF-16 units from the start of the script, whose text is Inline if it is a part of a page.
	Offset int
	Inline string
}
