package workers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/uidebug/uidebug/activities"
	"github.com/uidebug/uidebug/internal/explain/verify"
	"github.com/uidebug/uidebug/internal/secrets/seal"
	"github.com/uidebug/uidebug/internal/session/registry"
	"github.com/uidebug/uidebug/internal/statedir"
	"github.com/uidebug/uidebug/internal/targets"
	"github.com/uidebug/uidebug/internal/team/lease"
	"github.com/uidebug/uidebug/internal/team/queue"
	"github.com/uidebug/uidebug/internal/team/store"
)

// surveyEvery is how often a worker looks again at what its host has, since devices come and go.
const surveyEvery = 5 * time.Second

// Team is a worker that offers what its host has to a team's runs.
type Team struct {
	Projects string
	Slots    int
	Labels   []string
	// Drain is how long its runs get to finish once it is told to stop.
	Drain time.Duration
	Store store.Settings
	Log   *slog.Logger

	temporal   atomic.Pointer[client.Client]
	activities *activities.Activities
	offers     map[queue.Need][]worker.Worker
}

// Ready fails while the worker cannot take runs.
func (w *Team) Ready(ctx context.Context) error {
	c := w.temporal.Load()
	if c == nil {
		return errors.New("the worker is starting or draining")
	}
	_, err := (*c).CheckHealth(ctx, nil)
	return err
}

// Run serves runs until ctx ends, and then drains.
func (w *Team) Run(ctx context.Context, temporal client.Client) error {
	key, err := seal.Teams()
	if err != nil {
		return err
	}
	id := rand.Text()
	spool, release, err := claimSpool(id)
	if err != nil {
		return fmt.Errorf("cannot make the worker's spool: %w", err)
	}
	defer release()
	host := &lease.Host{
		Queue: queue.Host(id), Projects: w.Projects, Spool: spool, Slots: w.Slots, Store: w.Store, Temporal: temporal, Runs: &registry.Runs{}, Log: w.Log, Key: key,
	}
	w.activities, w.offers = &activities.Activities{Runs: host.Runs, Benches: &verify.Pool{}, Host: host}, map[queue.Need][]worker.Worker{}
	go w.prepareStore(ctx)

	own := worker.New(temporal, host.Queue, worker.Options{DisableWorkflowWorker: true, MaxConcurrentActivityTaskPollers: 4, WorkerStopTimeout: 2 * time.Second})
	shared := worker.New(temporal, queue.Shared, worker.Options{
		StickyScheduleToStartTimeout: time.Second, DeadlockDetectionTimeout: time.Minute,
		MaxConcurrentActivityExecutionSize: 4, MaxConcurrentActivityTaskPollers: 1,
	})
	RegisterWorkflows(shared)
	for _, started := range []worker.Worker{own, shared} {
		if err := w.start(started); err != nil {
			return err
		}
		defer started.Stop()
	}
	for first := true; ctx.Err() == nil; first = false {
		if err := w.offer(temporal, targets.Capabilities(ctx)); err != nil {
			w.Log.Warn("cannot poll a queue", "error", err)
		}
		if w.temporal.Store(&temporal); first && len(w.offers) == 0 {
			w.Log.Warn("this host has no browser, desktop or Android tools, so it only advances workflows; `uidebug doctor` says what is missing")
		}
		select {
		case <-ctx.Done():
		case <-time.After(surveyEvery):
		}
	}
	w.temporal.Store(nil)
	w.Log.Info("draining", "limit", w.Drain.String())
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.Drain)
	defer cancel()
	var both sync.WaitGroup
	both.Go(func() { _ = w.offer(temporal, nil) })
	host.Drain(draining)
	both.Wait()
	return nil
}

func (w *Team) start(poller worker.Worker) error {
	poller.RegisterActivity(w.activities)
	if err := poller.Start(); err != nil {
		return fmt.Errorf("cannot poll Temporal: %w; does the namespace in UIDEBUG_TEMPORAL_NAMESPACE exist?", err)
	}
	return nil
}

// offer polls the queues of what the host has, and of nothing else.
func (w *Team) offer(temporal client.Client, has []queue.Need) error {
	var needs []queue.Need
	for _, need := range has {
		for _, need.Label = range append([]string{""}, w.Labels...) {
			needs = append(needs, need)
		}
	}
	for need, pollers := range w.offers {
		if !slices.Contains(needs, need) {
			delete(w.offers, need)
			pollers[0].Stop()
			pollers[1].Stop()
		}
	}
	for _, need := range needs {
		if w.offers[need] != nil {
			continue
		}
		claims := worker.New(temporal, need.Claims(), worker.Options{
			DisableWorkflowWorker: true, MaxConcurrentActivityTaskPollers: 1, Tuner: whileRoom(w.activities.Host), WorkerStopTimeout: time.Second,
		})
		presence := worker.New(temporal, need.Presence(), worker.Options{DisableWorkflowWorker: true, MaxConcurrentActivityTaskPollers: 1})
		if err := errors.Join(w.start(claims), w.start(presence)); err != nil {
			claims.Stop()
			presence.Stop()
			return err
		}
		w.offers[need] = []worker.Worker{claims, presence}
		w.Log.Info("taking runs", "queue", need.Claims(), "slots", w.Slots)
	}
	return nil
}

// prepareStore sets the store up, however long it is away, and then applies its retention every hour.
func (w *Team) prepareStore(ctx context.Context) {
	for wait, warned := time.Duration(0), false; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		err := w.Store.Prepare(ctx, w.Store.Keep)
		if err != nil && !warned && ctx.Err() == nil {
			w.Log.Warn("the store is not set up yet", "error", err)
		}
		if wait, warned = time.Hour, err != nil; warned {
			wait = 2 * time.Second
		}
	}
}

// claimSpool makes this process's folder, and removes those of workers that died: their runs have moved or ended.
func claimSpool(id string) (dir string, release func(), err error) {
	state, err := statedir.Dir()
	if err != nil {
		return "", nil, err
	}
	root := filepath.Join(state, "spool")
	dir = filepath.Join(root, id)
	lock := flock.New(dir + ".lock")
	if err := errors.Join(os.MkdirAll(root, 0o700), lock.Lock(), os.Mkdir(dir, 0o700)); err != nil {
		return "", nil, err
	}
	remove := func(dir string, lock *flock.Flock) {
		_, _, _ = os.RemoveAll(dir), os.Remove(lock.Path()), lock.Close()
	}
	entries, _ := os.ReadDir(root)
	for _, e := range entries {
		if other := filepath.Join(root, e.Name()); e.IsDir() && other != dir {
			theirs := flock.New(other + ".lock")
			if dead, _ := theirs.TryLock(); dead {
				remove(other, theirs)
			}
		}
	}
	return dir, func() { remove(dir, lock) }, nil
}
