package workflows

import (
	"errors"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// maxInbox bounds the messages that wait for the driver's next turn.
const maxInbox = 20

func (r *runner) handle(ctx workflow.Context) error {
	return errors.Join(
		workflow.SetQueryHandler(ctx, run.QueryStatus, func() (run.Status, error) { return r.Status, nil }),
		workflow.SetUpdateHandler(ctx, run.UpdateReady, r.ready),
		workflow.SetUpdateHandler(ctx, run.UpdateHolding, r.holding),
		workflow.SetUpdateHandlerWithOptions(ctx, run.UpdateCall, r.serve, workflow.UpdateHandlerOptions{Validator: r.admit}),
	)
}

// ready waits until the target is open, until the run is known to be queued, or until the run that could not open it has its report.
func (r *runner) ready(ctx workflow.Context) (run.Status, error) {
	err := workflow.Await(ctx, func() bool {
		return r.Status.Queued || r.Status.Phase != run.Opening && (r.Status.Failure == "" || r.Status.Phase == run.Settled)
	})
	return r.Status, err
}

func (r *runner) admit(call run.Call) error {
	switch {
	case call.Session != r.Spec.ID || r.Dismissed || r.Status.Failure != "":
		return temporal.NewApplicationError("the run has ended", run.ErrOver)
	case r.Status.Queued:
		return temporal.NewApplicationError("the run is waiting for a free slot; try again once get_findings no longer says so", run.ErrQueued)
	case r.leaving || r.Status.Phase == run.Opening || r.Ending != nil && r.Status.Phase != run.Settled:
		return temporal.NewApplicationError("the run is busy", run.ErrBusy)
	}
	return nil
}

// serve answers a caller's observe, act or look.
func (r *runner) serve(ctx workflow.Context, call run.Call) (run.Reply, error) {
	r.calls++
	call.By, call.Conclude = run.ByCaller, nil
	reply := r.call(ctx, call)
	r.calls--
	switch {
	case reply.Ending != nil:
		r.end(*reply.Ending)
		r.Dismissed = true
	case r.Status.Phase == run.Settled:
		r.Deadline = workflow.Now(ctx).Add(r.Spec.Linger)
	case r.Spec.Mode == run.Manual:
		r.Deadline = workflow.Now(ctx).Add(r.Spec.Timeout)
	}
	return reply, nil
}

func (r *runner) listen(ctx workflow.Context) {
	messages, stops := workflow.GetSignalChannel(ctx, run.SignalMessage), workflow.GetSignalChannel(ctx, run.SignalStop)
	cancels, uses := workflow.GetSignalChannel(ctx, run.SignalCancel), workflow.GetSignalChannel(ctx, run.SignalUsed)
	for workflow.Await(ctx, func() bool { return messages.Len()+stops.Len()+cancels.Len()+uses.Len() > 0 }) == nil {
		var cancel run.Signal
		for cancels.ReceiveAsync(&cancel) {
			if call := (run.Call{Session: r.Spec.Key(), Op: cancel.Text}); cancel.Session == r.Spec.ID && !r.Gone {
				workflow.Go(ctx, func(ctx workflow.Context) { _ = r.onHost(ctx, run.ActivityCancel, call, nil) })
			}
		}
		r.takeSignals(ctx)
	}
}

func (r *runner) takeSignals(ctx workflow.Context) {
	var signal run.Signal
	for workflow.GetSignalChannel(ctx, run.SignalUsed).ReceiveAsync(&signal) {
		if signal.Session == r.Spec.ID && r.Ending == nil {
			r.Deadline = workflow.Now(ctx).Add(r.Spec.Timeout)
		}
	}
	for workflow.GetSignalChannel(ctx, run.SignalMessage).ReceiveAsync(&signal) {
		if signal.Session == r.Spec.ID {
			r.Inbox = append(r.Inbox[max(0, len(r.Inbox)-maxInbox):], signal.Text)
			r.Status.Unread = r.Ending != nil
		}
	}
	for workflow.GetSignalChannel(ctx, run.SignalStop).ReceiveAsync(&signal) {
		if signal.Session != r.Spec.ID {
			continue
		}
		// Being ended is how a manual run comes to its verdict.
		if r.Dismissed = true; r.Spec.Mode == run.Manual && r.Status.Phase != run.Opening {
			r.end(run.Ending{Why: signal.Text})
		}
		r.end(run.Ending{Reason: finding.Stopped, Why: signal.Text})
	}
}
