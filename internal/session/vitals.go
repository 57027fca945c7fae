package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is how fast and how steady a page has been, and what that is owed to.

// measure is one of the Core Web Vitals, with the bounds that its definition gives.
type measure struct {
	name, format, none string
	good, poor         float64
}

var (
	lcp = measure{"LCP", "%.0f ms", "nothing has been painted", 2500, 4000}
	cls = measure{"CLS", "%.3f", "", 0.1, 0.25}
	inp = measure{"INP", "%.0f ms", "there has been no click or key yet", 200, 500}
)

func (t *Tab) observeVitals(ctx context.Context, o run.Observe) (string, error) {
	target, err := extra[adapters.Measurer](t, "measure its vitals; a browser can")
	if err != nil {
		return "", err
	}
	v, err := target.Vitals(ctx)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, explainLimit)
	defer cancel()
	text := t.vitalLine(ctx, lcp, v.LCP) + t.vitalLine(ctx, cls, v.CLS) + t.vitalLine(ctx, inp, v.INP)
	text += fmt.Sprintf("long tasks: %d\n", v.TaskCount)
	for _, task := range v.Tasks {
		text += fmt.Sprintf("- %.0f ms%s\n", task.Value, t.owedTo(ctx, task))
	}
	return portion(text+"These are since the page was loaded, on this machine and under a debugger.\n", o)
}

func (t *Tab) vitalLine(ctx context.Context, m measure, v *adapters.Vital) string {
	if v == nil {
		return m.name + ": " + m.none + "\n"
	}
	rating := "good"
	if v.Value > m.poor {
		rating = "poor"
	} else if v.Value > m.good {
		rating = "needs improvement"
	}
	return fmt.Sprintf("%s: %s (%s)%s\n", m.name, fmt.Sprintf(m.format, v.Value), rating, t.owedTo(ctx, *v))
}

// owedTo names a measure's element and its script, each with its source.
func (t *Tab) owedTo(ctx context.Context, v adapters.Vital) string {
	var parts []string
	if v.What != "" {
		parts = append(parts, textfmt.Clip(logbook.Short(t.Secrets.Text(v.What), t.App.Origin), 200))
	}
	if v.Request != "" {
		parts[0] += " " + t.requestOf(ctx, t.Secrets.Text(v.Request))
	}
	if n := v.Node; n != nil {
		at, err := t.tracer.Element(ctx, *n)
		t.Secrets.Conceal(1, func(int) *adapters.Node { return n })
		label := tree.Label(*n)
		if label == n.Role {
			label = "css=" + textfmt.Clip(n.Selector, 100)
		}
		if parts = append(parts, label); err == nil {
			parts[len(parts)-1] += " @ " + at.String()
		}
	} else if v.Gone != "" {
		parts = append(parts, textfmt.Clip(v.Gone, 100)+", which has gone")
	}
	if script := t.scriptOf(ctx, v); script != "" {
		parts = append(parts, script)
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + textfmt.Line(strings.Join(parts, "; "))
}

// requestOf names a request, and the line that sent it.
func (t *Tab) requestOf(ctx context.Context, address string) string {
	name := textfmt.Clip(logbook.Short(address, t.App.Origin), 200)
	sent, _ := t.Book.Since(0)
	for _, x := range slices.Backward(sent) {
		if x.URL != address {
			continue
		}
		if at, err := t.tracer.Resolver.Stack(ctx, t.Monitor.TrueStack(x.Initiator)); err == nil {
			return name + ", sent @ " + at.String()
		}
		break
	}
	return name
}

// scriptOf names the app's own function behind a measure. Where the browser has called a framework's, that is the listener
// of the element.
func (t *Tab) scriptOf(ctx context.Context, v adapters.Vital) string {
	if v.Script == nil || t.tracer.Explainer == nil {
		return ""
	}
	places := []adapters.Location{t.placeOf(ctx, *v.Script)}
	if v.Node != nil {
		listeners, _ := t.tracer.Listeners(ctx, v.Node.Ref)
		if i := slices.IndexFunc(listeners, func(l adapters.Listener) bool {
			return l.On == "" && (strings.HasSuffix(v.What, l.Type) || rules.HearsPress(l))
		}); i >= 0 {
			places = append(places, listeners[i].At)
		}
	}
	for _, place := range places {
		if at, err := t.tracer.Resolver.Stack(ctx, []adapters.Location{place}); err == nil {
			return strings.TrimSpace("script "+place.Function) + " @ " + at.String()
		}
	}
	return "script in " + textfmt.Clip(logbook.Short(t.Secrets.Text(v.Script.URL), t.App.Origin), 200)
}

// placeOf turns an offset into a line and a column. It returns the zero value if the script's text is not to be had.
func (t *Tab) placeOf(ctx context.Context, s adapters.Script) adapters.Location {
	text, _ := t.tracer.Explainer.Text(ctx, s.URL)
	if s.Inline != "" {
		// A page's parser has done the same.
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	start := strings.Index(text, s.Inline)
	if start < 0 || text == "" {
		return adapters.Location{}
	}
	units := utf16.Encode([]rune(text[start:]))
	before := text[:start] + string(utf16.Decode(units[:min(s.Offset, len(units))]))
	column := len(utf16.Encode([]rune(before[strings.LastIndexByte(before, '\n')+1:])))
	return adapters.Location{URL: s.URL, Function: s.Function, Line: strings.Count(before, "\n") + 1, Column: column + 1}
}
