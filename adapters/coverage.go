package adapters

import "context"

// Coverer is a target that can say which of the app's code has run, if it was opened with Options.Cover.
type Coverer interface {
	// Covered returns the scripts that have run since the last call.
	Covered(ctx context.Context) ([]Covered, error)
}

// Covered is what has run of one script.
type Covered struct {
	// URL is that of its page if it is Inline. Line is then where it begins there, from 0.
	URL    string
	Inline bool
	Line   int
	// Digest changes when its text does.
	Digest string
	Text   func(context.Context) string
	// Stretches nest, and the innermost holds for a place.
	Stretches []Stretch
}

// Stretch is a function, or a block in one. Its offsets count UTF-16 units.
type Stretch struct {
	Start, End    int
	Function, Ran bool
}
