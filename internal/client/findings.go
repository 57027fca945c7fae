package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/store"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// progressEvery is how often a wait reports how the run stands.
const progressEvery = 250 * time.Millisecond

// ErrNoRun means that the project has no run, open or stored.
var ErrNoRun = errors.New("this project has no run; start one with start_debug or `uidebug run`")

// stored returns the ID and Folder of a stored run. Without an id, that is this process's last or else the newest.
func (c *Client) stored(id string) (run.Spec, error) {
	shelf, err := c.Shelf()
	if err != nil {
		return run.Spec{}, err
	}
	exists := func(id string) bool { return evidence.IsID(id) && shelf.Folder(id).Has(".") }
	id = c.meant(id)
	ids := shelf.IDs()
	switch {
	case len(ids) == 0:
		return run.Spec{}, ErrNoRun
	case id == "":
		id = ids[len(ids)-1]
	case !exists(id):
		return run.Spec{}, fmt.Errorf("this project has no run %s; the newest is %s, and only the last few are kept", textfmt.Quote(textfmt.Clip(id, 60)), ids[len(ids)-1])
	}
	return run.Spec{ID: id, Folder: string(shelf.Folder(id))}, nil
}

// Findings returns a run's findings, once they are final or wait has passed. progress, if set, sees them meanwhile.
func (c *Client) Findings(ctx context.Context, id string, wait time.Duration, progress func(*finding.Document)) (*finding.Document, error) {
	r, open, err := c.Current(ctx, id)
	if err == nil && !open {
		r.Spec, err = c.stored(id)
	}
	if err != nil {
		return nil, err
	}
	folder := evidence.Folder(r.Folder)
	var told time.Time
	var size int64
	for deadline := time.Now().Add(wait); ; {
		// The register is read first: a run leaves it only after its findings are sealed.
		if r, open, err = c.Current(ctx, r.ID); err != nil {
			return nil, err
		}
		if doc, err := folder.Sealed(); !errors.Is(err, fs.ErrNotExist) {
			if doc != nil {
				doc.Replaced = doc.Replaced || folder.Has(evidence.Replaced)
			}
			return doc, err
		}
		if !open {
			return nil, fmt.Errorf("the run in %s ended without a report; is the disk full, or the folder read-only?", folder)
		}
		over := !time.Now().Before(deadline)
		info, _ := os.Stat(folder.Path(evidence.Journal))
		news := info != nil && info.Size() != size && time.Since(told) >= progressEvery || time.Since(told) >= 20*progressEvery
		if over || progress != nil && news {
			record, err := journal.Read(folder)
			if err != nil {
				return nil, err
			}
			if over {
				return record.Document(r.Spec), nil
			}
			if progress(record.Document(r.Spec)); info != nil {
				size = info.Size()
			}
			told = time.Now()
		}
		if err := adapters.Sleep(ctx, retryEvery); err != nil {
			return nil, err
		}
	}
}

// Evidence reads one file of a run's folder, and nothing outside it.
func (c *Client) Evidence(_ context.Context, id, key string, limit int64) ([]byte, error) {
	spec, err := c.stored(id)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", fs.ErrNotExist, err)
	}
	root, err := os.OpenRoot(spec.Folder)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if info, err := root.Stat(key); err != nil {
		return nil, fs.ErrNotExist
	} else if info.Size() > limit {
		return nil, store.ErrTooLarge
	}
	return root.ReadFile(key)
}
