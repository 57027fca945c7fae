package mcp

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// changeCap is how many of a change's elements, and of its other screens, a whole read returns.
const changeCap = 5

// briefReview cuts a document to what an agent needs in order to judge its own edit.
func briefReview(doc *finding.Document, truncated map[string]any) {
	doc.Bugs, doc.Visual, doc.Screens = newFirst(doc.Bugs), newFirst(doc.Visual), ""
	if doc.Base != nil {
		doc.Base.Fixed = capped(doc.Base.Fixed, "base.fixed", truncated)
	}
	doc.Changes = capped(doc.Changes, "changes", truncated)
	for i := range doc.Changes {
		c := &doc.Changes[i]
		c.Elements = cappedAt(changeCap, c.Elements, fmt.Sprintf("changes.%d.elements", i), truncated)
		c.Also = cappedAt(changeCap, c.Also, fmt.Sprintf("changes.%d.also", i), truncated)
		for j, e := range c.Elements {
			c.Elements[j] = finding.ChangedElement{What: e.What, Source: e.Source}
		}
		if c.Diff != "" {
			c.Before, c.After = "", ""
		}
	}
}

// newFirst puts the findings that the base has too last, where a cap cannot hide a new one behind them, and without their proof.
func newFirst(findings []finding.Finding) []finding.Finding {
	var known []finding.Finding
	for i, f := range findings {
		if findings[i].Clip = ""; f.Known {
			known = append(known, finding.Finding{
				ID: f.ID, Rule: f.Rule, Severity: f.Severity, By: f.By, Kind: f.Kind, Count: f.Count, Known: true, Only: f.Only,
				Detail: textfmt.Clip(f.Detail, 120), Issue: textfmt.Clip(f.Issue, 120),
			})
		}
	}
	return append(slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Known }), known...)
}

// briefDiff leaves out the missed lines, which the run's summary has as ranges.
func briefDiff(d *finding.Diff) json.RawMessage {
	brief := map[string]any{"ref": d.Ref, "lines": d.Lines, "ran": d.Ran}
	if len(d.Notes) > 0 {
		brief["notes"] = d.Notes
	}
	text, _ := textfmt.JSON(brief)
	return json.RawMessage(text)
}
