package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	temporal "go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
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
	settings, err := c.site.config()
	if err != nil {
		return nil, err
	}
	latest, find := v.From, func(string) *finding.Document { return nil }
	if latest == nil {
		latest, err = c.Findings(ctx, v.Session, 0, nil)
		inspections := v.Session == "" && !slices.ContainsFunc(v.IDs, func(id string) bool { return !strings.HasPrefix(id, "i-") })
		if err != nil && (len(v.IDs) == 0 || !errors.Is(err, ErrNoRun) && !inspections) {
			return nil, err
		}
		find = func(id string) *finding.Document { return c.site.archived(ctx, id) }
	}
	request, err := v.plan(latest, find)
	if err != nil || len(request.Cases) == 0 {
		return finding.NoVerification(), err
	}
	l, err := c.site.bench(ctx, &request, settings)
	if err != nil {
		return nil, err
	}
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	// Once the start is sent, the verification must be followed or cancelled.
	options := temporal.StartWorkflowOptions{ID: l.workflow, TaskQueue: l.queue, WorkflowExecutionTimeout: verifyLimit}
	if _, err := l.ExecuteWorkflow(context.WithoutCancel(ctx), options, run.WorkflowVerify, request); err != nil {
		return nil, fmt.Errorf("cannot start the verification: %w", err)
	}
	return l.verified(ctx)
}

// ResumeVerify waits on for a verification that was Pending.
func (c *Client) ResumeVerify(ctx context.Context, ticket string) (*finding.Verification, error) {
	if !evidence.IsID(ticket) {
		return nil, errNoTicket
	}
	l, err := c.site.verification(ctx, ticket)
	if err != nil {
		return nil, err
	}
	return l.verified(ctx)
}

// verified waits for a verification's result. If the caller gives up, it is cancelled.
func (l line) verified(ctx context.Context) (result *finding.Verification, err error) {
	execution, result := l.GetWorkflow(ctx, l.workflow, ""), finding.NoVerification()
	for err = execution.Get(ctx, result); transient(err) && adapters.Sleep(ctx, retryEvery) == nil; {
		err = execution.Get(ctx, result)
	}
	switch refused := refusal(err); {
	case err == nil:
	case OutOfPatience(ctx):
		err = &Pending{Ticket: l.id}
	case ctx.Err() != nil:
		_ = l.CancelWorkflow(context.WithoutCancel(ctx), l.workflow, "")
	case notFound(err):
		err = errNoTicket
	case refused != nil:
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

// casesOf groups the findings that are asked for by their runs, and by the browsers that saw them.
func casesOf(ids []string, latest *finding.Document, find func(id string) *finding.Document) (cases []run.Case, err error) {
	if len(ids) == 0 {
		if ids = idsOf(latest); len(ids) == 0 && latest.Status != finding.Passed {
			return nil, fmt.Errorf("the run %s has no findings to verify, and has not passed; give ids, or run again", latest.SessionID)
		}
	}
	// Each change of browser starts one.
	ids = slices.Clone(ids)
	slices.SortStableFunc(ids, func(a, b string) int { return strings.Compare(secondBrowserOf(latest, a), secondBrowserOf(latest, b)) })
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
		f := doc.Findings()[at]
		if len(docs) == 0 || docs[len(docs)-1] != doc || cases[len(cases)-1].Run.Browser != doc.BrowserOf(f) {
			bare := finding.Document{Version: doc.Version, Mode: doc.Mode, Target: doc.Target, URL: doc.URL, As: doc.As, Viewport: doc.Viewport, Browser: doc.BrowserOf(f), Surroundings: doc.Surroundings, Served: doc.Served, Sealed: doc.Sealed, Writes: doc.Writes}
			if f.Browser != "" && doc.Second != nil {
				bare.Served = doc.Second.Served
			}
			docs, cases = append(docs, doc), append(cases, run.Case{Run: bare, Known: idsOf(doc)})
		}
		f.Evidence = ""
		cases[len(cases)-1].Run.Bugs = append(cases[len(cases)-1].Run.Bugs, f)
	}
	return cases, nil
}

func secondBrowserOf(doc *finding.Document, id string) string {
	if at := slices.Index(idsOf(doc), id); at >= 0 {
		return doc.Findings()[at].Browser
	}
	return ""
}

func idsOf(doc *finding.Document) (ids []string) {
	if doc != nil {
		for _, f := range doc.Findings() {
			ids = append(ids, f.ID)
		}
	}
	return ids
}
