package workflows

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// This file is how a team's run finds a host, notices its loss, and moves.

const (
	// A host is lost once it has been silent for silenceLimit, and has then not taken the run back within offerLimit.
	silenceLimit = 5 * time.Second
	offerLimit   = 3 * time.Second
	queueLimit   = 30 * time.Minute
	// queuedAfter is long enough for a device or a slot that is just being let go of.
	queuedAfter = 3 * time.Second
	// absenceLimit is how long no worker may answer. All may be being replaced, and a burst of runs slows Temporal.
	absenceLimit = time.Minute
	// maxTenures keeps a page that kills its worker from killing them all.
	maxTenures = 4
)

var errHostLost = errors.New("it stopped answering")

// reserve waits for a slot on a host that has what the run needs, and makes that the run's host.
func (r *runner) reserve(ctx workflow.Context) *run.Ending {
	team := *r.Spec.Team
	team.Tenure++
	r.Spec.Team = &team
	asking, giveUp := workflow.WithCancel(ctx)
	defer giveUp()
	slot := workflow.ExecuteActivity(workflow.WithActivityOptions(asking, workflow.ActivityOptions{
		TaskQueue: team.Need.Claims(), ScheduleToCloseTimeout: queueLimit, StartToCloseTimeout: silenceLimit,
		RetryPolicy: &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumInterval: time.Second},
	}), run.ActivityReserve, r.Spec)
	defer func() { r.Status.Queued = false }()
	for wait := queuedAfter; !slot.IsReady() && ctx.Err() == nil; wait = time.Minute {
		if ready, _ := workflow.AwaitWithTimeout(asking, wait, slot.IsReady); ready {
			break
		}
		present := workflow.ExecuteActivity(workflow.WithActivityOptions(asking, workflow.ActivityOptions{
			TaskQueue: team.Need.Presence(), ScheduleToCloseTimeout: absenceLimit,
		}), run.ActivityPresent)
		if workflow.Await(ctx, func() bool { return present.IsReady() || slot.IsReady() }) == nil && !slot.IsReady() && present.Get(ctx, nil) != nil {
			return &run.Ending{Reason: finding.TargetError, Why: team.Need.Unmet()}
		}
		r.Status.Queued = !slot.IsReady()
	}
	if err := slot.Get(ctx, &r.Host); err != nil {
		return &run.Ending{Reason: finding.Timeout, Why: fmt.Sprintf("no worker had a slot free within %s; add workers, or raise --slots", queueLimit)}
	}
	r.Gone = false
	return nil
}

// watchHost notices each loss of the run's host, and deals with it.
func (r *runner) watchHost(ctx workflow.Context) {
	for workflow.Await(ctx, func() bool { return !r.Gone }) == nil {
		r.keep(ctx)
		r.Gone = true
		r.losses++
		switch {
		case r.Status.Phase == run.Settled:
			r.Dismissed = true
		case r.Status.Phase == run.Driving && r.Ending == nil && !r.Moving:
			r.Moving, r.Spec.Loss = true, r.loss()
			workflow.Go(r.work, r.move)
		}
	}
}

func (r *runner) loss() *run.Loss {
	return &run.Loss{Steps: r.Steps, Begun: r.Begun, Pending: r.pending}
}

// keep returns once the host has gone. A host that was only out of touch, as when Temporal restarts, keeps the run.
func (r *runner) keep(ctx workflow.Context) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: r.Host, ScheduleToStartTimeout: offerLimit, StartToCloseTimeout: 48 * time.Hour, HeartbeatTimeout: silenceLimit,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	for taken := true; taken || r.heard; {
		r.heard = false
		var last run.Progress
		err := workflow.ExecuteActivity(ctx, run.ActivityKeep, r.Spec.Key()).Get(ctx, &last)
		var silence *temporal.TimeoutError
		// Without that heartbeat, another host could send a step a second time.
		if taken = errors.As(err, &silence) && silence.HasLastHeartbeatDetails(); taken && silence.LastHeartbeatDetails(&last) != nil {
			r.end(run.Ending{Reason: finding.HostLost, Why: "the worker that held the run was lost, and how far it had come could not be read"})
		}
		if r.Begun = max(r.Begun, last.Begun); last.Evicted || ctx.Err() != nil {
			return
		}
	}
}

// holding answers a host that has lost touch and asks whether it should hold on.
func (r *runner) holding(_ workflow.Context, host, key string) (bool, error) {
	own := host == r.Host && key == r.Spec.Key() && !r.Gone
	r.heard = r.heard || own
	return own, nil
}

// move goes on with the run on another host, or ends it. The time that this takes does not count against the run.
func (r *runner) move(ctx workflow.Context) {
	began := workflow.Now(ctx)
	if !r.Spec.Team.Movable {
		r.end(run.Ending{Reason: finding.HostLost, Why: "the worker that held the run was lost, and only a browser that uidebug started can move to another"})
	} else if ending := r.claim(ctx); ending != nil {
		r.end(run.Ending{Reason: finding.HostLost, Why: "the worker that held the run was lost, and the run could not go on elsewhere: " + ending.Why})
	}
	r.Moving, r.Deadline = false, r.Deadline.Add(workflow.Now(ctx).Sub(began))
}

// claim opens the run's target on a host. One that is lost meanwhile has taken no step, so another is tried.
func (r *runner) claim(ctx workflow.Context) *run.Ending {
	for {
		if r.Spec.Team.Tenure >= maxTenures {
			return &run.Ending{Reason: finding.HostLost, Why: fmt.Sprintf("%d workers in a row were lost while they held it", maxTenures)}
		}
		if ending := r.reserve(ctx); ending != nil {
			return ending
		}
		if r.Status.Phase == run.Opening {
			r.Deadline = workflow.Now(ctx).Add(r.Spec.Timeout + r.Spec.WaitFor)
		}
		var claimed run.Claimed
		if err := r.onHost(ctx, run.ActivityClaim, r.Spec, &claimed); err == nil {
			return claimed.Ending
		} else if !errors.Is(err, errHostLost) {
			return new(lost(err))
		}
	}
}

// outlasting runs an activity until it is answered. Each time that its host is lost, again is called and it is sent
// to the next.
func (r *runner) outlasting(ctx workflow.Context, try func() error, again func()) error {
	for {
		if r.Spec.Team != nil {
			if err := workflow.Await(ctx, func() bool { return !r.Moving }); err != nil {
				return err
			}
		}
		err := try()
		if !errors.Is(err, errHostLost) || !r.Moving {
			return err
		}
		again()
	}
}

// await waits for an activity on a team's host, or for the loss of that host.
func (r *runner) await(ctx workflow.Context, activity string, input, result any) error {
	if r.Gone {
		return errHostLost
	}
	ctx, abandon := workflow.WithCancel(ctx)
	defer abandon()
	losses, answer := r.losses, workflow.ExecuteActivity(ctx, activity, input)
	if err := workflow.Await(ctx, func() bool { return answer.IsReady() || r.losses != losses }); err != nil {
		return err
	}
	if answer.IsReady() {
		// A host that has let go of the run says so in Keep as well.
		err, failure := answer.Get(ctx, result), (*temporal.ApplicationError)(nil)
		if !errors.As(err, &failure) || failure.Type() != run.ErrOver {
			return err
		}
		if err := workflow.Await(ctx, func() bool { return r.losses != losses }); err != nil {
			return err
		}
	}
	return errHostLost
}
