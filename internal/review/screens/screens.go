// Package screens compares how two versions of an app look, and says in words what differs. It needs no browser.
package screens

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// Shot is how one screen of one version looks, and what of that varies from load to load.
type Shot struct {
	adapters.Likeness
	// Way leads to it from a fresh start, and tells it from all others.
	Way []string `json:"way"`
	URL string   `json:"url"`
	// Status is that of the page, if that was an error.
	Status int `json:"status,omitempty"`
	// Live marks one that was taken in the run itself, since its way sends a write. It has been seen only once.
	Live bool `json:"live,omitempty"`

	// Varies lists the features whose content does, and Wanders those whose place or size does.
	Varies  map[int]bool `json:"varies,omitempty"`
	Wanders map[int]bool `json:"wanders,omitempty"`
	// Strays has the kinds of feature that come and go, and Restless the places whose pixels differ for no known reason.
	Strays   map[string]bool `json:"strays,omitempty"`
	Restless []adapters.Rect `json:"restless,omitempty"`
}

// Key is the same for the shots of one screen.
func Key(way []string) string { return strings.Join(way, "\n") }

// New returns the shot of a likeness. The app's own address, which no two versions share, is left out of it.
func New(l *adapters.Likeness, host string) *Shot {
	s := &Shot{Likeness: *l}
	s.ready()
	for i, f := range s.Features {
		if host != "" && strings.Contains(f.Text+f.Name, host) {
			s.Features[i].Text, s.Features[i].Name = strings.ReplaceAll(f.Text, host, "…"), strings.ReplaceAll(f.Name, host, "…")
			s.Varies[i] = true
		}
	}
	return s
}

func (s *Shot) ready() {
	if s.Varies == nil {
		s.Varies = map[int]bool{}
	}
	if s.Wanders == nil {
		s.Wanders = map[int]bool{}
	}
	if s.Strays == nil {
		s.Strays = map[string]bool{}
	}
}

// isNoise reports whether a feature's content is left out.
func (s *Shot) isNoise(i int) bool { return s.Varies[i] || s.Features[i].Masked }

// parent returns the feature that holds one, or -1.
func (s *Shot) parent(i int) int { return s.Features[i].Parent - 1 }

// holds reports whether one feature is inside another.
func (s *Shot) holds(outer, inner int) bool {
	for inner > outer {
		inner = s.parent(inner)
	}
	return inner == outer
}

// blind returns the places whose pixels say nothing.
func (s *Shot) blind() []adapters.Rect {
	places := slices.Clone(s.Restless)
	for i, f := range s.Features {
		if s.isNoise(i) || s.Wanders[i] && f.Text != "" {
			places = append(places, f.Box)
		}
	}
	return places
}

// Learn takes in another load of the same screen of the same version. Whatever differs in that is noise.
func (s *Shot) Learn(again *Shot) {
	pairs := pair(s, again)
	for _, p := range pairs {
		switch {
		case p.was < 0:
			s.Strays[again.Features[p.now].Kind] = true
			s.Restless = append(s.Restless, again.Features[p.now].Box)
		case p.now < 0:
			s.Varies[p.was], s.Strays[s.Features[p.was].Kind] = true, true
		default:
			was, now := s.Features[p.was], again.Features[p.now]
			if was.Text != now.Text || was.Name != now.Name || len(restyled(was, now)) > 0 {
				s.Varies[p.was] = true
			}
			if shift(was.Box, now.Box) != (delta{}) || growth(was.Box, now.Box) != (delta{}) {
				s.Wanders[p.was] = true
			}
		}
	}
	for _, spot := range overlay(s, again, slices.Concat(s.blind(), again.blind()), faint).spots {
		if i := s.innermost(spot); i >= 0 && s.Features[i].Opaque {
			s.Varies[i] = true
		} else {
			s.Restless = append(s.Restless, spot)
		}
	}
}

// innermost returns the smallest feature at the middle of a place, or -1.
func (s *Shot) innermost(place adapters.Rect) int {
	best := -1
	for i, f := range s.Features {
		if f.Box.Contains(place.Centre()) && (best < 0 || f.Box.W*f.Box.H <= s.Features[best].Box.W*s.Features[best].Box.H) {
			best = i
		}
	}
	return best
}

// Counters holds the texts whose numbers have been seen to vary on some screen, such as a footer's "made in 12 ms". On
// another screen two loads may agree by chance.
type Counters map[string]bool

func counterOf(f adapters.Feature) string { return f.Kind + " " + withoutNumbers(f.Text) }

// Add takes in those of a shot.
func (c Counters) Add(s *Shot) {
	for i := range s.Varies {
		if f := s.Features[i]; withoutNumbers(f.Text) != f.Text {
			c[counterOf(f)] = true
		}
	}
}

// Apply marks them in a shot.
func (c Counters) Apply(s *Shot) {
	for i, f := range s.Features {
		if c[counterOf(f)] {
			s.Varies[i] = true
		}
	}
}
