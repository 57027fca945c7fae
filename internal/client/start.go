package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	temporal "go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
)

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
	l := c.lineOn(backend, own.Run)
	waiting, stop := c.whileAlive(ctx, own.Run)
	defer stop()
	status, err := l.ready(waiting)
	// A caller who has given up never learns of the run, so nobody else would end it.
	if ctx.Err() != nil {
		return own.Run, errors.Join(context.Cause(ctx), c.end(context.WithoutCancel(ctx), own.Run, "the run was interrupted"))
	}
	c.mu.Lock()
	own.asked = nil
	c.mu.Unlock()
	if err != nil {
		return own.Run, err
	}
	if status.Failure != "" {
		c.awaitClose(ctx, l)
		return own.Run, errors.New(status.Failure)
	}
	return own.Run, nil
}

// begin takes the lane and starts the workflow.
func (c *Client) begin(ctx context.Context, backend Backend, request Request, start run.Start, settings *config.Config) (*ownRun, error) {
	shelf := shelfOf(settings, c.Dir)
	if err := c.claim(settings, string(shelf), string(shelf.Archive())); err != nil {
		return nil, err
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
		own, err := c.register(ctx, Run{Spec: start.Spec, Lane: cmp.Or(request.Lane, start.Spec.ID)})
		if err != nil {
			return nil, err
		}
		start.Spec = own.Spec
		l := c.lineOn(backend, own.Run)
		execution, err := l.begin(ctx, backend.Queue(), 2*time.Second, start)
		if err == nil {
			c.mu.Lock()
			c.last = own.ID
			c.mu.Unlock()
			go c.follow(execution, own.ID)
			_ = os.MkdirAll(own.Folder, evidence.FolderMode)
			_ = shelf.Prune(settings.KeepRuns, func(id string) bool {
				_, open, err := c.Current(ctx, id)
				// One with no verdict may be that of another user of this folder.
				return open || err != nil || !shelf.Folder(id).Has(evidence.Findings) && shelf.Folder(id).WrittenWithin(24*time.Hour)
			})
			return own, nil
		}
		c.deregister(own.ID)
		if !alreadyStarted(err) {
			return nil, fmt.Errorf("cannot start the run: %w", err)
		}
		if err := c.freeLane(ctx, l); err != nil {
			return nil, err
		}
	}
}

// claim makes the workspace, and the folders in it that are about to be written to, private.
func (c *Client) claim(settings *config.Config, folders ...string) error {
	if err := cmp.Or(evidence.ClaimWorkspace(settings.WorkspaceDir(c.Dir), settings.HasUsualWorkspace(), folders...), atomicfile.Probe(folders[0])); err != nil {
		return fmt.Errorf("cannot write in the workspace: %w; make room, or set `workspace` in the config to a writable folder", err)
	}
	return nil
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
	c.mu.Lock()
	own := c.own[r.ID]
	abandoned := own != nil && own.asked != nil && own.asked.Err() != nil
	c.mu.Unlock()
	if !replace && !abandoned && !r.Settled() {
		return laneTaken(r.ID, r.Mode)
	}
	// Its findings may be sealed already, and its caller must still learn where it went.
	_ = evidence.Folder(r.Folder).Put(evidence.Replaced, nil)
	return c.end(ctx, r, run.Replaced)
}

// freeLane ends a lane's workflow if no process stands behind it, as when the state folder was cleaned.
func (c *Client) freeLane(ctx context.Context, l line) error {
	h, _ := l.holder(ctx)
	if _, open, err := c.Current(ctx, h.ID); err != nil || open || h.ID == "" {
		return cmp.Or(err, ctx.Err())
	}
	_ = l.TerminateWorkflow(ctx, l.workflow, h.execution, "no process holds it")
	return nil
}
