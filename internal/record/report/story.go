package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Story is the run in Markdown.
func Story(doc *finding.Document) []byte {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s: %s\n\nResult: %s\n\n", headline(doc), inline(doc.URL), inline(gist(doc)))
	for _, fact := range facts(doc) {
		fmt.Fprintf(&b, "- %s: %s\n", fact[0], inline(fact[1]))
	}
	for _, note := range reviewNotes(doc) {
		fmt.Fprintf(&b, "- Note: %s\n", inline(note))
	}
	if len(doc.Checks) > 0 {
		b.WriteString("\n## Criteria\n\n| Criterion | Check | Result |\n|---|---|---|\n")
	}
	for _, c := range doc.Checks {
		fmt.Fprintf(&b, "| %s | %s | %s |\n", inline(c.Criterion), inline(c.Check), inline(checkResult(c)))
	}
	if findings := newFindings(doc); len(findings) > 0 {
		b.WriteString("\n## Findings\n\n")
		for _, f := range findings {
			fmt.Fprintf(&b, "### %s %s (%s)\n\nWhat: %s\n\n", f.Severity, f.Rule, f.ID+inline(f.OnlyIn(", ")), inline(f.What()))
			if f.Source != nil {
				fmt.Fprintf(&b, "Source: %s (%s)\n\n", inline(f.Source.String()), f.Source.Certainty)
			}
			if f.Source != nil && f.Source.Definition != nil {
				fmt.Fprintf(&b, "Its component: %s\n\n", inline(f.Source.Definition.String()))
			}
			if f.Excerpt != "" {
				excerpt(&b, f.Excerpt)
			}
			if f.Cause != "" {
				fmt.Fprintf(&b, "Cause: %s\n\n", inline(f.Cause))
			}
			if f.Support() != "" {
				block(&b, strings.Split(f.Support(), "\n"))
			}
			if len(f.Repro) > 0 {
				b.WriteString("To reproduce:\n\n")
				block(&b, f.Repro)
			}
		}
	}
	reviewStory(&b, doc)
	if doc.Coverage != nil && len(doc.Coverage.Left) > 0 {
		b.WriteString("\n## Left out\n\n")
		block(&b, doc.Coverage.Left)
	}
	for _, list := range slices.Concat(fixed(doc, maxSideLines), alreadyThere(doc, maxSideLines), sideLists(doc, maxSideLines)) {
		fmt.Fprintf(&b, "\n## %s\n\n", list.Title)
		block(&b, list.Lines)
	}
	if len(doc.Steps) > 0 {
		b.WriteString("\n## Steps\n\n")
		var lines []string
		for i, s := range doc.Steps {
			lines = append(lines, stepLine(i+1, s))
		}
		block(&b, lines)
	}
	return []byte(b.String())
}

func reviewStory(b *strings.Builder, doc *finding.Document) {
	if line := screensLine(doc); line != "" {
		fmt.Fprintf(b, "\n## %s\n\n", line)
	}
	for _, c := range doc.Changes {
		fmt.Fprintf(b, "### %s%s\n\n", inline(screenOf(doc, c)), alsoOn(c))
		if cause := causeOf(c); cause != "" {
			fmt.Fprintf(b, "What: %s\n\n", inline(cause))
		}
		if len(c.Elements) > 0 {
			block(b, elementLines(c, maxChangeLines))
		}
		if len(c.Steps) > 0 {
			b.WriteString("To see it:\n\n")
			block(b, c.Steps)
		}
	}
	if line := linesLine(doc); line != "" {
		fmt.Fprintf(b, "\n## %s\n\n", line)
		if gaps := missedLines(doc); gaps != nil {
			b.WriteString("These did not:\n\n")
			block(b, gaps)
		}
	}
}

// facts is what a run was, as names and values.
func facts(doc *finding.Document) [][2]string {
	var all [][2]string
	for _, fact := range [][2]string{
		{"Goal", doc.Goal}, {"Mode", doc.Mode}, {"Browser", browsers(doc)}, {"Reason", string(doc.Reason)}, {"Signed in as", doc.As}, {"Viewport", doc.Viewport}, {"Surroundings", strings.Join(doc.Surroundings, "; ")},
		{"Base", baseName(doc)}, {"Changed since", cmp.Or(doc.Diff, &finding.Diff{}).Ref}, {"Run", doc.SessionID},
	} {
		if fact[1] != "" {
			all = append(all, fact)
		}
	}
	if u := doc.Usage; u.ModelCalls > 0 {
		all = append(all, [2]string{"Model", fmt.Sprintf("%s, %d tokens in, %d out", textfmt.Count(u.ModelCalls, "call"), u.InputTokens, u.OutputTokens)})
	}
	return all
}

// browsers names those of a run that chose any.
func browsers(doc *finding.Document) string {
	switch {
	case doc.Second != nil:
		return finding.BrowserName(doc.Browser) + ", then " + finding.BrowserName(doc.Second.Browser)
	case doc.Browser != "":
		return finding.BrowserName(doc.Browser)
	}
	return ""
}

func checkResult(c finding.Check) string {
	switch {
	case c.Held && c.HeldBefore:
		return "held, but it already did before the run acted"
	case c.Held:
		return "held"
	case c.Check == "":
		return "not checked"
	}
	return strings.TrimSuffix("did not hold: "+c.Note, ": ")
}

// stepLine is what became of a step, on one line.
func stepLine(number int, s finding.Step) string {
	line := fmt.Sprintf("%3d %-7s %s", number, stepFate(s), s.Step)
	if s.Browser != "" {
		line += ", in " + finding.BrowserName(s.Browser)
	}
	if s.Note != "" {
		line += " (" + s.Note + ")"
	}
	return line
}

func stepFate(s finding.Step) string {
	switch {
	case s.Skipped:
		return "skipped"
	case s.Unknown:
		return "UNKNOWN"
	case s.OK:
		return "ok"
	}
	return "FAILED"
}
