package store

import (
	"context"
	"os"
	"path/filepath"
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

// sendLimit is how long a run's end waits for the store.
const sendLimit = 10 * time.Second

func (o *Outbox) folderOf(run evidence.Folder) string {
	return "_laptops/" + o.Owner + "/" + filepath.Base(string(run))
}

// LinkTo returns the address that one of a run's files has once it is sent.
func (o *Outbox) LinkTo(ctx context.Context, run evidence.Folder, key string) string {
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
	// Retention is the team's to set, so only a bucket that is not there yet is prepared.
	if !o.prepared && o.Check(ctx) != nil {
		if err := o.Prepare(ctx, o.Keep); err != nil {
			return err
		}
	}
	o.prepared = true
	shelf := evidence.Shelf(filepath.Dir(string(run)))
	for _, id := range shelf.IDs() {
		if due := shelf.Folder(id); due.Has(evidence.Unsent) {
			if err := (&Mirror{Store: o.Store, Dir: string(due), Folder: o.folderOf(due)}).Push(ctx, true); err != nil {
				return err
			}
			_ = os.Remove(due.Path(evidence.Unsent)) // Another process may have sent it too.
		}
	}
	return nil
}
