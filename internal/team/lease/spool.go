package lease

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/team/metrics"
	"github.com/uidebug/uidebug/internal/team/store"
)

const (
	pushEvery = time.Second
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

// fenced fails while the run may have gone on elsewhere, where its files must not be overwritten.
func (t *Lease) fenced() error {
	if t.workflow != "" && t.silence() >= lease {
		return errFenced
	}
	return nil
}

func (t *Lease) push() error {
	if err := t.fenced(); err != nil {
		return err
	}
	t.sending.Lock()
	defer t.sending.Unlock()
	err := t.mirror.Push(t.alive, t.final.Load())
	if t.Over() {
		return context.Canceled
	}
	t.note(err)
	return err
}

func (t *Lease) tooLarge(name string) {
	name = strings.TrimPrefix(name, evidence.SessionsDir+"/"+t.Spec.ID+"/")
	t.with(func() {
		if !slices.Contains(t.refused, name) {
			t.refused = append(t.refused, name)
			t.Log.Warn("the store refuses a file as too large", "file", name)
		}
	})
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
		sealed := t.host.Key.Seal(checkpoint, t.checkpointName())
		_ = atomicfile.Write(filepath.Join(t.mirror.Dir, t.checkpointName()), sealed, 0o600) // A full disk fails the journal too.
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

// persist calls try again for as long as its failure may be an outage of the store, and patience lasts.
func (t *Lease) persist(ctx context.Context, patience time.Duration, try func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.alive, cancel)()
	for began := time.Now(); ; {
		err := try(ctx)
		if err == nil || store.Lasting(err) || errors.Is(err, fs.ErrNotExist) || time.Since(began) > patience || adapters.Sleep(ctx, pushEvery/2) != nil {
			return err
		}
	}
}

// Flush returns once the store has all that the run has written, but for findings that Settle has yet to send.
func (t *Lease) Flush(ctx context.Context) error { return t.persist(ctx, outageLimit, t.pushNow) }

// Restore fetches what earlier hosts stored of the run, if there were any.
func (t *Lease) Restore(ctx context.Context) error {
	if t.Spec.Loss == nil {
		return nil
	}
	return t.persist(ctx, outageLimit, func(ctx context.Context) error {
		if t.pulled.Load() {
			return nil
		}
		t.sending.Lock()
		defer t.sending.Unlock()
		sealed, err := store.Read(ctx, t.host.Store, t.mirror.Folder+"/"+t.checkpointName(), store.MaxFile)
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			checkpoint, _ := t.host.Key.Open(sealed, t.checkpointName()) // One that does not open is as one that was never stored.
			t.with(func() { t.checkpoint = checkpoint })
			err = t.mirror.Pull(ctx, evidence.SessionsDir+"/"+t.Spec.ID)
		}
		t.pulled.Store(err == nil)
		t.note(err)
		return err
	})
}
