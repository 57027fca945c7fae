package mcp

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
)

var budget = number("budget", "Bytes of reply; default 8000, at most 40000")

var observeTool = tool{
	name:        "observe",
	description: "Read the page as a tree with refs, or its logs and state. A query finds elements anywhere, shown in the tree or not.",
	input: fields{
		text("kind", "Default tree; layout adds boxes and contrast, and source where each was written").oneOf(run.ObserveKinds...),
		text("query", "A locator, or text to look for"), text("filter", "errors, all, or a console level"),
		text("cursor", "From an earlier reply"), budget, sessionID, resume,
	},
	annotations: readsOnly,
	call: func(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
		return c.direct(ctx, run.Call{Observe: &run.Observe{
			Kind: c.text("kind"), Query: c.text("query"), Filter: c.text("filter"), Cursor: c.text("cursor"), Budget: int(c.number("budget")),
		}})
	},
}

var actTool = tool{
	name: "act",
	description: `Take up to 50 steps, one a line. Waits for what each caused, and says what changed, threw or was requested.
open URL | back | forward | reload | window N | viewport WxH | scroll [L] up/down/left/right/top/bottom | scroll to L
click/dblclick/rightclick/longpress/hover/focus/check/uncheck L | drag L to L | click L with Shift/Mod
fill L "text" | type "text" | press Control+A | select L "option" | upload L PATH | dialog accept ["text"]/dismiss
cookie NAME "v" | storage local/session KEY "v" | clear console/network/session | eval "JS" | cdp Domain.method {json} | pause | resume
mock METHOD "path" STATUS ["body"]/fail/delay 2s | mock clear | save state FILE
emulate dark/light/reduced-motion/offline/slow/online | emulate device/locale/timezone "…" | emulate location 48.1,11.6 | clock "2027-01-31T23:59"/+2h | grant clipboard/location/notifications
expect COND (5 s) | wait COND [within 2m] (30 s) | wait 500ms
L: e12 | "name" | ROLE "name" | css=… | testid=… | at=X,Y, then nth=N or in L
COND: [no] text "…" | L visible/hidden/enabled/disabled/checked/unchecked/focused | L text/value "…" | L count N | L sorted ascending/descending | url/title/clipboard/download "…" | request METHOD "path" STATUS/count N | notice | no errors
"{{name}}" in fill and type is a secret from the config.`,
	input: fields{
		text("steps", "Required, unless resume is given"), boolean("stopOnError", "Default true"),
		text("record", "Save a Chrome trace or CPU profile").oneOf("trace", "profile"), budget, sessionID, resume,
	},
	call: func(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
		if c.text("steps")+c.text(resume.name) == "" {
			return nil, errors.New("steps is required")
		}
		return c.direct(ctx, run.Call{Act: &run.Act{
			Steps: c.text("steps"), KeepGoing: c.arguments["stopOnError"] == false, Record: c.text("record"), Budget: int(c.number("budget")),
		}})
	},
}

var lookTool = tool{
	name:        "look",
	description: "Take a screenshot, or with question ask the vision model about one.",
	input: fields{
		text("target", "A locator; default the viewport"), text("question", ""), boolean("fullPage", ""),
		text("format", "").oneOf("jpeg", "png"), number("quality", "1 to 100"), sessionID, resume,
	},
	annotations: readsOnly,
	call: func(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
		return c.direct(ctx, run.Call{Look: &run.Look{
			Target: c.text("target"), Question: c.text("question"), FullPage: c.flag("fullPage"),
			Format: c.text("format"), Quality: int(c.number("quality")),
		}})
	},
}

// send has the run answer a request or, given a ticket, the earlier one that has it.
func (c *call) send(ctx context.Context, request run.Call) (run.Reply, error) {
	if ticket := c.text(resume.name); ticket != "" {
		return c.project.Resume(ctx, c.text("session_id"), ticket)
	}
	return c.project.Call(ctx, c.text("session_id"), request)
}

func (c *call) direct(ctx context.Context, request run.Call) (*sdk.CallToolResult, error) {
	reply, err := c.send(ctx, request)
	if err != nil {
		return nil, err
	}
	if reply.Ending != nil {
		reply.Text += "\nThe run has ended: " + reply.Ending.Why + ". get_findings has what it found."
	}
	result := &sdk.CallToolResult{IsError: reply.Failed, Content: []sdk.Content{&sdk.TextContent{Text: reply.Text}}}
	if reply.Image == "" {
		return result, nil
	}
	var picture []byte
	if id, key, stored := evidence.ParseURI(reply.Image); !stored {
		picture, err = os.ReadFile(reply.Image)
	} else if picture, err = readWhole(ctx, c.project, id, key); err != nil {
		err = fmt.Errorf("the picture was taken, and has not reached the store (%w); read %s later", err, reply.Image)
	}
	result.Content = append(result.Content, &sdk.ImageContent{Data: picture, MIMEType: http.DetectContentType(picture)})
	return result, err
}
