package mcp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Limit is the longest that a call takes. Most clients give up after 60 s, whatever progress they are told of.
type Limit time.Duration

// LimitVariable names the setting for clients that wait for less, or for longer.
const LimitVariable = "UIDEBUG_CALL_LIMIT"

// LimitFromEnv returns the limit that the environment sets, or else the usual one.
func LimitFromEnv() (Limit, error) {
	text := os.Getenv(LimitVariable)
	if text == "" {
		return Limit(50 * time.Second), nil
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit < time.Second {
		return 0, fmt.Errorf("%s must be a time of a second or more, such as 25s", LimitVariable)
	}
	return Limit(limit), nil
}

// A call has three deadlines, each of which leaves time to answer before the next: that of a wait for findings, that of
// any other wait, and that of work which does not heed its context.
func (l Limit) wait() time.Duration     { return time.Duration(l) * 80 / 100 }
func (l Limit) patience() time.Duration { return time.Duration(l) * 90 / 100 }
func (l Limit) last() time.Duration     { return max(time.Duration(l)*98/100, leastToAnswer) }

// leastToAnswer is what a machine under load may need to hand over a ticket, however low the limit is.
const leastToAnswer = 10 * time.Second

var errUnanswered = errors.New("the engine does not answer, and the call may yet take effect; describe and get_findings say how the run stands")

// within uses a tool, and answers in time whatever becomes of that.
func (t tool) within(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
	type answer struct {
		result *sdk.CallToolResult
		err    error
	}
	answered := make(chan answer, 1)
	go func() {
		patient, stop := client.WithPatience(ctx, c.limit.patience())
		defer stop()
		result, err := t.call(patient, c)
		if pending, ok := errors.AsType[*client.Pending](err); ok {
			result, err = t.stillGoing(ctx, c, pending)
		} else if errors.Is(err, context.Canceled) && client.OutOfPatience(patient) {
			err = client.ErrNotYet
		}
		answered <- answer{result, err}
	}()
	select {
	case a := <-answered:
		return a.result, a.err
	case <-time.After(c.limit.last()):
		return nil, errUnanswered
	}
}

var resume = text("resume", "The ticket of a call that was still going")

// stillGoing says how unfinished work stands, and how to get its answer.
func (t tool) stillGoing(ctx context.Context, c *call, p *client.Pending) (*sdk.CallToolResult, error) {
	state, arguments := "", map[string]string{resume.name: p.Ticket}
	if p.Session != "" {
		arguments[sessionID.name] = p.Session
		looked := make(chan *finding.Document, 1)
		go func() {
			doc, _ := c.project.Findings(ctx, p.Session, 0, nil)
			looked <- doc
		}()
		// The ticket must not be lost for want of the state.
		select {
		case doc := <-looked:
			if doc != nil {
				state = " The run has " + tally(doc) + " so far."
			}
		case <-time.After((c.limit.last() - c.limit.patience()) / 2):
		}
	}
	encoded, _ := textfmt.JSON(arguments)
	next := fmt.Sprintf("Still going, with no result yet.%s Do not send it again: call %s with %s to wait for its answer.", state, t.name, encoded)
	if t.output != nil {
		return structured(map[string]any{"status": finding.Running, resume.name: p.Ticket, "next": next})
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: next}}}, nil
}
