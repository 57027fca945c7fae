package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// SmallTarget is a control that is easy to miss.
var SmallTarget = declare(Rule{
	Name: "small-target", Severity: finding.Low,
	FiresOn: "A crowded target under 24 px (WCAG 2.2, 2.5.8)", NotOn: "A link in a sentence",
	Screen:  Screen{OnTree: crowded},
	Recheck: Recheck{Standing: true, OnElement: true, Proof: notDisabled},
})

const leastTarget = 24

func crowded(t *flat.Tree, it *flat.Item) *adapters.Flaw {
	b, centre := it.Box, it.Box.Centre()
	if !isTarget(*it) || b != b.Intersect(it.View) || max(b.W, b.H) >= leastTarget && min(b.W, b.H) >= 16 {
		return nil
	}
	for _, other := range t.Items {
		r := other.Box
		gap := math.Hypot(max(r.X-centre.X, 0, centre.X-r.X-r.W), max(r.Y-centre.Y, 0, centre.Y-r.Y-r.H))
		if isTarget(other) && gap > 0 && gap < leastTarget/2-0.5 {
			return &adapters.Flaw{What: fmt.Sprintf("is %.0fx%.0f and crowded by its neighbour; a target needs 24x24, or room around it", b.W, b.H), Excuse: partlySeen(it)}
		}
	}
	return nil
}

func isTarget(it flat.Item) bool {
	return it.Control && !it.Disabled && !it.Hidden && !it.Inert && min(it.Box.W, it.Box.H) > 3 && slices.Contains(needsName, it.Role)
}
