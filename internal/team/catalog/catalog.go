// Package catalog lists a project's runs. Each has a small entry in the store, so a list reads no run's findings.
package catalog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/store"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	folder = "/catalog"
	// A server and a worker each write a key of their own, as either may be the later. The worker's sorts last.
	asked, ended = ".asked", ".ended"
	maxEntry     = 64 << 10
)

// Entry is what a list shows of a run. It has nothing that a caller wrote but the lane, until the worker has redacted it.
type Entry struct {
	ID      string    `json:"id"`
	Lane    string    `json:"lane,omitempty"`
	Mode    run.Mode  `json:"mode"`
	Target  string    `json:"target"`
	Started time.Time `json:"started"`

	// The rest is there once the run has its report.
	Status  string         `json:"status,omitempty"`
	Reason  finding.Reason `json:"reason,omitempty"`
	URL     string         `json:"url,omitempty"`
	Summary string         `json:"summary,omitempty"`
	Replay  bool           `json:"replay,omitempty"`
}

// Run is an entry with what is known of its run now.
type Run struct {
	Entry
	// Stage is set on a run with no report, and Baseline on the one that stands for its lane.
	Stage    Stage
	Baseline bool
}

// Stage is what Temporal says of a run that has no report.
type Stage int

// The stages.
const (
	Unknown Stage = iota
	Queued
	Running
	Lost
)

// Enter records that a team's run was asked for or, with its findings, that it has ended.
func Enter(ctx context.Context, s store.Store, spec run.Spec, doc *finding.Document) error {
	entry, stage := Entry{ID: spec.ID, Lane: spec.Team.Lane, Mode: spec.Mode, Target: spec.Target, Started: spec.Team.Started}, asked
	if doc != nil {
		entry.Status, entry.Reason, entry.Replay, stage = doc.Status, doc.Reason, doc.Evidence != "", ended
		entry.URL, entry.Summary = textfmt.Clip(doc.URL, 200), textfmt.Clip(doc.Summary, 300)
	}
	data, _ := json.Marshal(entry)
	return s.Put(ctx, spec.Team.Project+folder+"/"+spec.ID+stage, bytes.NewReader(data), int64(len(data)))
}

// Newest returns up to count of the runs whose id is wanted, newest first, and whether there are more.
func Newest(ctx context.Context, s store.Store, project string, count int, wanted func(id string) bool) (_ []Entry, more bool, _ error) {
	keys, err := s.List(ctx, project+folder)
	if err != nil {
		return nil, false, err
	}
	idOf := func(key string) string { return strings.TrimSuffix(path.Base(key), path.Ext(key)) }
	slices.Reverse(keys)
	keys = slices.CompactFunc(keys, func(a, b string) bool { return idOf(a) == idOf(b) })
	keys = slices.DeleteFunc(keys, func(key string) bool { return !wanted(idOf(key)) })
	entries := make([]Entry, min(len(keys), count))
	var reads errgroup.Group
	reads.SetLimit(8)
	for i := range entries {
		reads.Go(func() error {
			data, err := store.Read(ctx, s, keys[i], maxEntry)
			// One that has just expired, or is damaged, does not hide the others.
			if _ = json.Unmarshal(data, &entries[i]); errors.Is(err, fs.ErrNotExist) || errors.Is(err, store.ErrTooLarge) {
				return nil
			}
			return err
		})
	}
	err = reads.Wait()
	return slices.DeleteFunc(entries, func(e Entry) bool { return e.ID == "" }), len(keys) > count, err
}
