package lease

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/catalog"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is the end of a run, none of which may keep a slot for long.

const (
	// parkAfter is how long a run that has ended keeps its slot while it waits for the store.
	parkAfter = 10 * time.Second
	// outageLimit is how long its evidence then waits on the worker.
	outageLimit = 12 * time.Hour
	// reportLimit is how long a run may take over its report, before that is left to a worker that needs no slot for it.
	reportLimit = 5 * time.Minute
	// answerTime lets the workflow hear of the report before it hears that the run was let go.
	answerTime = 2 * time.Second
)

// Await is for a run that has ended, and waits for the store. If that takes long, the run is parked: its target is closed,
// and its slot goes to the next.
func (t *Lease) Await(ctx context.Context, wait func(context.Context) error) error {
	defer time.AfterFunc(parkAfter, t.park).Stop()
	return wait(ctx)
}

func (t *Lease) park() {
	if t.workflow == "" || t.parked.Swap(true) {
		return
	}
	t.Log.Warn("the run gives up its slot while it waits for the store")
	_ = t.session.Close()
	t.host.mu.Lock()
	defer t.host.mu.Unlock()
	t.host.census()
}

// Reporting lets go of the run if done is not called in time.
func (t *Lease) Reporting() (done func() bool) {
	return time.AfterFunc(reportLimit, func() {
		if t.workflow != "" {
			t.Log.Error("the report takes too long, and is left to any worker")
			t.end()
		}
	}).Stop
}

// Notes returns sentences, for the run's summary, on what the store could not give or take.
func (t *Lease) Notes() (text string) {
	if t.uncompared != "" {
		text = " Nothing was compared, as " + strings.TrimSuffix(t.uncompared, ".") + "."
	}
	t.with(func() {
		if len(t.refused) > 0 {
			text += fmt.Sprintf(" The evidence store refused %s as too large: %s.", textfmt.Count(len(t.refused), "file"), textfmt.Clip(strings.Join(t.refused, ", "), 300))
		}
	})
	return text
}

// Settle stores the report of a run that has one, and deletes its checkpoint, which holds cookies. From then on the
// run gives way to one that needs its slot.
func (t *Lease) Settle(ctx context.Context, ending run.Ending) error {
	_ = os.Remove(filepath.Join(t.mirror.Dir, t.checkpointName()))
	err := t.Await(ctx, func(ctx context.Context) error {
		err := t.publish(ctx, ending)
		if err == nil {
			err = t.persist(ctx, outageLimit, func(ctx context.Context) error {
				return t.host.Store.Remove(ctx, t.mirror.Folder+"/"+t.checkpointName())
			})
		}
		return err
	})
	if t.parked.Load() {
		time.AfterFunc(answerTime, t.end)
	}
	t.host.mu.Lock()
	defer t.host.mu.Unlock()
	t.settled = time.Now()
	t.host.census()
	return err
}

// publish sends the findings last, so that whoever has the verdict finds the run in the list and as its lane's baseline.
func (t *Lease) publish(ctx context.Context, ending run.Ending) error {
	folder := evidence.Folder(t.Spec.Folder)
	doc, err := folder.Sealed()
	if err == nil {
		err = t.Flush(ctx)
	}
	if err != nil {
		return err
	}
	if lane := t.Spec.Team.Lane; standsForLane(t.Spec, doc, ending) {
		if err := t.persist(ctx, outageLimit, func(ctx context.Context) error { return t.shelf().Keep(ctx, lane, t.Spec.ID, folder) }); err != nil {
			t.Log.Error("the run was not kept as its lane's baseline", "error", err)
			doc.Summary += " The store did not keep the run as its lane's baseline; the worker's log says why."
			_ = folder.Seal(doc) // Without the note, the verdict still stands.
		}
	}
	if err := t.persist(ctx, outageLimit, func(ctx context.Context) error { return catalog.Enter(ctx, t.host.Store, t.Spec, doc) }); err != nil {
		t.Log.Error("the run's verdict is not in the list of runs", "error", err)
	}
	t.final.Store(true)
	return t.Flush(ctx)
}
