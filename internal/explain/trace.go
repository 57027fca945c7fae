// Package explain traces a finding or an element to the line that it was written on.
package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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

// Trace returns a finding's source, and sets its Cause and Evidence where there is more to say.
func (t Tracer) Trace(ctx context.Context, f *finding.Finding) (*finding.Source, error) {
	switch own := source.InProject(t.Resolver.Project, f.Clues.Stack); {
	case own != nil:
		return own, nil
	case t.Explainer != nil:
		return t.Resolver.Vouch(explanation{t, f}.trace(ctx))
	case t.ServesScripts && f.Clues.Stack != nil:
		return t.Resolver.Vouch(t.Resolver.Stack(ctx, f.Clues.Stack))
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

// Styled returns the declaration that gives an element one of some properties, or else where the element was written.
func (t Tracer) Styled(ctx context.Context, n adapters.Node, properties []string) (*finding.Source, error) {
	if t.Explainer == nil || len(properties) == 0 {
		return t.Element(ctx, n)
	}
	return explanation{t, &finding.Finding{}}.styled(ctx, []adapters.Suspect{{Ref: n.Ref, Properties: properties}}, n)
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
	// A picture may have been drawn anew since it failed, as after a failed hydration.
	if el := e.Finding.Element; n.Identity == nil && e.Clues.Written && el != nil && el.Selector != "" {
		if twins, err := e.Target.Snapshot(ctx, adapters.Query{Find: &adapters.Find{CSS: el.Selector}}); err == nil && len(twins.Nodes) == 1 {
			n = twins.Nodes[0]
		}
	}
	if found := e.onServer(ctx); found != nil {
		return found, nil
	}
	switch clues := e.Clues; {
	case clues.File.URL != "":
		return e.Resolver.File(clues.File.URL, clues.File.Line, clues.File.Column), nil
	case clues.Nowhere != "":
		return nil, errors.New(clues.Nowhere)
	case clues.Mismatch != nil:
		return e.unhydrated(ctx, *clues.Mismatch)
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
	return e.stacked(ctx, n)
}

// maxFrames bounds the frames in a finding's evidence.
const maxFrames = 5

// stacked returns the innermost frame that is the app's own, and has the evidence begin with those.
func (e explanation) stacked(ctx context.Context, n adapters.Node) (*finding.Source, error) {
	found, err := e.Resolver.Stack(ctx, e.Clues.Stack)
	// A form, or an attribute such as htmx's, sends with no code of the app's.
	if e.Clues.Request != nil && e.Clues.Acted && source.IsNobodys(err) {
		if sender, _ := e.Resolver.Element(ctx, n.Identity); sender != nil {
			found, err = sender, nil
		}
	}
	if e.Clues.FromServer && e.Clues.Log == nil {
		const untold = "the server does not say where it failed; with --start its log is read"
		if err != nil {
			return nil, errors.New(untold)
		}
		e.Cause = "the request is sent from here, and " + untold
	}
	if err != nil || !strings.HasPrefix(e.Evidence, "at ") {
		return found, err
	}
	if own, others := e.Resolver.Frames(ctx, e.Clues.Stack); len(own) > 0 && (others > 0 || found.Certainty == finding.Symbolicated) {
		if e.Evidence = strings.Join(own[:min(len(own), maxFrames)], "\n"); others > 0 {
			e.Evidence += "\nand " + textfmt.Count(others, "frame") + " of libraries"
		}
	}
	return found, nil
}

// unhydrated returns the tag of the element that the browser rendered otherwise than the server.
func (e explanation) unhydrated(ctx context.Context, m finding.Mismatch) (found *finding.Source, err error) {
	page, err := e.Target.Snapshot(ctx, adapters.Query{Find: &adapters.Find{CSS: m.Selector}, Identities: true})
	if err != nil {
		return nil, err
	}
	for _, n := range page.Nodes {
		if n.Identity == nil || n.Identity.Origin == nil || !strings.Contains(n.Identity.Origin.Text, m.Text) {
			continue
		}
		at, _ := e.Resolver.Element(ctx, n.Identity)
		switch makers := n.Identity.Origin.Makers; {
		case at == nil, m.Text == "" && !slices.ContainsFunc(makers, func(k adapters.Maker) bool { return strings.Contains(k.Stack, "at "+m.Component+" ") }):
		case found != nil && found.String() != at.String():
			return nil, fmt.Errorf("several elements of <%s> read like the one that did not hydrate", m.Component)
		default:
			found = at
		}
	}
	if found == nil {
		return nil, fmt.Errorf("it is in <%s>, and the element is no longer on the page", m.Component)
	}
	return found, nil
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
		if found, err := e.Resolver.Vouch(e.Resolver.Declaration(ctx, d, n.Identity.Origin.Page)); err == nil {
			return found, nil
		}
	}
	if styled, err := e.Target.Snapshot(ctx, adapters.Query{Find: &adapters.Find{Ref: d.Ref}}); err == nil && len(styled.Nodes) == 1 {
		n = styled.Nodes[0]
	}
	return e.Resolver.Carrier(ctx, n.Identity, classIn(d.Selector, n.Identity))
}

// classIn returns the longest of an element's classes that a selector names, or "".
func classIn(selector string, el *adapters.Identity) (class string) {
	if el == nil {
		return ""
	}
	for own := range strings.FieldsSeq(el.Attributes["class"]) {
		if len(own) > len(class) && strings.Contains(strings.ReplaceAll(selector, `\`, ""), "."+own) {
			class = own
		}
	}
	return class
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
	if err == nil && !e.Clues.Proven {
		e.Cause = "it has no " + types[0] + " listener"
	}
	for _, l := range listeners {
		if !slices.Contains(types, l.Type) {
			continue
		}
		found, err := e.Resolver.Vouch(e.Resolver.Stack(ctx, []adapters.Location{l.At}))
		switch own := l.On == "" || l.Type == "submit" && (n.Type == "submit" || len(types) == 1); {
		// What an experiment has found is the doing of whichever handler hears of it.
		case (own || e.Clues.Proven) && err == nil:
			e.Cause = "its " + l.Type + " listener is at " + found.String()
			return found, nil
		case e.Clues.Proven && source.IsNobodys(err):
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
