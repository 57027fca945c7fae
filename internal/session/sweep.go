package session

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
)

const (
	// sweepStride is the widest gap between two widths that are tried.
	sweepStride = 60
	// maxProbes bounds the widths that are tried on one screen.
	maxProbes = 120
)

// sweeper is a trial of one screen across widths.
type sweeper struct {
	*Tab
	least, most, height int
	// shows holds what was seen at each width that has been tried, by id.
	shows map[int]map[string]finding.Finding
}

// sweep runs the layout checks across the run's range of widths, and gives each finding those at which it shows.
func (t *Tab) sweep(ctx context.Context, breakpoints []int) {
	page, err := t.Target.Snapshot(ctx, adapters.Query{Header: true})
	if err != nil {
		return
	}
	usual, height := t.windowSize(page.Viewport)
	s := &sweeper{Tab: t, height: height, shows: map[int]map[string]finding.Finding{}}
	s.least, s.most, _ = steps.ParseWidths(t.Spec.Widths)
	defer func() { _ = s.resize(ctx, usual) }()
	for width := s.least; width < s.most+sweepStride; width += sweepStride {
		s.probe(ctx, min(width, s.most))
	}
	for _, width := range slices.Sorted(slices.Values(breakpoints)) {
		s.probe(ctx, width-1)
		s.probe(ctx, width)
		s.probe(ctx, width+1)
	}
	faults := func() map[string]finding.Finding {
		return s.seen(func(flaw *adapters.Flaw) bool { return flaw.Relation == nil })
	}
	s.narrowDown(ctx, faults)
	s.judgeRelations(ctx)
	for id, f := range faults() {
		f.Widths = ranges(s.widths(), func(width int) bool { return s.showsAt(width, id) })
		t.Ledger.Recount(f)
	}
}

func (s *sweeper) resize(ctx context.Context, width int) error {
	_, err := s.Target.Act(ctx, adapters.Action{Verb: adapters.Resize, Width: width, Height: s.height})
	return err
}

// sightings returns what the layout checks see at a width, in the order of the page, and whether they could be run.
func (s *sweeper) sightings(ctx context.Context, width int) (all []finding.Finding, ok bool) {
	if s.resize(ctx, width) != nil {
		return nil, false
	}
	seen, err := s.insist(ctx, adapters.Scope{LayoutOnly: true, Relations: true})
	if err != nil {
		return nil, false
	}
	for _, flaw := range seen.Flaws {
		f := s.findingOf(flaw)
		f.Repro = []string{fmt.Sprintf("viewport %dx%d", width, s.height)}
		all = append(all, f)
	}
	return all, true
}

// probe notes what shows at a width, and reports those flaws that need no other width to be judged.
func (s *sweeper) probe(ctx context.Context, width int) {
	if width < s.least || width > s.most || s.shows[width] != nil || len(s.shows) >= maxProbes {
		return
	}
	all, ok := s.sightings(ctx, width)
	if !ok {
		return
	}
	s.shows[width] = map[string]finding.Finding{}
	for _, f := range all {
		if flaw := *f.Clues.Flaw; flaw.Relation == nil && !s.Ledger.Excuse(f) && !flaw.Surplus && !s.Ledger.Knows(f) {
			s.reportFlaw(ctx, flaw, f)
			s.Explain(ctx)
		}
		f.Repro = nil
		s.shows[width][f.ID] = f
	}
}

// narrowDown halves each gap across which one of some sightings comes or goes, which finds the exact width at which it does.
func (s *sweeper) narrowDown(ctx context.Context, some func() map[string]finding.Finding) {
	for tried := 0; tried < len(s.shows); {
		tried = len(s.shows)
		widths, ids := s.widths(), slices.Collect(maps.Keys(some()))
		for i := 1; i < len(widths); i++ {
			if slices.ContainsFunc(ids, func(id string) bool { return s.showsAt(widths[i-1], id) != s.showsAt(widths[i], id) }) {
				s.probe(ctx, (widths[i-1]+widths[i])/2)
			}
		}
	}
}

func (s *sweeper) widths() []int { return slices.Sorted(maps.Keys(s.shows)) }

func (s *sweeper) showsAt(width int, id string) bool { return s.shows[width][id].ID != "" }

// seen returns the sightings whose flaw passes a test at any width, by id.
func (s *sweeper) seen(test func(*adapters.Flaw) bool) map[string]finding.Finding {
	all := map[string]finding.Finding{}
	for _, found := range s.shows {
		for id, f := range found {
			if test(f.Clues.Flaw) {
				all[id] = f
			}
		}
	}
	return all
}

// ranges writes the runs of widths that pass the test, such as "320-479, 768".
func ranges(widths []int, test func(int) bool) string {
	var runs []string
	for i := 0; i < len(widths); i++ {
		if !test(widths[i]) {
			continue
		}
		first := widths[i]
		for i+1 < len(widths) && test(widths[i+1]) {
			i++
		}
		if first == widths[i] {
			runs = append(runs, fmt.Sprint(first))
		} else {
			runs = append(runs, fmt.Sprintf("%d-%d", first, widths[i]))
		}
	}
	return strings.Join(runs, ", ")
}
