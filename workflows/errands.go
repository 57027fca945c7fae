package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// here is a runner for a short workflow whose activities run on its own queue.
func here(ctx workflow.Context) *runner {
	return &runner{State: State{Host: workflow.GetInfo(ctx).TaskQueueName}}
}

// Discover asks workers what they can do for a project's targets. One that does not answer in time is left out.
func Discover(ctx workflow.Context, survey run.Survey) (map[string]run.Discovery, error) {
	queues := survey.Queues
	if queues == nil {
		queues = []string{""}
	}
	var asked []workflow.Future
	for _, queue := range queues {
		options := workflow.ActivityOptions{TaskQueue: queue, ScheduleToCloseTimeout: 1500 * time.Millisecond}
		asked = append(asked, workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), run.ActivityDiscover, survey.Project))
	}
	answers := map[string]run.Discovery{}
	for i, answer := range asked {
		var found run.Discovery
		if answer.Get(ctx, &found) == nil {
			answers[queues[i]] = found
		}
	}
	return answers, nil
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

// Verify checks fixes: on this worker, or for a team on one that has what the target needs.
func Verify(ctx workflow.Context, request run.Verify) (result finding.Verification, err error) {
	r := &runner{State: State{Start: run.Start{Spec: request.Spec}, Gone: true}}
	if request.Spec.Team != nil {
		if err := workflow.SetUpdateHandler(ctx, run.UpdateHolding, r.holding); err != nil {
			return result, err
		}
		if ending := r.reserve(ctx); ending != nil {
			return result, errors.New(ending.Why)
		}
		request.Spec = r.Spec
		workflow.Go(ctx, r.watchHost)
	}
	// A repro's steps are actions, and are not taken again because an answer was lost.
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: r.Host, StartToCloseTimeout: time.Hour, HeartbeatTimeout: 20 * time.Second, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	if request.Spec.Team != nil {
		if err = r.await(ctx, run.ActivityVerify, request, &result); errors.Is(err, errHostLost) {
			err = errors.New("the worker was lost during the verification; ask again")
		}
		_ = r.onHost(ctx, run.ActivityRelease, r.Spec.Key(), nil)
		return result, err
	}
	err = workflow.ExecuteActivity(ctx, run.ActivityVerify, request).Get(ctx, &result)
	return result, err
}
