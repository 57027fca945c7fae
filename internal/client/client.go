// Package client starts, calls, reads and ends a project's runs, on a laptop or for a team. The MCP server and the CLI are
// both thin over it.
package client

import (
	"context"
	"errors"
	"time"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/store"
)

// DefaultLane is the lane that a project's MCP callers share.
const DefaultLane = "default"

// Client is access to one project's runs.
type Client struct {
	// Shared is set on a team's project, which has no current run and may keep a caller waiting for a worker.
	Shared bool
	// Awaited, if set, says what its user must do before a run of a target can begin, or returns "".
	Awaited func(target, url string) string
	// Running, if set, returns the address of the project's own dev server, or says what to do instead.
	Running func(context.Context) (string, error)

	site site
	// poll is how often a wait looks at a run. views, if set, shares each look among callers.
	poll  time.Duration
	views *views
}

// site is what differs between a laptop's disk and a team's bucket.
type site interface {
	config() (*config.Config, error)
	// survey asks workers what they can do, and adds what only this site knows to a description.
	survey(context.Context, *config.Config, *Description) run.Discovery
	// launch starts a run's workflow in its lane, and returns a function to call once its caller has been answered.
	launch(context.Context, Request, run.Start, *config.Config) (_ Run, _ line, answered func(), _ error)
	// bench gives a verification its place.
	bench(context.Context, *run.Verify, *config.Config) (line, error)
	// verification returns the way to the verification that has this id.
	verification(ctx context.Context, id string) (line, error)

	// meant returns the id of the run that a call is for.
	meant(ctx context.Context, id string) (string, error)
	// line returns the way to a run. It fails with ErrEnded if that is known to have ended.
	line(ctx context.Context, id string) (line, error)
	// holder says which run has the lane of this one. Unless fresh, it may say what was so a moment ago.
	holder(ctx context.Context, id string, fresh bool) (holder, error)
	// replaced reports whether a run is known to have lost its lane before its findings say so.
	replaced(ctx context.Context, id string) bool

	// open returns one file of a run's folder, and nothing outside it.
	open(ctx context.Context, id, key string) (*store.File, error)
	// locate makes the paths in a run's findings ones that a caller can use.
	locate(context.Context, *finding.Document)
	// archived returns the stored document that has a finding or an inspection, or nil.
	archived(ctx context.Context, id string) *finding.Document
}

// ErrNoStart refuses a command that would run on a team's worker.
var ErrNoStart = errors.New(`a team's endpoint runs no command of a caller's; the operator can set the target's "start"`)

// Start begins a run, and returns once its target is open and signed in, or else with what it is waiting for. With an
// error, the run has an ID only if it began.
func (c *Client) Start(ctx context.Context, request Request) (Run, error) {
	settings, err := c.site.config()
	if err != nil {
		return Run{}, err
	}
	if c.Shared && request.Start != "" {
		return Run{}, ErrNoStart
	}
	if laptop, isLocal := c.site.(*Laptop); isLocal {
		if err := laptop.readNamed(ctx, &request); err != nil {
			return Run{}, err
		}
	}
	start, err := request.plan(settings)
	if errors.Is(err, config.ErrNothing) && c.Running != nil {
		if request.URL, err = c.Running(ctx); err == nil {
			start, err = request.plan(settings)
		}
	}
	if err != nil {
		return Run{}, err
	}
	started, l, answered, err := c.site.launch(ctx, request, start, settings)
	if err != nil || c.Shared && request.Unattended {
		return started, err
	}
	defer answered()
	waiting, stop := l.bound(ctx)
	defer stop()
	switch status, err := l.ready(waiting); {
	case err != nil && (OutOfPatience(ctx) || c.Shared && ctx.Err() == nil):
		started.Waiting = "The target is not open yet."
	// A caller who has given up never learns of the run, so nobody else would end it.
	case ctx.Err() != nil && !OutOfPatience(ctx):
		return started, errors.Join(context.Cause(ctx), c.end(context.WithoutCancel(ctx), l, "the run was interrupted"))
	case err != nil:
		return started, err
	case status.ID != started.ID:
		return started, errors.New("the run was ended: " + run.Replaced)
	case status.Failure != "":
		_ = c.awaitClose(ctx, l)
		return started, errors.New(status.Failure)
	case status.Queued:
		started.Waiting = queuedNote
	}
	return started, nil
}
