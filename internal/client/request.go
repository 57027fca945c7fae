package client

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfile"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

const (
	maxText      = 16000
	maxKnown     = 200_000
	usualTimeout = 300 * time.Second
	idleTimeout  = 1800 * time.Second
	mostWaitFor  = time.Hour
	mostTimeout  = 24 * time.Hour
)

// Request asks for a run.
type Request struct {
	Target, URL, Goal, Criteria, Steps, Mode, As, Viewport, Widths string
	// Start is the command that serves the app.
	Start, Device string
	// Browser is "chromium" or "firefox", or both with a comma between them.
	Browser string
	// Known is what a baseline has, as verdict.Known lists it.
	Known string
	// Base is the address of the app before a change, and Baseline the --out folder of an earlier run. Screens has the run
	// keep what it takes to be such a baseline.
	Base, Baseline string
	Screens        bool
	// Rolling is set if the run will take the place of its own baseline.
	Rolling bool
	// Changed is a git ref. Diff is what differs from it, if the caller has read that where the checkout is.
	Changed, Diff string
	// Lane is the run's lock. Without one the run has a lane of its own.
	Lane                                string
	Replace, Look, Heal, Writes, Faults bool
	// Unattended is set if nobody is there to drive a manual run.
	Unattended               bool
	Timeout, Linger, WaitFor time.Duration
}

var lanePattern = regexp.MustCompile(`^[\w.#/-]{0,80}$`)

func tooLong(name, text string) error {
	if n := utf8.RuneCountInString(text); n > maxText {
		return fmt.Errorf("%s has %d characters; the limit is %d", name, n, maxText)
	}
	return nil
}

// plan checks all that can be checked before anything is started.
func (r Request) plan(settings *config.Config) (start run.Start, err error) {
	spec := run.Spec{Start: strings.TrimSpace(r.Start), Goal: strings.TrimSpace(r.Goal), Criteria: strings.TrimSpace(r.Criteria), As: r.As, Look: r.Look, Faults: r.Faults, Heal: r.Heal, Writes: r.Writes, Linger: r.Linger, WaitFor: r.WaitFor, Known: r.Known}
	if err := errors.Join(tooLong("goal", r.Goal), tooLong("criteria", r.Criteria), tooLong("url", r.URL), tooLong("start", r.Start)); err != nil {
		return start, err
	}
	if len(r.Known) > maxKnown {
		return start, errors.New("the baseline has too many findings; use one of a smaller run")
	}
	if !lanePattern.MatchString(r.Lane) {
		return start, errors.New("a lane's name is at most 80 letters, digits and . _ - / #")
	}
	if r.Timeout < 0 || r.Timeout > mostTimeout {
		return start, fmt.Errorf("the timeout must be above 0 and at most %.0f seconds", mostTimeout.Seconds())
	}
	if r.WaitFor > mostWaitFor {
		return start, fmt.Errorf("the wait for the app is at most %.0f seconds", mostWaitFor.Seconds())
	}
	if _, named := settings.Targets.Get(r.URL); named && r.Target == "" {
		r.Target, r.URL = r.URL, ""
	}
	if r.URL != "" {
		if spec.URL, err = urls.Clean(r.URL); err != nil {
			return start, err
		}
	}
	if spec.Start != "" && r.Target+r.URL == "" && len(settings.Targets) == 0 {
		r.Target = config.BareTarget
	}
	target, err := settings.Target(r.Target, spec.URL)
	if err != nil {
		return start, err
	}
	if r.As != "" {
		if _, err := target.Persona(r.As); err != nil {
			return start, err
		}
	}
	if r.Device != "" {
		step, err := steps.Emulation(steps.Device, r.Device)
		if err != nil {
			return start, err
		}
		spec.Surroundings, spec.Viewport = step.String(), config.DeviceViewport(r.Device)
	}
	if r.Viewport != "" {
		width, height, err := steps.ParseViewport(r.Viewport)
		if err != nil {
			return start, err
		}
		spec.Viewport = fmt.Sprintf("%dx%d", width, height)
	}
	if spec.Widths = r.Widths; r.Widths != "" {
		if _, _, err := steps.ParseWidths(r.Widths); err != nil {
			return start, err
		}
	}
	switch sized := target.Adapter == "browser"; {
	case r.URL != "" && !sized && target.Adapter != "bridge":
		return start, fmt.Errorf("target %q is no browser, and takes no url", target.Name)
	case r.Device+spec.Start != "" && !sized:
		return start, fmt.Errorf("target %q is no browser, and takes no device or start command", target.Name)
	case r.Widths != "" && !sized, r.Viewport != "" && !sized && target.UsualViewport() == "":
		return start, fmt.Errorf("target %q has a size of its own, and takes no viewport or widths", target.Name)
	}
	if spec.Mode, err = r.mode(target); err != nil {
		return start, err
	}
	if spec.Timeout = cmp.Or(r.Timeout, usualTimeout); spec.Mode == run.Manual {
		spec.Timeout = cmp.Or(r.Timeout, idleTimeout)
	}
	if err := r.planReview(&spec, target); err != nil {
		return start, err
	}
	if err := r.planBrowsers(&spec, target); err != nil {
		return start, err
	}
	spec.Target = target.Name
	start.Spec = spec
	if spec.Mode == run.Steps {
		start.Script, err = script(r.Steps)
		start.Spec.Sealed = strings.Join(steps.Sealed(r.Steps), " ")
	}
	return start, err
}

func (r Request) mode(target config.Target) (run.Mode, error) {
	hasGoal, hasSteps := strings.TrimSpace(r.Goal) != "", r.Steps != ""
	mode := run.Mode(strings.ToLower(r.Mode))
	switch {
	case hasGoal && hasSteps:
		return "", errors.New("give a goal or steps, not both")
	case mode != "":
	case hasGoal:
		mode = run.Goal
	case hasSteps:
		mode = run.Steps
	case target.Attached() && r.Unattended:
		return "", fmt.Errorf("target %q is one that you are using, so it is audited only with --audit; or give --goal or --steps", target.Name)
	case target.Attached():
		mode = run.Manual
	default:
		mode = run.Audit
	}
	switch {
	case !slices.Contains([]run.Mode{run.Goal, run.Steps, run.Audit, run.Manual}, mode):
		return "", fmt.Errorf("%s is not a mode; use goal, steps, audit or manual", textfmt.Quote(textfmt.Clip(r.Mode, 40)))
	case hasGoal != (mode == run.Goal) && (mode != run.Manual || !hasGoal):
		return "", errors.New("mode goal needs a goal, and no other mode pursues one")
	case hasSteps != (mode == run.Steps):
		return "", errors.New("mode steps needs steps, and no other mode takes them at the start; in a manual run, use act")
	case strings.TrimSpace(r.Criteria) != "" && mode != run.Goal:
		return "", errors.New("criteria go with a goal; in steps, write each as an expect step")
	case r.Heal && mode != run.Steps:
		return "", errors.New("--heal goes with --steps")
	case r.Faults && mode != run.Audit:
		return "", errors.New("--faults goes with an audit; in steps, use mock")
	case r.Look && mode != run.Audit:
		return "", errors.New("--look goes with an audit; in a goal, the driver looks when it needs to")
	}
	return mode, nil
}

func script(text string) ([]string, error) {
	if len(text) > textfile.MaxBytes {
		return nil, fmt.Errorf("the steps are over the limit of %d MB", textfile.MaxBytes>>20)
	}
	parsed, err := steps.Parse(text, steps.MaxFileLines)
	if err != nil {
		return nil, fmt.Errorf("the steps were not run: %w", err)
	}
	lines := make([]string, len(parsed))
	for i, step := range parsed {
		lines[i] = step.String()
	}
	return lines, nil
}
