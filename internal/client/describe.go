package client

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	temporal "go.temporal.io/sdk/client"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/secrets/redact"
)

// discoveryLimit is how long Describe waits for the worker before it answers from the config alone.
const discoveryLimit = 2 * time.Second

// byDefault stands for a model that only the worker can name, since it has the key.
const byDefault = "(the endpoint's default)"

// Description is what a project can debug, and what it is debugging.
type Description struct {
	Targets   []TargetInfo      `json:"targets"`
	Models    map[string]string `json:"models"`
	Workspace string            `json:"workspace,omitempty"`
	Session   *SessionInfo      `json:"session,omitempty"`
	Notice    string            `json:"notice,omitempty"`
}

// TargetInfo is a target, without its secrets.
type TargetInfo struct {
	Name         string   `json:"name"`
	Adapter      string   `json:"adapter"`
	Mode         string   `json:"mode"`
	Discovered   bool     `json:"discovered,omitempty"`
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
	settings, err := c.site.config()
	if err != nil {
		return nil, err
	}
	m := settings.Models
	d := &Description{
		Targets: []TargetInfo{}, Notice: settings.Notice,
		Models: map[string]string{"driver": cmp.Or(m.Driver, byDefault), "vision": cmp.Or(m.Vision, byDefault), "summary": cmp.Or(m.Summary, m.Driver, byDefault)},
	}
	found := c.site.survey(ctx, settings, d)
	for _, e := range settings.Targets {
		d.Targets = append(d.Targets, targetInfo(e.Value, found.Offers[e.Name]))
	}
	for _, f := range found.Found {
		info := targetInfo(config.Target{Name: f.Name, Adapter: f.Adapter, Notes: f.About}, f.Offer)
		info.Mode, info.Discovered = "attach", true
		d.Targets = append(d.Targets, info)
	}
	if d.Session != nil {
		if doc, err := c.Findings(ctx, d.Session.ID, 0, nil); err == nil {
			d.Session.Status, d.Session.Goal = doc.Status, doc.Goal
		}
	}
	if only == "" {
		return d, nil
	}
	var names []string
	for _, t := range d.Targets {
		if names = append(names, t.Name); t.Name == only {
			d.Targets = []TargetInfo{t}
			return d, nil
		}
	}
	return nil, fmt.Errorf("there is no target %q; the targets are: %s", only, strings.Join(names, ", "))
}

// discover asks workers what they can do. It returns nothing if there is no answer in time.
func discover(ctx context.Context, c temporal.Client, queue string, survey run.Survey) (answers map[string]run.Discovery) {
	ctx, cancel := context.WithTimeout(ctx, discoveryLimit)
	defer cancel()
	options := temporal.StartWorkflowOptions{TaskQueue: queue, WorkflowExecutionTimeout: 2 * discoveryLimit}
	if discovery, err := c.ExecuteWorkflow(ctx, options, run.WorkflowDiscover, survey); err == nil {
		_ = discovery.Get(ctx, &answers)
	}
	return answers
}

func targetInfo(t config.Target, offer run.Offer) TargetInfo {
	var secrets redact.Redactor
	for _, value := range t.SecretValues() {
		secrets.Add(value)
	}
	info := TargetInfo{
		Name: t.Name, Adapter: t.Adapter, Mode: "managed", URL: secrets.Text(t.URL), Personas: t.Auth.Names(), Notes: secrets.Known(t.Notes),
		Operational: offer.Problem == "", Problem: offer.Problem, Capabilities: append([]string{}, offer.Capabilities...),
	}
	if t.Attached() {
		info.Mode = "attach"
	} else if t.Adapter == "browser" || t.Adapter == "android" {
		info.Headless = new(t.IsHeadless())
	}
	return info
}
