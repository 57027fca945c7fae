package lease

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/baseline"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// chosenFile has the id of the run that stood for the lane, so that a later host takes the same. It is empty if none did.
	chosenFile = "baseline.txt"
	// baselinePatience is how long an outage of the store keeps a run from starting without its baseline.
	baselinePatience = 20 * time.Second
)

func (t *Lease) shelf() baseline.Shelf {
	return baseline.Shelf{Store: t.host.Store, Project: t.Spec.Team.Project}
}

// FetchBaseline gives the run's session what it is to be held against. A run whose baseline cannot be had goes on without,
// and Notes says why. It follows Restore.
func (t *Lease) FetchBaseline(ctx context.Context) {
	t.fetched.Do(func() {
		name, to := t.Spec.Team.Baseline, evidence.Folder(filepath.Join(t.root, "baseline"))
		if name == "" {
			return
		}
		err := t.persist(ctx, baselinePatience, func(ctx context.Context) error { return t.fetchBaseline(ctx, name, to) })
		if err == nil {
			err = readable(to)
		}
		switch {
		case err == nil:
			t.session.Spec.Baseline = string(to)
			t.session.Spec.Rolling = t.Spec.Rolling || name == t.Spec.Team.Lane
		case errors.Is(err, fs.ErrNotExist) && baseline.IsUpload(name):
			t.uncompared = "the baseline was not sent, or has expired"
		case errors.Is(err, errNoRun):
			t.uncompared = fmt.Sprintf("the lane %s has no run with a verdict yet. The first run in that lane will be its baseline", textfmt.Quote(name))
		default:
			t.uncompared = "the baseline cannot be used: " + textfmt.Clip(err.Error(), 200)
		}
	})
}

func readable(folder evidence.Folder) error {
	data, err := folder.Get(evidence.Findings)
	if err == nil {
		_, err = finding.Parse(data)
	}
	return err
}

var errNoRun = fmt.Errorf("the lane has no run: %w", fs.ErrNotExist)

func (t *Lease) fetchBaseline(ctx context.Context, name string, to evidence.Folder) error {
	if baseline.IsUpload(name) {
		return t.shelf().FetchUpload(ctx, name, to)
	}
	own := evidence.Folder(t.Spec.Folder)
	chosen, err := own.Get(chosenFile)
	id := string(chosen)
	if err != nil {
		if id, err = t.shelf().Newest(ctx, name); err == nil {
			err = own.Put(chosenFile, []byte(id))
		}
	}
	switch {
	case err != nil:
		return err
	case id == "":
		return errNoRun
	}
	return t.shelf().FetchRun(ctx, name, id, to)
}

// standsForLane reports whether a run went to its own end and came to a verdict on the app.
func standsForLane(spec run.Spec, doc *finding.Document, ending run.Ending) bool {
	return spec.Team.Lane != "" && spec.Mode != run.Manual && (doc.Status == finding.Passed || doc.Reason.AppFault()) &&
		!doc.Replaced && (ending.Reason == "" || ending.Crashed)
}
