package lease

import (
	"bytes"
	"context"
	"errors"
	"time"

	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/run"
)

const (
	beatEvery = 1500 * time.Millisecond
	// lease is how long a heartbeat proves that the run is ours. The workflow takes at least 8 s of silence to move it.
	lease = 6 * time.Second
	// askAfter is how long a worker is out of touch before it asks whether the run is still its own.
	askAfter = 2500 * time.Millisecond
)

var errUnkept = errors.New("no Keep activity is in hand")

// Keep heartbeats until the run is let go, or until the workflow has given up on this activity.
func (t *Lease) Keep(ctx context.Context, token []byte) (run.Progress, error) {
	t.with(func() { t.token = token })
	defer t.with(func() {
		if bytes.Equal(t.token, token) {
			t.token = nil
		}
	})
	for {
		if err := t.beat(ctx, token); errors.As(err, new(*serviceerror.NotFound)) {
			return run.Progress{}, err
		}
		select {
		case <-time.After(beatEvery):
			continue
		case <-ctx.Done():
		case <-t.alive.Done():
		}
		last := run.Progress{Evicted: t.Over()}
		t.with(func() { last.Begun = t.begun })
		return last, nil
	}
}

// beat records the run's progress in Temporal, which refuses it if the run has been given to another host.
func (t *Lease) beat(ctx context.Context, token []byte) error {
	t.beating.Lock()
	defer t.beating.Unlock()
	var progress run.Progress
	t.with(func() { progress.Begun = t.begun })
	if token == nil {
		return errUnkept
	}
	ctx, cancel := context.WithTimeout(ctx, askAfter)
	defer cancel()
	sent := time.Now()
	err := t.host.Temporal.RecordActivityHeartbeat(ctx, token, progress)
	if err == nil {
		t.with(func() { t.confirmed = sent })
	}
	return err
}

func (t *Lease) silence() (d time.Duration) {
	t.with(func() { d = time.Since(t.confirmed) })
	return d
}

// Begin returns once Temporal has recorded that a step is about to reach the app. No other host will then take it.
func (t *Lease) Begin(ctx context.Context, step int) error {
	for {
		var token []byte
		t.with(func() {
			if !t.leaving && !t.Over() && t.token != nil {
				token, t.begun = t.token, max(t.begun, step)
			}
		})
		// A worker that was frozen may find an old answer waiting.
		if t.beat(ctx, token) == nil && t.silence() < lease {
			return nil
		}
		if adapters.Sleep(ctx, 20*time.Millisecond) != nil {
			return ctx.Err()
		}
	}
}

// watchFence lets go of a run that has moved or closed while this worker was out of touch.
func (t *Lease) watchFence() {
	// The first answer may come before the workflow has heard that we took the run.
	for refusals := 0; refusals < 2 && adapters.Sleep(t.alive, 500*time.Millisecond) == nil; {
		if t.silence() < askAfter {
			refusals = 0
		} else if own, err := t.ask(); !own && (err == nil || errors.As(err, new(*serviceerror.NotFound))) {
			refusals++
		}
	}
	if !t.Over() {
		t.Log.Warn("the run is no longer this worker's")
		t.end()
	}
}

func (t *Lease) ask() (own bool, err error) {
	ctx, cancel := context.WithTimeout(t.alive, 2*time.Second)
	defer cancel()
	handle, err := t.host.Temporal.UpdateWorkflow(ctx, client.UpdateWorkflowOptions{
		WorkflowID: t.workflow, UpdateName: run.UpdateHolding, Args: []any{t.host.Queue, t.Spec.Key()}, WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	if err == nil {
		err = handle.Get(ctx, &own)
	}
	return own, err
}
