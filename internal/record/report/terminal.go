package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxReproShown is how many of a repro's last steps a terminal gets.
const maxReproShown = 6

// Terminal writes a run for a person to read. Everything from the page goes through textfmt.Line.
type Terminal struct {
	Out   io.Writer
	Color bool

	steps int
	told  map[string]bool
	state string
}

const (
	bold   = "1"
	dim    = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	cyan   = "36"
)

func (t *Terminal) paint(code, text string) string {
	if text = textfmt.Line(text); !t.Color {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

func (t *Terminal) printf(format string, args ...any) { _, _ = fmt.Fprintf(t.Out, format, args...) }

func (t *Terminal) label(f finding.Finding) string {
	return t.paint(map[finding.Severity]string{finding.High: red, finding.Medium: yellow, finding.Low: cyan}[f.Severity], string(f.Severity)+" "+f.Rule)
}

// Progress writes the steps and findings that are new since the last call.
func (t *Terminal) Progress(doc *finding.Document) {
	if t.told == nil {
		t.told = map[string]bool{}
	}
	if doc.Status == finding.Running && doc.Summary != t.state {
		if t.state = doc.Summary; t.state != "" {
			t.printf("     %s\n", t.paint(dim, t.state))
		}
	}
	foundBy := func(step int) {
		for _, f := range doc.Findings() {
			if f.Step <= step && !t.told[f.ID] {
				t.told[f.ID] = true
				t.printf("     found %s\n", t.label(f))
			}
		}
	}
	for foundBy(t.steps); t.steps < len(doc.Steps); foundBy(t.steps) {
		s := doc.Steps[t.steps]
		switch t.steps++; {
		case s.OK:
			t.printf("%4d %s\n", t.steps, t.paint(dim, textfmt.Clip(s.Step, 110)+s.InTab("  · ")))
		case !s.Skipped:
			t.printf("%4d %s %s\n", t.steps, textfmt.Clip(textfmt.Line(s.Step), 110)+textfmt.Line(s.InTab(" · ")), t.paint(red, strings.ToLower(stepFate(s))))
		}
	}
}

// Result writes the findings, and then the verdict, where it stays in view.
func (t *Terminal) Result(doc *finding.Document) {
	for _, f := range newFindings(doc) {
		t.finding(f)
	}
	t.changes(doc)
	if len(doc.Checks) > 0 {
		t.printf("\n")
	}
	for _, c := range doc.Checks {
		t.printf("%s: %s %s\n", t.paint(bold, c.Criterion), textfmt.Line(c.Check), t.paint(dim, "("+checkResult(c)+")"))
	}
	for _, h := range doc.Healed {
		t.printf("\n%s\n%s\n%s\n", t.paint(bold, fmt.Sprintf("Healed step %d; the flow has the new line", h.Step)), t.paint(red, "- "+h.From), t.paint(green, "+ "+h.To))
	}
	if c := doc.Coverage; c != nil && len(c.Left) > 0 {
		t.printf("\n%s\n", t.paint(bold, "Left out"))
		for _, line := range c.Left[:min(len(c.Left), 8)] {
			t.printf("  %s\n", textfmt.Line(line))
		}
		if more := len(c.Left) - 8; more > 0 {
			t.printf("  and %d more, in the report\n", more)
		}
	}
	if n := countExcused(doc); n > 0 {
		t.printf("\nSeen and excused: %s, with the reasons in the report\n", textfmt.Count(n, "sighting"))
	}
	for _, list := range slices.Concat(fixed(doc, 8), alreadyThere(doc, 8), unlisted(doc, 8), writeLists(doc, 8)) {
		t.printf("\n%s\n", t.paint(bold, list.Title))
		for _, line := range list.Lines {
			t.printf("  %s\n", textfmt.Line(line))
		}
	}
	t.review(doc)
	tone := map[string]string{"Passed": green, "Failed": red}[headline(doc)]
	if tone == "" {
		tone = yellow
	}
	t.printf("\n%s %s\n", t.paint(tone, headline(doc)+":"), textfmt.Line(gist(doc)))
	flow := ""
	if len(doc.Healed) > 0 || doc.Goal != "" {
		flow = doc.Flow
	}
	for _, file := range [][2]string{{"report", doc.Report}, {"replay", doc.Evidence}, {"flow", flow}} {
		if file[1] != "" {
			t.printf("  %s%*s%s\n", t.paint(dim, file[0]), 8-len(file[0]), "", file[1])
		}
	}
}

func (t *Terminal) changes(doc *finding.Document) {
	shown, more := first(doc.Changes, 8)
	for _, c := range shown {
		t.printf("\n%s\n", t.paint(bold, "changed "+textfmt.Clip(screenOf(doc, c), 160)+alsoOn(c)))
		if cause := causeOf(c); cause != "" {
			t.printf("  %s\n", textfmt.Line(cause))
		}
		for _, line := range elementLines(c, maxElements) {
			t.printf("  %s\n", textfmt.Clip(textfmt.Line(line), 300))
		}
	}
	if more > 0 {
		t.printf("\nand %s, in the report\n", textfmt.Count(more, "more change"))
	}
}

// review writes a line for what was compared, one for the lines that ran, and one for each note on them.
func (t *Terminal) review(doc *finding.Document) {
	lines := []string{screensLine(doc), linesLine(doc)}
	if doc.Diff != nil && len(doc.Diff.Missed) > 0 {
		lines[1] = doc.Diff.String()
	}
	if lines = slices.DeleteFunc(append(lines, reviewNotes(doc)...), func(line string) bool { return line == "" }); len(lines) > 0 {
		t.printf("\n")
	}
	for _, line := range lines {
		t.printf("%s\n", textfmt.Line(line))
	}
}

func (t *Terminal) finding(f finding.Finding) {
	about := f.ID + f.OnlyIn(", ")
	if f.Count > 1 {
		about += fmt.Sprintf(", %d times", f.Count)
	}
	if f.By == "model" {
		about += ", by the model"
	}
	t.printf("\n%s %s\n  %s\n", t.label(f), t.paint(dim, "("+about+")"), textfmt.Line(f.What()))
	place, _, _ := strings.Cut(f.Support(), "\n")
	if f.Source != nil {
		t.printf("  %s %s\n", t.paint(bold, f.Source.String()), t.paint(dim, "("+string(f.Source.Certainty)+")"))
		if definition := f.Source.Definition; definition != nil {
			t.printf("  %s\n", t.paint(dim, "its component is at "+definition.String()))
		}
	} else if strings.HasPrefix(place, "at ") || f.Visual() && place != "" {
		t.printf("  %s\n", t.paint(dim, place))
	}
	if f.Cause != "" {
		t.printf("  %s\n", t.paint(dim, f.Cause))
	}
	if f.Widths != "" {
		t.printf("  %s\n", t.paint(dim, "at widths "+f.Widths))
	}
	if earlier := len(f.Repro) - maxReproShown; earlier > 0 {
		t.printf("    %s\n", t.paint(dim, "after "+textfmt.Count(earlier, "earlier step")+":"))
	}
	for _, step := range f.Repro[max(0, len(f.Repro)-maxReproShown):] {
		t.printf("    %s\n", t.paint(cyan, textfmt.Clip(step, 160)))
	}
}

// Verification writes the verdict on each fix, and then the faults that are new.
func (t *Terminal) Verification(v *finding.Verification) {
	fixed := 0
	for _, r := range v.Results {
		tone := map[string]string{finding.VerifiedPass: green, finding.VerifiedFail: red, finding.Inconclusive: yellow}[r.Verdict]
		t.printf("%s %s %s\n", t.paint(tone, r.Verdict), t.paint(dim, r.ID), textfmt.Clip(textfmt.Line(r.What), 160))
		for _, reason := range r.Reasons {
			t.printf("  %s\n", textfmt.Line(reason))
		}
		for _, picture := range [][2]string{{"before", r.Before}, {"after", r.After}} {
			if picture[1] != "" {
				t.printf("  %s\n", t.paint(dim, picture[0]+": "+textfmt.Line(picture[1])))
			}
		}
		if r.Verdict == finding.VerifiedPass {
			fixed++
		}
	}
	if len(v.New) > 0 {
		t.printf("\n%s\n", t.paint(bold, "New"))
	}
	for _, f := range v.New {
		t.finding(f)
	}
	t.printf("\n%d of %s fixed, %d new.\n", fixed, textfmt.Count(len(v.Results), "finding"), len(v.New))
}
