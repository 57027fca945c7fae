// Package goal is the model that pursues a goal. It picks calls; code decides what they may do and prove.
//
// It keeps nothing in memory. Each turn is stored under a write-once key, so one that is asked for twice is paid for once.
package goal

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Think returns the driver's next calls.
func (d *Driver) Think(asked run.Turn) run.Decision {
	decision, err := think(d, asked)
	if err != nil {
		return run.Decision{Ending: &run.Ending{Reason: finding.ModelError, Why: d.Secrets.Text(err.Error())}}
	}
	return decision
}

func think(d *Driver, asked run.Turn) (run.Decision, error) {
	past, err := readTranscript(d.Folder, asked.Number)
	if err != nil {
		return run.Decision{}, err
	}
	if len(past) >= asked.Number {
		return past[asked.Number-1].Decision, nil
	}
	if len(past) < asked.Number-1 {
		return run.Decision{Ending: &run.Ending{Reason: finding.HostLost, Why: "the driver's transcript was lost with its worker"}}, nil
	}
	if n := len(past); n > 0 && past[n-1].Last != nil {
		return run.Decision{Ending: past[n-1].Last}, nil
	}
	client, err := model.FromEnv()
	if err != nil {
		return run.Decision{}, err
	}
	t := turn{Messages: asked.Messages, Last: limitReached(d, past, asked), Plain: d.Config.Models.Plain || needsPlain(past)}
	if t.Plain && !d.Config.Models.Plain && !past[len(past)-1].Plain {
		d.wentPlain("the model called no tool in two turns")
	}
	answer, err := t.ask(d, client, past)
	if len(past) == 0 && !t.Plain && model.RefusesTools(err) {
		d.Log("%v; going on without tools", err)
		d.wentPlain("the endpoint refused to give the model tools")
		t.Plain = true
		answer, err = t.ask(d, client, past)
	}
	if err != nil {
		return run.Decision{}, err
	}
	d.Spent(answer.Usage)
	d.Log("turn %d: %s", asked.Number, answer.Text)
	t.Answer, t.Model, t.Tokens = answer.Message, answer.Model, answer.Usage.InputTokens+answer.Usage.OutputTokens
	if len(answer.Calls) == 0 {
		answer.Calls = written(textfmt.Head(answer.Text, 1<<14))
	}
	t.decide(d, asked, answer.Calls)
	data, err := json.Marshal(t)
	if err == nil {
		err = d.Folder.Put(turnKey(asked.Number), data)
	}
	return t.Decision, err
}

func (t *turn) ask(d *Driver, client *model.Client, past []turn) (*model.Answer, error) {
	t.compose(d, past)
	request := model.Request{
		Role: "driver", Model: d.Config.Models.Driver, Fallback: d.Config.Models.Fallback,
		Messages: conversation(append(past, *t)), Tools: toolsFor(*t),
	}
	// The model that answered last goes on, so that one that failed is not waited for again on every turn.
	if n := len(past); n > 0 {
		if past[n-1].Model == request.Fallback {
			request.Fallback = cmp.Or(request.Model, past[0].Model)
		}
		request.Model = past[n-1].Model
	}
	return client.Chat(d.Context(), request)
}

// limitReached returns the ending of a run whose next turn must be its last, or nil.
func limitReached(d *Driver, past []turn, asked run.Turn) *run.Ending {
	tokens := 0
	for _, t := range past {
		tokens += t.Tokens
	}
	switch c := d.Config; {
	case asked.Number >= c.MaxSteps:
		return &run.Ending{Reason: finding.StepLimit, Why: fmt.Sprintf("the driver used its %d turns; narrow the goal, or raise maxSteps", c.MaxSteps)}
	case c.MaxTokens > 0 && tokens >= c.MaxTokens:
		return &run.Ending{Reason: finding.StepLimit, Why: fmt.Sprintf("the driver used its %d tokens; narrow the goal, or raise maxTokens", c.MaxTokens)}
	case len(past) > 0 && asked.Left < min(d.Spec.Timeout/10, 20*time.Second):
		return &run.Ending{Reason: finding.Timeout, Why: fmt.Sprintf("the driver did not finish within %s; narrow the goal, or raise the timeout", d.Spec.Timeout)}
	case stuckness(past) >= hopeless:
		return &run.Ending{Reason: finding.StepLimit, Why: "the driver made no progress, and was stopped; logs/agent.log shows what it tried"}
	}
	return nil
}

// Record stores the reply to one of the driver's calls, for its next turn.
func (d *Driver) Record(call run.Call, reply run.Reply) error {
	if reply.Failed && call.Act == nil {
		reply.Text = "error: " + reply.Text
	}
	return d.Folder.Put(resultKey(call.Op), []byte(reply.Text))
}
