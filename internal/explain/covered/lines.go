package covered

import (
	"slices"
	"sort"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/source"
)

// This file is when a line counts as run: some of it has, and every function that it has a part of has been called.

// headLength is how far into a function its first mapping may be.
const headLength = 40

// compiled is a changed file or an importer, as one script has it.
type compiled struct {
	points []source.Point
	// length is that of the script.
	length   int
	file     *file
	importer string
	// watched are the points of the changed lines.
	watched []watched
}

type watched struct {
	source.Point
	state
}

// state is what has become of a point or a line. One that is not inFunction runs as its file is loaded.
type state struct{ ran, entered, inFunction bool }

func (c *compiled) follow(f *file) {
	c.file, f.copies = f, append(f.copies, c)
	for _, p := range c.points {
		if _, changed := slices.BinarySearch(f.Lines, p.Line); changed {
			c.watched = append(c.watched, watched{Point: p})
		}
	}
}

// owns reports whether a function is written in the source, and is not the script itself or a bundler's wrapper.
func (c *compiled) owns(s adapters.Stretch) bool {
	i := sort.Search(len(c.points), func(i int) bool { return c.points[i].Offset >= s.Start })
	return s.Function && s.End-s.Start < c.length && s.Start >= c.points[0].Offset && i < len(c.points) && c.points[i].Offset < min(s.End, s.Start+headLength)
}

// take notes what has run. It reports whether a function of the source has, and how near to the change that was.
func (c *compiled) take(stretches []adapters.Stretch) (entered bool, nearest Nearness) {
	first, last := c.points[0].Offset, c.points[len(c.points)-1].Offset
	stretches = slices.DeleteFunc(slices.Clone(stretches), func(s adapters.Stretch) bool { return s.End <= first || s.Start > last })
	// Of those that hold a point, the innermost then comes last.
	slices.SortStableFunc(stretches, func(a, b adapters.Stretch) int { return (b.End - b.Start) - (a.End - a.Start) })
	entered = slices.ContainsFunc(stretches, func(s adapters.Stretch) bool { return s.Ran && c.owns(s) })
	if nearest = Apart; c.file == nil {
		return entered, nearest
	}
	for i := range c.watched {
		w := &c.watched[i]
		var now state
		for _, s := range stretches {
			if s.Start > w.Offset || s.End <= w.Offset {
				continue
			}
			if now.ran = s.Ran; s.Function {
				now.entered, now.inFunction = s.Ran, c.owns(s)
			}
			if s.Ran && c.owns(s) {
				nearest = min(nearest, Around)
			}
		}
		w.state = state{w.ran || now.ran, w.entered || now.entered, w.inFunction || now.inFunction}
		if now.entered && now.inFunction {
			nearest = Touched
		} else if now.ran {
			nearest = min(nearest, Loaded)
		}
	}
	if !entered {
		return false, nearest
	}
	// What has changed outside any function, or has only been deleted, may show in each of the file's functions.
	if c.file.shown = true; c.file.isWide() {
		return true, Touched
	}
	return true, min(nearest, Beside)
}

// states returns those of the changed lines that some script has code for.
func (f *file) states() map[int]state {
	all := map[int]state{}
	for _, c := range f.copies {
		own := map[int]state{}
		for _, w := range c.watched {
			s, seen := own[w.Line]
			own[w.Line] = state{s.ran || w.ran, (s.entered || !seen) && w.entered, s.inFunction || w.inFunction}
		}
		for line, s := range own {
			if best, seen := all[line]; !seen || !best.ran || !best.entered {
				all[line] = s
			}
		}
	}
	return all
}

func (f *file) isWide() bool {
	states := f.states()
	for _, s := range states {
		if !s.inFunction {
			return true
		}
	}
	return len(states) == 0 || f.Cut
}
