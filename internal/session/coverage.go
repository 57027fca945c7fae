package session

import (
	"context"
	"reflect"
	"sync"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/changed"
	"github.com/uidebug/uidebug/internal/explain/covered"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
)

// This file is which of a diff's lines a run has seen run.

type diff struct {
	// counts is set if the run counts for itself. One that it holds aside only follows its lead.
	counts bool
	mu     sync.Mutex
	told   *finding.Diff
}

// followDiff begins to count, if the run has a diff.
func (t *Tab) followDiff() error {
	if t.Spec.Changed == "" || t.Index > 0 {
		return nil
	}
	set, err := changed.Parse(t.Spec.Changed)
	if _, covers := t.Target.(adapters.Coverer); !covers || t.Settings.LooksOnly() {
		set = changed.Set{Ref: set.Ref, Hints: set.Hints, Whole: true, Notes: append(set.Notes, "This target cannot say which lines ran; Chromium can")}
	}
	t.Covered, t.diff.counts = covered.New(set), len(set.Files) > 0
	t.tellDiff()
	return err
}

// NoteCoverage puts what has run since the last time down to the page in hand.
func (t *Tab) NoteCoverage(ctx context.Context) {
	if !t.diff.counts {
		return
	}
	defer t.contain("the lines that ran")
	// Behind a dialog the counts keep, and come with the next.
	scripts, _ := t.Target.(adapters.Coverer).Covered(ctx)
	t.Covered.Take(ctx, t.tracer.Resolver, t.Address(), scripts)
	t.tellDiff()
}

func (r *Run) tellDiff() {
	r.diff.mu.Lock()
	defer r.diff.mu.Unlock()
	now := r.Covered.Diff()
	for i, note := range now.Notes {
		now.Notes[i] = r.Secrets.Text(note) + "."
	}
	if !reflect.DeepEqual(now, r.diff.told) {
		r.diff.told = now
		r.Journal.Add(journal.Entry{Diff: now})
	}
}
