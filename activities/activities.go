// Package activities is the run's side effects, as Temporal calls them. Each is thin: the work is in internal packages.
package activities

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/explain/verify"
	"github.com/uidebug/uidebug/internal/goal"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/review"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/session/registry"
	"github.com/uidebug/uidebug/internal/targets"
	"github.com/uidebug/uidebug/internal/team/lease"
	"github.com/uidebug/uidebug/internal/team/metrics"
	"github.com/uidebug/uidebug/internal/team/store"
)

// Activities serves the runs of one worker. Each exported method is an activity.
type Activities struct {
	Runs    *registry.Runs
	Benches *verify.Pool
	// Host is set on a team's worker, and Outbox on a laptop that has a team's store.
	Host   *lease.Host
	Outbox *store.Outbox
}

// Discover says what this worker can do for each of a project's targets.
func (a *Activities) Discover(ctx context.Context, project string) (found run.Discovery, err error) {
	var settings *config.Config
	if a.Host != nil {
		project = filepath.Join(a.Host.Projects, project)
		settings, err = config.LoadFile(project + ".json")
	} else {
		settings, err = config.Load(project)
		found.Found = targets.Found(ctx)
	}
	if err == nil {
		found.Offers = targets.Offers(settings, project)
	}
	return found, err
}

// Claim opens the run's target on this worker.
func (a *Activities) Claim(ctx context.Context, spec run.Spec) (run.Claimed, error) {
	if spec.Team == nil {
		a.Runs.Hold(spec)
	}
	return once(ctx, a, spec.Key(), "claim", func(s *session.Run) (run.Claimed, error) {
		t := a.lease(spec.Key())
		if t != nil {
			// The workflow keeps no time while a run moves.
			if spec.Loss != nil {
				defer time.AfterFunc(spec.Timeout, s.Abandon).Stop()
			}
			if err := t.Restore(s.Context()); err != nil {
				return run.Claimed{Ending: &run.Ending{Reason: finding.HostLost, Why: "its record could not be fetched: " + err.Error()}}, nil
			}
			t.FetchBaseline(s.Context())
		}
		switch spec.Mode {
		case run.Goal:
			goal.Prepare(s)
		case run.Audit:
			audit.Prepare(s, false)
		}
		review.Prepare(s)
		if t == nil {
			return run.Claimed{Ending: s.Open()}, nil
		}
		ending := s.Open()
		if t.Log.Info("the run is on this worker", "mode", spec.Mode, "target", spec.Target, "moved", spec.Loss != nil, "opened", ending == nil); spec.Loss != nil && ending == nil {
			metrics.HostLosses.WithLabelValues("moved").Inc()
		}
		return run.Claimed{Ending: ending}, nil
	})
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
	if request.Spec.Team == nil {
		return a.Benches.Run(ctx, request), nil
	}
	t := a.lease(request.Spec.Key())
	if t == nil {
		return finding.Verification{}, temporal.NewApplicationError(registry.ErrGone.Error(), run.ErrOver)
	}
	request.Spec = t.Spec
	result := a.Benches.Run(ctx, request)
	for i, f := range result.New {
		result.New[i].Screenshot = evidence.Folder(t.Spec.Folder).Portable(t.Spec.ID, f.Screenshot)
	}
	for i, r := range result.Results {
		result.Results[i].After = evidence.Folder(t.Spec.Folder).Portable(t.Spec.ID, r.After)
	}
	return result, t.Await(ctx, t.Flush)
}

// Think picks the driver's next calls. The explorer needs no model, and works a batch of its agenda itself.
func (a *Activities) Think(ctx context.Context, turn run.Turn) (run.Decision, error) {
	return once(ctx, a, turn.Session, fmt.Sprint("turn-", turn.Number), func(s *session.Run) (run.Decision, error) {
		if s.Spec.Mode == run.Audit {
			return run.Decision{Ending: audit.Batch(s, review.Share(s.Spec, turn.Left))}, nil
		}
		return s.Plan.Driver.(*goal.Driver).Think(turn), nil
	})
}

// Review holds the run against its base, and keeps its screens.
func (a *Activities) Review(ctx context.Context, turn run.Turn) error {
	_, err := once(ctx, a, turn.Session, "review", func(s *session.Run) (bool, error) { return true, review.Run(s, turn.Left) })
	return err
}

// Release lets go of the run's target.
func (a *Activities) Release(_ context.Context, key string) error {
	if t := a.lease(key); t != nil {
		t.Release()
	}
	return a.Runs.Release(key)
}

// once does work on a held run, or joins an earlier attempt at the same work, and heartbeats until it is done.
func once[T any](ctx context.Context, a *Activities, key, op string, work func(*session.Run) (T, error)) (result T, err error) {
	t := a.lease(key)
	task, err := a.Runs.Once(key, op, func(s *session.Run) (any, error) {
		defer s.Save()
		return work(s)
	})
	beat := time.NewTicker(time.Second)
	defer beat.Stop()
	for err == nil {
		select {
		case <-beat.C:
			if activity.IsActivity(ctx) {
				activity.RecordHeartbeat(ctx)
			}
		case <-ctx.Done():
			return result, ctx.Err()
		case <-task.Done:
			// Letting go of a run breaks its work off, and that must not pass for the app's doing.
			if err = task.Err; t != nil && t.Over() {
				err = registry.ErrGone
			} else if err == nil {
				return task.Result.(T), nil
			}
		}
	}
	kind := ""
	if errors.Is(err, registry.ErrGone) {
		kind = run.ErrOver
	}
	return result, temporal.NewNonRetryableApplicationError(err.Error(), kind, nil)
}
