package goal

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/goal/model"
)

var sloppyCalls = [][3]string{
	{"act", `{"steps": ["back", "reload"]}`, `"steps":"back\\nreload"`},
	{"Act", `"{\"steps\": \"back\"}"`, `"steps":"back"`},
	{"act", `{"steps": "click "Go""}`, "not a JSON object"},
	{"observe", ``, `"observe":{}`},
	{"click", `{}`, "a step such as click goes in act"},
	{"report", `{}`, "status must be"},
	{"report", `{"status": "PASS", "bugs": "No bugs found.", "visual": "[]"}`, `{"passed":true,"summary":""}`},
	{"report", `{"status": "failed", "bugs": "No total is shown"}`, `"bugs":\["No total is shown"\]`},
	{"report", `{"status": "passed", "checks": [{"criterion": "#1", "step": "step 4"}, {"criterion": "it is red", "step": "look"}, {"criterion": 3}]}`, `"ties":{"1":4,"2":0}}`},
}

func outcome(name, arguments string) string {
	c, err := translate(model.Call{Name: name, Arguments: arguments}, []string{"It saves", "It is red"})
	if err != nil {
		return err.Error()
	}
	got, _ := json.Marshal([]any{c.Call, c.claim})
	return string(got)
}

func TestSloppyCallsAreUnderstoodOrExplained(t *testing.T) {
	for _, c := range sloppyCalls {
		fixture.Match(t, outcome(c[0], c[1]), c[2])
	}
}

func FuzzReport(f *testing.F) {
	for _, c := range sloppyCalls {
		f.Add(c[1])
	}
	f.Fuzz(func(t *testing.T, arguments string) {
		if strings.Contains(outcome("report", arguments), `{"passed":true`) && !strings.Contains(strings.ToLower(arguments), "pass") && !strings.Contains(arguments, `\`) {
			t.Errorf("%s was taken for a pass", arguments)
		}
	})
}

func TestCallsThatAreWrittenAsText(t *testing.T) {
	for text, want := range map[string]string{
		`<tool_call>[{"name": "act", "arguments": {"steps": "back"}}]</tool_call>`:                        `[{ act {"steps": "back"}}]`,
		"<think>click \"No\"</think>I will:\n1. `click \"Add\"`\n- act: expect text \"1\"\nreport passed": `[{ act {"steps":"click \"Add\"\nexpect text \"1\""}}]`,
		"1. Click on the \"Add\" button to add it.\nfill Name\nclick \"Save\"":                            `[{ act {"steps":"Click \"Add\"\nfill Name\nclick \"Save\""}}]`,
		`expect listitem "Mug"`:                              `[{ act {"steps":"expect listitem \"Mug\" visible"}}]`,
		"**Report: failed** - the total is 16":               `[{ report {"status":"failed","summary":"the total is 16"}}]`,
		"The test passed, so click on the button. {not json": `[]`,
	} {
		if got := fmt.Sprint(written(text)); got != want {
			t.Errorf("%q gives %s", text, got)
		}
	}
}
