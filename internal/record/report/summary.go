package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// A comment on a pull request holds 65,536 characters, and is read only if it is far shorter.
const (
	maxSummarized = 15
	maxReproLines = 10
)

// Summary is the run as a comment on a pull request. Without links to a store, it names the files beside it.
func Summary(doc *finding.Document) []byte {
	var b strings.Builder
	fmt.Fprintf(&b, "## uidebug: %s\n\nResult: %s\n\n", headline(doc), inline(textfmt.Clip(gist(doc), 2500)))
	var facts []string
	for _, file := range [][3]string{{"Watch the replay", evidence.Replay, doc.Evidence}, {"Open the report", evidence.Report, doc.Report}} {
		if file[2] != "" {
			facts = append(facts, fmt.Sprintf("[%s](<%s>)", file[0], strings.NewReplacer("<", "%3C", ">", "%3E", "\n", "").Replace(cmp.Or(doc.Links[file[1]], file[1]))))
		}
	}
	if doc.SessionID != "" {
		facts = append(facts, fmt.Sprintf("Ran %s on %s, in %s", doc.Mode, inline(textfmt.Clip(cmp.Or(doc.URL, doc.Target), 200)), textfmt.Count(len(doc.Steps), "step")))
	}
	b.WriteString(strings.Join(facts, " · ") + "\n")
	fresh := slices.DeleteFunc(doc.Findings(), func(f finding.Finding) bool { return f.Known })
	shown := fresh[:min(len(fresh), maxSummarized)]
	if len(shown) > 0 {
		b.WriteString("\n| Severity | Rule | What | Source |\n|---|---|---|---|\n")
	}
	for _, f := range shown {
		where := ""
		if f.Source != nil {
			where = inline(f.Source.String())
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", inline(string(f.Severity)), inline(f.Rule), inline(textfmt.Clip(f.What(), 300)), where)
	}
	if more := len(fresh) - len(shown); more > 0 {
		fmt.Fprintf(&b, "\nThe report has %s.\n", textfmt.Count(more, "more finding"))
	}
	if shown = slices.DeleteFunc(shown, func(f finding.Finding) bool { return len(f.Repro) < 2 }); len(shown) > 0 {
		b.WriteString("\n<details><summary>Steps to reproduce</summary>\n\n")
		for _, f := range shown {
			fmt.Fprintf(&b, "Finding %s (%s):\n\n", inline(f.ID), inline(f.Rule))
			var lines []string
			if earlier := len(f.Repro) - maxReproLines; earlier > 0 {
				lines = append(lines, "# after "+textfmt.Count(earlier, "earlier step"))
			}
			for _, step := range f.Repro[max(0, len(f.Repro)-maxReproLines):] {
				lines = append(lines, textfmt.Clip(step, 200))
			}
			block(&b, lines)
		}
		b.WriteString("</details>\n")
	}
	for _, list := range sideLists(doc, maxSummarized) {
		fmt.Fprintf(&b, "\n<details><summary>%s</summary>\n\n", list.Title)
		block(&b, list.Lines)
		b.WriteString("</details>\n")
	}
	return []byte(b.String())
}
