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

// sweep runs the layout checks across the run's range of widths, and gives each finding those at which it shows.
func (t *Tab) sweep(ctx context.Context, breakpoints []int) {
	least, most, _ := steps.ParseWidths(t.Spec.Widths)
	page, err := t.Target.Snapshot(ctx, adapters.Query{Header: true})
	if err != nil {
		return
	}
	height := int(page.Viewport.H)
	resize := func(width int) error {
		_, err := t.Target.Act(ctx, adapters.Action{Verb: adapters.Resize, Width: width, Height: height})
		return err
	}
	defer func() { _ = resize(int(page.Viewport.W)) }()

	shows := map[int]map[string]finding.Finding{}
	probe := func(width int) {
		if width < least || width > most || shows[width] != nil || len(shows) >= maxProbes || resize(width) != nil {
			return
		}
		seen, err := t.insist(ctx, adapters.Scope{LayoutOnly: true})
		if err != nil {
			return
		}
		shows[width] = map[string]finding.Finding{}
		for _, flaw := range seen.Flaws {
			f := t.findingOf(flaw)
			if shows[width][f.ID] = f; !t.Ledger.Excuse(f) && !flaw.Surplus && !t.Ledger.Knows(f) {
				f.Repro = []string{fmt.Sprintf("viewport %dx%d", width, height)}
				t.reportFlaw(ctx, flaw, f)
				t.Explain(ctx)
			}
		}
	}
	for width := least; width < most+sweepStride; width += sweepStride {
		probe(min(width, most))
	}
	for _, width := range slices.Sorted(slices.Values(breakpoints)) {
		probe(width - 1)
		probe(width)
		probe(width + 1)
	}
	// Halving each gap across which something changes finds the exact width at which it does.
	for tried := 0; tried < len(shows); {
		tried = len(shows)
		widths := slices.Sorted(maps.Keys(shows))
		for i := 1; i < len(widths); i++ {
			if !maps.EqualFunc(shows[widths[i-1]], shows[widths[i]], func(_, _ finding.Finding) bool { return true }) {
				probe((widths[i-1] + widths[i]) / 2)
			}
		}
	}
	all := map[string]finding.Finding{}
	for _, found := range shows {
		maps.Copy(all, found)
	}
	for id, f := range all {
		f.Widths = ranges(slices.Sorted(maps.Keys(shows)), func(width int) bool { return shows[width][id].ID != "" })
		t.Ledger.Recount(f)
	}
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
