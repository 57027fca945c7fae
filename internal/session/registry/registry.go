// Package registry is the runs whose targets one worker holds. It sees to it that no work is done twice, and that a target
// is let go even if its workflow never says so.
package registry

import (
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

const (
	// leaseSlack is how long a target outlasts the point at which its workflow should have released it.
	leaseSlack = 2 * time.Minute
	// remembered is how many results are kept for a retry. A workflow has only a few calls in flight.
	remembered = 16
)

// Runs is safe for concurrent use. The zero value holds none.
type Runs struct {
	mu   sync.Mutex
	runs map[string]*hold
}

type hold struct {
	session *session.Run
	lease   *time.Timer
	tasks   []*Task
	working int
}

// Task is one piece of work. Result and Err are set when Done closes.
type Task struct {
	op     string
	Done   chan struct{}
	Result any
	Err    error
}

func leaseOf(spec run.Spec) time.Duration { return max(spec.Timeout, spec.Linger) + leaseSlack }

// ErrGone refuses work on a run that is not held.
var ErrGone = errors.New("it no longer holds the target")

// Hold returns the run's session, which it makes if there is none.
func (r *Runs) Hold(spec run.Spec) *session.Run {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.runs == nil {
		r.runs = map[string]*hold{}
	}
	key := spec.Key()
	if r.runs[key] == nil {
		r.runs[key] = &hold{session: session.New(spec), lease: time.AfterFunc(leaseOf(spec), func() { _ = r.Release(key) })}
	}
	return r.runs[key].session
}

// IsOpen reports whether a run is held, has opened its target and has not ended.
func (r *Runs) IsOpen(id string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.runs[id] != nil && r.runs[id].session.IsOpen()
}

// Once starts work on a run, unless work of that name has been started already.
func (r *Runs) Once(id, op string, work func(*session.Run) (any, error)) (*Task, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.runs[id]
	if h == nil {
		return nil, ErrGone
	}
	if i := slices.IndexFunc(h.tasks, func(t *Task) bool { return t.op == op }); i >= 0 {
		return h.tasks[i], nil
	}
	task := &Task{op: op, Done: make(chan struct{})}
	h.tasks = append(h.tasks[max(0, len(h.tasks)-remembered):], task)
	h.working++
	h.lease.Stop()
	go func() {
		defer func() {
			// One run's bug must not take the process's other runs, or its MCP connection, down with it.
			if fault := recover(); fault != nil {
				h.session.Log("panic: %v %s", fault, debug.Stack())
				task.Err = fmt.Errorf("uidebug has a bug (%v); logs/agent.log has the stack", fault)
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			if h.working--; h.working == 0 && r.runs[id] == h {
				h.lease.Reset(leaseOf(h.session.Spec))
			}
			close(task.Done)
		}()
		task.Result, task.Err = work(h.session)
	}()
	return task, nil
}

// Release closes a run's session, if it is held.
func (r *Runs) Release(id string) error {
	r.mu.Lock()
	h := r.runs[id]
	delete(r.runs, id)
	r.mu.Unlock()
	if h == nil {
		return nil
	}
	h.lease.Stop()
	return h.session.Close()
}

// Close releases every run.
func (r *Runs) Close() {
	r.mu.Lock()
	ids := slices.Collect(maps.Keys(r.runs))
	r.mu.Unlock()
	for _, id := range ids {
		_ = r.Release(id)
	}
}
