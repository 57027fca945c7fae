package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// here is a runner for a short workflow whose activities run on its own queue.
func here(ctx workflow.Context) *runner {
	return &runner{State: State{Host: workflow.GetInfo(ctx).TaskQueueName}}
}

// Discover asks a worker what it can do for each of a project's targets.
func Discover(ctx workflow.Context, project string) (offers map[string]run.Offer, err error) {
	err = here(ctx).onHost(ctx, run.ActivityDiscover, project, &offers)
	return offers, err
}

// Salvage writes the report of a run whose worker died, from what it had stored.
func Salvage(ctx workflow.Context, spec run.Spec) error {
	r := here(ctx)
	ending := run.Ending{Reason: finding.HostLost, Why: "the process that held the run was killed"}
	return errors.Join(
		r.onHost(ctx, run.ActivityReport, run.Closing{Spec: spec, Ending: ending}, nil),
		r.onHost(ctx, run.ActivityRelease, spec.ID, nil),
	)
}

// Verify checks fixes on this worker.
func Verify(ctx workflow.Context, request run.Verify) (result finding.Verification, err error) {
	// A repro's steps are actions, and are not taken again because an answer was lost.
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: time.Hour, HeartbeatTimeout: 20 * time.Second, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	err = workflow.ExecuteActivity(ctx, run.ActivityVerify, request).Get(ctx, &result)
	return result, err
}
