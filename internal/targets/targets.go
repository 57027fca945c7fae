// Package targets is the registry of adapters: what this machine can drive, and how a configured target is opened.
package targets

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/queue"
)

// Request is what opening a target takes, beside its settings.
type Request struct {
	config.Target
	// Project is the project's folder, and Kept its folder in the workspace.
	Project, Kept string
	// Common has the run's address, viewport, scratch folder, sink and guard. Each adapter takes what applies to it.
	Common adapters.Options
	// Patience is how long the caller has asked to wait for the app.
	Patience time.Duration
}

// path resolves a path of the config.
func (r Request) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Project, name)
}

// kind is one adapter.
type kind struct {
	capabilities func(config.Target) []adapters.Capability
	// problem says why a run of a target could not start on this machine, if it could not.
	problem func(Request) error
	// awaited, for a kind that connects to us, says why it has not. It is called only when there is no problem.
	awaited func(Request) error
	open    func(context.Context, Request) (adapters.Target, error)
	// found lists what can be attached to with no config.
	found func(context.Context) []run.Found
	// has lists what this machine has of the kind, for a team's runs.
	has func(context.Context) []queue.Need
}

var kinds = map[string]kind{"browser": browserKind, "desktop": desktopKind, "android": androidKind, "electron": electronKind, "tab": tabKind, "bridge": bridgeKind}

func always(capabilities func() []adapters.Capability) func(config.Target) []adapters.Capability {
	return func(config.Target) []adapters.Capability { return capabilities() }
}

// Open opens a target.
func Open(ctx context.Context, r Request) (adapters.Target, error) {
	k := kinds[r.Adapter]
	if err := cmp.Or(r.Unset, k.problem(r)); err != nil {
		return nil, fmt.Errorf("target %q: %w", r.Name, err)
	}
	return k.open(ctx, r)
}

// opened is for an adapter's own Open, whose nil must not become a target.
func opened[T adapters.Target](target T, err error) (adapters.Target, error) {
	if err != nil {
		return nil, err
	}
	return target, nil
}

func (k kind) offer(t config.Target, problem error) run.Offer {
	var offer run.Offer
	if problem != nil {
		offer.Problem = problem.Error()
	}
	for _, capability := range k.capabilities(t) {
		offer.Capabilities = append(offer.Capabilities, string(capability))
	}
	return offer
}

// Offers says what this machine can do for each target of the project in a folder.
func Offers(settings *config.Config, project string) map[string]run.Offer {
	offers := map[string]run.Offer{}
	for _, e := range settings.Targets {
		k := kinds[e.Value.Adapter]
		r := Request{Target: e.Value, Project: project}
		problem := cmp.Or(e.Value.Unset, k.problem(r))
		if problem == nil && k.awaited != nil {
			problem = k.awaited(r)
		}
		offers[e.Name] = k.offer(e.Value, problem)
	}
	return offers
}

// Found lists the running apps and the devices on this machine.
func Found(ctx context.Context) (all []run.Found) {
	for name, k := range kinds {
		if k.found == nil {
			continue
		}
		for _, f := range k.found(ctx) {
			f.Adapter, f.Capabilities = name, k.offer(config.Target{CDPURL: f.Name}, nil).Capabilities
			all = append(all, f)
		}
	}
	slices.SortFunc(all, func(a, b run.Found) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// Capabilities lists what this machine has for a team's runs.
func Capabilities(ctx context.Context) (has []queue.Need) {
	for _, k := range kinds {
		if k.has != nil {
			has = append(has, k.has(ctx)...)
		}
	}
	return has
}
