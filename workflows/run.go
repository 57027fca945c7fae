// Package workflows is the run as Temporal sees it: deterministic, small and free of I/O.
package workflows

import (
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"go.temporal.io/sdk/temporal"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// State is all that a run carries from one history to the next. A new run has only its Start.
type State struct {
	run.Start
	Status run.Status `json:"status"`
	// Host is the task queue of the worker that holds the target.
	Host string `json:"host,omitempty"`
	// Deadline is when the run is ended, or once it has its verdict, when it lets go of its target.
	Deadline time.Time   `json:"deadline"`
	Turns    int         `json:"turns,omitempty"`
	Inbox    []string    `json:"inbox,omitempty"`
	Ending   *run.Ending `json:"ending,omitempty"`
	// Dismissed is set once someone has asked the run to stop, after which it does not linger.
	Dismissed bool `json:"dismissed,omitempty"`

	// Gone is set while a team's run has no host, and Moving while it is on its way to another.
	Gone   bool `json:"gone,omitempty"`
	Moving bool `json:"moving,omitempty"`
	// Steps counts those of the calls that have been answered, and Begun is the last that a host is known to have begun.
	Steps int `json:"steps,omitempty"`
	Begun int `json:"begun,omitempty"`
}

type runner struct {
	State
	// target is held for the length of each call.
	target workflow.Mutex
	// work ends when the run does, so that nothing waits for an activity whose result no longer matters.
	work    workflow.Context
	abandon workflow.CancelFunc
	calls   int
	leaving bool

	// pending is the call that is taking steps.
	pending *run.Call
	losses  int
	// heard is set when a host that is out of touch says that it still has the run.
	heard bool
}

// Run holds one target from its opening to its release.
func Run(ctx workflow.Context, state State) (run.Status, error) {
	r := &runner{State: state}
	if err := r.setup(ctx); err != nil {
		return r.Status, err
	}
	if r.Status.Phase == run.Opening {
		r.open()
	}
	if r.Status.Phase == run.Driving {
		r.drive(ctx)
	}
	if r.Ending != nil && r.Status.Phase != run.Settled {
		r.report(ctx)
	}
	lingers := func() bool { return r.Status.Failure == "" && !r.Dismissed && workflow.Now(ctx).Before(r.Deadline) }
	_ = workflow.Await(ctx, func() bool { return r.Ending == nil || !lingers() && r.calls == 0 || r.Dismissed || r.outgrown(ctx) })

	r.leaving = true
	over := r.Ending != nil && !lingers()
	if over {
		_ = r.onHost(ctx, run.ActivityRelease, r.Spec.Key(), nil)
	}
	if err := workflow.Await(ctx, func() bool { return workflow.AllHandlersFinished(ctx) && (over || !r.Moving) }); err != nil || over {
		return r.Status, err
	}
	r.takeSignals(ctx)
	return r.Status, workflow.NewContinueAsNewError(ctx, run.WorkflowRun, r.State)
}

func (r *runner) setup(ctx workflow.Context) error {
	r.target = workflow.NewMutex(ctx)
	r.work, r.abandon = workflow.WithCancel(ctx)
	if r.Status.Phase == "" {
		r.Status = run.Status{ID: r.Spec.ID, Phase: run.Opening}
		r.Deadline, r.Gone = workflow.Now(ctx).Add(r.Spec.Timeout+r.Spec.WaitFor), r.Spec.Team != nil
	}
	if r.Spec.Team != nil {
		workflow.Go(ctx, r.watchHost)
	}
	workflow.Go(ctx, r.keepTime)
	workflow.Go(ctx, r.listen)
	return r.handle(ctx)
}

// end stops the run for the first reason that it is given.
func (r *runner) end(ending run.Ending) {
	if r.Ending == nil {
		r.Ending = &ending
		r.abandon()
	}
}

// keepTime sleeps until the deadline, again and again, since calls move it. One timer serves any number of them.
func (r *runner) keepTime(ctx workflow.Context) {
	for r.Status.Phase != run.Settled {
		left := r.Deadline.Sub(workflow.Now(ctx))
		if r.Spec.Mode == run.Manual && r.calls > 0 {
			left = max(left, time.Second)
		}
		// The wait for a host does not count. A run that has to wait has its deadline moved when it gets one.
		if r.Ending == nil && left <= 0 && (r.Gone || r.Moving) {
			_ = workflow.Await(ctx, func() bool { return !r.Gone && !r.Moving || r.Ending != nil })
			continue
		}
		if left <= 0 && r.Ending == nil {
			why := fmt.Sprintf("the run reached its time cap of %s; raise the timeout, or ask for less", r.Spec.Timeout)
			if r.Spec.Mode == run.Manual {
				why = fmt.Sprintf("nobody used the run for %s", r.Spec.Timeout)
			}
			r.end(run.Ending{Reason: finding.Timeout, Why: why})
		}
		due := r.Deadline
		settled := func() bool { return r.Status.Phase == run.Settled }
		if r.Ending != nil {
			_ = workflow.Await(ctx, settled)
		} else if _, err := workflow.AwaitWithTimeout(ctx, left, func() bool { return settled() || r.Deadline.Before(due) }); err != nil {
			return
		}
	}
	for left := r.Deadline.Sub(workflow.Now(ctx)); left > 0 && !r.Dismissed; left = r.Deadline.Sub(workflow.Now(ctx)) {
		if workflow.Sleep(ctx, left) != nil {
			return
		}
	}
}

func (r *runner) open() {
	var claimed run.Claimed
	if r.Spec.Team != nil {
		claimed.Ending = r.claim(r.work)
	} else {
		r.Host = workflow.GetInfo(r.work).TaskQueueName
		if err := r.onHost(r.work, run.ActivityClaim, r.Spec, &claimed); err != nil {
			claimed.Ending = new(lost(err))
		}
	}
	if claimed.Ending != nil {
		r.end(*claimed.Ending)
	}
	if r.Ending != nil {
		r.Status.Failure = r.Ending.Why
		return
	}
	if r.Status.Phase = run.Driving; r.Spec.Mode == run.Manual || r.Spec.WaitFor > 0 {
		r.Deadline = workflow.Now(r.work).Add(r.Spec.Timeout)
	}
}

func (r *runner) report(ctx workflow.Context) {
	r.Status.Phase = run.Reporting
	closing := run.Closing{Spec: r.Spec, Ending: *r.Ending, Skipped: r.Script}
	err := r.onHost(ctx, run.ActivityReport, closing, nil)
	if errors.Is(err, errHostLost) {
		r.Dismissed = true
		err = r.reportAnywhere(ctx, closing)
	}
	if err != nil {
		r.Status.Failure = "the report could not be written: " + cause(err)
	}
	r.Status.Phase, r.Script, r.Deadline = run.Settled, nil, workflow.Now(ctx)
	// A run that was cut short has nothing to come back to.
	if reason := r.Ending.Reason; reason != finding.TargetError && reason != finding.HostLost && r.Spec.Mode != run.Manual {
		r.Deadline = r.Deadline.Add(r.Spec.Linger)
	}
}

// reportAnywhere has any worker write the report of a run that has no host, from what was stored.
func (r *runner) reportAnywhere(ctx workflow.Context, closing run.Closing) error {
	if closing.Spec.Loss = r.loss(); r.Host == "" {
		closing.Spec.Loss = nil
	}
	return workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: time.Hour, HeartbeatTimeout: 2 * silenceLimit, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 10},
	}), run.ActivitySalvage, closing).Get(ctx, nil)
}

func (r *runner) outgrown(ctx workflow.Context) bool {
	return workflow.GetInfo(ctx).GetContinueAsNewSuggested() && !r.Moving
}
