package activities

import (
	"context"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/lease"
	"github.com/uidebug/uidebug/internal/team/metrics"
)

// This file is the activities that only a team's worker is sent.

// Present shows that a worker has what a queue stands for, whether or not it has a slot free.
func (*Activities) Present(context.Context) error { return nil }

// Reserve gives the run a slot, and returns the queue that only this worker polls.
func (a *Activities) Reserve(ctx context.Context, spec run.Spec) (string, error) {
	info := activity.GetInfo(ctx)
	if err := a.Host.Reserve(spec, info.WorkflowExecution.ID); err != nil {
		return "", err
	}
	if spec.Team.Tenure == 1 {
		metrics.QueueTime.WithLabelValues(spec.Team.Need.Capability).Observe(max(0, time.Since(spec.Team.Started).Seconds()))
	}
	return a.Host.Queue, nil
}

// Keep lasts for as long as this worker holds the run.
func (a *Activities) Keep(ctx context.Context, key string) (run.Progress, error) {
	t := a.lease(key)
	if t == nil {
		return run.Progress{Evicted: true}, nil
	}
	return t.Keep(ctx, activity.GetInfo(ctx).TaskToken)
}

// Cancel has a call take no more steps.
func (a *Activities) Cancel(_ context.Context, call run.Call) error {
	if t := a.lease(call.Session); t != nil {
		return t.Spec.Cancel(call.Op)
	}
	return nil
}

// Salvage writes the report of a run that has no host, from what the store has.
func (a *Activities) Salvage(ctx context.Context, closing run.Closing) error {
	t, err := a.Host.Visit(closing.Spec)
	if err != nil {
		return err
	}
	defer t.Release()
	closing.Spec = t.Spec
	return a.Report(ctx, closing)
}

// lease returns the run's lease on a team's worker, and nil on a laptop or once it has ended.
func (a *Activities) lease(key string) *lease.Lease {
	if a.Host == nil {
		return nil
	}
	return a.Host.Get(key)
}
