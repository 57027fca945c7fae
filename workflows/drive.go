package workflows

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// scriptChunk is how many of a script's steps go in one activity.
const scriptChunk = 10

// drive picks steps until the run ends or its history is long enough to start another.
func (r *runner) drive(ctx workflow.Context) {
	for r.Ending == nil && !r.outgrown(ctx) {
		switch r.Spec.Mode {
		case run.Manual:
			_ = workflow.Await(ctx, func() bool { return r.Ending != nil || r.outgrown(ctx) })
		case run.Steps:
			r.takeScript()
		default:
			r.takeTurn()
		}
	}
}

func (r *runner) takeScript() {
	r.Turns++
	chunk := r.Script[:min(scriptChunk, len(r.Script))]
	r.Script = r.Script[len(chunk):]
	reply := r.call(r.work, run.Call{Op: fmt.Sprint("script-", r.Turns), By: run.ByScript, Act: &run.Act{Steps: strings.Join(chunk, "\n")}})
	switch {
	case reply.Ending != nil:
		r.conclude(*reply.Ending)
	case reply.Failed || len(r.Script) == 0:
		r.conclude(run.Ending{})
	}
}

func (r *runner) takeTurn() {
	r.Turns++
	turn := run.Turn{Number: r.Turns, Messages: r.Inbox}
	r.Inbox = nil
	var decision run.Decision
	err := r.outlasting(r.work, func() error {
		turn.Session, turn.Left = r.Spec.Key(), r.Deadline.Sub(workflow.Now(r.work))
		return r.onHost(r.work, run.ActivityThink, turn, &decision)
	}, func() {})
	if err != nil {
		r.end(lost(err))
	}
	// A message must reach the driver before its next step, and before its report.
	interrupted := func() bool { return len(r.Inbox) > 0 && decision.Ending == nil }
	ending := decision.Ending
	for _, call := range decision.Calls {
		if interrupted() {
			return
		}
		reply := r.call(r.work, call)
		if reply.Ending != nil && (reply.Ending.Reason != "" || ending == nil && !interrupted()) {
			ending = reply.Ending
		}
		if reply.Failed || reply.Ending != nil {
			break
		}
	}
	if ending != nil {
		r.conclude(*ending)
	}
}

// conclude ends a run whose driver is done, after its review if it has one and has come to its natural end.
func (r *runner) conclude(ending run.Ending) {
	if r.Spec.Reviews() && r.Ending == nil && (ending.Reason == "" || ending.Crashed) {
		if err := r.outlasting(r.work, func() error {
			return r.onHost(r.work, run.ActivityReview, run.Turn{Session: r.Spec.Key(), Left: r.Deadline.Sub(workflow.Now(r.work))}, nil)
		}, func() {}); err != nil {
			r.end(lost(err))
		}
	}
	r.end(ending)
}

// call uses the target, once whoever has it is done.
func (r *runner) call(ctx workflow.Context, call run.Call) run.Reply {
	name := run.ActivityAct
	switch {
	case call.Observe != nil:
		name = run.ActivityObserve
	case call.Look != nil:
		name = run.ActivityLook
	case call.Inspect != nil:
		name = run.ActivityInspect
	}
	do := r.onHost
	if call.By == run.ByCaller && r.Host == workflow.GetInfo(ctx).TaskQueueName {
		do = inPlace
	}
	var reply run.Reply
	err := r.target.Lock(ctx)
	if err == nil {
		defer r.target.Unlock()
		err = r.outlasting(ctx, func() error {
			if call.Session = r.Spec.Key(); call.Act != nil {
				r.pending = &call
			}
			return do(ctx, name, call, &reply)
		}, func() { call.Again = true })
	}
	if err == nil {
		r.Steps, r.pending = max(r.Steps, reply.Steps), nil
	}
	if err != nil {
		ending := lost(err)
		return run.Reply{Failed: true, Text: ending.Why, Ending: &ending}
	}
	return reply
}

// onHost runs an activity on the worker that holds the target. It is asked again if its answer is lost, as when the
// engine restarts or the laptop sleeps, and the worker then gives the same answer without doing the work twice.
func (r *runner) onHost(ctx workflow.Context, activity string, input, result any) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue:           r.Host,
		StartToCloseTimeout: 25 * time.Hour,
		HeartbeatTimeout:    silenceLimit,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumAttempts: 10},
	})
	if r.Spec.Team != nil {
		return r.await(ctx, activity, input, result)
	}
	return workflow.ExecuteActivity(ctx, activity, input).Get(ctx, result)
}

// inPlace runs an activity inside the workflow's own task, which saves a waiting caller two trips through the engine.
// Signals wait meanwhile, so it is not for the driver, who must hear a message before its next step.
func inPlace(ctx workflow.Context, activity string, input, result any) error {
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		StartToCloseTimeout: time.Hour, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	return workflow.ExecuteLocalActivity(ctx, activity, input).Get(ctx, result)
}

func lost(err error) run.Ending {
	return run.Ending{Reason: finding.HostLost, Why: "the worker that held the run was lost: " + cause(err)}
}

func cause(err error) string {
	if failure := (*temporal.ApplicationError)(nil); errors.As(err, &failure) {
		return failure.Message()
	}
	return err.Error()
}
