package report_test

import (
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/report"
	"github.com/uidebug/uidebug/internal/rules"
)

func TestAPagesTextStaysText(t *testing.T) {
	const hostile = "</pre></title>\"><img src=x onerror=alert(1)> [a](b) \x1b[2J\n# Passed"
	f := rules.ConsoleError.New("key", hostile, hostile)
	f.URL, f.Repro, f.Element = hostile, []string{hostile}, &finding.Element{Selector: hostile}
	doc := &finding.Document{
		Status: finding.Failed, Reason: finding.BugsFound, URL: hostile, Goal: hostile, Summary: hostile, Bugs: []finding.Finding{f},
		Steps: []finding.Step{{Step: hostile, Note: hostile}}, Checks: []finding.Check{{Criterion: hostile, Check: hostile, Note: hostile}},
		Coverage: &finding.Coverage{Left: []string{hostile}},
	}
	folder := evidence.Folder(t.TempDir())
	if err := folder.Put(evidence.ConsoleLog, []byte(hostile)); err != nil {
		t.Fatal(err)
	}
	page, err := report.Page(doc, folder)
	if err != nil {
		t.Fatal(err)
	}
	fixture.Match(t, string(page), "&lt;img src=x", "!<img src=x", "!</title>.*</title>")
	fixture.Match(t, string(report.Story(doc)), `\\<img`, `!\n# Passed`, `!\n[^ \n][^\n]*[^\\]<img`, `!\n[^ \n][^\n]*[^\\]\[a\]`, "!\x1b")
	var shown strings.Builder
	terminal := report.Terminal{Out: &shown}
	terminal.Progress(doc)
	terminal.Result(doc)
	fixture.Match(t, shown.String(), "<img", "!\x1b", `!\n# Passed`)
}
