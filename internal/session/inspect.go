package session

import (
	"context"
	"fmt"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain"
	"github.com/uidebug/uidebug/internal/explain/source"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

func (t *Tab) inspect(ctx context.Context, asked run.Inspect) (string, error) {
	target, err := t.Inspector()
	var n adapters.Node
	if err == nil && asked.Target != "" {
		n, err = t.findEvenHidden(ctx, asked.Target)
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
	n, reply := seen.Node, t.tracer.Inspection(ctx, seen, &t.Secrets.Redactor)
	if err := t.remember(reply, n); err != nil {
		return "", fmt.Errorf("cannot store the inspection: %w", err)
	}
	text, err := textfmt.JSON(reply)
	return text + "\n", err
}

// remember stores an inspection as a finding, so that it can be verified like one.
func (t *Tab) remember(i explain.Inspection, n adapters.Node) error {
	record, err := journal.Read(t.Folder)
	if err != nil {
		return err
	}
	n.Name, n.Text = i.Element.Name, ""
	f := rules.BlockedControl.New("", t.Secrets.Text(tree.Label(n)+": "+i.Diagnosis.Explanation), "")
	f.ID, f.Element, f.Source, f.URL, f.Repro = i.ID, i.Element, i.Diagnosis.Source, t.Ledger.Now().URL, t.repro()
	f.Recheck = t.recheckOf(f)
	if f.Recheck.Acted, f.Recheck.Cause = false, i.Diagnosis.Cause; f.Source != nil {
		f.Recheck.SourceDigest = source.Digest(t.Spec.Project, f.Source.File)
	}
	doc := record.Document(t.Spec)
	doc.Bugs, doc.Served = append(doc.Bugs, f), t.Monitor.Served()
	return evidence.ArchiveOf(t.Folder).Keep(i.ID, doc)
}

// withSources returns a style of tree that ends each line with where its element was written.
func (t *Tab) withSources(ctx context.Context) (tree.Style, error) {
	if t.tracer.Explainer == nil {
		return tree.Style{}, explain.ErrNoSources
	}
	deadline := time.Now().Add(explainLimit)
	known := map[int]string{}
	return tree.Style{Source: func(n adapters.Node) string {
		if _, asked := known[n.Ref]; !asked && time.Now().Before(deadline) {
			known[n.Ref] = ""
			if found, err := t.tracer.Element(ctx, n); err == nil {
				known[n.Ref] = textfmt.Line(found.String())
			}
		}
		return known[n.Ref]
	}}, nil
}
