// Package lease is a team worker's side of holding runs: its slots, the spool that each run writes to and that is
// copied to the store, and the fence that stops a run here once it has gone on elsewhere.
package lease

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/seal"
	"github.com/uidebug/uidebug/internal/session/registry"
	"github.com/uidebug/uidebug/internal/team/metrics"
	"github.com/uidebug/uidebug/internal/team/store"
)

// parkedPerSlot bounds the runs whose evidence waits on a worker's disk during an outage of the store.
const parkedPerSlot = 25

// errFull refuses a run that another worker, or this one later, must take.
var errFull = errors.New("the worker has no slot free")

// Host is one worker process. It is safe for concurrent use.
type Host struct {
	// Queue is the task queue that only this worker polls.
	Queue string
	// Projects holds the operator's configs, and Spool the files of the runs in hand.
	Projects, Spool string
	Slots           int
	Store           store.Store
	Temporal        client.Client
	Runs            *registry.Runs
	Log             *slog.Logger
	// Key seals the checkpoints, which hold a run's cookies.
	Key *seal.Key

	mu       sync.Mutex
	leases   map[string]*Lease
	draining bool
	parked   int
}

// Get returns the lease with a run's key, or nil.
func (h *Host) Get(key string) *Lease {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.leases[key]
}

// census counts the runs that are going, and lists those that only linger, oldest first. The lock is held.
func (h *Host) census() (busy int, lingering []*Lease) {
	h.parked = 0
	for _, t := range h.leases {
		switch {
		case t.workflow == "" || t.alive.Err() != nil:
		case t.parked.Load():
			h.parked++
		case t.settled.IsZero():
			busy++
		default:
			lingering = append(lingering, t)
		}
	}
	slices.SortFunc(lingering, func(a, b *Lease) int { return a.settled.Compare(b.settled) })
	for state, n := range map[string]int{"busy": busy, "lingering": len(lingering), "free": max(0, h.Slots-busy-len(lingering))} {
		metrics.Slots.WithLabelValues(state).Set(float64(n))
	}
	return busy, lingering
}

// HasRoom reports whether a run could be taken now. One that only lingers gives way.
func (h *Host) HasRoom() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	busy, _ := h.census()
	return !h.full(busy)
}

func (h *Host) full(busy int) bool {
	return busy >= h.Slots || h.draining || h.parked >= parkedPerSlot*h.Slots
}

// Reserve gives a slot to the run of a workflow.
func (h *Host) Reserve(spec run.Spec, workflow string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	busy, lingering := h.census()
	if h.leases[spec.Key()] != nil {
		return nil
	}
	// A device takes one run at a time, so the next waits until the last has let go of it.
	for _, t := range h.leases {
		if device := spec.Team.Need.Device; device != "" && t.workflow != "" && !t.parked.Load() && t.Spec.Team.Need.Device == device {
			if !t.settled.IsZero() {
				t.end()
			}
			return errFull
		}
	}
	switch {
	case h.full(busy):
		return errFull
	case busy+len(lingering) >= h.Slots:
		lingering[0].end()
	}
	_, err := h.begin(spec, workflow)
	return err
}

// Visit takes a run that has no host in hand, only to write its report. It needs no slot, and no fence.
func (h *Host) Visit(spec run.Spec) (*Lease, error) {
	team := *spec.Team
	team.Tenure, spec.Team = -1, &team
	h.mu.Lock()
	defer h.mu.Unlock()
	if t := h.leases[spec.Key()]; t != nil {
		return t, nil
	}
	return h.begin(spec, "")
}

// begin gives the run its folders on this machine. The lock is held.
func (h *Host) begin(spec run.Spec, workflow string) (*Lease, error) {
	root, err := os.MkdirTemp(h.Spool, "")
	if err != nil {
		return nil, err
	}
	mirrored := filepath.Join(root, "store")
	spec.Project, spec.Scratch = filepath.Join(h.Projects, spec.Team.Project), filepath.Join(root, "scratch")
	spec.Folder, spec.Baseline = filepath.Join(mirrored, evidence.SessionsDir, spec.ID), ""
	t := &Lease{
		Spec: spec, host: h, workflow: workflow, root: root, Log: h.Log.With("run", spec.ID, "project", spec.Team.Project),
		pushes: make(chan chan error), gone: make(chan struct{}), confirmed: time.Now(),
	}
	t.mirror = store.Mirror{Store: h.Store, Dir: mirrored, Folder: spec.Team.Project, Fence: t.fenced, TooLarge: t.tooLarge}
	t.alive, t.end = context.WithCancel(context.Background())
	if h.leases == nil {
		h.leases = map[string]*Lease{}
	}
	h.leases[spec.Key()] = t
	h.census()
	t.session = h.Runs.Hold(spec)
	t.session.Tether = t
	go t.live()
	return t, nil
}

func (h *Host) all() []*Lease {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.leases))
}

// Drain takes no more runs, and waits for those in hand. When ctx ends, what is left is handed to other workers.
func (h *Host) Drain(ctx context.Context) {
	for tick := time.Tick(50 * time.Millisecond); ctx.Err() == nil; <-tick {
		h.mu.Lock()
		h.draining = true
		_, lingering := h.census()
		left := len(h.leases)
		h.mu.Unlock()
		for _, t := range lingering {
			t.end()
		}
		if left == 0 {
			return
		}
	}
	var leaving sync.WaitGroup
	for _, t := range h.all() {
		leaving.Go(t.handOver)
	}
	leaving.Wait()
}
