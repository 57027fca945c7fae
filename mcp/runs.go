package mcp

import (
	"cmp"
	"context"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/finding"
)

var (
	sessionID = text("session_id", "Default: the current run")
	okOutput  = fields{boolean("ok", "").needed(), text("session_id", "")}

	readsOnly = sdk.ToolAnnotations{ReadOnlyHint: true, IdempotentHint: true}
)

var describeTool = tool{
	name:        "describe",
	description: "List the project's targets, personas and models, and its current run.",
	input:       fields{text("target", "Only this one")},
	output: fields{
		objects("targets", append(names("name adapter mode url notes"), boolean("operational", ""), texts("personas", ""), texts("capabilities", ""))...).needed(),
		object("models", names("driver vision summary")...), text("workspace", ""), object("session", names("id status goal")...),
	},
	annotations: readsOnly,
	call: func(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
		description, err := c.project.Describe(ctx, c.text("target"))
		if err != nil {
			return nil, err
		}
		return structured(description)
	},
}

var startTool = tool{
	name: "start_debug",
	description: "Open the app and start a run. With goal, a model drives it; with steps, a script; with neither, a read-only audit explores it; " +
		"in mode manual, you do, with observe and act. Then call get_findings.",
	input: fields{
		text("target", "A target of the config"), text("url", "Needs no config"),
		text("goal", "What to do and check, in plain words"),
		text("criteria", `One a line. A line that is a COND, such as text "Saved", is checked by code`),
		text("steps", "A script in act's language"), text("mode", "").oneOf("goal", "steps", "audit", "manual"),
		text("as", "A persona to sign in as"), boolean("replace", "End the run that is going"),
		number("timeout", "Seconds; default 300, or 1800 idle in manual"), text("viewport", "Such as 390x844"),
		text("device", "Such as iPhone 15"), text("start", "Serves the app, such as npm run dev"),
		text("browser", "firefox, or chromium,firefox"),
		text("widths", "Check layout at these, such as 320-1400"), text("lane", "Run beside other lanes"),
		boolean("faults", "An audit also fails, empties and slows the app's reads"),
		boolean("writes", "Let an audit change data; only if it can be lost"),
		text("changed", "A git ref, such as HEAD: audit what differs; say which lines ran"),
		text("base", "URL of the app before the change"), text("baseline", "An earlier --out folder"),
	},
	teamInput: fields{
		number("wait_for", "Seconds to wait for an app that is not up yet"), boolean("look", "An audit also asks the vision model"),
		text("known", "A baseline's findings, which then do not fail the run, each as ID:SEVERITY"),
		boolean("rolling", "The result will replace its baseline"),
		boolean("screens", "Keep the screens, to be a baseline"), text("diff", "What `uidebug run --server --changed` has read from git"),
		boolean("heal", "A model may repair a step's locator"), boolean("unattended", "For a CI job: answer at once, and free the app at the verdict"),
	},
	output: fields{text("session_id", "").needed()},
	call:   start,
}

func start(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
	request := client.Request{
		Target: c.text("target"), URL: c.text("url"), Goal: c.text("goal"), Criteria: c.text("criteria"), Steps: c.text("steps"),
		Mode: c.text("mode"), As: c.text("as"), Viewport: c.text("viewport"), Widths: c.text("widths"), Lane: c.text("lane"),
		Replace: c.flag("replace"), Look: c.flag("look"), Faults: c.flag("faults"), Heal: c.flag("heal"), Writes: c.flag("writes"), Unattended: c.flag("unattended"),
		Device: c.text("device"), Start: c.text("start"), Known: c.text("known"), Timeout: c.seconds("timeout"), WaitFor: c.seconds("wait_for"),
		Browser: c.text("browser"), Base: c.text("base"), Baseline: c.text("baseline"), Rolling: c.flag("rolling"), Screens: c.flag("screens"), Changed: c.text("changed"), Diff: c.text("diff"),
	}
	if !request.Unattended {
		request.Linger = linger
	}
	if !c.project.Shared {
		request.Lane = cmp.Or(request.Lane, client.DefaultLane)
	}
	awaited := ""
	if c.project.Awaited != nil {
		awaited = c.project.Awaited(request.Target, request.URL)
	}
	if tell := c.progress(ctx); awaited != "" && tell != nil {
		tell(&finding.Document{Summary: "Waiting: " + awaited})
	}
	started, err := c.project.Start(ctx, request)
	if started.ID != "" {
		c.log.Info("a run was started", "run", started.ID, "mode", started.Mode, "target", started.Target, "lane", request.Lane)
	}
	if err != nil {
		return nil, err
	}
	result := map[string]any{"session_id": started.ID}
	if started.Waiting != "" && awaited != "" {
		started.Waiting += " Its user may still have to do this: " + strings.TrimSuffix(awaited, ".") + "."
	}
	if started.Waiting != "" {
		result["waiting"] = started.Waiting + " The run goes on, so do not start another: get_findings says how it stands."
	}
	return structured(result)
}

var messageTool = tool{
	name:        "send_message",
	description: "Tell a goal run's driver something. It reads it before its next step.",
	input:       fields{sessionID, text("message", "").needed()},
	output:      okOutput,
	annotations: sdk.ToolAnnotations{DestructiveHint: new(false)},
	call: func(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
		id, err := c.project.Message(ctx, c.text("session_id"), c.text("message"))
		// The message may have arrived, so it is not safe to repeat.
		if err != nil && client.OutOfPatience(ctx) {
			err = errUnanswered
		}
		return acknowledge(id, err)
	},
}

var endTool = tool{
	name:        "end_session",
	description: "End the run, write its report and free the app. Its findings stay readable.",
	input:       fields{sessionID},
	output:      okOutput,
	annotations: sdk.ToolAnnotations{IdempotentHint: true},
	call: func(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
		id, err := c.project.End(ctx, c.text("session_id"), "the run was ended with end_session")
		if err != nil && client.OutOfPatience(ctx) {
			return structured(map[string]any{"ok": false, "session_id": id, "next": "The run has not ended yet. Call end_session again to wait for its report."})
		}
		return acknowledge(id, err)
	},
}

func acknowledge(id string, err error) (*sdk.CallToolResult, error) {
	if err != nil {
		return nil, err
	}
	return structured(map[string]any{"ok": true, "session_id": id})
}
