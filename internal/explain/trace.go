// Package explain traces a finding or an element to the line that it was written on.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/source"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// ErrNoSources is what a target that is no adapters.Explainer answers with.
var ErrNoSources = errors.New("this target cannot say where its elements were written")

// Tracer finds where the faults and elements of one target were written.
type Tracer struct {
	Target adapters.Target
	// Explainer is nil if the target is none.
	Explainer adapters.Explainer
	Resolver  *source.Resolver
	// ServesScripts marks a target that is no Explainer, and whose stacks can be resolved all the same.
	ServesScripts bool
}

// Trace returns a finding's source, and sets its Cause where there is more to say.
func (t Tracer) Trace(ctx context.Context, f *finding.Finding) (*finding.Source, error) {
	switch own := source.InProject(t.Resolver.Project, f.Clues.Stack); {
	case own != nil:
		return own, nil
	case t.Explainer != nil:
		return explanation{t, f}.trace(ctx)
	case t.ServesScripts && f.Clues.Stack != nil:
		return t.Resolver.Stack(ctx, f.Clues.Stack)
	}
	return nil, ErrNoSources
}

// Element returns where an element was written.
func (t Tracer) Element(ctx context.Context, n adapters.Node) (*finding.Source, error) {
	if t.Explainer == nil {
		return nil, ErrNoSources
	}
	return t.Resolver.Element(ctx, n.Identity)
}

// Listeners returns a node's, and whether they could be read.
func (t Tracer) Listeners(ctx context.Context, ref int) ([]adapters.Listener, bool) {
	if t.Explainer == nil {
		return nil, false
	}
	listeners, err := t.Explainer.Listeners(ctx, ref)
	return listeners, err == nil
}

// explanation is the search for one finding's source.
type explanation struct {
	Tracer
	*finding.Finding
}

func (e explanation) node() adapters.Node {
	if e.Finding.Element == nil || e.Finding.Element.Node == nil {
		return adapters.Node{}
	}
	return *e.Finding.Element.Node
}

func (e explanation) trace(ctx context.Context) (*finding.Source, error) {
	n := e.node()
	switch clues := e.Clues; {
	case clues.File.URL != "":
		return e.Resolver.File(clues.File.URL, clues.File.Line, clues.File.Column), nil
	case clues.Nowhere != "":
		return nil, errors.New(clues.Nowhere)
	case clues.Flaw != nil:
		return e.styled(ctx, clues.Flaw.Suspects, n)
	case clues.Covered:
		return e.blocked(ctx, n)
	case clues.Handlers != nil:
		return e.listened(ctx, n, clues.Handlers...)
	case clues.Written && n.Identity != nil:
		// A picture that a script makes has no tag anywhere, but its request has a stack.
		if found, err := e.Resolver.Element(ctx, n.Identity); err == nil || len(clues.Stack) == 0 {
			return found, err
		}
	}
	return e.Resolver.Stack(ctx, e.Clues.Stack)
}

// styled returns the declaration behind a fault. Where none is written out, as with utility classes, it is the element.
func (e explanation) styled(ctx context.Context, suspects []adapters.Suspect, n adapters.Node) (*finding.Source, error) {
	d, _ := e.Explainer.Declaration(ctx, suspects)
	if d == nil || n.Identity == nil {
		return e.Resolver.Element(ctx, n.Identity)
	}
	if e.Cause != "" {
		e.Cause += "; see "
	}
	e.Cause += fmt.Sprintf("%s { %s: %s }", cmp.Or(d.Selector, "the style attribute"), d.Property, textfmt.Clip(d.Value, 80))
	if d.Selector != "" {
		if found, err := e.Resolver.Declaration(ctx, d, n.Identity.Origin.Page); err == nil {
			return found, nil
		}
	}
	if styled, err := e.Target.Snapshot(ctx, adapters.Query{Find: &adapters.Find{Ref: d.Ref}}); err == nil && len(styled.Nodes) == 1 {
		n = styled.Nodes[0]
	}
	return e.Resolver.Element(ctx, n.Identity)
}

func (e explanation) blocked(ctx context.Context, n adapters.Node) (*finding.Source, error) {
	seen, err := e.Explainer.Inspect(ctx, n.Ref)
	if err != nil {
		return nil, err
	}
	if e.Cause = seen.Explanation; seen.Blocker != nil {
		n = seen.Blocker.Node
	}
	return e.styled(ctx, seen.Suspects, n)
}

// listened returns the control's own listener for one of these events, or else the control.
func (e explanation) listened(ctx context.Context, n adapters.Node, types ...string) (*finding.Source, error) {
	// A form that reloads, or a field that is drawn anew, has by now been replaced by its double.
	if n.Identity != nil {
		if again, _ := e.Explainer.Reacquire(ctx, *n.Identity); again != nil {
			n = again.Node
		}
	}
	listeners, err := e.Explainer.Listeners(ctx, n.Ref)
	if err == nil {
		e.Cause = "it has no " + types[0] + " listener"
	}
	for _, l := range listeners {
		if !slices.Contains(types, l.Type) {
			continue
		}
		found, err := e.Resolver.Stack(ctx, []adapters.Location{l.At})
		switch own := l.On == "" || l.Type == "submit" && (n.Type == "submit" || len(types) == 1); {
		// What an experiment has found is the doing of whichever handler hears of it.
		case (own || e.Clues.Proven) && err == nil:
			e.Cause = "its " + l.Type + " listener is at " + found.String()
			return found, nil
		case own:
			e.Cause = "it has a " + l.Type + " listener that cannot be placed: " + err.Error()
			return e.Resolver.Element(ctx, n.Identity)
		case err == nil:
			e.Cause = fmt.Sprintf("it has no %s listener of its own; the nearest is on %s, at %s", l.Type, l.On, found)
			return e.Resolver.Element(ctx, n.Identity)
		}
	}
	return e.Resolver.Element(ctx, n.Identity)
}
