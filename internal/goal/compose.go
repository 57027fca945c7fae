package goal

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

//go:embed prompt.txt
var prompt string

//go:embed tools.json
var tools []byte

const (
	// compactAt is how far the conversation may grow past its start before it is replaced, in one go, by a digest.
	// Trimming a little on each turn would defeat the endpoint's cache.
	compactAt   = 40 << 10
	digestSteps = 60
)

// inProse is how to answer for a model that does not call tools.
const inProse = "Write the next steps, one a line and nothing else; or end with `report passed` or `report failed` and why."

// toolsFor returns the tools' schemas. The last turn has only report, which is the last of them.
func toolsFor(t turn) json.RawMessage {
	if t.Plain {
		return nil
	}
	if t.Unstated && t.Last == nil {
		return bytes.Replace(tools, []byte(`"required": ["steps"]`), []byte(`"required": ["outcomes", "steps"]`), 1)
	}
	if t.Last == nil {
		return tools
	}
	var all []json.RawMessage
	_ = json.Unmarshal(tools, &all)
	only, _ := json.Marshal(all[len(all)-1:])
	return only
}

// compose sets the turn's input.
func (t *turn) compose(d *Driver, past []turn) {
	outcomes := outcomesOf(d.Header.Goal, past)
	t.Unstated = d.Spec.Criteria == "" && len(outcomes) == 0
	var notes []string
	for i, message := range t.Messages {
		t.Messages[i] = d.Secrets.Known(message)
		d.Log("message: %s", message)
		notes = append(notes, "New message from the developer, which takes priority: "+t.Messages[i])
	}
	switch {
	case t.Plain:
		notes = append(notes, t.plainNotes(past)...)
	case t.Last != nil:
		notes = append(notes, "This is your last turn. Call report now, with what you have found.")
	case len(past) > 0 && len(past[len(past)-1].Calls) == 0:
		notes = append(notes, "Answer with a tool call: act to go on, or report to finish. If you have no tools: "+inProse)
	case stuckness(past) >= stuck:
		notes = append(notes, "You are making no progress. Do something different, or call report.")
	}
	var results []string
	if len(past) > 0 {
		for _, c := range past[len(past)-1].Calls {
			if c.ID == "" {
				results = append(results, c.Result)
			} else {
				t.Input = append(t.Input, model.Result(c.ID, c.Result))
			}
		}
	}
	if results != nil && !t.Plain {
		results = append(results, inProse)
	}
	if results != nil {
		t.Input = []model.Message{model.Text("user", strings.TrimSpace(strings.Join(results, "\n")))}
	}
	if len(past) == 0 || t.Plain != past[len(past)-1].Plain || grown(append(past, *t)) > compactAt {
		brief := briefing
		if t.Plain {
			brief = plainBriefing
		}
		t.Task = task(d, outcomes)
		t.Fresh, t.Input = true, []model.Message{model.Text("user", brief(d, past))}
	}
	if len(notes) == 0 {
		return
	}
	// Some providers refuse a user's message straight after a tool's.
	if n := len(t.Input); n > 0 {
		t.Input[n-1]["content"] = fmt.Sprintf("%s\n\n%s", t.Input[n-1]["content"], strings.Join(notes, "\n"))
	} else {
		t.Input = []model.Message{model.Text("user", strings.Join(notes, "\n"))}
	}
}

func grown(turns []turn) int {
	data, _ := json.Marshal(conversation(turns)[2:])
	return len(data)
}

// task is the goal, and its criteria or else the outcomes that the driver has stated.
func task(d *Driver, outcomes []string) string {
	text, heading := "Goal: "+d.Header.Goal+"\n", "\nThe outcomes that you have stated:\n"
	if len(d.Header.Criteria) > 0 {
		outcomes, heading = d.Header.Criteria, "\nCriteria, which are its outcomes:\n"
	}
	for i, outcome := range outcomes {
		if _, err := steps.ParseCond(outcome); err == nil && len(d.Header.Criteria) > 0 {
			outcome += " (checked for you when you report)"
		}
		text, heading = text+heading+fmt.Sprintf("%d. %s\n", i+1, outcome), ""
	}
	return text
}

// briefing is what has been done about the task, and the page.
func briefing(d *Driver, past []turn) string {
	return strings.TrimSpace(background(d, past) + "\n" + d.Observe(d.author, run.Observe{}).Text)
}

// background is what is known of the app, and what has been done so far.
func background(d *Driver, past []turn) string {
	var b strings.Builder
	if notes := d.Secrets.Known(d.Settings.Notes); notes != "" {
		fmt.Fprintf(&b, "\nKnown about this app, and so not bugs:\n%s\n", notes)
	}
	if len(d.Header.Surroundings) > 0 {
		fmt.Fprintf(&b, "\nThe browser is already set up by: %s.\n", strings.Join(d.Header.Surroundings, "; "))
	}
	if d.Spec.As != "" {
		fmt.Fprintf(&b, "\nYou are already signed in as %s.\n", d.Spec.As)
	}
	if names := d.Settings.Secrets.Names(); len(names) > 0 {
		fmt.Fprintf(&b, "\nTo type a secret, write its name in fill: \"{{%s}}\"\n", strings.Join(names, `}}", "{{`))
	}
	if slices.ContainsFunc(past, func(t turn) bool { return len(t.Calls)+len(t.Messages) > 0 }) {
		digest(&b, d, past)
	}
	return b.String()
}

func digest(b *strings.Builder, d *Driver, past []turn) {
	for _, t := range past {
		for _, message := range t.Messages {
			fmt.Fprintf(b, "\nThe developer has since added: %s\n", message)
		}
	}
	record, err := journal.Read(d.Folder)
	if err != nil {
		return
	}
	b.WriteString("\nYour latest steps:\n")
	for _, step := range record.Steps[max(min(1, len(record.Steps)), len(record.Steps)-digestSteps):] {
		switch {
		case step.OK:
			fmt.Fprintf(b, "%d ok: %s\n", step.Number, textfmt.Clip(step.Step.Step, 120))
		case !step.Skipped:
			fmt.Fprintf(b, "%d FAILED: %s: %s\n", step.Number, textfmt.Clip(step.Step.Step, 120), textfmt.Clip(step.Note, 120))
		}
	}
	for _, f := range record.Findings[:min(10, len(record.Findings))] {
		fmt.Fprintf(b, "finding: %s %s: %s\n", f.Severity, f.Rule, textfmt.Clip(f.What(), 160))
	}
	for _, c := range past[len(past)-1].Calls {
		fmt.Fprintf(b, "\nYour last call, %s, answered:\n%s\n", c.Name, textfmt.Clip(c.Result, 1500))
	}
}
