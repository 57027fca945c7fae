package session

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// maxListed bounds each list in a reply.
const maxListed = 8

// account is what a batch of steps has to tell.
type account struct {
	since     logbook.Mark
	moves     []*move
	failed    bool
	skipped   int
	recording string
}

// tell writes the reply to a batch.
func (s *Session) tell(ctx context.Context, a account, budget int) string {
	var fleeting, pending []string
	acted, effect := false, false
	for _, m := range a.moves {
		for _, text := range m.outcome.Fleeting {
			fleeting = append(fleeting, textfmt.Quote(textfmt.Clip(s.Secrets.Known(text), 200)))
		}
		if m.acts() {
			pending = m.outcome.Pending
		}
		acted, effect = acted || m.ok && m.acts() && m.note == "", effect || m.outcome.Effect
	}
	events := s.findingLines() + s.trafficLines(a.since)
	for _, line := range s.watch.takeNews() {
		events += line + "\n"
	}
	events += listed("came and went: ", fleeting, "") + listed("still pending: ", s.shortened(pending), "")
	if a.recording != "" {
		events += a.recording + "\n"
	}
	text := stepLines(a, budget/2)
	text += within(events, budget*3/4-len(text), "observe kind=console or kind=network has the rest")
	changes := s.changes(ctx, budget-len(text))
	switch {
	case !acted || events+changes != "":
	case effect:
		changes = "no change in the tree\n"
	default:
		changes = "nothing happened\n"
	}
	return text + changes
}

func stepLines(a account, budget int) string {
	var b strings.Builder
	for _, brief := range []bool{false, true} {
		b.Reset()
		for _, m := range a.moves {
			if !brief || !m.ok || m.note != "" {
				fmt.Fprintf(&b, "%d %s\n", m.number, m.line())
			}
		}
		if brief {
			b.WriteString("the other steps were ok\n")
		}
		if b.Len() <= budget || len(a.moves) == 1 {
			break
		}
	}
	text := within(b.String(), budget, "a larger budget or get_findings has the rest")
	if a.skipped > 0 {
		text += textfmt.Count(a.skipped, "later step") + " skipped\n"
	}
	return text
}

// within cuts text to a budget, and says where the rest is.
func within(text string, budget int, rest string) string {
	if len(text) <= budget {
		return text
	}
	notice := "… (cut; " + rest + ")\n"
	return textfmt.Head(text, budget-len(notice)) + notice
}

func listed(label string, items []string, rest string) string {
	if len(items) == 0 {
		return ""
	}
	items = slices.Compact(items)
	if more := len(items) - maxListed; more > 0 {
		items = append(items[:maxListed], fmt.Sprintf("and %d more%s", more, rest))
	}
	return label + strings.Join(items, "\n"+label) + "\n"
}

func (s *Session) shortened(labels []string) []string {
	var short []string
	for _, label := range labels {
		short = append(short, textfmt.Clip(textfmt.Line(strings.ReplaceAll(s.Secrets.Text(label), s.app.Origin+"/", "/")), 200))
	}
	return short
}

// findingLines lists the findings that have been seen since they were last told.
func (s *Session) findingLines() string {
	var lines []string
	for _, f := range s.ledger.News() {
		line := fmt.Sprintf("%s %s: %s", f.Severity, f.Rule, textfmt.Clip(textfmt.Line(f.What()), 400))
		if place, _, _ := strings.Cut(f.Evidence, "\n"); f.Source != nil {
			line += " @ " + f.Source.String()
		} else if f.Rule == finding.UncaughtError || f.Rule == finding.ConsoleError {
			line += " " + place
		}
		if f.Count > 1 {
			line += fmt.Sprintf(" (×%d)", f.Count)
		}
		line += " [" + f.ID + "]"
		lines = append(lines, line)
	}
	return listed("finding: ", lines, "; get_findings has them all")
}

// trafficLines lists the requests since a moment, failures first, with repeats counted.
func (s *Session) trafficLines(since logbook.Mark) string {
	requests, messages := s.book.Since(since)
	var failed, others []string
	counts := map[string]int{}
	for _, x := range requests {
		line := requestLine(x, s.app.Origin)
		switch counts[line]++; {
		case counts[line] > 1 || logbook.IsAsset(x) || x.Type == "other" && strings.Contains(x.URL, "favicon"):
		case logbook.Failed(x):
			failed = append(failed, line)
		default:
			others = append(others, line)
		}
	}
	lines := slices.Concat(failed, others)
	for i, line := range lines {
		if counts[line] > 1 {
			lines[i] += fmt.Sprintf(" (×%d)", counts[line])
		}
	}
	var frames []string
	for _, m := range messages {
		frames = append(frames, strings.TrimSpace(m.Kind+" "+textfmt.Clip(textfmt.Line(m.Data), 160)))
	}
	const rest = "; observe kind=network lists them"
	return listed("request: ", lines, rest) + listed("socket: ", frames, rest)
}

// changes writes how the page differs from when it was last shown, or all of it if it is a new one.
func (s *Session) changes(ctx context.Context, budget int) string {
	page, err := s.read(ctx)
	if err != nil {
		return "the page cannot be read now: " + textfmt.Clip(textfmt.Line(s.Secrets.Text(err.Error())), 300) + "\n"
	}
	if page.Dialog != nil {
		return s.dialogNotice(*page.Dialog)
	}
	before := s.sight.shown
	s.sight.shown = page
	if before == nil || before.Document != page.Document || urls.Route(before.URL) != urls.Route(page.URL) {
		heading := s.heading(page)
		return heading + tree.Style{}.Render(page, budget-len(heading))
	}
	const label = "changes:\n"
	if diff := tree.Diff(before, page, budget-len(label)); diff != "" {
		return label + diff
	}
	return ""
}
