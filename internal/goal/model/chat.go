package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/team/metrics"
)

const firstBackoff = 250 * time.Millisecond

// patience is how often a model is asked that fails, how often one that is busy, and the longest pause between two tries.
type patience struct {
	failing, busy int
	pause         time.Duration
}

var (
	// lastResort backs off from a busy model for 64 s in all, which outlasts a limit by the minute.
	lastResort = patience{failing: 5, busy: 9, pause: 2 * time.Minute}
	// hasFallback is for a model that another can stand in for.
	hasFallback = patience{failing: 2, busy: 2, pause: 5 * time.Second}
)

// Request is one completion to ask for.
type Request struct {
	// Role is the model's key in the config.
	Role string
	// Without a Model, the role's default is asked. Fallback, if set, is asked when that cannot answer.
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
	// Usage belongs in the run's record: it also says how the model and the API were chosen.
	Usage finding.Usage
	// Model is the one that answered.
	Model string
}

// note puts a choice before those that followed from it.
func (a *Answer) note(format string, args ...any) {
	a.Usage.Notes = slices.Insert(a.Usage.Notes, 0, fmt.Sprintf(format, args...))
}

// Chat asks for a completion. It waits out what may pass, and fails at once on what will not.
func (c *Client) Chat(ctx context.Context, r Request) (*Answer, error) {
	began := time.Now()
	answer, err := c.chat(ctx, r)
	metrics.ModelTime.WithLabelValues(r.Role, metrics.Outcome(err == nil)).Observe(time.Since(began).Seconds())
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err == nil {
		metrics.Tokens.WithLabelValues(r.Role, "input").Add(float64(max(0, answer.Usage.InputTokens)))
		metrics.Tokens.WithLabelValues(r.Role, "output").Add(float64(max(0, answer.Usage.OutputTokens)))
	}
	return answer, err
}

func (c *Client) chat(ctx context.Context, r Request) (*Answer, error) {
	first := lastResort
	if r.Fallback != "" && r.Fallback != r.Model {
		first = hasFallback
	}
	answer, failure := c.choose(ctx, r, first)
	if failure == nil {
		return answer, nil
	}
	if first == lastResort || failure.badKey() {
		return nil, failure
	}
	r.Role, r.Model = "fallback", r.Fallback
	answer, second := c.persist(ctx, r, lastResort)
	if second != nil {
		return nil, errors.Join(failure, second)
	}
	answer.note("The model %s did not answer (%s), so %s took its place.", failure.model, failure.brief(), r.Model)
	return answer, nil
}

// choose asks the model that the request names, or else the first default that the endpoint has.
func (c *Client) choose(ctx context.Context, r Request, p patience) (answer *Answer, failure *Error) {
	named := r.Model
	if named != "" {
		if answer, failure = c.persist(ctx, r, p); failure == nil || !failure.unknownModel() || !slices.Contains(pinned, named) {
			return answer, failure
		}
	}
	models, offered := c.defaults(ctx, r.Role)
	for _, r.Model = range models {
		if r.Model == named {
			continue
		}
		switch answer, failure = c.persist(ctx, r, p); {
		case failure == nil && named == "":
			answer.note("The %s model was %s, by default.", r.Role, r.Model)
			return answer, nil
		case failure == nil:
			answer.note("The endpoint does not have %s, so the %s model was %s; remove models.%[2]s from the config.", named, r.Role, r.Model)
			return answer, nil
		case !failure.unknownModel():
			return nil, failure
		}
	}
	failure.offered = offered
	return nil, failure
}

// persist asks one model, again and again while its failure may pass.
func (c *Client) persist(ctx context.Context, r Request, p patience) (*Answer, *Error) {
	for try, backoff := 1, firstBackoff; ; try, backoff = try+1, backoff*2 {
		answer, failure := c.ask(ctx, r)
		if failure == nil {
			return answer, nil
		}
		tries, pause := p.failing, max(backoff, failure.retryAfter)
		if failure.busy() {
			tries = p.busy
		}
		deadline, bounded := ctx.Deadline()
		tooLong := pause > p.pause || bounded && pause > time.Until(deadline)
		if try >= tries || tooLong || !failure.passing() || adapters.Sleep(ctx, pause) != nil {
			return nil, failure
		}
	}
}
