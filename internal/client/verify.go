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

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/statedir"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// maxVerified keeps a request within what Temporal carries.
const maxVerified = 1500 << 10

const verifyLimit = time.Hour

// Verifying asks whether findings have been fixed.
type Verifying struct {
	// IDs are those of findings or inspections. Without any, they are all of From's findings, or else of the last run's.
	IDs  []string
	From *finding.Document
	// Session names the run to take in place of the last.
	Session string
	// URL is where the app is now, if it has moved.
	URL          string
	Wait, Linger time.Duration
	// Writes lets the repros of an audit change the app's data.
	Writes bool
}

// Verify checks fixes, in a workflow of its own.
func (c *Client) Verify(ctx context.Context, v Verifying) (*finding.Verification, error) {
	settings, err := config.Load(c.Dir)
	if err != nil {
		return nil, err
	}
	latest, find := v.From, func(string) *finding.Document { return nil }
	if latest == nil {
		if latest, err = c.Findings(ctx, v.Session, 0, nil); err != nil && (len(v.IDs) == 0 || !errors.Is(err, ErrNoRun)) {
			return nil, err
		}
		find = shelfOf(settings, c.Dir).Archive().Find
	}
	request, err := v.plan(latest, find)
	if err != nil || len(request.Cases) == 0 {
		return finding.NoVerification(), err
	}
	backend, err := c.dial(ctx)
	if request.Spec.Project = c.Dir; err == nil {
		err = errors.Join(c.placeVerification(&request.Spec, settings), c.freeTargets(ctx, settings, request.Cases))
	}
	if err != nil {
		return nil, err
	}
	return c.lineOn(backend, Run{Lane: "verify/" + request.Spec.ID}).verify(ctx, backend.Queue(), request)
}

func (l line) verify(ctx context.Context, queue string, request run.Verify) (*finding.Verification, error) {
	execution, err := l.ExecuteWorkflow(ctx, temporal.StartWorkflowOptions{ID: l.workflow, TaskQueue: queue, WorkflowExecutionTimeout: verifyLimit}, run.WorkflowVerify, request)
	if err != nil {
		return nil, fmt.Errorf("cannot start the verification: %w", err)
	}
	result := finding.NoVerification()
	for err = execution.Get(ctx, result); transient(err) && adapters.Sleep(ctx, retryEvery) == nil; {
		err = execution.Get(ctx, result)
	}
	if ctx.Err() != nil {
		_ = l.CancelWorkflow(context.WithoutCancel(ctx), l.workflow, "")
	}
	if refused := refusal(err); refused != nil {
		err = errors.New(refused.Message())
	}
	return result, err
}

// plan makes the request. latest is the run that ids are first looked for in, and find looks among all others.
func (v Verifying) plan(latest *finding.Document, find func(id string) *finding.Document) (request run.Verify, err error) {
	request = run.Verify{Wait: v.Wait, Spec: run.Spec{Linger: v.Linger, Writes: v.Writes}}
	if v.URL != "" {
		if request.Spec.URL, err = urls.Clean(v.URL); err != nil {
			return request, err
		}
	}
	request.Cases, err = casesOf(v.IDs, latest, find)
	if data, _ := json.Marshal(request); len(data) > maxVerified {
		err = errors.New("these are too many findings for one verification; name some of their ids at a time")
	}
	return request, err
}

// placeVerification gives a verification its id and folders. Its evidence is kept apart from the runs, and pruned as they are.
func (c *Client) placeVerification(spec *run.Spec, settings *config.Config) (err error) {
	state, err := statedir.Dir()
	if err == nil {
		spec.ID, err = newID()
	}
	if err != nil {
		return err
	}
	shelf := evidence.Shelf(filepath.Join(settings.ProjectDir(c.Dir), "verifications"))
	if err := c.claim(settings, string(shelf)); err != nil {
		return err
	}
	spec.Folder, spec.Scratch = string(shelf.Folder(spec.ID)), filepath.Join(state, "verifying", spec.ID)
	// One that was written to just now may be that of a browser that is being kept.
	_ = shelf.Prune(settings.KeepRuns, func(id string) bool { return shelf.Folder(id).WrittenWithin(10 * time.Minute) })
	// A process that was killed leaves its browser's files.
	left, _ := os.ReadDir(filepath.Dir(spec.Scratch))
	for _, e := range left {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(spec.Scratch), e.Name()))
		}
	}
	return os.MkdirAll(filepath.Dir(spec.Scratch), 0o700)
}

// freeTargets ends the runs that have their verdict and only linger on a profile, a device or a tab that the verification needs.
func (c *Client) freeTargets(ctx context.Context, settings *config.Config, cases []run.Case) error {
	open, err := c.OpenRuns(ctx)
	for _, r := range open {
		target, _ := settings.Target(r.Target, "")
		if target.Exclusive() && r.Settled() && slices.ContainsFunc(cases, func(c run.Case) bool { return c.Run.Target == r.Target }) {
			err = errors.Join(err, c.end(ctx, r, "a verification needed its target"))
		}
	}
	return err
}

// casesOf groups the findings that are asked for by their runs.
func casesOf(ids []string, latest *finding.Document, find func(id string) *finding.Document) (cases []run.Case, err error) {
	if len(ids) == 0 {
		if ids = idsOf(latest); len(ids) == 0 && latest.Status != finding.Passed {
			return nil, fmt.Errorf("the run %s has no findings to verify, and has not passed; give ids, or run again", latest.SessionID)
		}
	}
	var docs []*finding.Document
	for i, id := range ids {
		doc := latest
		if !slices.Contains(idsOf(doc), id) {
			doc = find(id)
		}
		at := slices.Index(idsOf(doc), id)
		if at < 0 {
			return nil, fmt.Errorf("there is no finding or inspection %s; the last run's are: %s", textfmt.Quote(textfmt.Clip(id, 40)), textfmt.Clip(fmt.Sprint(idsOf(latest)), 400))
		}
		if slices.Contains(ids[:i], id) {
			continue
		}
		if len(docs) == 0 || docs[len(docs)-1] != doc {
			bare := finding.Document{Version: doc.Version, Mode: doc.Mode, Target: doc.Target, URL: doc.URL, As: doc.As, Viewport: doc.Viewport, Served: doc.Served, Sealed: doc.Sealed, Writes: doc.Writes}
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
