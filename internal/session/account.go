package session

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// maxListed bounds each list in a reply.
const maxListed = 8

// account is what a batch of steps has to tell.
type account struct {
	since     logbook.Mark
	moves     []*Move
	failed    bool
	skipped   int
	recording string
}

// tell writes the reply to a batch.
func (t *Tab) tell(ctx context.Context, a account, budget int) string {
	t.examineNow(ctx)
	first := 0
	if len(a.moves) > 0 {
		first = a.moves[0].Number
	}
	var fleeting, pending []string
	acted, effect := false, false
	for _, m := range a.moves {
		for _, text := range t.passing(m) {
			fleeting = append(fleeting, textfmt.Quote(textfmt.Clip(t.Secrets.Known(text), 200)))
		}
		if m.Acts() {
			pending = m.Outcome.Pending
		}
		acted, effect = acted || m.ok && m.Acts() && m.Note == "", effect || m.Outcome.Effect
	}
	events := t.findingsBefore(first) + t.trafficLines(a.since)
	for _, line := range t.Monitor.TakeNews() {
		events += line + "\n"
	}
	events += listed("came and went: ", fleeting, "") + listed("still pending: ", t.shortened(pending), "")
	events += t.serverLines()
	if a.recording != "" {
		events += a.recording + "\n"
	}
	text := stepLines(a, budget/2)
	text += within(events, budget*3/4-len(text), "observe kind=console or kind=network has the rest")
	changes := t.changes(ctx, budget-len(text))
	switch {
	case !acted || events+changes != "":
	case effect:
		changes = "no change in the tree\n"
	default:
		changes = "nothing happened\n"
	}
	return text + changes
}

// maxTypedNews is how many texts may come and go during typing and still be a message. More are results, key by key.
const maxTypedNews = 2

// passing returns the texts that came and went with a step, but for content that was only drawn anew on the way.
func (t *Tab) passing(m *Move) []string {
	texts := slices.DeleteFunc(slices.Clone(m.Outcome.Fleeting), func(text string) bool {
		if t.sight.shown == nil {
			return false
		}
		var shown strings.Builder
		for _, n := range t.sight.shown.Nodes {
			if !n.Control && n.Role != "status" && n.Role != "alert" {
				shown.WriteString(cmp.Or(n.Text, n.Name))
			}
		}
		return strings.Contains(lettersOf(shown.String()), lettersOf(text))
	})
	if len(texts) > maxTypedNews && (m.Step.Verb == "fill" || m.Step.Verb == "type") {
		return nil
	}
	return texts
}

func lettersOf(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), "")
}

func stepLines(a account, budget int) string {
	var b strings.Builder
	for _, brief := range []bool{false, true} {
		b.Reset()
		for _, m := range a.moves {
			if !brief || !m.ok || m.Note != "" {
				fmt.Fprintf(&b, "%d %s\n", m.Number, m.line())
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

func (t *Tab) shortened(labels []string) []string {
	var short []string
	for _, label := range labels {
		short = append(short, textfmt.Clip(textfmt.Line(strings.ReplaceAll(t.Secrets.Text(label), t.App.Origin+"/", "/")), 200))
	}
	return short
}

// findingLines lists the findings that have been seen since they were last told.
func (t *Tab) findingLines() string { return t.findingsBefore(0) }

// findingsBefore is findingLines that gives the step of each that came before this one.
func (t *Tab) findingsBefore(step int) string {
	var lines []string
	for _, f := range t.Ledger.News() {
		line := fmt.Sprintf("%s %s: %s", f.Severity, f.Rule, textfmt.Clip(textfmt.Line(f.What()), 400))
		if place, _, _ := strings.Cut(f.Evidence, "\n"); f.Source != nil {
			line += " @ " + f.Source.String()
		} else if f.Kind == "console" {
			line += " " + place
		}
		if f.Count > 1 {
			line += fmt.Sprintf(" (×%d)", f.Count)
		}
		if f.Count <= 1 && f.Step < step {
			line += fmt.Sprintf(" (of step %d)", f.Step)
		}
		line += " [" + f.ID + "]"
		lines = append(lines, line)
	}
	return listed("finding: ", lines, "; get_findings has them all")
}

// trafficLines lists the requests since a moment, failures first, with repeats counted.
func (t *Tab) trafficLines(since logbook.Mark) string {
	requests, messages := t.Book.Since(since)
	var failed, others []string
	counts := map[string]int{}
	for _, x := range requests {
		line := logbook.Line(x, t.App.Origin)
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
func (t *Tab) changes(ctx context.Context, budget int) string {
	page, err := t.Read(ctx)
	if err != nil {
		return "the page cannot be read now: " + textfmt.Clip(textfmt.Line(t.Secrets.Text(err.Error())), 300) + "\n"
	}
	if page.Dialog != nil {
		return t.dialogNotice(*page.Dialog)
	}
	before := t.sight.shown
	t.sight.shown = page
	if before == nil || before.Document != page.Document || urls.Route(before.URL) != urls.Route(page.URL) {
		heading := t.heading(page)
		if before != nil && before.Document == page.Document {
			page = tree.WithoutKept(before, page)
		}
		return heading + tree.Style{}.Render(page, budget-len(heading))
	}
	const label = "changes:\n"
	if diff := tree.Diff(before, page, budget-len(label)); diff != "" {
		return label + diff
	}
	return ""
}
