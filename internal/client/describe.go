package client

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	temporal "go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/redact"
	"github.com/uidebug/uidebug/internal/run"
)

// discoveryLimit is how long Describe waits for the worker before it answers from the config alone.
const discoveryLimit = 2 * time.Second

// Description is what a project can debug, and what it is debugging.
type Description struct {
	Targets   []TargetInfo      `json:"targets"`
	Models    map[string]string `json:"models"`
	Workspace string            `json:"workspace"`
	Session   *SessionInfo      `json:"session,omitempty"`
	Notice    string            `json:"notice,omitempty"`
}

// TargetInfo is a target, without its secrets.
type TargetInfo struct {
	Name         string   `json:"name"`
	Adapter      string   `json:"adapter"`
	Mode         string   `json:"mode"`
	Operational  bool     `json:"operational"`
	Problem      string   `json:"problem,omitempty"`
	URL          string   `json:"url,omitempty"`
	Headless     *bool    `json:"headless,omitempty"`
	Personas     []string `json:"personas,omitempty"`
	Notes        string   `json:"notes,omitempty"`
	Capabilities []string `json:"capabilities"`
}

// SessionInfo is the project's current run.
type SessionInfo struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Goal   string `json:"goal,omitempty"`
}

// Describe describes the project, or only one of its targets.
func (c *Client) Describe(ctx context.Context, only string) (*Description, error) {
	settings, err := config.Load(c.Dir)
	if err != nil {
		return nil, err
	}
	if _, ok := settings.Targets.Get(only); !ok && only != "" {
		return nil, fmt.Errorf("there is no target %q; the targets are: %s", only, strings.Join(settings.Targets.Names(), ", "))
	}
	m := settings.Models
	d := &Description{
		Targets: []TargetInfo{}, Workspace: settings.WorkspaceDir(c.Dir), Notice: settings.Notice,
		Models: map[string]string{"driver": m.Driver, "vision": m.Vision, "summary": cmp.Or(m.Summary, m.Driver)},
	}
	if len(settings.Targets) == 0 {
		d.Notice = "no target is configured; start_debug needs only a url"
	}
	ctx, cancel := context.WithTimeout(ctx, discoveryLimit)
	defer cancel()
	offers := c.discover(ctx)
	for _, e := range settings.Targets {
		if only == "" || only == e.Name {
			d.Targets = append(d.Targets, targetInfo(e.Value, offers))
		}
	}
	if r, open, _ := c.Current(ctx, ""); open {
		d.Session = &SessionInfo{ID: r.ID, Status: finding.Running}
		if doc, err := c.Findings(ctx, r.ID, 0, nil); err == nil {
			d.Session.Status, d.Session.Goal = doc.Status, doc.Goal
		}
	}
	return d, nil
}

// discover asks the worker what it can do for each target. It returns nothing if there is no answer in time.
func (c *Client) discover(ctx context.Context) map[string]run.Offer {
	answered := make(chan map[string]run.Offer, 1)
	go func() {
		var offers map[string]run.Offer
		if backend, err := c.dial(context.WithoutCancel(ctx)); err == nil {
			options := temporal.StartWorkflowOptions{TaskQueue: backend.Queue(), WorkflowExecutionTimeout: 2 * discoveryLimit}
			if discovery, err := backend.Temporal().ExecuteWorkflow(ctx, options, run.WorkflowDiscover, c.Dir); err == nil {
				_ = discovery.Get(ctx, &offers)
			}
		}
		answered <- offers
	}()
	select {
	case offers := <-answered:
		return offers
	case <-ctx.Done():
		return nil
	}
}

func targetInfo(t config.Target, offers map[string]run.Offer) TargetInfo {
	var secrets redact.Redactor
	for _, value := range t.SecretValues() {
		secrets.Add(value)
	}
	offer := offers[t.Name]
	info := TargetInfo{
		Name: t.Name, Adapter: t.Adapter, Mode: "managed", URL: secrets.Text(t.URL), Personas: t.Auth.Names(), Notes: secrets.Known(t.Notes),
		Operational: offer.Problem == "", Problem: offer.Problem, Capabilities: append([]string{}, offer.Capabilities...),
	}
	if t.CDPURL != "" || t.ADBSerial != "" {
		info.Mode = "attach"
	} else if t.Adapter == "browser" {
		info.Headless = new(t.Headless == nil || *t.Headless)
	}
	return info
}
