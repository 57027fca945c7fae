package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/source"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// explainLimit bounds the search for the sources of one step's findings. Past it, they go without.
const explainLimit = 4 * time.Second

// sources returns the run's resolver, and the target as far as it can explain itself.
func (s *Session) sources() (*source.Resolver, adapters.Explainer, error) {
	target, err := extra[adapters.Explainer](s, "say where its elements were written")
	if s.resolver == nil {
		s.resolver = &source.Resolver{
			App: target, Project: s.Spec.Project, Workspace: s.Config.WorkspaceDir(s.Spec.Project), Owns: s.InBounds, Client: s.httpClient(),
		}
	}
	return s.resolver, target, err
}

func (s *Session) inspector() (adapters.Inspector, error) {
	return extra[adapters.Inspector](s, "inspect its elements")
}

// explainNew gives each new finding its source, its picture and what it takes to verify it, while its page is still there.
func (s *Session) explainNew(ctx context.Context) {
	fresh := s.ledger.Unexplained()
	if len(fresh) == 0 {
		return
	}
	defer s.contain("the sources of one step's findings")
	ctx, cancel := context.WithTimeout(ctx, explainLimit)
	defer cancel()
	for _, f := range fresh {
		f.Recheck, f.Clues.Stack = s.recheckOf(f), s.watch.trueStack(f.Clues.Stack)
		if resolver, target, err := s.sources(); f.By != "model" && f.Rule != finding.FailedCheck {
			e := explanation{Session: s, resolver: resolver, explainer: target, Finding: &f}
			if own := source.InProject(s.Spec.Project, f.Clues.Stack); own != nil {
				f.Source, err = own, nil
			} else if err == nil {
				f.Source, err = e.trace(ctx)
			} else if s.Settings.Adapter == "bridge" && f.Clues.Stack != nil {
				f.Source, err = resolver.Stack(ctx, f.Clues.Stack)
			}
			if err != nil {
				f.Unmapped = s.Secrets.Text(cmp.Or(context.Cause(ctx), err).Error())
			} else {
				f.Source.File = textfmt.Clip(textfmt.Line(s.Secrets.Known(f.Source.File)), 300)
				f.Recheck.SourceDigest = source.Digest(s.Spec.Project, f.Source.File)
			}
			f.Cause = textfmt.Clip(textfmt.Line(s.Secrets.Text(f.Cause)), 600)
			e.portray(ctx)
		}
		s.ledger.Explained(f)
	}
}

func (s *Session) recheckOf(f finding.Finding) *finding.Recheck {
	r := &finding.Recheck{Served: s.watch.servedCount(), LateMS: int(f.Clues.Late.Milliseconds())}
	r.Risky, r.MadeUp, r.Credentials = upTo(s.marks.risky, len(f.Repro)), upTo(s.marks.madeUp, len(f.Repro)), upTo(s.marks.credentials, len(f.Repro))
	r.Held = s.heldOnTheWay()
	if f.Element != nil && f.Element.Node != nil {
		r.Element, r.Acted = s.storable(f.Element.Node.Identity), f.Clues.Flaw == nil && f.Rule != finding.BrokenImage
	}
	if len(f.Repro) > len(s.flow) && f.Clues.Flaw != nil {
		r.LateMS = 0 // It was found at another width, and the time went on trying those.
	}
	if flaw := f.Clues.Flaw; flaw != nil && flaw.Lasting {
		r.Place, r.PlaceContent, r.LateMS = s.storable(flaw.Place), flaw.PlaceContent, 0
	}
	return r
}

// storable returns an identity without its secrets, and without what serves only this run.
func (s *Session) storable(identity *adapters.Identity) *adapters.Identity {
	if identity == nil {
		return nil
	}
	id := *identity
	id.Origin, id.Label, id.Near = nil, s.Secrets.Known(id.Label), s.Secrets.Known(id.Near)
	id.Attributes, id.Neighbours = maps.Clone(id.Attributes), slices.Clone(id.Neighbours)
	for name, value := range id.Attributes {
		id.Attributes[name] = s.Secrets.Text(value)
	}
	for i, label := range id.Neighbours {
		id.Neighbours[i] = s.Secrets.Known(label)
	}
	return &id
}

// explanation is the search for one finding's source.
type explanation struct {
	*Session
	*finding.Finding
	resolver  *source.Resolver
	explainer adapters.Explainer
}

func (e explanation) node() adapters.Node {
	if e.Element == nil || e.Element.Node == nil {
		return adapters.Node{}
	}
	return *e.Element.Node
}

// trace returns the finding's source, and sets its Cause where there is more to say.
func (e explanation) trace(ctx context.Context) (*finding.Source, error) {
	n := e.node()
	switch clues := e.Clues; {
	case clues.File.URL != "":
		return e.resolver.File(clues.File.URL, clues.File.Line, clues.File.Column), nil
	case clues.Flaw != nil && e.Rule == finding.BlankPage:
		return nil, fmt.Errorf("an empty page has no one place")
	case clues.Flaw != nil:
		return e.styled(ctx, clues.Flaw.Suspects, n)
	case e.Rule == finding.BlockedControl:
		return e.blocked(ctx, n)
	case e.Rule == finding.DeadControl:
		return e.listened(ctx, n, rules.PressEvents...)
	case e.Rule == finding.LostInput && n.Editable:
		return e.listened(ctx, n, "input", "change", "keydown", "keyup", "beforeinput")
	case e.Rule == finding.LostInput:
		return e.listened(ctx, n, "submit")
	case (e.Rule == finding.BrokenImage || e.Rule == finding.BrokenLink) && n.Identity != nil:
		// A picture that a script makes has no tag anywhere, but its request has a stack.
		if found, err := e.resolver.Element(ctx, n.Identity); err == nil || len(clues.Stack) == 0 {
			return found, err
		}
	}
	return e.resolver.Stack(ctx, e.Clues.Stack)
}

// styled returns the declaration behind a fault. Where none is written out, as with utility classes, it is the element.
func (e explanation) styled(ctx context.Context, suspects []adapters.Suspect, n adapters.Node) (*finding.Source, error) {
	d, _ := e.explainer.Declaration(ctx, suspects)
	if d == nil || n.Identity == nil {
		return e.resolver.Element(ctx, n.Identity)
	}
	if e.Cause != "" {
		e.Cause += "; see "
	}
	e.Cause += fmt.Sprintf("%s { %s: %s }", cmp.Or(d.Selector, "the style attribute"), d.Property, textfmt.Clip(d.Value, 80))
	if d.Selector != "" {
		if found, err := e.resolver.Declaration(ctx, d, n.Identity.Origin.Page); err == nil {
			return found, nil
		}
	}
	if styled, err := e.target.Snapshot(ctx, adapters.Query{Find: &adapters.Find{Ref: d.Ref}}); err == nil && len(styled.Nodes) == 1 {
		n = styled.Nodes[0]
	}
	return e.resolver.Element(ctx, n.Identity)
}

func (e explanation) blocked(ctx context.Context, n adapters.Node) (*finding.Source, error) {
	seen, err := e.explainer.Inspect(ctx, n.Ref)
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
		if again, _ := e.explainer.Reacquire(ctx, *n.Identity); again != nil {
			n = again.Node
		}
	}
	listeners, err := e.explainer.Listeners(ctx, n.Ref)
	if err == nil {
		e.Cause = "it has no " + types[0] + " listener"
	}
	for _, l := range listeners {
		if !slices.Contains(types, l.Type) {
			continue
		}
		found, err := e.resolver.Stack(ctx, []adapters.Location{l.At})
		switch own := l.On == "" || l.Type == "submit" && (n.Type == "submit" || len(types) == 1); {
		case own && err == nil:
			e.Cause = "its " + l.Type + " listener is at " + found.String()
			return found, nil
		case own:
			e.Cause = "it has a " + l.Type + " listener that cannot be placed: " + err.Error()
			return e.resolver.Element(ctx, n.Identity)
		case err == nil:
			e.Cause = fmt.Sprintf("it has no %s listener of its own; the nearest is on %s, at %s", l.Type, l.On, found)
			return e.resolver.Element(ctx, n.Identity)
		}
	}
	return e.resolver.Element(ctx, n.Identity)
}

// portray gives a finding about an element a picture of it, if the element is still there.
func (e explanation) portray(ctx context.Context) {
	target, ok := e.target.(adapters.Examiner)
	if about := []string{finding.DeadControl, finding.BlockedControl, finding.LostInput, finding.BrokenImage}; ok && e.node().Ref != 0 && slices.Contains(about, e.Rule) {
		if portrait, picture := portraitOf(ctx, target, e.node().Ref); picture != nil {
			e.Screenshot = e.saveCrop(*e.Finding, picture, portrait.Box, portrait.Width)
		}
	}
}
