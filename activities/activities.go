// Package activities is the run's side effects, as Temporal calls them. Each is thin: the work is in internal packages.
package activities

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/uidebug/uidebug/internal/driver"
	"github.com/uidebug/uidebug/internal/explore"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/held"
	"github.com/uidebug/uidebug/internal/report"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/verify"
)

// Activities serves the runs of one worker. Each exported method is an activity.
type Activities struct {
	// Queue is the task queue that only this worker polls.
	Queue   string
	Runs    *held.Runs
	Benches *verify.Pool
}

// Discover says what this worker can do for each of a project's targets.
func (a *Activities) Discover(_ context.Context, project string) (map[string]run.Offer, error) {
	return session.Offers(project), nil
}

// Claim opens the run's target on this worker.
func (a *Activities) Claim(ctx context.Context, spec run.Spec) (run.Claimed, error) {
	a.Runs.Hold(spec)
	return once(ctx, a.Runs, spec.ID, "claim", func(s *session.Session) (run.Claimed, error) {
		return run.Claimed{Host: a.Queue, Ending: s.Open()}, nil
	})
}

// Observe reads the target.
func (a *Activities) Observe(ctx context.Context, call run.Call) (run.Reply, error) {
	return a.Act(ctx, call)
}

// Look takes a picture of the target, or asks the vision model about one.
func (a *Activities) Look(ctx context.Context, call run.Call) (run.Reply, error) {
	return a.Act(ctx, call)
}

// Inspect says how an element stands.
func (a *Activities) Inspect(ctx context.Context, call run.Call) (run.Reply, error) {
	return a.Act(ctx, call)
}

// Verify replays findings, and says whether each has been fixed.
func (a *Activities) Verify(ctx context.Context, request run.Verify) (finding.Verification, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for beat := time.Tick(time.Second); ctx.Err() == nil; <-beat {
			activity.RecordHeartbeat(ctx)
		}
	}()
	return a.Benches.Run(ctx, request), nil
}

// Act takes steps, or the driver's report.
func (a *Activities) Act(ctx context.Context, call run.Call) (run.Reply, error) {
	return once(ctx, a.Runs, call.Session, "call-"+call.Op, func(s *session.Session) (run.Reply, error) {
		reply := s.Do(call)
		if call.By != run.ByDriver {
			return reply, nil
		}
		// The driver's replies go to the store, which keeps the history small.
		return run.Reply{Failed: reply.Failed, Ending: reply.Ending}, driver.Record(s, call, reply)
	})
}

// Think picks the driver's next calls. The explorer needs no model, and makes its own.
func (a *Activities) Think(ctx context.Context, turn run.Turn) (run.Decision, error) {
	return once(ctx, a.Runs, turn.Session, fmt.Sprint("turn-", turn.Number), func(s *session.Session) (run.Decision, error) {
		if s.Spec.Mode == run.Audit {
			return run.Decision{Ending: new(explore.Audit(s, turn.Left))}, nil
		}
		return driver.Think(s, turn), nil
	})
}

// Report ends the run's record and writes its evidence. A run that this worker does not hold is reported from the store.
func (a *Activities) Report(ctx context.Context, closing run.Closing) error {
	a.Runs.Hold(closing.Spec)
	_, err := once(ctx, a.Runs, closing.Spec.ID, "report", func(s *session.Session) (bool, error) {
		ctx := context.WithoutCancel(ctx)
		return true, report.Write(ctx, closing.Spec, s.Finish(closing), func(doc *finding.Document) {
			if closing.Spec.Mode == run.Goal {
				driver.Summarize(ctx, s, doc)
			}
		})
	})
	return err
}

// Release lets go of the run's target.
func (a *Activities) Release(_ context.Context, id string) error { return a.Runs.Release(id) }

// once does work on a held run, or joins an earlier attempt at the same work, and heartbeats until it is done.
func once[T any](ctx context.Context, runs *held.Runs, id, op string, work func(*session.Session) (T, error)) (result T, err error) {
	task, err := runs.Once(id, op, func(s *session.Session) (any, error) { return work(s) })
	beat := time.NewTicker(time.Second)
	defer beat.Stop()
	for err == nil {
		select {
		case <-beat.C:
			activity.RecordHeartbeat(ctx)
		case <-ctx.Done():
			return result, ctx.Err()
		case <-task.Done:
			if err = task.Err; err == nil {
				return task.Result.(T), nil
			}
		}
	}
	return result, temporal.NewNonRetryableApplicationError(err.Error(), "", nil)
}
