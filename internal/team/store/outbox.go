package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/uidebug/uidebug/internal/record/evidence"
)

// Outbox copies a laptop's finished runs to a team's store. A run that could not be sent keeps a mark, which spares
// it from pruning, and goes with the project's next one.
type Outbox struct {
	Settings
	// Owner tells this laptop's runs from all others.
	Owner string

	mu       sync.Mutex
	prepared bool
}

const (
	// sendLimit is how long a run's end waits for the store.
	sendLimit = 10 * time.Second
	// largestDownload can be sent within that. A run with a larger one would be tried again for ever.
	largestDownload = 8 << 20
)

func (o *Outbox) folderOf(run evidence.Folder) string {
	return "_laptops/" + o.Owner + "/" + filepath.Base(string(run))
}

// LinkTo returns the address that one of a run's files has once it is sent.
func (o *Outbox) LinkTo(ctx context.Context, run evidence.Folder, key string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	brief, cancel := context.WithTimeout(ctx, linkLimit)
	defer cancel()
	_ = o.prepare(brief) // Only a bucket that is there has a region to sign for. Send tells of a failure.
	link, _ := o.Link(ctx, o.folderOf(run)+"/"+key, o.LinkLife)
	return link
}

// Send sends a run, and those beside it that are still due.
func (o *Outbox) Send(ctx context.Context, run evidence.Folder) error {
	if err := run.Put(evidence.Unsent, nil); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, sendLimit)
	defer cancel()
	if err := o.prepare(ctx); err != nil {
		return err
	}
	shelf := evidence.Shelf(filepath.Dir(string(run)))
	// The newest goes first, so that one that cannot be sent holds up none after it.
	for _, id := range slices.Backward(shelf.IDs()) {
		if due := shelf.Folder(id); due.Has(evidence.Unsent) {
			if err := (&Mirror{Store: o.Store, Dir: string(due), Folder: o.folderOf(due), Largest: largestDownload}).Push(ctx, true); err != nil {
				return err
			}
			_ = os.Remove(due.Path(evidence.Unsent)) // Another process may have sent it too.
		}
	}
	return nil
}

// prepare touches only a bucket that is not there yet, since retention is the team's to set. The lock is held.
func (o *Outbox) prepare(ctx context.Context) (err error) {
	if !o.prepared && o.Check(ctx) != nil {
		err = o.Prepare(ctx, o.Keep)
	}
	o.prepared = err == nil
	return err
}
