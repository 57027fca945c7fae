package model

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/openai/openai-go/v3/option"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// answerLimit leaves room for a local model on a CPU. The run's own cap usually comes first.
const answerLimit = 10 * time.Minute

// dialect is one way to ask an endpoint. None sends a tool_choice, a temperature or a token cap: each is refused somewhere.
type dialect struct {
	path  string
	write func(Request) map[string]any
	read  func(Request, []byte) reading
	// note is what the result says of a model that had to be asked this way.
	note string
}

// reading is what a body holds. It has no message if it is not of the dialect.
type reading struct {
	message       Message
	fault         json.RawMessage
	input, output int
}

// ask asks once, in the dialect that the model needs. A model says so by refusing chat completions, and from then on its
// own messages show it.
func (c *Client) ask(ctx context.Context, r Request) (*Answer, *Error) {
	if usesResponses(r) {
		return c.exchange(ctx, r, responses)
	}
	answer, refusal := c.exchange(ctx, r, completions)
	if refusal == nil || !refusal.wantsResponses() {
		return answer, refusal
	}
	answer, failure := c.exchange(ctx, r, responses)
	if failure == nil || failure.status != http.StatusNotFound && failure.status != http.StatusMethodNotAllowed {
		return answer, failure
	}
	// A gateway may pass on the refusal, and not have the API.
	return c.exchange(ctx, r, unreasoned)
}

func (c *Client) exchange(ctx context.Context, r Request, d dialect) (*Answer, *Error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	failure := &Error{client: c, role: r.Role, model: r.Model}
	body, err := textfmt.JSON(d.write(r))
	if err != nil {
		return nil, failure.with(http.StatusBadRequest, err.Error())
	}
	response, err := c.send(ctx, http.MethodPost, d.path, option.WithRequestBody("application/json", []byte(body)))
	if err != nil {
		return nil, failure.with(0, err.Error())
	}
	failure.retryAfter = retryAfter(response.header.Get("Retry-After"))
	got := d.read(r, response.body)
	switch fault := faultIn(response.body); {
	case fault != nil:
		return nil, failure.from(response.status, fault)
	case response.status >= 400:
		return nil, failure.from(response.status, response.body)
	case given(got.fault):
		return nil, failure.from(response.status, got.fault)
	case got.message == nil:
		return nil, failure.with(http.StatusBadGateway, "the answer is not a chat completion; check OPENAI_BASE_URL")
	}
	answer := &Answer{
		Text: got.message.text(), Calls: got.message.mend(r.Messages), Message: got.message, Model: r.Model,
		Usage: finding.Usage{ModelCalls: 1, InputTokens: got.input, OutputTokens: got.output, Models: []string{r.Model}},
	}
	if d.note != "" {
		answer.note(d.note, r.Model)
	}
	return answer, nil
}
