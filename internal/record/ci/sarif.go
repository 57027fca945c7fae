package ci

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// GitHub refuses a longer description, and a file with more results.
	maxDescription = 1024
	maxResults     = 25_000
	// noSource stands for the file of a finding that has none. GitHub refuses a result with no file, or with a page's address for one.
	noSource = "no-source-file"
)

type object = map[string]any

var (
	levels = map[finding.Severity]string{finding.High: "error", finding.Medium: "warning", finding.Low: "note"}
	// In a message, brackets make a link and braces a placeholder.
	messageSyntax = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
)

func message(text string) object { return object{"text": messageSyntax.Replace(text)} }

// SARIF has a result for each fault that the app has now. Fixed ones are left out, since GitHub pays no heed to
// baselineState and would show them as open. prefix is the project's folder in its repository.
func SARIF(doc *finding.Document, prefix string) []byte {
	findings := doc.Findings()
	for _, s := range doc.Unlisted {
		findings = append(findings, finding.Finding{ID: s.ID, Rule: s.Rule, Severity: s.Severity, Detail: s.What, Known: s.Known})
	}
	names, compared := rules.Names(), doc.Compared()
	results := []object{}
	for _, f := range findings[:min(len(findings), maxResults)] {
		if !slices.Contains(names, f.Rule) {
			names = append(names, f.Rule) // A team's server may be newer than its client.
		}
		r := result(f, prefix)
		if r["ruleIndex"] = slices.Index(names, f.Rule); compared {
			r["baselineState"] = map[bool]string{true: "unchanged", false: "new"}[f.Known]
		}
		results = append(results, r)
	}
	var described []object
	for _, name := range names {
		described = append(described, descriptor(rules.Of(name)))
	}
	invocation := object{"executionSuccessful": hasVerdict(doc)}
	if !hasVerdict(doc) {
		invocation["toolExecutionNotifications"] = []object{{"level": "error", "message": message(textfmt.Line(doc.Summary))}}
	}
	data, _ := json.MarshalIndent(object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0",
		"runs": []object{{"tool": object{"driver": object{"name": "uidebug", "rules": described}}, "invocations": []object{invocation}, "results": results}},
	}, "", "  ")
	return append(data, '\n')
}

func descriptor(r *rules.Rule) object {
	help := "Fires on: " + cmp.Or(r.FiresOn, r.Name) + "."
	full := textfmt.Clip(help, maxDescription)
	if r.NotOn != "" {
		help += "\n\nNot on: " + r.NotOn + "."
	}
	help += "\n\nAfter a fix, `uidebug verify` replays the finding's steps."
	return object{
		"id": r.Name, "shortDescription": message(strings.ReplaceAll(r.Name, "-", " ")), "fullDescription": message(full),
		"help": object{"text": messageSyntax.Replace(help), "markdown": help}, "defaultConfiguration": object{"level": cmp.Or(levels[r.Severity], "warning")},
	}
}

func result(f finding.Finding, prefix string) object {
	text := cmp.Or(textfmt.Clip(textfmt.Line(f.What()), 500), f.Rule) + textfmt.Line(f.OnlyIn(", "))
	if f.URL != "" {
		text += "\n\nPage: " + textfmt.Clip(textfmt.Line(f.URL), 300)
	}
	if len(f.Repro) > 0 {
		text += "\n\nTo reproduce:\n" + textfmt.Clip(textfmt.Lines(strings.Join(f.Repro, "\n")), 2000)
	}
	r := object{
		"ruleId": f.Rule, "level": cmp.Or(levels[f.Severity], "warning"), "message": message(text), "locations": []object{location(f.Source, prefix)},
		// A finding's id outlives any edit that moves its line. GitHub reads only this one name.
		"partialFingerprints": object{"primaryLocationLineHash": f.ID}, "fingerprints": object{"uidebug/v1": f.ID},
	}
	if f.Count > 1 {
		r["occurrenceCount"] = f.Count
	}
	if f.Source != nil && f.Source.Definition != nil {
		component := location(f.Source.Definition, prefix)
		component["message"] = message("Its component")
		r["relatedLocations"] = []object{component}
	}
	return r
}

func location(source *finding.Source, prefix string) object {
	uri, line, column := noSource, 1, 1
	if source != nil && uriOf(prefix, source.File) != "" {
		uri, line, column = uriOf(prefix, source.File), max(source.Line, 1), max(source.Column, 1)
	}
	return object{"physicalLocation": object{
		"artifactLocation": object{"uri": uri}, "region": object{"startLine": line, "startColumn": column, "endLine": line},
	}}
}
