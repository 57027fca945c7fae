package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	temporal "go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/evidence"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/home"
	"github.com/uidebug/uidebug/internal/plain"
	"github.com/uidebug/uidebug/internal/run"
)

// maxVerified keeps a request within what Temporal carries.
const maxVerified = 1500 << 10

// Verifying asks whether findings have been fixed.
type Verifying struct {
	// IDs are those of findings or inspections. Without any, they are all of From's findings, or else of the last run's.
	IDs  []string
	From *finding.Document
	// URL is where the app is now, if it has moved.
	URL          string
	Wait, Linger time.Duration
}

// Verify checks fixes, in a workflow of its own.
func (c *Client) Verify(ctx context.Context, v Verifying) (*finding.Verification, error) {
	settings, err := config.Load(c.Dir)
	if err != nil {
		return nil, err
	}
	request := run.Verify{Wait: v.Wait, Spec: run.Spec{Project: c.Dir, Linger: v.Linger}}
	if v.URL != "" {
		if request.Spec.URL, err = config.CleanURL(v.URL); err != nil {
			return nil, err
		}
	}
	if request.Cases, err = c.cases(ctx, v, shelfOf(settings, c.Dir).Archive()); err != nil {
		return nil, err
	}
	if data, _ := json.Marshal(request); len(data) > maxVerified {
		return nil, errors.New("these are too many findings for one verification; name some of their ids at a time")
	}
	result := &finding.Verification{Results: []finding.Result{}, New: []finding.Finding{}}
	if len(request.Cases) == 0 {
		return result, nil
	}
	backend, err := c.dial(ctx)
	if err == nil {
		err = errors.Join(c.placeVerification(&request.Spec, settings), c.freeProfiles(ctx, settings, request.Cases))
	}
	if err != nil {
		return nil, err
	}
	execution, err := backend.Temporal().ExecuteWorkflow(ctx, temporal.StartWorkflowOptions{
		ID: c.workflowID("verify/" + request.Spec.ID), TaskQueue: backend.Queue(), WorkflowExecutionTimeout: time.Hour,
	}, run.WorkflowVerify, request)
	if err != nil {
		return nil, fmt.Errorf("cannot start the verification: %w", err)
	}
	for err = execution.Get(ctx, result); transient(err) && pause(ctx, retryEvery) == nil; {
		err = execution.Get(ctx, result)
	}
	if ctx.Err() != nil {
		_ = backend.Temporal().CancelWorkflow(context.WithoutCancel(ctx), execution.GetID(), "")
	}
	return result, err
}

// placeVerification gives a verification its id and folders. Its evidence is kept apart from the runs, and pruned as they are.
func (c *Client) placeVerification(spec *run.Spec, settings *config.Config) (err error) {
	state, err := home.Dir()
	if err == nil {
		spec.ID, err = newID()
	}
	if err != nil {
		return err
	}
	shelf := evidence.Shelf(filepath.Join(settings.ProjectDir(c.Dir), "verifications"))
	spec.Folder, spec.Scratch = string(shelf.Folder(spec.ID)), filepath.Join(state, "verifying", spec.ID)
	ids := shelf.IDs()
	for _, id := range ids[:max(0, len(ids)-settings.KeepRuns)] {
		// One that was written to just now may be that of a browser that is being kept.
		if info, err := os.Stat(shelf.Folder(id).Path(evidence.Journal)); err != nil || time.Since(info.ModTime()) > 10*time.Minute {
			_ = os.RemoveAll(string(shelf.Folder(id)))
		}
	}
	// A process that was killed leaves its browser's files.
	left, _ := os.ReadDir(filepath.Dir(spec.Scratch))
	for _, e := range left {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(spec.Scratch), e.Name()))
		}
	}
	return os.MkdirAll(filepath.Dir(spec.Scratch), 0o700)
}

// freeProfiles ends the runs that have their verdict and only linger on a browser profile that the verification needs.
func (c *Client) freeProfiles(ctx context.Context, settings *config.Config, cases []run.Case) error {
	open, err := c.OpenRuns(ctx)
	for _, r := range open {
		target, _ := settings.Targets.Get(r.Target)
		if target.Profile != "" && r.Settled() && slices.ContainsFunc(cases, func(c run.Case) bool { return c.Run.Target == r.Target }) {
			err = errors.Join(err, c.end(ctx, r, "a verification needed its profile"))
		}
	}
	return err
}

// cases groups the findings that are asked for by their runs.
func (c *Client) cases(ctx context.Context, v Verifying, archive evidence.Archive) (cases []run.Case, err error) {
	latest := v.From
	if latest == nil {
		if latest, err = c.Findings(ctx, "", 0, nil); err != nil && (len(v.IDs) == 0 || !errors.Is(err, ErrNoRun)) {
			return nil, err
		}
	}
	ids := slices.Clone(v.IDs)
	if len(ids) == 0 {
		if ids = idsOf(latest); len(ids) == 0 && latest.Status != finding.Passed {
			return nil, fmt.Errorf("the run %s has no findings to verify, and has not passed; give ids, or run again", latest.SessionID)
		}
	}
	var docs []*finding.Document
	for i, id := range ids {
		doc := latest
		if !slices.Contains(idsOf(doc), id) && v.From == nil {
			doc = archive.Find(id)
		}
		at := slices.Index(idsOf(doc), id)
		if at < 0 {
			return nil, fmt.Errorf("there is no finding or inspection %s; the last run's are: %s", plain.Quote(plain.Clip(id, 40)), plain.Clip(fmt.Sprint(idsOf(latest)), 400))
		}
		if slices.Contains(ids[:i], id) {
			continue
		}
		if len(docs) == 0 || docs[len(docs)-1] != doc {
			bare := finding.Document{Version: doc.Version, Mode: doc.Mode, Target: doc.Target, URL: doc.URL, As: doc.As, Viewport: doc.Viewport, Served: doc.Served}
			docs, cases = append(docs, doc), append(cases, run.Case{Run: bare, Known: idsOf(doc)})
		}
		f := doc.Findings()[at]
		f.Evidence = ""
		cases[len(cases)-1].Run.Bugs = append(cases[len(cases)-1].Run.Bugs, f)
	}
	return cases, nil
}

func idsOf(doc *finding.Document) (ids []string) {
	if doc != nil {
		for _, f := range doc.Findings() {
			ids = append(ids, f.ID)
		}
	}
	return ids
}
