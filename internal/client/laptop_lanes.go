package client

import (
	"cmp"
	"context"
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

func (l *Laptop) launch(ctx context.Context, request Request, start run.Start, settings *config.Config) (Run, line, func(), error) {
	own, to, err := l.begin(ctx, request, start, settings)
	if err != nil {
		return Run{}, line{}, nil, err
	}
	return own.Run, to, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		own.asked = nil
	}, nil
}

// begin takes the lane and starts the workflow.
func (l *Laptop) begin(ctx context.Context, request Request, start run.Start, settings *config.Config) (*ownRun, line, error) {
	shelf := shelfOf(settings, l.Dir)
	if err := l.claim(settings, string(shelf), string(shelf.Archive())); err != nil {
		return nil, line{}, err
	}
	for {
		open, err := l.OpenRuns(ctx)
		if err != nil {
			return nil, line{}, err
		}
		if i := slices.IndexFunc(open, func(r Run) bool { return r.Lane == request.Lane }); i >= 0 {
			if err := l.displace(ctx, open[i], request.Replace); err != nil {
				return nil, line{}, err
			}
		}
		if start.Spec.ID, err = newID(); err != nil {
			return nil, line{}, err
		}
		start.Spec.Project, start.Spec.Folder = l.Dir, string(shelf.Folder(start.Spec.ID))
		own, err := l.register(ctx, Run{Spec: start.Spec, Lane: cmp.Or(request.Lane, start.Spec.ID)}, settings)
		if err != nil {
			return nil, line{}, err
		}
		backend, err := l.dial(ctx)
		if err != nil {
			l.deregister(own.ID)
			return nil, line{}, err
		}
		start.Spec = own.Spec
		to := l.lineOn(backend, own.Run)
		execution, err := to.begin(ctx, 2*time.Second, start)
		if err == nil {
			l.mu.Lock()
			l.last = own.ID
			l.mu.Unlock()
			go l.follow(execution, own.ID)
			_ = os.MkdirAll(own.Folder, evidence.FolderMode)
			_ = shelf.Prune(settings.KeepRuns, func(id string) bool {
				_, open, err := l.Current(ctx, id)
				// One with no verdict may be that of another user of this folder.
				return open || err != nil || !shelf.Folder(id).Has(evidence.Findings) && shelf.Folder(id).WrittenWithin(24*time.Hour)
			})
			return own, to, nil
		}
		l.deregister(own.ID)
		if !alreadyStarted(err) {
			return nil, line{}, fmt.Errorf("cannot start the run: %w", err)
		}
		if err := l.freeLane(ctx, to); err != nil {
			return nil, line{}, err
		}
	}
}

// claim makes the workspace, and the folders in it that are about to be written to, private.
func (l *Laptop) claim(settings *config.Config, folders ...string) error {
	if err := cmp.Or(evidence.ClaimWorkspace(settings.WorkspaceDir(l.Dir), settings.HasUsualWorkspace(), folders...), atomicfile.Probe(folders[0])); err != nil {
		return fmt.Errorf("cannot write in the workspace: %w; make room, or set `workspace` in the config to a writable folder", err)
	}
	return nil
}

// follow keeps the run in the register until its workflow closes.
func (l *Laptop) follow(execution temporal.WorkflowRun, id string) {
	for {
		// The wait is broken off when the engine restarts.
		err := execution.Get(context.Background(), nil)
		if !transient(err) || l.closed() {
			break
		}
		time.Sleep(retryEvery)
	}
	if !l.closed() {
		l.deregister(id)
	}
}

func (l *Laptop) closed() bool {
	l.connecting.Lock()
	defer l.connecting.Unlock()
	return l.backend == nil
}

func (l *Laptop) displace(ctx context.Context, r Run, replace bool) error {
	l.mu.Lock()
	own := l.own[r.ID]
	abandoned := own != nil && own.asked != nil && own.asked.Err() != nil && !OutOfPatience(own.asked)
	l.mu.Unlock()
	if !replace && !abandoned && !r.Settled() {
		return laneTaken(r.ID, r.Mode)
	}
	// Its findings may be sealed already, and its caller must still learn where it went.
	_ = evidence.Folder(r.Folder).Put(evidence.Replaced, nil)
	return l.stop(ctx, r, run.Replaced)
}

// freeLane ends a lane's workflow if no process stands behind it, as when the state folder was cleaned.
func (l *Laptop) freeLane(ctx context.Context, to line) error {
	h, _ := to.holder(ctx)
	if _, open, err := l.Current(ctx, h.ID); err != nil || open || h.ID == "" {
		return cmp.Or(err, ctx.Err())
	}
	_ = to.TerminateWorkflow(ctx, to.workflow, h.execution, "no process holds it")
	return nil
}

// stop ends a run that may just have ended by itself.
func (l *Laptop) stop(ctx context.Context, r Run, why string) error {
	backend, err := l.dial(ctx)
	if err != nil {
		return err
	}
	return l.end(ctx, l.lineOn(backend, r), why)
}
