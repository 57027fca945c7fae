package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit/writes"
	"github.com/uidebug/uidebug/internal/explain/source"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// The search for one finding's source is bounded, and so is that for all of a step's. A dev server may be compiling.
const (
	sourceLimit  = 20 * time.Second
	explainLimit = 25 * time.Second
)

// Inspector returns the target as far as it can inspect its elements.
func (t *Tab) Inspector() (adapters.Inspector, error) {
	return extra[adapters.Inspector](t, "inspect its elements")
}

// Explain gives each new finding its source, its picture and what it takes to verify it, while its page is still there.
func (t *Tab) Explain(ctx context.Context) {
	fresh := t.Ledger.Unexplained()
	if len(fresh) == 0 {
		return
	}
	defer t.contain("the sources of one step's findings")
	ctx, cancel := context.WithTimeout(ctx, explainLimit)
	defer cancel()
	for _, f := range fresh {
		f.Recheck, f.Clues.Stack = t.recheckOf(f), t.Monitor.TrueStack(f.Clues.Stack)
		if rule := rules.Of(f.Rule); f.By != "model" && !rule.IsCheck {
			t.trace(ctx, &f)
			if f.Cause = textfmt.Clip(textfmt.Line(t.Secrets.Text(f.Cause)), 600); rule.Pictured && f.Element != nil && f.Element.Node != nil {
				f.Screenshot = t.Portray(ctx, f.Element.Node.Ref, f.Rule+"-"+f.ID)
			}
		}
		t.Ledger.Explained(f)
	}
}

// Blame gives a failed check the source of the handler of the control that was last used, while its page is still there.
func (t *Tab) Blame(ctx context.Context, f *finding.Finding, control *adapters.Node) {
	defer t.contain("the source of a failed check")
	if f.Recheck = t.recheckOf(*f); control != nil {
		rules.PutDownTo(f, *control)
		t.trace(ctx, f)
		f.Cause = textfmt.Clip(textfmt.Line(t.Secrets.Text(f.Cause)), 600)
	}
}

func (t *Tab) trace(ctx context.Context, f *finding.Finding) {
	ctx, cancel := context.WithTimeoutCause(ctx, sourceLimit, errors.New("its source maps did not come in time"))
	defer cancel()
	if sent := t.Sent(); f.Clues.FromServer && t.Serves() && (f.Clues.Request != nil || len(sent) > 0) {
		first := cmp.Or(f.Clues.Request, &append(sent, adapters.Exchange{})[0])
		f.Clues.Log = append([]string{}, t.ServerLog(first.Started)...)
	}
	var err error
	if f.Source, err = t.tracer.Trace(ctx, f); err != nil {
		f.Unmapped = t.Secrets.Text(cmp.Or(context.Cause(ctx), err).Error())
		return
	}
	f.Excerpt, f.Evidence = t.tracer.Resolver.Excerpt(f.Source, t.Secrets.Text), t.Secrets.Known(f.Evidence)
	for s := f.Source; s != nil; s = s.Definition {
		s.File = textfmt.Clip(textfmt.Line(t.Secrets.Known(s.File)), 300)
	}
	f.Recheck.SourceDigest = source.Digest(t.Spec.Project, f.Source.File)
}

func (t *Tab) recheckOf(f finding.Finding) *finding.Recheck {
	recheck := &finding.Recheck{Served: len(t.Monitor.Served()), LateMS: int(f.Clues.Late.Milliseconds()), Once: t.flow.cut}
	if t.Guard.Annotate(recheck, len(f.Repro)); f.Element != nil && f.Element.Node != nil {
		recheck.Element, recheck.Acted = t.Secrets.Storable(f.Element.Node.Identity), f.Clues.Acted
	}
	recheck.Wrote = f.Clues.Late == 0 && f.Step == t.Ledger.Now().Step && slices.ContainsFunc(t.Sent(), t.IsWrite)
	if len(f.Repro) > len(t.flow.steps) && f.Clues.Flaw != nil {
		recheck.LateMS = 0 // It was found at another width, and the time went on trying those.
	}
	if flaw := f.Clues.Flaw; flaw != nil && flaw.Lasting {
		recheck.Place, recheck.PlaceContent, recheck.LateMS = t.Secrets.Storable(flaw.Place), flaw.PlaceContent, 0
	}
	if flaw := f.Clues.Flaw; flaw != nil && flaw.Relation != nil {
		recheck.Relation = flaw.Relation.Kind
	}
	return recheck
}

// Sent returns the requests since the last action began.
func (t *Tab) Sent() []adapters.Exchange {
	sent, _ := t.Book.Since(t.lastAction)
	return sent
}

// IsWrite reports whether a request may have changed the app's own data.
func (t *Tab) IsWrite(x adapters.Exchange) bool {
	return !t.App.OnlyCounts(x) && writes.Is(adapters.Request{Method: x.Method, URL: x.URL, Body: x.RequestBody, Headers: x.RequestHeaders})
}
