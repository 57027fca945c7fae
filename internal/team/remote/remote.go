// Package remote is the CLI's client of a team's endpoint.
package remote

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"path/filepath"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
)

const (
	// outageLimit is how long a run is waited for while the service does not answer, and startLimit the same for a start.
	outageLimit = 3 * time.Minute
	startLimit  = 10 * time.Second
	// pollWait is how long one read waits for the verdict, and so how far behind the progress on a terminal is.
	pollWait = 2 * time.Second
)

// Project is one project of a team's endpoint. It is not safe for concurrent use.
type Project struct {
	endpoint  *url.URL
	http      *http.Client
	version   string
	session   *sdk.ClientSession
	transport *bearer
}

// New returns a client of the project at a /mcp/<project> URL. It connects when it is first used.
func New(address, token, version string) (*Project, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(address), "/"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" || path.Base(path.Dir(u.Path)) != "mcp" {
		return nil, errors.New("--server takes the whole address of a project, such as https://uidebug.example.test/mcp/shop")
	}
	transport := &bearer{token: strings.TrimSpace(token)}
	// A redirect could carry the token to another host.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Project{endpoint: u, version: version, transport: transport, http: &http.Client{Transport: transport, CheckRedirect: stay}}, nil
}

// Runs returns the address of the project's page of runs.
func (p *Project) Runs() string {
	page := url.URL{Scheme: p.endpoint.Scheme, Host: p.endpoint.Host, Path: path.Join(p.endpoint.Path, "../../runs", path.Base(p.endpoint.Path))}
	return page.String()
}

// Close disconnects.
func (p *Project) Close() {
	if p.session != nil {
		_ = p.session.Close()
		p.session = nil
	}
}

// toolError is a tool's own failure, as opposed to one in reaching it.
type toolError struct{ error }

// call uses a tool once.
func (p *Project) call(ctx context.Context, tool string, arguments map[string]any, result any) (err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	p.transport.last.Store(nil)
	if p.session == nil {
		transport := &sdk.StreamableClientTransport{Endpoint: p.endpoint.String(), HTTPClient: p.http, MaxRetries: -1, DisableStandaloneSSE: true}
		if p.session, err = sdk.NewClient(&sdk.Implementation{Name: "uidebug", Version: p.version}, nil).Connect(ctx, transport, nil); err != nil {
			return &unreached{cause: p.transport.explain(err), unsent: true}
		}
	}
	answer, err := p.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		p.Close()
		return &unreached{cause: p.transport.explain(err)}
	}
	var text string
	for _, content := range answer.Content {
		if t, ok := content.(*sdk.TextContent); ok {
			text += t.Text
		}
	}
	if answer.IsError {
		return toolError{errors.New(text)}
	}
	return json.Unmarshal([]byte(text), result)
}

// persist repeats a request while the service is away.
func persist(ctx context.Context, limit time.Duration, repeatable bool, try func() error) error {
	for began := time.Now(); ; {
		err := try()
		var away *unreached
		passing := errors.As(err, &away) && away.mayPass(repeatable) || errors.As(err, new(toolError)) && strings.HasSuffix(err.Error(), client.TryAgain)
		// The service is there, and its work takes more than one call.
		slow := err != nil && strings.HasSuffix(err.Error(), client.ErrNotYet.Error())
		if waited := time.Since(began); (!passing || waited > limit) && (!slow || waited > outageLimit) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}

// Start begins a run, and returns its id at once. A start whose fate is unknown is not sent again.
func (p *Project) Start(ctx context.Context, r client.Request) (started client.Run, err error) {
	if r.Start != "" {
		return started, client.ErrNoStart
	}
	// A folder of this machine has a whole path, and anything else names a lane.
	if filepath.IsAbs(r.Baseline) {
		if r.Baseline, err = p.sendBaseline(ctx, evidence.Folder(r.Baseline)); err != nil {
			return started, err
		}
	}
	var answer struct {
		SessionID string `json:"session_id"`
	}
	err = persist(ctx, startLimit, false, func() error {
		// An interrupt must not lose the id of a run that it then has to end.
		return p.call(context.WithoutCancel(ctx), "start_debug", map[string]any{
			"target": r.Target, "url": r.URL, "goal": r.Goal, "criteria": r.Criteria, "steps": r.Steps, "mode": r.Mode, "as": r.As,
			"viewport": r.Viewport, "device": r.Device, "widths": r.Widths, "lane": r.Lane, "replace": true, "timeout": r.Timeout.Seconds(),
			"wait_for": r.WaitFor.Seconds(), "look": r.Look, "faults": r.Faults, "heal": r.Heal, "writes": r.Writes, "known": r.Known, "unattended": true,
			"browser": r.Browser, "base": r.Base, "baseline": r.Baseline, "rolling": r.Rolling, "screens": r.Screens, "diff": r.Diff,
		}, &answer)
	})
	started.ID = answer.SessionID
	return started, err
}

// Findings returns a run's findings, once they are final or wait has passed.
func (p *Project) Findings(ctx context.Context, id string, wait time.Duration, progress func(*finding.Document)) (*finding.Document, error) {
	for deadline := time.Now().Add(wait); ; {
		var doc finding.Document
		err := persist(ctx, outageLimit, true, func() error {
			return p.call(ctx, "get_findings", map[string]any{
				"session_id": id, "wait": max(0, min(pollWait, time.Until(deadline))).Milliseconds(), "whole": true,
			}, &doc)
		})
		if err != nil || doc.Status != finding.Running || !time.Now().Before(deadline) {
			return &doc, err
		}
		if progress != nil {
			progress(&doc)
		}
	}
}

// End ends a run.
func (p *Project) End(ctx context.Context, id, _ string) (string, error) {
	return id, persist(ctx, startLimit, true, func() error {
		var answer struct{ OK bool }
		if err := p.call(ctx, "end_session", map[string]any{"session_id": id}, &answer); err != nil || answer.OK {
			return err
		}
		return client.ErrNotYet
	})
}
