package mcp

import (
	"context"
	"fmt"
	"net/http"

	"golang.org/x/sync/semaphore"

	"github.com/uidebug/uidebug/internal/client"
)

// This file is the evidence that goes inside a message. It cannot be streamed, and takes several times its size in memory
// until the caller has read it.

const (
	// maxWhole is the largest such file on a laptop, and maxShared on a team's endpoint.
	maxWhole  = 32 << 20
	maxShared = 8 << 20
	// smallFile never waits, so that callers who stall on large files keep nobody from a picture.
	smallFile = 512 << 10
)

// inFlight bounds the large files that a server's answers hold at once.
var inFlight = semaphore.NewWeighted(maxShared)

// answerKey has the context of the HTTP request, which ends once its answer has been sent.
type answerKey struct{}

func withAnswer(r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), answerKey{}, r.Context()))
}

func readWhole(ctx context.Context, project *client.Client, id, key string) ([]byte, error) {
	file, err := project.File(ctx, id, key)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	answer, shared := ctx.Value(answerKey{}).(context.Context)
	limit, instead := int64(maxWhole), "open it from the run's folder"
	if shared {
		limit, instead = maxShared, "get it from /evidence/<project>/"+id+"/"+key
	}
	switch {
	case file.Size > limit:
		return nil, fmt.Errorf("the file is too large for a message (over %d MB); %s", limit>>20, instead)
	case shared && file.Size > smallFile:
		if inFlight.Acquire(ctx, file.Size) != nil {
			return nil, fmt.Errorf("the server is busy with other large files; %s", instead)
		}
		context.AfterFunc(answer, func() { inFlight.Release(file.Size) })
	}
	return file.Bytes(limit)
}
