package client

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/serviceerror"
	temporal "go.temporal.io/sdk/client"
	failure "go.temporal.io/sdk/temporal"

	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfile"
)

const (
	retryEvery = 20 * time.Millisecond
	// aliveEvery is how often a wait makes sure that the run's process still lives.
	aliveEvery = time.Second
)

// ErrEnded refuses a call on a run that no longer holds its target.
var ErrEnded = errors.New("the run has ended; get_findings has its result, and start_debug begins another")

// open returns the open run that a call is for.
func (c *Client) open(ctx context.Context, id string) (Run, error) {
	r, ok, err := c.Current(ctx, id)
	if ok || err != nil {
		return r, err
	}
	if _, err := c.stored(id); err != nil {
		return r, err
	}
	return r, ErrEnded
}

// Call has an open run observe, act or look.
func (c *Client) Call(ctx context.Context, id string, call run.Call) (reply run.Reply, err error) {
	if call.Act != nil && len(call.Act.Steps) > textfile.MaxBytes {
		return reply, fmt.Errorf("the steps are over the limit of %d MB", textfile.MaxBytes>>20)
	}
	if call.Observe != nil {
		err = tooLong("query", call.Observe.Query+call.Observe.Kind+call.Observe.Filter+call.Observe.Cursor)
	} else if call.Look != nil {
		err = tooLong("question", call.Look.Question+call.Look.Target+call.Look.Format)
	} else if call.Inspect != nil {
		err = tooLong("target", call.Inspect.Target)
	}
	if err != nil {
		return reply, err
	}
	r, err := c.open(ctx, id)
	if err != nil {
		return reply, err
	}
	call.Session, call.Op = r.ID, rand.Text()
	err = c.update(ctx, r, run.UpdateCall, call.Op, &reply, call)
	if errors.As(err, new(*serviceerror.NotFound)) || refusal(err) == run.ErrOver {
		err = ErrEnded
	}
	return reply, err
}

// update sends an update until it is answered. Its id keeps it from being done twice.
func (c *Client) update(ctx context.Context, r Run, name, id string, result any, args ...any) error {
	backend, err := c.dial(ctx)
	if err != nil {
		return err
	}
	ctx, stop := c.whileAlive(ctx, r)
	defer stop()
	for {
		handle, err := backend.Temporal().UpdateWorkflow(ctx, temporal.UpdateWorkflowOptions{
			WorkflowID: c.workflowID(r.Lane), UpdateID: id, UpdateName: name, Args: args, WaitForStage: temporal.WorkflowUpdateStageCompleted,
		})
		if err == nil {
			err = handle.Get(ctx, result)
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return context.Cause(ctx)
		case refusal(err) != run.ErrBusy && !transient(err):
			return err
		}
		time.Sleep(retryEvery)
	}
}

// whileAlive returns a context that ends if the run's process dies, since nothing would then answer.
func (c *Client) whileAlive(ctx context.Context, r Run) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for pause(ctx, aliveEvery) == nil {
			if _, open, err := c.Current(ctx, r.ID); !open && err == nil && pause(ctx, aliveEvery) == nil {
				cancel(ErrEnded)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func refusal(err error) string {
	if refused := (*failure.ApplicationError)(nil); errors.As(err, &refused) {
		return refused.Type()
	}
	return ""
}

// transient reports whether an error is from an engine that is busy or restarting.
func transient(err error) bool {
	return errors.As(err, new(*serviceerror.Unavailable)) || errors.As(err, new(*serviceerror.ResourceExhausted)) ||
		errors.As(err, new(*serviceerror.DeadlineExceeded)) || errors.As(err, new(*serviceerror.WorkflowNotReady)) ||
		errors.As(err, new(*temporal.WorkflowUpdateServiceTimeoutOrCanceledError))
}

// Message passes text to the driver of a goal run, and returns the run's id.
func (c *Client) Message(ctx context.Context, id, text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", errors.New("the message is empty")
	}
	if err := tooLong("message", text); err != nil {
		return "", err
	}
	r, err := c.open(ctx, id)
	if err != nil {
		return "", err
	}
	if r.Mode != run.Goal {
		return "", fmt.Errorf("a run in mode %s has no driver to read a message; use act, or start a run with a goal", r.Mode)
	}
	backend, err := c.dial(ctx)
	if err != nil {
		return "", err
	}
	// The query is answered after the signal, so it tells whether the message came in time.
	var status run.Status
	err = backend.Temporal().SignalWorkflow(ctx, c.workflowID(r.Lane), "", run.SignalMessage, run.Signal{Session: r.ID, Text: text})
	if err == nil {
		var answer interface{ Get(any) error }
		if answer, err = backend.Temporal().QueryWorkflow(ctx, c.workflowID(r.Lane), "", run.QueryStatus); err == nil {
			err = answer.Get(&status)
		}
	}
	if errors.As(err, new(*serviceerror.NotFound)) || err == nil && (status.ID != r.ID || status.Unread) {
		err = errors.New("the run has settled, so the message was not read; get_findings has its result, and start_debug begins another")
	}
	return r.ID, err
}

// End ends a run, and returns its id once its report is written and its target released. Ending it again does no harm.
func (c *Client) End(ctx context.Context, id, why string) (string, error) {
	r, open, err := c.Current(ctx, id)
	if err != nil {
		return "", err
	}
	if !open {
		stored, err := c.stored(id)
		if id == "" {
			err = nil
		}
		return stored.ID, err
	}
	return r.ID, c.end(ctx, r, why)
}

func (c *Client) end(ctx context.Context, r Run, why string) error {
	backend, err := c.dial(ctx)
	if err != nil {
		return err
	}
	err = backend.Temporal().SignalWorkflow(ctx, c.workflowID(r.Lane), "", run.SignalStop, run.Signal{Session: r.ID, Text: why})
	if err != nil && !errors.As(err, new(*serviceerror.NotFound)) {
		return fmt.Errorf("cannot end the run: %w", err)
	}
	c.awaitClose(ctx, backend, r)
	return ctx.Err()
}

// awaitClose waits until the run's process has taken it off the register.
func (c *Client) awaitClose(ctx context.Context, backend Backend, r Run) {
	for tick := 1; pause(ctx, 5*time.Millisecond) == nil; tick++ {
		if _, open, err := c.Current(ctx, r.ID); !open || err != nil {
			return
		}
		// A stop that was sent between the run's registering and its start found nobody.
		if tick%200 == 0 {
			_ = backend.Temporal().SignalWorkflow(ctx, c.workflowID(r.Lane), "", run.SignalStop, run.Signal{Session: r.ID, Text: "it was ended"})
		}
	}
}
