package web

import (
	"slices"

	"github.com/uidebug/uidebug/adapters"
)

// inherited are the suspected properties that an element takes from its ancestors.
var inherited = []string{"color", "white-space-collapse", "text-wrap-mode", "pointer-events", "visibility", "font-size", "line-height"}

// IsInherited reports whether a suspected property is one of those.
func IsInherited(property string) bool { return slices.Contains(inherited, property) }

// neutral values are there to undo something, and cause no fault.
var neutral = []string{"auto", "none", "0", "0px", "normal", "static", "visible", "initial", "unset", "transparent", "100%", "0 auto"}

// MayCause reports whether the declaration that wins for one of a suspect's properties may be the cause of its fault.
func MayCause(won *adapters.Declaration, suspect adapters.Suspect) bool {
	return !slices.Contains(neutral, won.Value) || len(suspect.Properties) == 1
}
