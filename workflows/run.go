// Package workflows is the run as Temporal sees it: deterministic, small and free of I/O.
package workflows

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/uidebug/uidebug/internal/finding"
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
		_ = r.onHost(ctx, run.ActivityRelease, r.Spec.ID, nil)
	}
	if err := workflow.Await(ctx, func() bool { return workflow.AllHandlersFinished(ctx) }); err != nil || over {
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
		r.Deadline = workflow.Now(ctx).Add(r.Spec.Timeout)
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
		if left <= 0 && r.Ending == nil {
			why := fmt.Sprintf("the run reached its time cap of %s; raise the timeout, or ask for less", r.Spec.Timeout)
			if r.Spec.Mode == run.Manual {
				why = fmt.Sprintf("nobody used the run for %s", r.Spec.Timeout)
			}
			r.end(run.Ending{Reason: finding.Timeout, Why: why})
		}
		settled := func() bool { return r.Status.Phase == run.Settled }
		if r.Ending != nil {
			_ = workflow.Await(ctx, settled)
		} else if _, err := workflow.AwaitWithTimeout(ctx, left, settled); err != nil {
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
	r.Host = workflow.GetInfo(r.work).TaskQueueName
	var claimed run.Claimed
	if err := r.onHost(r.work, run.ActivityClaim, r.Spec, &claimed); err != nil {
		r.end(lost(err))
	} else if r.Host = claimed.Host; claimed.Ending != nil {
		r.end(*claimed.Ending)
	}
	if r.Ending != nil {
		r.Status.Failure = r.Ending.Why
		return
	}
	if r.Status.Phase = run.Driving; r.Spec.Mode == run.Manual {
		r.Deadline = workflow.Now(r.work).Add(r.Spec.Timeout)
	}
}

func (r *runner) report(ctx workflow.Context) {
	r.Status.Phase = run.Reporting
	if err := r.onHost(ctx, run.ActivityReport, run.Closing{Spec: r.Spec, Ending: *r.Ending, Skipped: r.Script}, nil); err != nil {
		r.Status.Failure = "the report could not be written: " + cause(err)
	}
	r.Status.Phase, r.Script, r.Deadline = run.Settled, nil, workflow.Now(ctx)
	// A run that was cut short has nothing to come back to.
	if reason := r.Ending.Reason; reason != finding.TargetError && reason != finding.HostLost && r.Spec.Mode != run.Manual {
		r.Deadline = r.Deadline.Add(r.Spec.Linger)
	}
}

func (r *runner) outgrown(ctx workflow.Context) bool {
	return workflow.GetInfo(ctx).GetContinueAsNewSuggested()
}
