package session

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is what a run offers to the review of its app against another version.

// MayOpenAside reports whether the app can be opened again in another browser that is as the run's own.
func (r *Run) MayOpenAside() bool {
	return r.Settings.IsBrowser() && !r.Attached() && r.Settings.Profile == ""
}

// Aside returns a run, yet to Open, of the same target at an address. It has this one's persona, surroundings and secrets,
// and a record that goes with this one's scratch folder. It stops when ctx ends, and its caller closes it.
func (r *Run) Aside(ctx context.Context, name, address string, mode run.Mode, record *journal.Record) *Run {
	folder := filepath.Join(r.Spec.Scratch, name)
	aside := New(run.Spec{
		ID: r.Spec.ID, Project: r.Spec.Project, Folder: filepath.Join(folder, "record"), Scratch: folder, Team: r.Spec.Team, Aside: true,
		Mode: mode, Target: r.Spec.Target, URL: address, As: r.Spec.As, Viewport: r.Header.Viewport, Widths: r.Spec.Widths, Faults: r.Spec.Faults,
		Browser:      r.Spec.Browser,
		Surroundings: strings.Join(r.Header.Surroundings, "\n"), Sealed: strings.Join(record.Sealed, " "), WaitFor: r.Spec.WaitFor, Timeout: r.Spec.Timeout,
	})
	aside.Covered = r.Covered
	aside.Secrets.Adopt(&r.Secrets.Redactor)
	context.AfterFunc(ctx, aside.Abandon)
	return aside
}

// SourceOf returns where a node was written or, with properties, the style that gives it those. It returns nil if it cannot be sure.
func (t *Tab) SourceOf(ctx context.Context, n adapters.Node, properties []string) *finding.Source {
	defer t.contain("the source of a changed element")
	ctx, cancel := context.WithTimeout(ctx, sourceLimit)
	defer cancel()
	found, _ := t.tracer.Styled(ctx, n, properties)
	for s := found; s != nil; s = s.Definition {
		s.File = textfmt.Clip(textfmt.Line(t.Secrets.Known(s.File)), 300)
	}
	return found
}
