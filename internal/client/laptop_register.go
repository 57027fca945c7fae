package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/api/enums/v1"
	temporal "go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/statedir"
)

// The register is a folder for each of a project's open runs, with a file in it that the run's process keeps locked.
// The system drops the lock however that process dies, which Temporal would notice only by a timeout.

const entryFile = "run.json"

// Run is an open run.
type Run struct {
	run.Spec
	Lane string `json:"lane"`
	PID  int    `json:"pid"`
	// Waiting says why a team's run has not opened its target yet.
	Waiting string `json:"-"`
}

// Settled reports whether the run has its verdict.
func (r Run) Settled() bool { return evidence.Folder(r.Folder).Has(evidence.Findings) }

// ownRun is a run of this process.
type ownRun struct {
	Run
	lock *flock.Flock
	// asked is the context of the call that is starting the run, and is nil once that has been answered.
	asked context.Context
	use   use
	// drop undoes what was readied for it.
	drop func()
}

func (l *Laptop) registerDir() (string, error) {
	dir, err := statedir.Dir()
	return filepath.Join(dir, "projects", l.key), err
}

// newID returns an id that no other run of this user has, and that sorts after theirs.
func newID() (string, error) {
	dir, err := statedir.Dir()
	if err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "last-run.lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	path, stamp, count := filepath.Join(dir, "last-run"), time.Now().Format("2006-01-02_15-04-05-"), 0
	// The clock goes back in autumn, and on a flight west.
	if last, _ := os.ReadFile(path); evidence.IsID(string(last)) && string(last) > stamp {
		stamp = string(last[:len(stamp)])
		count, _ = strconv.Atoi(string(last[len(stamp):]))
	}
	id := fmt.Sprintf("%s%04d", stamp, count+1)
	return id, os.WriteFile(path, []byte(id), 0o600)
}

// register enters a run, and gives it its scratch folder.
func (l *Laptop) register(asked context.Context, r Run, settings *config.Config) (*ownRun, error) {
	dir, err := l.registerDir()
	if err != nil {
		return nil, err
	}
	r.Scratch, r.PID = filepath.Join(dir, r.ID), os.Getpid()
	data, _ := json.Marshal(r)
	// The entry takes its name only once it is locked, or it would look like that of a dead process.
	draft := filepath.Join(r.Scratch, "draft")
	own := &ownRun{Run: r, lock: flock.New(draft), asked: asked, use: use{told: time.Now()}, drop: func() {}}
	if err = os.MkdirAll(r.Scratch, 0o700); err == nil {
		err = errors.Join(os.WriteFile(draft, data, 0o600), own.lock.Lock(), os.Rename(draft, filepath.Join(r.Scratch, entryFile)))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot note the run in uidebug's state folder: %w", err)
	}
	if l.Ahead != nil {
		own.drop = l.Ahead(r.Spec, settings)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.own[r.ID] = own
	return own, nil
}

func (l *Laptop) deregister(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if own := l.own[id]; own != nil {
		delete(l.own, id)
		own.drop()
		_ = os.Remove(filepath.Join(own.Scratch, entryFile))
		_ = own.lock.Close()
		_ = os.RemoveAll(own.Scratch)
	}
}

// OpenRuns lists the project's open runs, oldest first. It first ends those whose process has died.
func (l *Laptop) OpenRuns(ctx context.Context) ([]Run, error) {
	dir, err := l.registerDir()
	if err != nil {
		return nil, err
	}
	entries, _ := os.ReadDir(dir)
	var open []Run
	for _, e := range entries {
		path := filepath.Join(dir, e.Name(), entryFile)
		var r Run
		if data, err := os.ReadFile(path); err != nil || json.Unmarshal(data, &r) != nil {
			continue
		}
		lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
		if orphaned, _ := lock.TryRLock(); !orphaned {
			open = append(open, r)
			continue
		}
		_ = lock.Close()
		if err := l.salvage(ctx, r); err != nil {
			return nil, fmt.Errorf("cannot end the run %s, whose process has died: %w", r.ID, err)
		}
	}
	return open, nil
}

// salvage ends a run whose process has died, with a report of what it had found.
func (l *Laptop) salvage(ctx context.Context, r Run) error {
	lock := flock.New(filepath.Join(filepath.Dir(r.Scratch), "salvage.lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	if _, err := os.Stat(filepath.Join(r.Scratch, entryFile)); err != nil {
		return nil // Another process got there first.
	}
	backend, err := l.dial(ctx)
	if err != nil {
		return err
	}
	to := l.lineOn(backend, r)
	if h, _ := to.holder(ctx); h.ID == r.ID {
		_ = to.TerminateWorkflow(ctx, to.workflow, h.execution, "its process died")
	}
	if evidence.Folder(r.Folder).Has(evidence.Journal) && !r.Settled() {
		salvage, err := backend.Temporal().ExecuteWorkflow(ctx, temporal.StartWorkflowOptions{
			ID: to.workflow + "/salvage/" + r.ID, TaskQueue: backend.Queue(), WorkflowExecutionTimeout: 2 * time.Minute,
			WorkflowIDConflictPolicy: enums.WORKFLOW_ID_CONFLICT_POLICY_TERMINATE_EXISTING,
		}, run.WorkflowSalvage, r.Spec)
		if err != nil {
			return err
		}
		// A folder that cannot take the report must not keep the project locked for ever.
		if _ = salvage.Get(ctx, nil); ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return os.RemoveAll(r.Scratch)
}

// Current returns the open run of the given id. Without one, that is the run that this process started last, and never
// another caller's. A process that has started none gets the run of the lane that callers share.
func (l *Laptop) Current(ctx context.Context, id string) (r Run, ok bool, err error) {
	open, err := l.OpenRuns(ctx)
	id = l.orLast(id)
	if i := slices.IndexFunc(open, func(r Run) bool { return r.ID == id || id == "" && r.Lane == DefaultLane }); i >= 0 {
		return open[i], true, err
	}
	return r, false, err
}

// orLast returns the id that a call is for, or "" if it names none and this process has started no run.
func (l *Laptop) orLast(id string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return cmp.Or(id, l.last)
}
