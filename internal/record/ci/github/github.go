// Package github keeps one comment of a job up to date on a pull request.
package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	callLimit = 30 * time.Second
	// maxAnswer holds a page of comments that are all as long as they can be.
	maxAnswer = 64 << 20
)

// ErrReadOnly means that the token may not comment.
var ErrReadOnly = errors.New("the token may not comment here: a fork's never may, and any other needs the permission `pull-requests: write`")

// errPassing marks a failure that another try may not meet.
var errPassing = errors.New("GitHub does not answer")

// API is GitHub's GraphQL endpoint. Unlike the REST one, it tells any kind of token which comments are its own.
type API struct{ URL, Token string }

func (a API) call(ctx context.Context, query string, variables map[string]any, data any) error {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	body, _ := json.Marshal(map[string]any{"query": query, "variables": variables})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, a.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+a.Token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return fmt.Errorf("%w: %w", errPassing, err)
	}
	defer response.Body.Close()
	answer := struct {
		Data    any
		Message string
		Errors  []struct{ Type, Message string }
	}{Data: data}
	err = json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&answer)
	switch {
	case response.StatusCode >= http.StatusInternalServerError:
		return fmt.Errorf("%w: %s", errPassing, response.Status)
	case response.StatusCode != http.StatusOK:
		return fmt.Errorf("GitHub answers %s: %s", response.Status, textfmt.Clip(textfmt.Line(answer.Message), 300))
	case err != nil:
		return fmt.Errorf("%w: %w", errPassing, err)
	case len(answer.Errors) == 0:
		return nil
	case answer.Errors[0].Type == "FORBIDDEN" || answer.Errors[0].Type == "INSUFFICIENT_SCOPES":
		return ErrReadOnly
	}
	return fmt.Errorf("GitHub answers: %s", textfmt.Clip(textfmt.Line(answer.Errors[0].Message), 300))
}
