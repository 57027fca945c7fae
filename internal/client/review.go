package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/explain/changed"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is the part of a request that holds a run against a base or a diff.

// baseTimeout is the usual time cap of a run that has two apps to go through, and their screens to compare.
const baseTimeout = 3 * usualTimeout

func (r Request) planReview(spec *run.Spec, target config.Target) (err error) {
	switch err := errors.Join(tooLong("base", r.Base), tooLong("baseline", r.Baseline), tooLong("changed", r.Changed)); {
	case err != nil:
		return err
	case r.Base != "" && r.Baseline != "":
		return errors.New("give a base or a baseline, not both")
	case r.Base+r.Baseline != "" && spec.Mode == run.Manual:
		return errors.New("a base or a baseline goes with an audit, a goal or steps")
	case r.Base != "" && (!target.IsBrowser() || target.Attached() || target.Profile != ""):
		return fmt.Errorf("target %q cannot be opened twice, as a base needs; that takes a browser that uidebug starts, with no profile", target.Name)
	case r.Changed != "" && r.Diff == "":
		return errors.New("the team's endpoint has no checkout to compare with a ref; use `uidebug run --server URL --changed REF` in one")
	}
	if r.Base != "" {
		if spec.Base, err = urls.Clean(r.Base); err != nil {
			return fmt.Errorf("the base: %w", err)
		}
		spec.Timeout = cmp.Or(r.Timeout, baseTimeout)
	}
	if r.Diff != "" {
		if _, err := changed.Parse(r.Diff); err != nil {
			return fmt.Errorf("the diff cannot be read: %w", err)
		}
	}
	spec.Baseline, spec.Rolling = r.Baseline, r.Rolling
	spec.Changed, spec.Screens = r.Diff, r.Screens && spec.Mode != run.Manual
	return nil
}

func (r Request) planBrowsers(spec *run.Spec, target config.Target) error {
	names, err := target.Browsers(r.Browser)
	switch {
	case err != nil || len(names) == 0:
		return err
	case len(names) == 1:
	case spec.Mode == run.Manual:
		return errors.New("two browsers go with an audit, a goal or steps; a manual run has one")
	case spec.Base != "":
		return errors.New("give two browsers or a base, not both; a baseline goes with two browsers")
	case target.Profile != "":
		return fmt.Errorf("target %q keeps a profile, which two browsers cannot share; run in one at a time", target.Name)
	default:
		spec.Second, spec.Timeout = names[1], cmp.Or(r.Timeout, baseTimeout)
	}
	spec.Browser = names[0]
	return nil
}

// ReadDiff reads what the request's ref differs in from the checkout that dir is in.
func (r *Request) ReadDiff(ctx context.Context, dir string) {
	if r.Changed != "" && r.Diff == "" {
		r.Diff = changed.Read(ctx, dir, r.Changed).String()
	}
}

// readNamed reads what a request names on this machine.
func (l *Laptop) readNamed(ctx context.Context, r *Request) error {
	if r.ReadDiff(ctx, l.Dir); r.Baseline == "" {
		return nil
	}
	if !filepath.IsAbs(r.Baseline) {
		r.Baseline = filepath.Join(l.Dir, r.Baseline)
	}
	data, err := evidence.Folder(r.Baseline).Get(evidence.Findings)
	if err == nil {
		_, err = finding.Parse(data)
	}
	if err != nil {
		return fmt.Errorf("the baseline must be the --out folder of an earlier run, with its %s: %w", evidence.Findings, err)
	}
	return nil
}
