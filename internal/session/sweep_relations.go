package session

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// This file tells a box that has run out of room from one that its author hangs over an edge. The first is in its place at
// the next width, by the same styles.

const (
	// plainDepth is how many pixels a relation must be broken by, at its worst, for anyone to notice.
	plainDepth = 6
	// sliver is the widest range that nobody designs for: it lies between two media queries, or in both.
	sliver = 5
	// maxRelations bounds those that are looked into on one screen.
	maxRelations = 20
)

// judgeRelations reports the relations between boxes that break at some widths, and by no design.
func (s *sweeper) judgeRelations(ctx context.Context) {
	suspects := func() map[string]finding.Finding {
		plain := s.seen(func(flaw *adapters.Flaw) bool { return flaw.Relation != nil && flaw.Relation.Depth >= plainDepth })
		told := s.seen(func(flaw *adapters.Flaw) bool { return flaw.Excuse != "" })
		maps.DeleteFunc(plain, func(id string, f finding.Finding) bool {
			return told[id].ID != "" || s.Ledger.Knows(f) || !slices.ContainsFunc(s.widths(), func(width int) bool { return !s.showsAt(width, id) })
		})
		return plain
	}
	s.narrowDown(ctx, suspects)
	all := suspects()
	// One box that is out of place breaks several relations. Its own comes before those of words.
	ids := slices.Sorted(maps.Keys(all))
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(all[a].Rule, all[b].Rule) })
	blamed := map[int]bool{}
	for _, id := range ids[:min(len(ids), maxRelations)] {
		if r := all[id].Clues.Flaw.Relation; !blamed[r.Ref] && (r.Kind != "apart" || !blamed[r.Other]) && s.reportRelation(ctx, id, s.unplanned(ctx, id)) {
			blamed[r.Ref], blamed[r.Other] = true, blamed[r.Other] || r.Kind == "apart"
		}
	}
}

func (s *sweeper) relationAt(width int, id string) *adapters.Relation {
	return s.shows[width][id].Clues.Flaw.Relation
}

// unplanned returns the widths at which a relation is broken by accident.
func (s *sweeper) unplanned(ctx context.Context, id string) (broken []int) {
	widths := s.widths()
	for first := 0; first < len(widths); first++ {
		if !s.showsAt(widths[first], id) {
			continue
		}
		last := first
		for last+1 < len(widths) && s.showsAt(widths[last+1], id) {
			last++
		}
		narrow, wide := s.relationAt(widths[first], id), s.relationAt(widths[last], id)
		below, above := s.stanceAt(ctx, widths, first-1, narrow), s.stanceAt(ctx, widths, last+1, wide)
		// What is placed and fits only where the window is narrower is a design for wide ones, such as a logo that hangs from a bar.
		if above != "" && above == wide.Stance || below != "" && below == narrow.Stance && !narrow.Placed ||
			above != "" && below != "" && widths[last+1]-widths[first-1] <= sliver+1 {
			broken = append(broken, widths[first:last+1]...)
		}
		first = last
	}
	return broken
}

// stanceAt returns the stance of a relation's boxes at one of the widths, or "" unless the relation holds there.
func (s *sweeper) stanceAt(ctx context.Context, widths []int, i int, r *adapters.Relation) string {
	if i < 0 || i >= len(widths) || s.resize(ctx, widths[i]) != nil {
		return ""
	}
	seen, err := s.insist(ctx, adapters.Scope{Pair: r})
	if err != nil {
		return ""
	}
	return seen.Stance
}

// reportRelation makes a finding of a relation at the worst of its widths, and reports whether it showed there again.
func (s *sweeper) reportRelation(ctx context.Context, id string, broken []int) bool {
	if len(broken) == 0 {
		return false
	}
	worst := slices.MaxFunc(broken, func(a, b int) int { return cmp.Compare(s.relationAt(a, id).Depth, s.relationAt(b, id).Depth) })
	again, _ := s.sightings(ctx, worst)
	i := slices.IndexFunc(again, func(f finding.Finding) bool {
		return f.ID == id && !f.Clues.Flaw.Surplus && f.Clues.Flaw.Relation.Depth >= plainDepth
	})
	if i < 0 || s.Ledger.Excuse(again[i]) {
		return false
	}
	f := again[i]
	f.Widths = ranges(s.widths(), func(width int) bool { return slices.Contains(broken, width) })
	s.reportFlaw(ctx, *f.Clues.Flaw, f)
	s.Explain(ctx)
	return true
}
