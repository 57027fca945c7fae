package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	temporal "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	failure "go.temporal.io/sdk/temporal"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfile"
)

const retryEvery = 20 * time.Millisecond

// ErrEnded refuses a call on a run that no longer holds its target.
var ErrEnded = errors.New("the run has ended; get_findings has its result, and start_debug begins another")

// line is the way to one run's workflow, on a laptop or for a team.
type line struct {
	temporal.Client
	queue, workflow, id string
	// cancel has a call take no more steps. bound ends a wait that can no longer be answered.
	cancel func(op string)
	bound  func(context.Context) (context.Context, func())
	// read, if set, answers a read without the workflow, where it can.
	read func(context.Context, run.Call) (run.Reply, bool)
}

func checkCall(call run.Call) error {
	switch {
	case call.Act != nil && len(call.Act.Steps) > textfile.MaxBytes:
		return fmt.Errorf("the steps are over the limit of %d MB", textfile.MaxBytes>>20)
	case call.Observe != nil:
		return tooLong("query", call.Observe.Query+call.Observe.Kind+call.Observe.Filter+call.Observe.Cursor)
	case call.Look != nil:
		return tooLong("question", call.Look.Question+call.Look.Target+call.Look.Format)
	case call.Inspect != nil:
		return tooLong("target", call.Inspect.Target)
	}
	return nil
}

// call has the run answer a call. If the caller gives up, it takes no more steps.
func (l line) call(ctx context.Context, call run.Call) (reply run.Reply, err error) {
	if call.Session = l.id; call.Observe == nil && call.Look == nil && call.Inspect == nil {
		defer context.AfterFunc(ctx, func() {
			if !OutOfPatience(ctx) {
				l.cancel(call.Op)
			}
		})()
	}
	// The workflow has the last word on a read that fails. The worker then gives it the answer that it has.
	if l.read != nil && (call.Observe != nil || call.Inspect != nil) {
		if reply, ok := l.read(ctx, call); ok && !reply.Failed && reply.Ending == nil {
			return reply, nil
		}
	}
	err = l.update(ctx, run.UpdateCall, call.Op, &reply, call)
	if refused := refusal(err); notFound(err) || refused != nil && refused.Type() == run.ErrOver {
		err = ErrEnded
	} else if refused != nil {
		err = errors.New(refused.Message())
	} else if errors.Is(err, ErrNotYet) && !errors.Is(err, errBusy) {
		err = &Pending{Session: l.id, Ticket: call.Op}
	}
	return reply, err
}

// ready waits until the run has opened its target, has failed to, or is known to be queued.
func (l line) ready(ctx context.Context) (status run.Status, err error) {
	if err = l.update(ctx, run.UpdateReady, "ready", &status); notFound(err) {
		err = l.GetWorkflow(ctx, l.workflow, "").Get(ctx, &status)
	}
	return status, err
}

var errBusy = errors.New("the run is still opening its target, or writing its report")

// update sends an update until it is answered. Its id keeps it from being done twice.
func (l line) update(ctx context.Context, name, id string, result any, args ...any) error {
	// A run that was busy will most likely refuse again, and to hear that is to know that nothing was done.
	graced, stop := withGrace(ctx)
	defer stop()
	for sending, wait := ctx, retryEvery; ; sending, wait = graced, min(wait+wait/4, time.Second/2) {
		handle, err := l.UpdateWorkflow(sending, temporal.UpdateWorkflowOptions{
			WorkflowID: l.workflow, UpdateID: id, UpdateName: name, Args: args, WaitForStage: temporal.WorkflowUpdateStageCompleted,
		})
		if err == nil {
			err = handle.Get(sending, result)
		}
		refused := refusal(err)
		switch busy := refused != nil && refused.Type() == run.ErrBusy; {
		case err != nil && ctx.Err() != nil && !busy:
			return context.Cause(ctx)
		case !busy && !transient(err):
			return err
		case adapters.Sleep(ctx, wait) != nil && busy:
			return fmt.Errorf("%w, so %w", errBusy, context.Cause(ctx))
		}
	}
}

func checkMessage(text string) error {
	if strings.TrimSpace(text) == "" {
		return errors.New("the message is empty")
	}
	return tooLong("message", text)
}

func (l line) message(ctx context.Context, mode run.Mode, text string) error {
	if mode != run.Goal {
		return fmt.Errorf("a run in mode %s has no driver to read a message; use act, or start a run with a goal", mode)
	}
	// The query is answered after the signal, so it tells whether the message came in time.
	var status run.Status
	err := l.SignalWorkflow(ctx, l.workflow, "", run.SignalMessage, run.Signal{Session: l.id, Text: text})
	if err == nil {
		var answer converter.EncodedValue
		if answer, err = l.QueryWorkflow(ctx, l.workflow, "", run.QueryStatus); err == nil {
			err = answer.Get(&status)
		}
	}
	if notFound(err) || err == nil && (status.ID != l.id || status.Unread) {
		err = errors.New("the run has settled, so the message was not read; get_findings has its result, and start_debug begins another")
	}
	return err
}

func (l line) stop(ctx context.Context, why string) error {
	if err := l.SignalWorkflow(ctx, l.workflow, "", run.SignalStop, run.Signal{Session: l.id, Text: why}); err != nil && !notFound(err) {
		return fmt.Errorf("cannot end the run: %w", err)
	}
	return nil
}

// used tells the workflow that its run is in use. One that has closed need not know.
func (l line) used() {
	_ = l.SignalWorkflow(context.Background(), l.workflow, "", run.SignalUsed, run.Signal{Session: l.id})
}

// holder is the run whose workflow is running in a lane.
type holder struct {
	run.Outline
	execution string
	// queued is set while it waits for a slot.
	queued bool
}

// holder returns the run that has the line's lane, which need not be the line's own. It has no ID if the lane is free.
func (l line) holder(ctx context.Context) (h holder, err error) {
	described, err := l.DescribeWorkflowExecution(ctx, l.workflow, "")
	info := described.GetWorkflowExecutionInfo()
	if notFound(err) || err == nil && info.GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		return h, nil
	}
	if err != nil {
		return h, fmt.Errorf("cannot reach Temporal: %w", err)
	}
	for _, pending := range described.GetPendingActivities() {
		h.queued = h.queued || pending.GetActivityType().GetName() == run.ActivityReserve
	}
	h.execution = info.GetExecution().GetRunId()
	return h, converter.GetDefaultDataConverter().FromPayload(info.GetMemo().GetFields()[run.MemoRun], &h.Outline)
}

// begin starts the run's workflow, which fails while its lane is taken.
func (l line) begin(ctx context.Context, taskTimeout time.Duration, start run.Start) (temporal.WorkflowRun, error) {
	spec := start.Spec
	// Once the start is sent, the run must be followed to its end, whatever becomes of the caller's context.
	return l.ExecuteWorkflow(context.WithoutCancel(ctx), temporal.StartWorkflowOptions{
		ID: l.workflow, TaskQueue: l.queue, WorkflowTaskTimeout: taskTimeout, WorkflowExecutionErrorWhenAlreadyStarted: true,
		Memo: map[string]any{run.MemoRun: run.Outline{ID: spec.ID, Mode: spec.Mode, Target: spec.Target, As: spec.As}},
	}, run.WorkflowRun, start)
}

func laneTaken(id string, mode run.Mode) error {
	return fmt.Errorf("the run %s (%s) is still going in this project. Read it with get_findings, end it with end_session "+
		"or `uidebug stop`, or start again with replace: true", id, mode)
}

func errReplaced(id string) error {
	return fmt.Errorf("a new run replaced %s in its lane, and this call did not touch the new one: %w", id, ErrEnded)
}

func refusal(err error) (refused *failure.ApplicationError) {
	errors.As(err, &refused)
	return refused
}

func notFound(err error) bool { return errors.As(err, new(*serviceerror.NotFound)) }

func alreadyStarted(err error) bool {
	return errors.As(err, new(*serviceerror.WorkflowExecutionAlreadyStarted))
}

// transient reports whether an error is from a Temporal that is busy or restarting.
func transient(err error) bool {
	return errors.As(err, new(*serviceerror.Unavailable)) || errors.As(err, new(*serviceerror.ResourceExhausted)) ||
		errors.As(err, new(*serviceerror.DeadlineExceeded)) || errors.As(err, new(*serviceerror.WorkflowNotReady)) ||
		errors.As(err, new(*temporal.WorkflowUpdateServiceTimeoutOrCanceledError))
}
