package client

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/statedir"
)

func (l *Laptop) bench(ctx context.Context, request *run.Verify, settings *config.Config) (line, error) {
	request.Spec.Project = l.Dir
	if err := errors.Join(l.placeVerification(&request.Spec, settings), l.freeTargets(ctx, settings, request.Cases)); err != nil {
		return line{}, err
	}
	return l.verification(ctx, request.Spec.ID)
}

func (l *Laptop) verification(ctx context.Context, id string) (line, error) {
	backend, err := l.dial(ctx)
	if err != nil {
		return line{}, err
	}
	return l.lineOn(backend, Run{Spec: run.Spec{ID: id}, Lane: "verify/" + id}), nil
}

// placeVerification gives a verification its id and folders. Its evidence is kept apart from the runs, and pruned as they are.
func (l *Laptop) placeVerification(spec *run.Spec, settings *config.Config) (err error) {
	state, err := statedir.Dir()
	if err == nil {
		spec.ID, err = newID()
	}
	if err != nil {
		return err
	}
	shelf := evidence.Shelf(filepath.Join(settings.ProjectDir(l.Dir), "verifications"))
	if err := l.claim(settings, string(shelf)); err != nil {
		return err
	}
	spec.Folder, spec.Scratch = string(shelf.Folder(spec.ID)), filepath.Join(state, "verifying", spec.ID)
	// One that was written to just now may be that of a browser that is being kept.
	_ = shelf.Prune(settings.KeepRuns, func(id string) bool { return shelf.Folder(id).WrittenWithin(10 * time.Minute) })
	// A process that was killed leaves its browser's files.
	left, _ := os.ReadDir(filepath.Dir(spec.Scratch))
	for _, e := range left {
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(filepath.Dir(spec.Scratch), e.Name()))
		}
	}
	return os.MkdirAll(filepath.Dir(spec.Scratch), 0o700)
}

// freeTargets ends the runs that have their verdict and only linger on a profile, a device or a tab that the verification needs.
func (l *Laptop) freeTargets(ctx context.Context, settings *config.Config, cases []run.Case) error {
	open, err := l.OpenRuns(ctx)
	for _, r := range open {
		target, _ := settings.Target(r.Target, "")
		if target.Exclusive() && r.Settled() && slices.ContainsFunc(cases, func(c run.Case) bool { return c.Run.Target == r.Target }) {
			err = errors.Join(err, l.stop(ctx, r, "a verification needed its target"))
		}
	}
	return err
}
