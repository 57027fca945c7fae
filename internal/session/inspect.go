package session

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/source"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// placed is an element and where it was written, or why that is not known.
type placed struct {
	Element  *finding.Element `json:"element"`
	Source   *finding.Source  `json:"source,omitempty"`
	Unmapped string           `json:"unmapped,omitempty"`
}

// inspection is the reply to inspect.
type inspection struct {
	ID string `json:"inspectionId"`
	placed
	Ref        string            `json:"ref"`
	Box        adapters.Rect     `json:"box"`
	Styles     map[string]string `json:"styles"`
	Attributes map[string]string `json:"attributes"`
	Listeners  []listener        `json:"listeners"`
	Reachable  float64           `json:"reachable"`
	Diagnosis  diagnosis         `json:"diagnosis"`
	Blocker    *blocker          `json:"blocker,omitempty"`
}

type listener struct {
	Type   string          `json:"type"`
	On     string          `json:"on,omitempty"`
	Source *finding.Source `json:"source,omitempty"`
}

type diagnosis struct {
	Cause       string `json:"cause"`
	Explanation string `json:"explanation"`
	// Source is the style that is to blame.
	Source *finding.Source `json:"source,omitempty"`
}

type blocker struct {
	placed
	Pseudo   string                      `json:"pseudo,omitempty"`
	Contexts map[string][]adapters.Layer `json:"stackingContexts"`
}

const maxListeners = 12

func (s *Session) inspect(ctx context.Context, asked run.Inspect) (string, error) {
	target, err := s.inspector()
	var n adapters.Node
	if err == nil && asked.Target != "" {
		n, err = s.findEvenHidden(ctx, asked.Target)
	}
	if err != nil {
		return "", err
	}
	seen, err := target.Inspect(ctx, n.Ref)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, explainLimit)
	defer cancel()
	n = seen.Node
	reply := inspection{
		ID: "i-" + strings.ToLower(rand.Text()[:10]), placed: s.place(ctx, n), Ref: fmt.Sprint("e", n.Ref), Box: n.Box,
		Styles: seen.Styles, Attributes: seen.Attributes, Listeners: s.listenersOf(ctx, n.Ref), Reachable: seen.Reachable,
		Diagnosis: diagnosis{Cause: seen.Cause, Explanation: seen.Explanation},
	}
	for name, value := range reply.Attributes {
		reply.Attributes[name] = textfmt.Clip(s.Secrets.Field(name, value), 200)
	}
	if b := seen.Blocker; b != nil {
		reply.Blocker = &blocker{s.place(ctx, b.Node), b.Pseudo, map[string][]adapters.Layer{
			"blocker": append([]adapters.Layer{}, b.Over...), "element": append([]adapters.Layer{}, b.Under...),
		}}
	}
	if resolver, target, err := s.sources(); err == nil && len(seen.Suspects) > 0 {
		reply.Diagnosis.Source, _ = explanation{s, &finding.Finding{}, resolver, target}.styled(ctx, seen.Suspects, n)
	}
	if err := s.remember(reply, n); err != nil {
		return "", fmt.Errorf("cannot store the inspection: %w", err)
	}
	text, err := textfmt.JSON(reply)
	return text + "\n", err
}

func (s *Session) place(ctx context.Context, n adapters.Node) placed {
	n.Name, n.Text = s.Secrets.Known(n.Name), s.Secrets.Known(n.Text)
	p := placed{Element: rules.ElementOf(n)}
	resolver, _, err := s.sources()
	if err == nil {
		p.Source, err = resolver.Element(ctx, n.Identity)
	}
	if err != nil {
		p.Unmapped = err.Error()
	}
	return p
}

// listenersOf lists a node's own listeners, and the app's above it that hear what a pointer or a key does to it.
func (s *Session) listenersOf(ctx context.Context, ref int) []listener {
	all := []listener{}
	resolver, target, err := s.sources()
	if err != nil {
		return all
	}
	found, _ := target.Listeners(ctx, ref)
	for _, l := range found {
		if len(all) == maxListeners || l.On != "" && !slices.Contains([]string{"click", "submit", "input", "change", "keydown", "pointerdown"}, l.Type) {
			continue
		}
		if at, err := resolver.Stack(ctx, []adapters.Location{l.At}); err == nil || l.On == "" {
			all = append(all, listener{l.Type, l.On, at})
		}
	}
	return all
}

// remember stores an inspection as a finding, so that it can be verified like one.
func (s *Session) remember(i inspection, n adapters.Node) error {
	record, err := journal.Read(s.Folder)
	if err != nil {
		return err
	}
	n.Name, n.Text = i.Element.Name, ""
	f := finding.New(finding.BlockedControl, "", s.Secrets.Text(tree.Label(n)+": "+i.Diagnosis.Explanation), "")
	f.ID, f.Element, f.Source, f.URL, f.Repro = i.ID, i.Element, i.Diagnosis.Source, s.ledger.Now().URL, s.repro()
	f.Recheck = s.recheckOf(f)
	if f.Recheck.Acted, f.Recheck.Cause = false, i.Diagnosis.Cause; f.Source != nil {
		f.Recheck.SourceDigest = source.Digest(s.Spec.Project, f.Source.File)
	}
	doc := record.Document(s.Spec)
	doc.Bugs, doc.Served = append(doc.Bugs, f), s.watch.servedEntries()
	return evidence.ArchiveOf(s.Folder).Keep(i.ID, doc)
}

// withSources returns a style of tree that ends each line with where its element was written.
func (s *Session) withSources(ctx context.Context) (tree.Style, error) {
	resolver, _, err := s.sources()
	deadline := time.Now().Add(explainLimit)
	known := map[int]string{}
	return tree.Style{Source: func(n adapters.Node) string {
		if _, asked := known[n.Ref]; !asked && time.Now().Before(deadline) {
			known[n.Ref] = ""
			if found, err := resolver.Element(ctx, n.Identity); err == nil {
				known[n.Ref] = textfmt.Line(found.String())
			}
		}
		return known[n.Ref]
	}}, err
}
