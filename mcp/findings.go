package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	mostWait = 120 * time.Second
	// listCap is how much of each list a whole read returns.
	listCap = 20
)

var findingFields = append(names("id rule severity by url"), number("count", ""), texts("repro", ""), sourceField)

var findingsTool = tool{
	name:        "get_findings",
	description: "Read a run's status, verdict, findings and evidence. Lists are capped at 20, worst first, unless named in fields.",
	input: fields{
		sessionID, number("wait", "Milliseconds to wait for the verdict; call again while it is running"), texts("fields", "Only these, whole, such as bugs or steps"),
	},
	teamInput: fields{boolean("whole", "All of findings.json, uncapped, for a program")},
	output: append(names("session_id status reason summary evidence report flow"),
		objects("steps", text("step", ""), boolean("ok", ""), text("note", "")),
		objects("bugs", slices.Concat(findingFields, names("kind detail evidence"))...),
		objects("visual", slices.Concat(findingFields, names("issue where screenshot"))...),
	),
	annotations: readsOnly,
	call:        getFindings,
}

func getFindings(ctx context.Context, c *call) (*sdk.CallToolResult, error) {
	wanted, _ := c.arguments["fields"].([]string)
	known := documentFields()
	if i := slices.IndexFunc(wanted, func(name string) bool { return !slices.Contains(known, name) }); i >= 0 {
		return nil, fmt.Errorf("there is no field %s; the fields are: %s", textfmt.Quote(textfmt.Clip(wanted[i], 40)), strings.Join(known, ", "))
	}
	wait := min(time.Duration(c.number("wait"))*time.Millisecond, mostWait)
	doc, err := c.project.Findings(ctx, c.text("session_id"), min(wait, c.limit.wait()), c.progress(ctx))
	if err != nil {
		return nil, err
	}
	if c.flag("whole") {
		return structured(doc)
	}
	links := evidenceLinks(doc)
	doc.Bugs, doc.Visual = forReading(doc.Bugs), forReading(doc.Visual)
	truncated := map[string]any{}
	if len(wanted) == 0 {
		briefReview(doc, truncated)
		doc.Bugs, doc.Visual = capped(doc.Bugs, "bugs", truncated), capped(doc.Visual, "visual", truncated)
		doc.Steps, doc.Served, doc.Sealed = tellingSteps(doc.Steps, truncated), nil, nil
		if doc.Second != nil {
			doc.Second.Served = nil
		}
		doc.Excused, doc.Unlisted = capped(doc.Excused, "excused", truncated), capped(doc.Unlisted, "unlisted", truncated)
		if doc.Coverage != nil {
			doc.Coverage.Map = nil // It is for the report, and for a caller who asks for coverage by name.
		}
		if doc.Coverage != nil && doc.Coverage.Writes != nil {
			w := doc.Coverage.Writes
			w.Sent, w.Held = capped(w.Sent, "coverage.writes.sent", truncated), capped(w.Held, "coverage.writes.held", truncated)
			w.OnLoad = capped(w.OnLoad, "coverage.writes.on_load", truncated)
		}
	}
	var result map[string]json.RawMessage
	if err := json.Unmarshal(doc.JSON(), &result); err != nil {
		return nil, err
	}
	if len(wanted) == 0 && doc.Diff != nil {
		result["diff"] = briefDiff(doc.Diff)
	}
	if len(truncated) > 0 {
		result["truncated"], _ = json.Marshal(truncated)
	}
	maps.DeleteFunc(result, func(name string, _ json.RawMessage) bool {
		return len(wanted) > 0 && name != "session_id" && name != "status" && !slices.Contains(wanted, name)
	})
	if doc.Status == finding.Running && wait > c.limit.wait() {
		result["next"], _ = json.Marshal("The run is still going, and one call cannot wait longer. Call get_findings with wait again.")
	}
	return structured(result, links...)
}

func documentFields() []string {
	var all []string
	for f := range reflect.TypeFor[finding.Document]().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		all = append(all, name)
	}
	return all
}

func capped[T any](list []T, name string, truncated map[string]any) []T {
	return cappedAt(listCap, list, name, truncated)
}

func cappedAt[T any](most int, list []T, name string, truncated map[string]any) []T {
	if len(list) > most {
		truncated[name] = map[string]int{"returned": most, "total": len(list)}
	}
	return list[:min(len(list), most)]
}

// tellingSteps picks the steps that a capped list should have: those that failed, then the latest that ran.
func tellingSteps(steps []finding.Step, truncated map[string]any) []finding.Step {
	capped(steps, "steps", truncated)
	rank := func(i int) int {
		switch {
		case steps[i].Skipped:
			return -i
		case steps[i].OK:
			return 1 + i
		}
		return 1 + len(steps) + i
	}
	order := make([]int, len(steps))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return rank(b) - rank(a) })
	picked := []finding.Step{}
	for _, i := range slices.Sorted(slices.Values(order[:min(len(order), listCap)])) {
		picked = append(picked, steps[i])
	}
	return picked
}

// progress tells a client that asked for it how the run stands.
func (c *call) progress(ctx context.Context) func(*finding.Document) {
	token, count := c.request.Params.GetProgressToken(), 0.0
	if token == nil {
		return nil
	}
	return func(doc *finding.Document) {
		count++
		_ = c.request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{
			ProgressToken: token, Progress: count,
			Message: cmp.Or(doc.Summary, tally(doc)),
		})
	}
}

func tally(doc *finding.Document) string {
	return textfmt.Count(len(doc.Steps), "step") + ", " + textfmt.Count(len(doc.Bugs)+len(doc.Visual), "finding")
}
