package client

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/store"
)

func (p *TeamProject) keyOf(id, key string) string {
	return p.name + "/" + evidence.SessionsDir + "/" + id + "/" + key
}

// Findings returns a run's findings, once they are final or wait has passed. progress, if set, sees them meanwhile.
func (p *TeamProject) Findings(ctx context.Context, id string, wait time.Duration, progress func(*finding.Document)) (*finding.Document, error) {
	if !evidence.IsID(id) {
		return nil, p.noRun(id)
	}
	var doc *finding.Document
	var last []byte
	var told time.Time
	for deadline := time.Now().Add(wait); ; {
		data, err := p.views.get(p.keyOf(id, ""), func() (*finding.Document, error) { return p.look(context.WithoutCancel(ctx), id) })
		news := !slices.Equal(data, last)
		if last = data; err == nil && news {
			doc, err = finding.Parse(data)
		}
		if err != nil || doc.Status != finding.Running || !time.Now().Before(deadline) {
			return doc, err
		}
		if progress != nil && (news || time.Since(told) >= 20*progressEvery) {
			progress(doc)
			told = time.Now()
		}
		if err := adapters.Sleep(ctx, min(viewLife, time.Until(deadline))); err != nil {
			return nil, err
		}
	}
}

// look reads how a run stands. It says what it can while Temporal or the store is away.
func (p *TeamProject) look(ctx context.Context, id string) (*finding.Document, error) {
	get := func(key string) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, lookLimit)
		defer cancel()
		return p.Store.Get(ctx, p.keyOf(id, key), store.MaxFile)
	}
	sealed, storeErr := get(evidence.Findings)
	if storeErr == nil {
		return p.final(ctx, id, sealed)
	}
	var h holder
	l, err := p.lineTo(id)
	if err == nil {
		h, err = p.views.holder(ctx, p.keyOf(id, ""), l.holder)
	}
	var record []byte
	if errors.Is(storeErr, fs.ErrNotExist) {
		record, storeErr = get(evidence.Journal)
	}
	storeDown := storeErr != nil && !errors.Is(storeErr, fs.ErrNotExist)
	if err == nil && h.ID != id {
		// A workflow closes only after its findings are stored, which may have been just now.
		switch sealed, err := get(evidence.Findings); {
		case err == nil:
			return p.final(ctx, id, sealed)
		case !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("%w; %s", err, TryAgain)
		case record != nil:
			return nil, fmt.Errorf("the run %s ended without a report; the workers' logs say why", id)
		}
		return nil, p.noRun(id)
	}
	if err != nil && record == nil && h.ID != id {
		return nil, fmt.Errorf("%w; %s", err, TryAgain)
	}
	doc := journal.Parse(record).Document(run.Spec{ID: id, Mode: h.Mode, Target: h.Target, As: h.As})
	doc.MovePaths(func(key string) string { return evidence.URI(id, key) })
	switch {
	case h.queued && record == nil:
		doc.Summary = queuedNote
	case storeDown:
		doc.Summary = "The evidence store does not answer. The run goes on, and its steps and findings will show once it does."
	case err != nil:
		doc.Summary = "Temporal does not answer. The run goes on once it does."
	}
	return doc, nil
}

// TryAgain ends the message of a failure that says nothing about the run, and that may pass.
const TryAgain = "try again in a moment"

// final gives stored findings their links, which expire and so are not stored.
func (p *TeamProject) final(ctx context.Context, id string, sealed []byte) (*finding.Document, error) {
	doc, err := finding.Parse(sealed)
	if err != nil {
		return nil, err
	}
	for _, path := range []*string{&doc.Evidence, &doc.Report, &doc.Flow} {
		if _, key, ok := evidence.ParseURI(*path); ok {
			if link, _ := p.Store.Link(ctx, p.keyOf(id, key), p.Store.LinkLife); link != "" {
				*path = link
			}
		}
	}
	return doc, nil
}

// Evidence reads one file of a run's folder, and nothing outside it.
func (p *TeamProject) Evidence(ctx context.Context, id, key string, limit int64) ([]byte, error) {
	if !evidence.IsID(id) || !fs.ValidPath(key) {
		return nil, fs.ErrNotExist
	}
	return p.Store.Get(ctx, p.keyOf(id, key), limit)
}

// inspection returns the stored document of an inspection, or nil.
func (p *TeamProject) inspection(ctx context.Context, id string) *finding.Document {
	keys, _ := p.Store.List(ctx, p.name+"/"+evidence.ArchiveDir)
	i := slices.IndexFunc(keys, func(key string) bool { return strings.HasSuffix(key, "-"+id+".json") })
	if i < 0 {
		return nil
	}
	data, _ := p.Store.Get(ctx, keys[i], store.MaxFile)
	doc, _ := finding.Parse(data)
	return doc
}
