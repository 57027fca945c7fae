package adapters

import (
	"context"
	"time"
)

// Sitter is a target whose screens can be made to look the same each time, and be taken down for a comparison.
type Sitter interface {
	// Freeze starts the clock of each page to come at a moment, gives it the random numbers of a seed, and takes the pointer
	// off the page. Records would get the same ids again, so it is only for a browser whose writes are held.
	// With anew, nothing comes from the browser's cache.
	Freeze(ctx context.Context, at time.Time, seed int, anew bool) error
	Likeness(ctx context.Context, pose Pose) (*Likeness, error)
}

// Pose says how a likeness is taken.
type Pose struct {
	// Masks are CSS selectors.
	Masks []string `json:"masks"`
	// AsItStands leaves the page where it is scrolled to, and pictures only the viewport. Steps may then go on.
	AsItStands bool `json:"asItStands"`
}

// Likeness is how a screen looks: a PNG picture with one pixel to the unit, and what can be seen, in reading order.
type Likeness struct {
	Picture []byte `json:"-"`
	// Area is the part of the page that the picture has.
	Area     Rect      `json:"area"`
	Features []Feature `json:"features"`
	// Partial is set if the page has more features than were taken.
	Partial bool `json:"partial,omitempty"`
}

// Feature is an element that shows a text, a picture, a background or a border, or that is a control.
type Feature struct {
	Ref int `json:"ref,omitempty"`
	// Parent is the feature that holds it, from 1, or 0.
	Parent int    `json:"parent,omitempty"`
	Tag    string `json:"tag"`
	Role   string `json:"role,omitempty"`
	// Name is what a user would call it, and Text is its own text, or a field's value.
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`
	// Selector has its tag and its id or first classes. Kind adds those of its holders, and its place among its siblings.
	Selector string `json:"selector"`
	Kind     string `json:"kind"`
	// Box is in the page's coordinates.
	Box   Rect              `json:"box"`
	Style map[string]string `json:"style,omitempty"`
	// Opaque marks one whose content only its pixels tell, such as an image.
	Control bool `json:"control,omitempty"`
	Opaque  bool `json:"opaque,omitempty"`
	Masked  bool `json:"masked,omitempty"`
}
