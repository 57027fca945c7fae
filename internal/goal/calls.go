package goal

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/internal/goal/model"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	maxCalls    = 6
	maxReported = 20
)

// decide turns the model's tool calls into calls of the session. One that is malformed gets its error as its result.
func (t *turn) decide(d *Driver, asked run.Turn, made []model.Call) {
	t.Decision.Ending = t.Last
	for i, m := range made {
		d.Log("turn %d: %s %s", asked.Number, m.Name, logged(m))
		c, err := translate(m, d.Header.Criteria)
		switch {
		case err != nil:
		case i >= maxCalls:
			err = fmt.Errorf("not run: at most %d calls in one turn", maxCalls)
		case t.Last != nil && c.claim == nil:
			err = errors.New("not run: the last turn is for the report")
		case slices.ContainsFunc(t.Calls, func(c call) bool { return c.Op == "" }):
			err = errors.New(afterFailure)
		}
		if err != nil {
			t.Calls = append(t.Calls, call{Call: m, Result: "error: " + err.Error()})
			continue
		}
		if c.claim != nil {
			c.claim.Plain, c.claim.Last = t.Plain, t.Last != nil
			c.Conclude, _ = json.Marshal(c.claim)
			// A report with something to say about the app stands, even on the last turn.
			if c.claim.Passed || len(c.claim.Bugs) > 0 {
				t.Decision.Ending = nil
			}
		}
		c.Session, c.By, c.Op = asked.Session, run.ByDriver, fmt.Sprintf("%03d-%d", asked.Number, i+1)
		t.Calls, t.Decision.Calls = append(t.Calls, call{Call: m, Op: c.Op, Outcomes: c.outcomes}), append(t.Decision.Calls, c.Call)
	}
}

// logged leaves steps out, since the session logs each once it knows whether it holds a password.
func logged(m model.Call) string {
	if m.Name == "act" {
		return ""
	}
	return m.Arguments
}

type translated struct {
	run.Call
	claim    *Claim
	outcomes []string
}

// arguments is a tool call's input, read as forgivingly as small models need.
type arguments map[string]any

func parseArguments(text string) (arguments, error) {
	var value any
	err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(text), "{}")), &value)
	if twice, ok := value.(string); ok {
		err = json.Unmarshal([]byte(twice), &value)
	}
	fields, ok := value.(map[string]any)
	if err != nil || !ok {
		return nil, errors.New(`the arguments are not a JSON object; inside a JSON string write \" for a quote and \n between steps`)
	}
	return fields, nil
}

// list returns a key's items, whether it holds a list, a list written as a string, or one item.
func (a arguments) list(key string) []any {
	var items []any
	switch value := a[key].(type) {
	case nil:
	case []any:
		items = value
	case string:
		if json.Unmarshal([]byte(value), &items) != nil {
			items = []any{value}
		}
	default:
		items = []any{value}
	}
	return items
}

func (a arguments) texts(key string) []string {
	var texts []string
	for _, item := range a.list(key) {
		text := fmt.Sprint(item)
		if fields, ok := item.(map[string]any); ok {
			encoded, _ := json.Marshal(fields)
			o := arguments(fields)
			text = cmp.Or(o.text("detail"), o.text("issue"), o.text("description"), o.text("step"), string(encoded))
		}
		if strings.TrimSpace(text) != "" && item != nil {
			texts = append(texts, text)
		}
	}
	return texts
}

func (a arguments) text(key string) string { return strings.Join(a.texts(key), "\n") }

func translate(m model.Call, criteria []string) (c translated, err error) {
	a, err := parseArguments(m.Arguments)
	if err != nil {
		return c, err
	}
	for _, outcome := range a.texts("outcomes") {
		c.outcomes = append(c.outcomes, textfmt.Clip(textfmt.Line(outcome), 300))
	}
	switch strings.ToLower(m.Name) {
	case "act":
		c.Act = &run.Act{Steps: textfmt.Head(a.text("steps"), 1<<16)}
	case "observe":
		c.Observe = &run.Observe{Kind: a.text("kind"), Query: a.text("query"), Filter: a.text("filter"), Cursor: a.text("cursor")}
	case "look":
		c.Look = &run.Look{Question: cmp.Or(a.text("question"), "What is on the screen, and does anything look broken?")}
	case "report":
		c.claim, err = claimOf(a, criteria)
	default:
		err = fmt.Errorf("there is no tool %q; the tools are act, observe, look and report, and a step such as click goes in act", textfmt.Clip(m.Name, 40))
	}
	return c, err
}

var (
	noBug  = regexp.MustCompile(`(?i)^\W*(none|n/a|null|nothing|no (\w+ )?(bugs?|issues?|errors?|faults?|problems?)( (were )?(found|seen|detected|observed))?)?\W*$`)
	number = regexp.MustCompile(`^\D{0,12}(\d+)\W*$`)
)

func claimOf(a arguments, criteria []string) (*Claim, error) {
	status := strings.ToLower(strings.TrimSpace(a.text("status")))
	if !slices.Contains([]string{"passed", "pass", "failed", "fail", "stuck"}, status) {
		return nil, errors.New(`status must be "passed", "failed" or "stuck"`)
	}
	faults := func(key string) []string {
		all := slices.DeleteFunc(a.texts(key), noBug.MatchString)
		return all[:min(len(all), maxReported)]
	}
	claim := &Claim{Passed: status[0] == 'p', Stuck: status == "stuck", Summary: a.text("summary"), Bugs: faults("bugs"), Visual: faults("visual"), Ties: map[int]int{}}
	numberOf := func(text string) int {
		if m := number.FindStringSubmatch(text); m != nil {
			n, _ := strconv.Atoi(m[1])
			return n
		}
		return -1
	}
	for _, item := range a.list("checks") {
		fields, _ := item.(map[string]any)
		criterion, step := cmp.Or(arguments(fields).text("outcome"), arguments(fields).text("criterion")), arguments(fields).text("step")
		which := 1 + slices.IndexFunc(criteria, func(c string) bool { return strings.EqualFold(c, strings.TrimSpace(criterion)) })
		if strings.EqualFold(step, "look") {
			step = "0"
		}
		if n := numberOf(step); n >= 0 {
			claim.Ties[cmp.Or(which, numberOf(criterion))] = n
		}
	}
	return claim, nil
}
