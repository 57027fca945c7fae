package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	temporal "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/run"
)

// OpenError means that a run began and could not open its target. It has a report that says so.
type OpenError struct{ ID, Why string }

func (e *OpenError) Error() string { return e.Why }

// Start begins a run, and returns once its target is open and signed in. With an error, the run has an ID only if it began.
func (c *Client) Start(ctx context.Context, request Request) (Run, error) {
	settings, err := config.Load(c.Dir)
	if err != nil {
		return Run{}, err
	}
	start, err := request.plan(settings)
	if err != nil {
		return Run{}, err
	}
	backend, err := c.dial(ctx)
	if err != nil {
		return Run{}, err
	}
	own, err := c.begin(ctx, backend, request, start, settings)
	if err != nil {
		return Run{}, err
	}
	var status run.Status
	if err := c.update(ctx, own.Run, run.UpdateReady, "ready", &status); errors.As(err, new(*serviceerror.NotFound)) {
		err = backend.Temporal().GetWorkflow(ctx, c.workflowID(own.Lane), "").Get(ctx, &status)
		if err != nil {
			return own.Run, err
		}
	} else if err != nil {
		return own.Run, err
	}
	if status.Failure != "" {
		c.awaitClose(ctx, backend, own.Run)
		return own.Run, &OpenError{ID: own.ID, Why: status.Failure}
	}
	return own.Run, nil
}

// begin takes the lane and starts the workflow.
func (c *Client) begin(ctx context.Context, backend Backend, request Request, start run.Start, settings *config.Config) (*ownRun, error) {
	shelf := shelfOf(settings, c.Dir)
	if err := os.MkdirAll(string(shelf), 0o755); err != nil {
		return nil, fmt.Errorf("cannot create the workspace: %w; set `workspace` in the config to a writable folder", err)
	}
	for {
		open, err := c.OpenRuns(ctx)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(open, func(r Run) bool { return r.Lane == request.Lane }); i >= 0 {
			if err := c.displace(ctx, open[i], request.Replace); err != nil {
				return nil, err
			}
		}
		if start.Spec.ID, err = newID(); err != nil {
			return nil, err
		}
		start.Spec.Project, start.Spec.Folder = c.Dir, string(shelf.Folder(start.Spec.ID))
		own, err := c.register(Run{Spec: start.Spec, Lane: cmp.Or(request.Lane, start.Spec.ID)})
		if err != nil {
			return nil, err
		}
		start.Spec = own.Spec
		// Once the start is sent, the run must be followed to its end, whatever becomes of the caller's context.
		execution, err := backend.Temporal().ExecuteWorkflow(context.WithoutCancel(ctx), temporal.StartWorkflowOptions{
			ID: c.workflowID(own.Lane), TaskQueue: backend.Queue(), Memo: map[string]any{run.MemoSession: own.ID},
			WorkflowTaskTimeout: 2 * time.Second, WorkflowExecutionErrorWhenAlreadyStarted: true,
		}, run.WorkflowRun, start)
		if err == nil {
			c.mu.Lock()
			c.last = own.ID
			c.mu.Unlock()
			go c.follow(execution, own.ID)
			_ = os.MkdirAll(own.Folder, 0o755)
			_ = shelf.Prune(settings.KeepRuns, func(id string) bool {
				_, open, err := c.Current(ctx, id)
				return open || err != nil
			})
			return own, nil
		}
		c.deregister(own.ID)
		if !errors.As(err, new(*serviceerror.WorkflowExecutionAlreadyStarted)) {
			return nil, fmt.Errorf("cannot start the run: %w", err)
		}
		if err := c.freeLane(ctx, backend, own.Lane); err != nil {
			return nil, err
		}
	}
}

// follow keeps the run in the register until its workflow closes.
func (c *Client) follow(execution temporal.WorkflowRun, id string) {
	for {
		// The wait is broken off when the engine restarts.
		err := execution.Get(context.Background(), nil)
		if !transient(err) || c.closed() {
			break
		}
		time.Sleep(retryEvery)
	}
	if !c.closed() {
		c.deregister(id)
	}
}

func (c *Client) closed() bool {
	c.connecting.Lock()
	defer c.connecting.Unlock()
	return c.backend == nil
}

func (c *Client) displace(ctx context.Context, r Run, replace bool) error {
	if !replace && !r.Settled() {
		return fmt.Errorf("the run %s (%s) is still going in this project. Read it with get_findings, end it with end_session "+
			"or `uidebug stop`, or start again with replace: true", r.ID, r.Mode)
	}
	return c.end(ctx, r, "a new run replaced it")
}

// freeLane ends a lane's workflow if no process stands behind it, as when the state folder was cleaned.
func (c *Client) freeLane(ctx context.Context, backend Backend, lane string) error {
	holder, execution := c.holder(ctx, backend, lane)
	if _, open, err := c.Current(ctx, holder); err != nil || open || holder == "" {
		return cmp.Or(err, ctx.Err())
	}
	_ = backend.Temporal().TerminateWorkflow(ctx, c.workflowID(lane), execution, "no process holds it")
	return nil
}

// holder returns the id of the run whose workflow is running in a lane, and that of the workflow's execution.
func (c *Client) holder(ctx context.Context, backend Backend, lane string) (id, execution string) {
	described, err := backend.Temporal().DescribeWorkflowExecution(ctx, c.workflowID(lane), "")
	if info := described.GetWorkflowExecutionInfo(); err == nil && info.GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
		_ = converter.GetDefaultDataConverter().FromPayload(info.GetMemo().GetFields()[run.MemoSession], &id)
		return id, info.GetExecution().GetRunId()
	}
	return "", ""
}
