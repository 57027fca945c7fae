// Package workers runs workflows and activities in this process.
package workers

import (
	"context"
	"crypto/rand"
	"log/slog"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/uidebug/uidebug/activities"
	"github.com/uidebug/uidebug/internal/engine"
	"github.com/uidebug/uidebug/internal/explain/verify"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/seal"
	"github.com/uidebug/uidebug/internal/session/registry"
	"github.com/uidebug/uidebug/internal/statedir"
	"github.com/uidebug/uidebug/internal/team/store"
	"github.com/uidebug/uidebug/workflows"
)

// Local is a laptop's worker, with its connection to Temporal. It polls a queue that no other process knows, so a
// run has its caller's environment and keys, and nobody else's.
type Local struct {
	connection   *engine.Connection
	queue, owner string
	worker       worker.Worker
	runs         registry.Runs
	benches      verify.Pool
	served       *activities.Activities
}

// StartLocal connects to the engine, starting it if need be, and begins to poll.
func StartLocal(ctx context.Context, logger *slog.Logger) (*Local, error) {
	owner, err := statedir.ID()
	if err != nil {
		return nil, err
	}
	l := &Local{owner: owner, queue: "local-" + rand.Text()}
	served := &activities.Activities{Runs: &l.runs, Benches: &l.benches}
	if store.Remote() {
		served.Outbox = &store.Outbox{Owner: owner}
		if served.Outbox.Settings, err = store.FromEnv(); err != nil {
			return nil, err
		}
	}
	key, err := seal.Users()
	if err != nil {
		return nil, err
	}
	connection, err := engine.Connect(ctx, logger, nil, key)
	if err != nil {
		return nil, err
	}
	l.connection, l.served = connection, served
	l.worker = worker.New(connection.Client, l.queue, worker.Options{
		// With this, a run picks up about a second after an engine crash, and not five.
		StickyScheduleToStartTimeout: time.Second,
		DeadlockDetectionTimeout:     10 * time.Second,
	})
	RegisterWorkflows(l.worker)
	l.worker.RegisterActivity(served)
	if err := l.worker.Start(); err != nil {
		connection.Close()
		return nil, err
	}
	return l, nil
}

// RegisterWorkflows registers the workflows with a worker or a replayer.
func RegisterWorkflows(registry interface {
	RegisterWorkflowWithOptions(any, workflow.RegisterOptions)
},
) {
	registry.RegisterWorkflowWithOptions(workflows.Run, workflow.RegisterOptions{Name: run.WorkflowRun})
	registry.RegisterWorkflowWithOptions(workflows.Discover, workflow.RegisterOptions{Name: run.WorkflowDiscover})
	registry.RegisterWorkflowWithOptions(workflows.Verify, workflow.RegisterOptions{Name: run.WorkflowVerify})
	registry.RegisterWorkflowWithOptions(workflows.Salvage, workflow.RegisterOptions{Name: run.WorkflowSalvage})
}

// Temporal returns the worker's client.
func (l *Local) Temporal() client.Client { return l.connection.Client }

// Queue returns the task queue on which this worker takes runs.
func (l *Local) Queue() string { return l.queue }

// Owner tells this user and machine from all others.
func (l *Local) Owner() string { return l.owner }

// Read answers an observe or an inspect on a run that is open here. It changes nothing, so it needs no place in a history.
func (l *Local) Read(ctx context.Context, call run.Call) (run.Reply, bool) {
	if !l.runs.IsOpen(call.Session) {
		return run.Reply{}, false
	}
	read := l.served.Observe
	if call.By = run.ByCaller; call.Inspect != nil {
		read = l.served.Inspect
	}
	reply, err := read(ctx, call)
	return reply, err == nil
}

// Close lets go of every target, and stops.
func (l *Local) Close() {
	l.runs.Close()
	l.benches.Close()
	l.worker.Stop()
	l.connection.Close()
}
