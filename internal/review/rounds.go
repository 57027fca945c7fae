package review

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/review/screens"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is how often each screen is loaded. A difference counts only if it outlasts further loads of both versions.

// lateness is how much later the clock is at each load, which tells a text that has the seconds in it.
var lateness = []time.Duration{0, 7 * time.Second, 19 * time.Second, 31 * time.Second, 43 * time.Second}

const (
	// usualLoads is how many a screen that differs gets. One on which only numbers do gets them all.
	usualLoads = 3
	// mostTraced bounds the edits of one screen whose sources are looked for.
	mostTraced = 8
)

// comparison is the screens of both versions.
type comparison struct {
	*review
	ways [][]string
	// differences holds, by their keys, those of the screens that differ so far.
	differences map[string]*screens.Difference
	counters    screens.Counters
	sources     map[string]*finding.Source
}

func (v *review) compareScreens(ctx context.Context, live *watcher) {
	c := &comparison{review: v, differences: map[string]*screens.Difference{}, counters: screens.Counters{}, sources: map[string]*finding.Source{}}
	if c.base == nil && !v.Spec.Screens {
		return
	}
	c.listWays()
	// Each screen is seen through before the next. What it teaches spares the others their loads, and stands if time runs out.
	for _, way := range c.ways {
		for round := 0; round < len(lateness) && ctx.Err() == nil; round++ {
			if c.load(way, round) || round == 0 {
				c.compare(way)
			}
		}
	}
	for _, way := range c.ways {
		c.compare(way)
	}
	if c.base != nil && len(c.base.ways) > 0 {
		c.traceLive(live)
		c.report(ctx.Err() != nil)
	}
	if v.Spec.Screens {
		c.keep()
	}
}

func (c *comparison) listWays() {
	all := newVersion(nil, nil)
	all.ways = slices.Clone(c.head.ways)
	if c.base != nil {
		for _, way := range c.base.ways {
			// An audit of a diff keeps to the pages that it went to.
			if s := c.base.shots[screens.Key(way)]; s == nil || !s.Live && (c.Covered == nil || c.Covered.Visited(s.URL)) {
				all.add(way)
			}
		}
	}
	if c.ways = all.ways[:min(len(all.ways), screens.MostShots)]; len(all.ways) > len(c.ways) {
		c.note("Of %d screens, the first %d were compared", len(all.ways), len(c.ways))
	}
}

// needs reports whether a version's screen is to be loaded in a round.
func (c *comparison) needs(v *version, key string, round int) bool {
	if v == nil || v.app == nil || slices.ContainsFunc([]*version{c.head, c.base}, func(v *version) bool { return v != nil && v.shots[key] != nil && v.shots[key].Live }) {
		return false
	}
	if f := v.failures[key]; f != nil {
		return f.times < 2 && !errors.Is(f.err, audit.ErrWrites)
	}
	d := c.differences[key]
	return v.loads[key] == 0 || v.loads[key] == 1 && v == c.head && c.Spec.Screens || d != nil && (round < usualLoads || d.OnlyNumbers())
}

// load takes one screen on each version that needs it, at once. It reports whether any did.
func (c *comparison) load(way []string, round int) bool {
	key := screens.Key(way)
	var both sync.WaitGroup
	var trace func(context.Context, *session.Tab, *screens.Shot)
	if d := c.differences[key]; d != nil {
		trace = func(ctx context.Context, t *session.Tab, now *screens.Shot) { c.trace(ctx, t, d, now) }
	}
	needy := slices.DeleteFunc([]*version{c.head, c.base}, func(v *version) bool { return !c.needs(v, key, round) })
	for _, v := range needy {
		both.Go(func() {
			defer func() {
				if fault := recover(); fault != nil {
					c.Gap("a screen", fault)
				}
			}()
			shot, failed := v.app.visit(way, c.frozen.Add(lateness[v.loads[key]]), int(c.frozen.Unix()), v.loads[key] > 0, func(ctx context.Context, t *session.Tab, s *screens.Shot) {
				if v == c.head && trace != nil {
					trace(ctx, t, s)
				}
			})
			v.loaded(key, shot, failed)
		})
	}
	both.Wait()
	return len(needy) > 0
}

func (v *version) loaded(key string, shot *screens.Shot, failed *failure) {
	switch first := v.shots[key]; {
	case failed != nil && first == nil:
		if failed.times = 1; v.failures[key] != nil {
			failed.times += v.failures[key].times
		}
		v.failures[key] = failed
	case failed != nil:
	case first == nil:
		v.shots[key], v.loads[key] = shot, 1
		delete(v.failures, key)
	default:
		first.Learn(shot)
		v.loads[key]++
	}
}

// compare brings a screen's difference up to date with what has been learnt. Learning takes differences away, and adds none.
func (c *comparison) compare(way []string) {
	key := screens.Key(way)
	if c.base == nil || c.base.shots[key] == nil || c.head.shots[key] == nil {
		return
	}
	was, now := c.base.shots[key], c.head.shots[key]
	for _, use := range []func(*screens.Shot){c.counters.Add, c.counters.Apply} {
		use(was)
		use(now)
	}
	if d, compared := c.differences[key]; d != nil || !compared {
		if c.differences[key] = screens.Compare(was, now); c.differences[key] != nil && !compared {
			c.Log("review: at first sight, %s differs: %s", nameOf(way, now.URL), c.differences[key].Edits[0])
		}
	}
}

func sourceKey(e *screens.Edit) string { return e.Cause() + e.Feature.Kind + e.Label() }

// trace finds the sources of a screen's edits while another load of it is in hand.
func (c *comparison) trace(ctx context.Context, t *session.Tab, d *screens.Difference, again *screens.Shot) {
	for _, e := range d.Foremost(mostTraced) {
		if _, known := c.sources[sourceKey(e)]; !known && !e.Gone() {
			c.sources[sourceKey(e)] = t.SourceOf(ctx, nodeOf(ctx, t, d.RefIn(again, e)), e.Restyled)
		}
	}
}

// traceLive finds the sources of the edits on screens that were taken in passing.
func (c *comparison) traceLive(live *watcher) {
	_ = c.Main().Exclusively(func(ctx context.Context) error {
		for _, s := range live.shots {
			if d := c.differences[screens.Key(s.Way)]; d != nil {
				for _, e := range d.Foremost(mostTraced) {
					if _, known := c.sources[sourceKey(e)]; !known && !e.Gone() {
						c.sources[sourceKey(e)] = c.Main().SourceOf(ctx, live.nodes[e.Feature.Ref], e.Restyled)
					}
				}
			}
		}
		return nil
	})
}

// keep stores the run's own screens. One that has been loaded only once would make a later run's noise a change.
func (c *comparison) keep() {
	album := screens.Album{Frozen: c.frozen}
	for _, way := range c.ways {
		if s := c.head.shots[screens.Key(way)]; s != nil && (s.Live || c.head.loads[screens.Key(way)] > 1) {
			album.Shots = append(album.Shots, s)
		}
	}
	data, err := album.Zip()
	if err == nil {
		err = c.Folder.Put(evidence.Screens, data)
	}
	if c.result.Screens = err == nil; err != nil {
		c.note("The screens could not be kept: %v", err)
	}
	c.Log("review: it has kept %s of %d", textfmt.Count(len(album.Shots), "screen"), len(c.ways))
}
