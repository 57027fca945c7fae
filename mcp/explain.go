package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// usualWait is how long verify_fix waits for an app that is down or being rebuilt.
const usualWait = 45 * time.Second

var (
	sourceField  = object("source", text("file", ""), number("line", ""), number("column", ""), text("certainty", ""))
	elementField = object("element", names("role name selector")...)
)

var inspectTool = tool{
	name:        "inspect",
	description: "Say where an element was written, its box, styles and listeners, and whether a pointer can reach it; if not, what is in the way and why. Changes nothing.",
	input:       fields{text("target", "A locator; default what the pointer is on"), sessionID, resume},
	output: fields{
		text("inspectionId", "For verify_fix"), elementField, sourceField, number("reachable", "0 to 1"),
		object("diagnosis", names("cause explanation")...), object("blocker", elementField, sourceField),
	},
	annotations: readsOnly,
	call: func(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
		reply, err := c.send(ctx, run.Call{Inspect: &run.Inspect{Target: c.text("target")}})
		if err == nil && reply.Failed {
			err = errors.New(reply.Text)
		}
		if err != nil {
			return nil, err
		}
		return structured(json.RawMessage(reply.Text))
	},
}

var verifyTool = tool{
	name:        "verify_fix",
	description: "After an edit, replay each finding and say whether it is fixed: VERIFIED_PASS, VERIFIED_FAIL or VERIFY_INCONCLUSIVE. Needs no open run.",
	input: fields{
		texts("ids", "Of findings or inspections; default all of the last run's"), text("url", "The app's address, if it has moved"),
		number("wait", "Milliseconds to wait for a rebuild; default 45000"), boolean("writes", "Let an audit's repros change the app's data"), resume,
	},
	teamInput: fields{text("session_id", "The run whose findings to verify; inspections need none")},
	output:    fields{objects("results", text("id", ""), text("verdict", ""), texts("reasons", ""), text("before", ""), text("after", "")), objects("new", names("id rule severity")...)},
	call: func(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
		result, err := c.verify(ctx)
		if err != nil {
			return nil, err
		}
		result.New = forReading(result.New[:min(len(result.New), listCap)])
		return structured(result)
	},
}

func (c *call) verify(ctx context.Context) (*finding.Verification, error) {
	if ticket := c.text(resume.name); ticket != "" {
		return c.project.ResumeVerify(ctx, ticket)
	}
	asked := client.Verifying{Session: c.text("session_id"), URL: c.text("url"), Wait: usualWait, Linger: linger, Writes: c.flag("writes")}
	if asked.IDs, _ = c.arguments["ids"].([]string); c.arguments["wait"] != nil {
		asked.Wait = min(time.Duration(c.number("wait"))*time.Millisecond, mostWait)
	}
	return c.project.Verify(ctx, asked)
}

// forReading leaves out of findings what only a verification reads.
func forReading(findings []finding.Finding) []finding.Finding {
	for i := range findings {
		findings[i].Recheck = nil
	}
	return findings
}
