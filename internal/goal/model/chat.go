package model

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/openai/openai-go/v3/option"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/team/metrics"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	attempts     = 5
	firstBackoff = 250 * time.Millisecond
	mostBackoff  = 30 * time.Second
	// answerLimit leaves room for a local model on a CPU. The run's own cap usually comes first.
	answerLimit = 10 * time.Minute
	maxAnswer   = 4 << 20
)

// Request is one completion to ask for.
type Request struct {
	// Role is the model's key in the config, for messages.
	Role string
	// Fallback, if set, is asked when Model cannot answer.
	Model, Fallback string
	Messages        []Message
	Tools           json.RawMessage
}

// Answer is a completion.
type Answer struct {
	// Message is to be sent back as it is.
	Message Message
	Text    string
	Calls   []Call
	Usage   finding.Usage
	// Model is the one that answered.
	Model string
}

// Chat asks for a completion. It waits out what may pass, and fails at once on what will not.
func (c *Client) Chat(ctx context.Context, r Request) (*Answer, error) {
	began := time.Now()
	answer, err := c.chat(ctx, r)
	metrics.ModelTime.WithLabelValues(r.Role, metrics.Outcome(err == nil)).Observe(time.Since(began).Seconds())
	if err == nil {
		metrics.Tokens.WithLabelValues(r.Role, "input").Add(float64(max(0, answer.Usage.InputTokens)))
		metrics.Tokens.WithLabelValues(r.Role, "output").Add(float64(max(0, answer.Usage.OutputTokens)))
	}
	return answer, err
}

func (c *Client) chat(ctx context.Context, r Request) (*Answer, error) {
	tries := attempts
	if r.Fallback != "" && r.Fallback != r.Model {
		tries = 2
	}
	answer, err := c.persist(ctx, r, tries)
	var failure *Error
	if tries == attempts || !errors.As(err, &failure) || failure.badKey() {
		return answer, err
	}
	r.Role, r.Model = "fallback", r.Fallback
	answer, second := c.persist(ctx, r, attempts)
	if second != nil {
		return nil, errors.Join(err, second)
	}
	return answer, nil
}

func (c *Client) persist(ctx context.Context, r Request, tries int) (*Answer, error) {
	for try, backoff := 1, firstBackoff; ; try, backoff = try+1, backoff*2 {
		answer, failure := c.once(ctx, r)
		switch {
		case failure == nil:
			return answer, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case try == tries || !failure.passing():
			return nil, failure
		}
		if err := adapters.Sleep(ctx, min(max(backoff, failure.retryAfter), mostBackoff)); err != nil {
			return nil, err
		}
	}
}

type completion struct {
	Error   json.RawMessage
	Choices []struct {
		Message Message
		Error   json.RawMessage
	}
	Usage struct {
		Prompt     int `json:"prompt_tokens"`
		Completion int `json:"completion_tokens"`
	}
}

func (c *Client) once(ctx context.Context, r Request) (*Answer, *Error) {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	// No tool_choice, temperature or token cap: each is refused somewhere.
	fields := map[string]any{"model": r.Model, "messages": r.Messages}
	if r.Tools != nil {
		fields["tools"] = r.Tools
	}
	failure := &Error{client: c, role: r.Role, model: r.Model}
	body, err := textfmt.JSON(fields)
	if err != nil {
		return nil, failure.with(http.StatusBadRequest, err.Error())
	}

	// The typed response would drop unknown fields, and the errors that arrive with a 200.
	var response *http.Response
	api := c.api()
	err = api.Post(ctx, "chat/completions", nil, &response, option.WithRequestBody("application/json", []byte(body)), option.WithResponseInto(&response))
	if response == nil {
		return nil, failure.with(0, err.Error())
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return nil, failure.with(0, err.Error())
	}
	failure.retryAfter = retryAfter(response.Header.Get("Retry-After"))
	var done completion
	unreadable := json.Unmarshal(data, &done)
	given := func(raw json.RawMessage) bool { return len(raw) > 0 && string(raw) != "null" }
	switch {
	case given(done.Error):
		return nil, failure.from(response.StatusCode, done.Error)
	case response.StatusCode >= 400:
		return nil, failure.from(response.StatusCode, data)
	case len(done.Choices) > 0 && given(done.Choices[0].Error):
		return nil, failure.from(response.StatusCode, done.Choices[0].Error)
	case unreadable != nil || len(done.Choices) == 0 || done.Choices[0].Message == nil:
		return nil, failure.with(http.StatusBadGateway, "the answer is not a chat completion; check OPENAI_BASE_URL")
	}
	message := done.Choices[0].Message
	return &Answer{
		Text: message.text(), Calls: message.mend(r.Messages), Message: message, Model: r.Model,
		Usage: finding.Usage{ModelCalls: 1, InputTokens: done.Usage.Prompt, OutputTokens: done.Usage.Completion},
	}, nil
}
