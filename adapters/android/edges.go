package android

import (
	"math"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// edge is a line at which a scrolling area may cut its content off. It is upright in one that scrolls sideways.
type edge struct {
	upright bool
	at      float64
}

func (e edge) touches(r adapters.Rect) bool {
	from, to := e.span(r)
	return min(math.Abs(from-e.at), math.Abs(to-e.at)) < 0.5
}

// span returns where a box begins and ends, in the direction that crosses the edge.
func (e edge) span(r adapters.Rect) (from, to float64) {
	if e.upright {
		return r.X, r.X + r.W
	}
	return r.Y, r.Y + r.H
}

// edges returns the two ends of what a scrolling view shows. They are taken from its content, since it may have padding.
func (b *builder) edges(v *view) []edge {
	if !v.Scrollable || len(v.Children) == 0 {
		return nil
	}
	first, last := b.box(v.Children[0]), b.box(v.Children[len(v.Children)-1])
	abreast := len(v.Children) > 1 && last.Y < first.Y+first.H && first.Y < last.Y+last.H && first.X != last.X
	start := edge{upright: abreast || strings.HasSuffix(v.Class, "HorizontalScrollView"), at: math.Inf(1)}
	end := edge{upright: start.upright}
	for _, child := range v.Children {
		if box := b.box(child); box.W > 0 && box.H > 0 {
			from, to := start.span(box)
			start.at, end.at = min(start.at, from), max(end.at, to)
		}
	}
	return []edge{start, end}
}
