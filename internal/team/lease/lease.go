package lease

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/team/store"
)

// handOverLimit is how long a step, and then its evidence, may keep a worker that must stop.
const handOverLimit = 6 * time.Second

// Lease is one run for as long as it is on this worker.
type Lease struct {
	// Spec has the run's folders on this machine.
	Spec run.Spec
	Log  *slog.Logger

	host           *Host
	session        *session.Run
	workflow, root string
	// alive ends when the worker lets go of the run, and gone closes once nothing of it is left here.
	alive context.Context
	end   context.CancelFunc
	gone  chan struct{}
	// settled is when it got its verdict. It is guarded by the host's lock.
	settled time.Time
	// parked is set once it has closed its target and given up its slot, and only waits for the store.
	parked atomic.Bool

	// mirror is used by whoever holds sending.
	mirror  store.Mirror
	sending sync.Mutex
	pushes  chan chan error
	// pulled is set once the earlier hosts' files are here, and final once the findings may be sent.
	pulled, final atomic.Bool

	fetched sync.Once
	// uncompared says why the run lacks the baseline that it asked for.
	uncompared string

	// beating keeps heartbeats in order, since the last one is what the workflow goes by.
	beating sync.Mutex

	mu sync.Mutex
	// token is that of the Keep activity in hand, and confirmed the last moment at which the run was surely ours.
	token            []byte
	confirmed        time.Time
	begun, recorded  int
	leaving, failing bool
	checkpoint       []byte
	// refused names the files that are too large for the store.
	refused []string
}

func (t *Lease) with(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}

// live looks after the run until it is let go, and then removes all trace of it.
func (t *Lease) live() {
	released := t.session.Released()
	var chores sync.WaitGroup
	chores.Go(t.sendOn)
	if t.workflow != "" {
		chores.Go(t.watchFence)
	}
	select {
	case <-t.alive.Done():
	case <-released:
		if !t.parked.Load() {
			t.end()
		}
	}
	chores.Wait()
	h := t.host
	_ = h.Runs.Release(t.Spec.Key())
	<-released
	if err := os.RemoveAll(t.root); err != nil {
		t.Log.Warn("the run's files were not removed", "error", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.leases, t.Spec.Key())
	h.census()
	close(t.gone)
}

// Over reports whether the worker has let go of the run. What its session says from then on counts for nothing.
func (t *Lease) Over() bool { return t.alive.Err() != nil }

// Release lets go of the run, and returns once its target is closed.
func (t *Lease) Release() {
	t.end()
	<-t.gone
}

// handOver lets go of a run between two of its steps, so that another worker can go on with nothing unknown.
func (t *Lease) handOver() {
	t.Log.Info("handing the run over")
	ctx, cancel := context.WithTimeout(t.alive, handOverLimit)
	defer cancel()
	for between := false; !between && adapters.Sleep(ctx, 10*time.Millisecond) == nil; {
		t.with(func() { t.leaving, between = true, t.recorded >= t.begun })
	}
	ctx, cancel = context.WithTimeout(t.alive, handOverLimit)
	defer cancel()
	_ = t.Flush(ctx)
	t.Release()
}
