package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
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

// TryAgain ends the message of a failure that says nothing about the run, and that may pass.
const TryAgain = "try again in a moment"

const queuedNote = "Waiting for a free slot on a worker."

// Findings returns a run's findings, once they are final or wait has passed. progress, if set, sees them meanwhile.
func (c *Client) Findings(ctx context.Context, id string, wait time.Duration, progress func(*finding.Document)) (*finding.Document, error) {
	id, err := c.site.meant(ctx, id)
	var last []byte
	var looked, told time.Time
	began := time.Now()
	// The longer a run has taken, the less a moment more matters, and the looks take processor time from its browser.
	pause := func() time.Duration { return max(c.poll, min(time.Since(began)/50, progressEvery)) }
	for deadline := began.Add(wait); err == nil; err = adapters.Sleep(ctx, min(pause(), time.Until(deadline))) {
		over := !time.Now().Before(deadline)
		whole := over || c.Shared || progress != nil && time.Since(looked) >= progressEvery
		doc, err := c.views.get(id, func() (*finding.Document, error) { return c.look(context.WithoutCancel(ctx), id, whole) })
		if err != nil || over || doc != nil && doc.Status != finding.Running {
			return doc, err
		}
		if doc == nil || progress == nil {
			continue
		}
		if looked = time.Now(); !bytes.Equal(doc.JSON(), last) || time.Since(told) >= 20*progressEvery {
			last, told = doc.JSON(), looked
			progress(doc)
		}
	}
	return nil, err
}

// look reads how a run stands, and says what it can while Temporal or the store is away. Unless whole, it returns nil for
// a run that is still going.
func (c *Client) look(ctx context.Context, id string, whole bool) (*finding.Document, error) {
	get := func(key string) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, lookLimit)
		defer cancel()
		file, err := c.site.open(ctx, id, key)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return file.Bytes(store.MaxFile)
	}
	final := func(sealed []byte) (*finding.Document, error) {
		doc, err := finding.Parse(sealed)
		if err != nil {
			return nil, fmt.Errorf("cannot read the %s of the run %s: %w", evidence.Findings, id, err)
		}
		c.site.locate(ctx, doc)
		return doc, nil
	}
	sealed, storeErr := get(evidence.Findings)
	if storeErr == nil {
		return final(sealed)
	}
	h, err := c.site.holder(ctx, id, false)
	if err == nil && h.ID == id && !whole {
		return nil, nil
	}
	var record []byte
	if errors.Is(storeErr, fs.ErrNotExist) {
		record, storeErr = get(evidence.Journal)
	}
	if err == nil && h.ID != id {
		// A run closes only after its findings are stored, which may have been just now.
		switch sealed, err := get(evidence.Findings); {
		case err == nil:
			return final(sealed)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%w; %s", err, TryAgain)
		case record != nil || !c.Shared:
			return nil, fmt.Errorf("the run %s ended without a report; is its worker's disk full, or its folder read-only?", id)
		}
		return nil, fmt.Errorf("this project has no run %s, or no longer keeps its evidence", textfmt.Quote(id))
	}
	if err != nil && (record == nil && h.ID != id || !c.Shared) {
		return nil, fmt.Errorf("%w; %s", err, TryAgain)
	}
	doc := journal.Parse(record).Document(run.Spec{ID: id, Mode: h.Mode, Target: h.Target, As: h.As})
	switch c.site.locate(ctx, doc); {
	case h.queued && record == nil:
		doc.Summary = queuedNote
	case storeErr != nil && !errors.Is(storeErr, fs.ErrNotExist):
		doc.Summary = "The evidence store does not answer. The run goes on, and its steps and findings will show once it does."
	case err != nil:
		doc.Summary = "Temporal does not answer. The run goes on once it does."
	}
	return doc, nil
}
