package screens

import (
	"bytes"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// leastPixels is how many must differ plainly for that alone to be a change.
const leastPixels = 12

// delta is a difference of place or size, in whole pixels.
type delta struct{ x, y int }

func whole(n float64) int {
	// Rounding elsewhere on the page moves a box by a part of a pixel.
	if math.Abs(n) < 0.9 {
		return 0
	}
	return int(math.Round(n))
}

func growth(was, now adapters.Rect) delta { return delta{whole(now.W - was.W), whole(now.H - was.H)} }

// shift is how far a box has moved. One that has only grown, from either edge or about its middle, has not.
func shift(was, now adapters.Rect) delta {
	along := func(moved, grown float64) int {
		if whole(moved+grown) == 0 || whole(moved+grown/2) == 0 {
			return 0
		}
		return whole(moved)
	}
	return delta{along(now.X-was.X, now.W-was.W), along(now.Y-was.Y, now.H-was.H)}
}

// restyled lists the properties that differ.
func restyled(was, now adapters.Feature) []string {
	both := maps.Clone(was.Style)
	if both == nil {
		both = map[string]string{}
	}
	maps.Copy(both, now.Style)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(property string) bool {
		// What has no text has no text style either.
		untold := (was.Text == "") != (now.Text == "") && (property == "color" || strings.HasPrefix(property, "font-") || strings.HasPrefix(property, "text-"))
		return untold || was.Style[property] == now.Style[property]
	})
}

// Edit is what has become of one feature.
type Edit struct {
	match
	// Feature is as it is now or, if it is gone, as it was.
	Feature adapters.Feature
	// Restyled lists the properties that differ.
	Restyled []string

	before              adapters.Feature
	reworded, repainted bool
	moved, grown        delta
	// along counts the features that the same has happened to, or that went or came with it.
	along int
}

// Gone reports whether the feature is no longer there.
func (e *Edit) Gone() bool { return e.now < 0 }

// isOwn reports whether the feature itself differs, and was not only pushed about.
func (e *Edit) isOwn() bool {
	return e.was < 0 || e.now < 0 || e.reworded || e.repainted || len(e.Restyled) > 0
}

// pushes reports whether the edit may be why others have moved.
func (e *Edit) pushes() bool {
	return e.was < 0 || e.now < 0 || e.reworded || e.isOwn() && (e.grown != delta{} || e.moved != delta{})
}

// Difference is all that differs on one screen.
type Difference struct {
	Was, Now *Shot
	Edits    []*Edit
}

// comparison is the making of one.
type comparison struct {
	Difference
	pairs []match
	// unsteady is set if noise has pushed things about, so that where they are says nothing.
	unsteady bool
}

// Compare returns what differs between two shots of one screen, or nil if nothing does that a user could see.
func Compare(was, now *Shot) *Difference {
	c := comparison{Difference: Difference{Was: was, Now: now}, pairs: pair(was, now)}
	c.findEdits()
	identical := bytes.Equal(was.Picture, now.Picture)
	var s sheets
	if !identical {
		s = sheetsOf(was, now)
		c.findRepainted(s)
	}
	blind := slices.Concat(was.blind(), now.blind(), c.blindOnOneSide())
	unpictured := slices.ContainsFunc(c.Edits, func(e *Edit) bool { return e.Feature.Box.Intersect(now.Area) == (adapters.Rect{}) })
	switch {
	case len(c.Edits) == 0 && !identical && !c.unsteady && was.Area == now.Area:
		c.findUnexplained(s.compare(blind, plain))
	// Markup may be written anew and look the same. A control that is gone matters all the same.
	case !unpictured && !slices.ContainsFunc(c.Edits, func(e *Edit) bool { return e.Gone() && e.Feature.Control }) && (identical || s.compare(blind, faint).count == 0):
		return nil
	}
	if len(c.Edits) == 0 {
		return nil
	}
	c.gather()
	return &c.Difference
}

func (c *comparison) isNoise(m match) bool {
	switch {
	case m.was < 0:
		kind := c.Now.Features[m.now].Kind
		// What lies past the end of a shot that was cut short may have been there.
		return c.Now.isNoise(m.now) || c.Was.Strays[kind] || c.Now.Strays[kind] || c.Was.Partial && m.now > len(c.Now.Features)*9/10
	case m.now < 0:
		kind := c.Was.Features[m.was].Kind
		return c.Was.isNoise(m.was) || c.Was.Strays[kind] || c.Now.Strays[kind] || c.Now.Partial && m.was > len(c.Was.Features)*9/10
	}
	return c.Was.isNoise(m.was) || c.Now.isNoise(m.now)
}

// blindOnOneSide returns the boxes, in both shots, of what is noise in either.
func (c *comparison) blindOnOneSide() (places []adapters.Rect) {
	for _, m := range c.pairs {
		if c.isNoise(m) && m.was >= 0 {
			places = append(places, c.Was.Features[m.was].Box)
		}
		if c.isNoise(m) && m.now >= 0 {
			places = append(places, c.Now.Features[m.now].Box)
		}
	}
	return places
}

func (c *comparison) edit(m match) *Edit {
	e := &Edit{match: m}
	if m.was >= 0 {
		e.Feature, e.before = c.Was.Features[m.was], c.Was.Features[m.was]
	}
	if m.now >= 0 {
		e.Feature = c.Now.Features[m.now]
	}
	if m.was >= 0 && m.now >= 0 {
		e.moved, e.grown = shift(e.before.Box, e.Feature.Box), growth(e.before.Box, e.Feature.Box)
	}
	return e
}

func (c *comparison) findEdits() {
	// nudged holds the lines on which noise has changed its width. Noise that has changed its height moves all below it.
	var nudged []adapters.Rect
	below := math.Inf(1)
	for _, m := range c.pairs {
		if e := c.edit(m); c.isNoise(m) && (m.was < 0 || m.now < 0 || e.grown.y != 0) {
			below, c.unsteady = min(below, e.Feature.Box.Y), true
		} else if c.isNoise(m) && e.before.Box.W != e.Feature.Box.W {
			nudged, c.unsteady = append(nudged, e.Feature.Box), true
		}
	}
	for _, m := range c.pairs {
		e := c.edit(m)
		if c.isNoise(m) {
			continue
		}
		if m.was >= 0 && m.now >= 0 {
			e.reworded, e.Restyled = e.before.Text != e.Feature.Text || e.before.Name != e.Feature.Name && e.Feature.Tag == "img", restyled(e.before, e.Feature)
			box := e.Feature.Box
			if c.Was.Wanders[m.was] || c.Now.Wanders[m.now] || box.Y+box.H > below {
				c.unsteady, e.moved, e.grown = c.unsteady || e.moved != delta{} || e.grown != delta{}, delta{}, delta{}
			}
			// A table's column is as wide as its widest cell, so a nudge is not confined to its line.
			if len(nudged) > 0 && e.grown.y == 0 {
				e.moved.x, e.grown.x = 0, 0
			}
		}
		if e.isOwn() || e.moved != (delta{}) || e.grown != (delta{}) {
			c.Edits = append(c.Edits, e)
		}
	}
}

// findRepainted adds the pictures that differ, which only their pixels tell.
func (c *comparison) findRepainted(s sheets) {
	if c.unsteady {
		return
	}
	for _, m := range c.pairs {
		if m.was < 0 || m.now < 0 || c.isNoise(m) || !c.Now.Features[m.now].Opaque {
			continue
		}
		e := c.edit(m)
		// What lies over or under it shows in its box too.
		touched := slices.ContainsFunc(c.Edits, func(other *Edit) bool {
			return other.match != m && (other.isOwn() || other.moved != e.moved) && other.Feature.Box.Intersect(e.Feature.Box) != adapters.Rect{}
		}) || slices.ContainsFunc(slices.Concat(c.Was.blind(), c.Now.blind()), func(place adapters.Rect) bool { return place.Intersect(e.Feature.Box) != adapters.Rect{} })
		if touched || !s.repainted(e.before.Box, e.Feature.Box, c.Was.Area) {
			continue
		}
		if i := slices.IndexFunc(c.Edits, func(other *Edit) bool { return other.match == m }); i >= 0 {
			e = c.Edits[i]
		} else {
			c.Edits = append(c.Edits, e)
		}
		e.repainted = true
	}
}

// findUnexplained puts the pixels that differ down to the features that they are in.
func (c *comparison) findUnexplained(b blur) {
	if b.count < leastPixels {
		return
	}
	for _, spot := range b.spots {
		i := c.Now.innermost(spot)
		if slices.ContainsFunc(c.Edits, func(e *Edit) bool { return e.now == max(i, 0) }) {
			continue
		}
		e := &Edit{match: match{0, max(i, 0)}, repainted: true, Feature: adapters.Feature{Tag: "html", Selector: "html", Box: c.Now.Area}}
		if i >= 0 {
			e.Feature = c.Now.Features[i]
		}
		e.before = e.Feature
		c.Edits = append(c.Edits, e)
	}
}

// gather keeps one edit of those that say the same thing.
func (c *comparison) gather() {
	var kept []*Edit
	for _, e := range c.Edits {
		if i := slices.IndexFunc(kept, func(first *Edit) bool { return c.covers(first, e) }); i >= 0 {
			kept[i].along++
		} else if !c.onlyHolds(e) {
			kept = append(kept, e)
		}
	}
	c.Edits = kept
}

// covers reports whether an earlier edit says all that there is to say of a later one. A control is always named.
func (c *comparison) covers(first, e *Edit) bool {
	switch {
	case e.was < 0:
		return first.was < 0 && c.Now.holds(first.now, e.now) && (!e.Feature.Control || first.Feature.Control)
	case e.now < 0:
		return first.now < 0 && c.Was.holds(first.was, e.was) && (!e.Feature.Control || first.Feature.Control)
	case e.reworded || e.repainted || first.was < 0 || first.now < 0:
		return false
	case e.isOwn():
		return !first.reworded && slices.Equal(e.causes(), first.causes())
	}
	return e.moved == first.moved && (e.grown == first.grown || e.grown == delta{}) && (!first.isOwn() || c.Now.holds(first.now, e.now))
}

// onlyHolds reports whether a feature has only grown or shrunk with what is in it.
func (c *comparison) onlyHolds(e *Edit) bool {
	return !e.isOwn() && e.moved == delta{} && slices.ContainsFunc(c.Edits, func(inner *Edit) bool {
		return inner != e && (inner.now >= 0 && c.Now.holds(e.now, inner.now) || inner.now < 0 && c.Was.holds(e.was, inner.was))
	})
}

// OnlyNumbers reports whether no more than numbers differ, which the next load may well change again.
func (d *Difference) OnlyNumbers() bool {
	return !slices.ContainsFunc(d.Edits, func(e *Edit) bool {
		return e.isOwn() && (!e.reworded || withoutNumbers(e.before.Text) != withoutNumbers(e.Feature.Text))
	})
}

// Foremost returns up to n edits, those of the features that themselves differ first.
func (d *Difference) Foremost(n int) []*Edit {
	own := slices.DeleteFunc(slices.Clone(d.Edits), func(e *Edit) bool { return !e.isOwn() })
	all := append(own, slices.DeleteFunc(slices.Clone(d.Edits), (*Edit).isOwn)...)
	return all[:min(n, len(all))]
}

// RefIn returns the ref that an edit's feature has in another load of the screen, or 0.
func (d *Difference) RefIn(again *Shot, e *Edit) int {
	for _, m := range pair(d.Now, again) {
		if m.was == e.now && m.now >= 0 {
			return again.Features[m.now].Ref
		}
	}
	return 0
}
