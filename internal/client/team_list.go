package client

import (
	"context"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/uidebug/uidebug/internal/team/baseline"
	"github.com/uidebug/uidebug/internal/team/catalog"
)

// Baselines returns a project's baselines.
func (t *Team) Baselines(project string) baseline.Shelf {
	return baseline.Shelf{Store: t.Store, Project: project}
}

// List returns up to count of a project's runs, newest first, and whether there are more. lane and before, which is a run's
// id, narrow the list if they are set.
func (t *Team) List(ctx context.Context, project, lane, before string, count int) (_ []catalog.Run, more bool, _ error) {
	c, ok := t.Project(project)
	if !ok {
		return nil, false, nil
	}
	ofLane := digits(lane, laneDigits)
	entries, more, err := catalog.Newest(ctx, t.Store, project, count, func(id string) bool {
		return (lane == "" || strings.HasSuffix(id, ofLane)) && (before == "" || id < before)
	})
	if err != nil {
		return nil, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	runs := make([]catalog.Run, len(entries))
	var looks errgroup.Group
	looks.SetLimit(8)
	for i, entry := range entries {
		looks.Go(func() error {
			r := &runs[i]
			if r.Entry = entry; entry.Status == "" {
				r.Stage = c.stage(ctx, entry.ID)
			} else if entry.Lane != "" {
				newest, _ := t.Baselines(project).Newest(ctx, entry.Lane) // The list stands without this mark.
				r.Baseline = newest == entry.ID
			}
			return nil
		})
	}
	return runs, more, looks.Wait()
}

// stage asks Temporal about a run that has no report.
func (c *Client) stage(ctx context.Context, id string) catalog.Stage {
	switch h, err := c.site.holder(ctx, id, true); {
	case err != nil:
		return catalog.Unknown
	case h.ID != id:
		return catalog.Lost
	case h.queued:
		return catalog.Queued
	}
	return catalog.Running
}
