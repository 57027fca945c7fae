package lease

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/team/metrics"
	"github.com/uidebug/uidebug/internal/team/store"
)

const (
	pushEvery = time.Second
	pushLimit = 2 * time.Minute
	// saveLimit is how long a step waits for its evidence to reach the store.
	saveLimit = 2 * time.Second
)

var errFenced = errors.New("the worker is out of touch with the run")

func (t *Lease) checkpointName() string { return evidence.CheckpointsDir + "/" + t.Spec.ID + ".json" }

// sendOn copies the spool to the store as it changes, and at once when asked.
func (t *Lease) sendOn() {
	for {
		var answer chan error
		select {
		case answer = <-t.pushes:
		case <-time.After(pushEvery):
		case <-t.alive.Done():
			return
		}
		if err := t.push(); answer != nil {
			answer <- err
		}
	}
}

func (t *Lease) push() error {
	if t.workflow != "" && t.silence() >= lease {
		return errFenced
	}
	t.sending.Lock()
	defer t.sending.Unlock()
	ctx, cancel := context.WithTimeout(t.alive, pushLimit)
	defer cancel()
	err := t.mirror.Push(ctx, false)
	if t.Over() {
		return context.Canceled
	}
	t.note(err)
	return err
}

// note logs the start and the end of an outage.
func (t *Lease) note(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		metrics.StoreErrors.WithLabelValues().Inc()
	}
	if err != nil && !t.failing {
		t.Log.Warn("evidence waits on this worker until the store answers", "error", err)
	} else if err == nil && t.failing {
		t.Log.Info("the store answers again")
	}
	t.failing = err != nil
}

func (t *Lease) pushNow(ctx context.Context) error {
	answer := make(chan error, 1)
	for pushes := t.pushes; ; pushes = nil {
		select {
		case pushes <- answer:
		case err := <-answer:
			return err
		case <-ctx.Done():
			return ctx.Err()
		case <-t.alive.Done():
			return context.Canceled
		}
	}
}

// Save sends what the run has recorded up to a step, with its checkpoint if that is set. During an outage it does not wait.
func (t *Lease) Save(step int, checkpoint []byte) {
	var changed, failing bool
	t.with(func() {
		if changed, failing = checkpoint != nil && !bytes.Equal(checkpoint, t.checkpoint), t.failing; changed {
			t.checkpoint = checkpoint
		}
	})
	if changed {
		_ = atomicfile.Write(filepath.Join(t.mirror.Dir, t.checkpointName()), checkpoint, 0o600) // A full disk fails the journal too.
	}
	t.with(func() { t.recorded = max(t.recorded, step) })
	if !failing {
		ctx, cancel := context.WithTimeout(t.alive, saveLimit)
		defer cancel()
		if err := t.pushNow(ctx); errors.Is(err, context.DeadlineExceeded) {
			t.note(err)
		}
	}
}

// Checkpoint returns the last one that was saved, on this host or an earlier one.
func (t *Lease) Checkpoint() (data []byte) {
	t.with(func() { data = t.checkpoint })
	return data
}

// persist calls try until it works, through any outage of the store.
func (t *Lease) persist(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.alive, cancel)()
	for {
		if err := try(ctx); err == nil || adapters.Sleep(ctx, pushEvery/2) != nil {
			return err
		}
	}
}

// Flush returns once the store has all that the run has written.
func (t *Lease) Flush(ctx context.Context) error { return t.persist(ctx, t.pushNow) }

// Restore fetches what earlier hosts stored of the run, if there were any.
func (t *Lease) Restore(ctx context.Context) error {
	t.sending.Lock()
	defer t.sending.Unlock()
	if t.Spec.Loss == nil || t.pulled {
		return nil
	}
	return t.persist(ctx, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, pushLimit)
		defer cancel()
		checkpoint, err := store.Read(ctx, t.host.Store, t.mirror.Folder+"/"+t.checkpointName(), store.MaxFile)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			t.with(func() { t.checkpoint = checkpoint })
			err = t.mirror.Pull(ctx, evidence.SessionsDir+"/"+t.Spec.ID)
		}
		t.pulled = err == nil
		t.note(err)
		return err
	})
}

// Settle stores the report of a run that has one, and deletes its checkpoint, which holds cookies. From then on the
// run gives way to one that needs its slot.
func (t *Lease) Settle(ctx context.Context) error {
	_ = os.Remove(filepath.Join(t.mirror.Dir, t.checkpointName()))
	err := t.Flush(ctx)
	if err == nil {
		err = t.persist(ctx, func(ctx context.Context) error {
			return t.host.Store.Remove(ctx, t.mirror.Folder+"/"+t.checkpointName())
		})
	}
	t.host.mu.Lock()
	defer t.host.mu.Unlock()
	t.settled = time.Now()
	t.host.census()
	return err
}
