package explain

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/secrets/redact"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// placed is an element and where it was written, or why that is not known.
type placed struct {
	Element  *finding.Element `json:"element"`
	Source   *finding.Source  `json:"source,omitempty"`
	Unmapped string           `json:"unmapped,omitempty"`
}

// Inspection is the reply to inspect.
type Inspection struct {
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

// Inspection places what an inspector saw in the source.
func (t Tracer) Inspection(ctx context.Context, seen *adapters.Inspection, secrets *redact.Redactor) Inspection {
	place := func(n adapters.Node) (p placed) {
		var err error
		n.Name, n.Text = secrets.Known(n.Name), secrets.Known(n.Text)
		p.Element = rules.ElementOf(n)
		if p.Source, err = t.Element(ctx, n); err != nil {
			p.Unmapped = err.Error()
		}
		return p
	}
	n := seen.Node
	reply := Inspection{
		ID: "i-" + strings.ToLower(rand.Text()[:10]), placed: place(n), Ref: fmt.Sprint("e", n.Ref), Box: n.Box,
		Styles: seen.Styles, Attributes: seen.Attributes, Listeners: t.listenersOf(ctx, n.Ref), Reachable: seen.Reachable,
		Diagnosis: diagnosis{Cause: seen.Cause, Explanation: seen.Explanation},
	}
	for name, value := range reply.Attributes {
		reply.Attributes[name] = textfmt.Clip(secrets.Field(name, value), 200)
	}
	if b := seen.Blocker; b != nil {
		reply.Blocker = &blocker{place(b.Node), b.Pseudo, map[string][]adapters.Layer{
			"blocker": append([]adapters.Layer{}, b.Over...), "element": append([]adapters.Layer{}, b.Under...),
		}}
	}
	if t.Explainer != nil && len(seen.Suspects) > 0 {
		reply.Diagnosis.Source, _ = explanation{t, &finding.Finding{}}.styled(ctx, seen.Suspects, n)
	}
	return reply
}

// listenersOf lists a node's own listeners, and the app's above it that hear what a pointer or a key does to it.
func (t Tracer) listenersOf(ctx context.Context, ref int) []listener {
	all := []listener{}
	found, _ := t.Listeners(ctx, ref)
	for _, l := range found {
		if len(all) == maxListeners || l.On != "" && !slices.Contains([]string{"click", "submit", "input", "change", "keydown", "pointerdown"}, l.Type) {
			continue
		}
		if at, err := t.Resolver.Vouch(t.Resolver.Stack(ctx, []adapters.Location{l.At})); err == nil || l.On == "" {
			all = append(all, listener{l.Type, l.On, at})
		}
	}
	return all
}
