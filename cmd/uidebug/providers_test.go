package main

import (
	"slices"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
)

func TestTheResultSaysHowTheModelWasAsked(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		provider      *Provider
		settings      string
		trail, saying string
	}{
		"Responses": {
			provider: &Provider{Name: "openai", Has: []string{"gpt-6-luna", "other"}, Answers: []Answer{
				Output(Function("act", `{"steps":"click \"Save\""}`)), Output(Function("report", `{"status":"passed","summary":"Saved."}`)),
			}},
			trail:  "^models, completions gpt-6-luna, responses gpt-6-luna, responses gpt-6-luna$",
			saying: `The driver model was gpt-6-luna, by default\. The model gpt-6-luna was asked through the Responses API, which it needs\. Outcomes:`,
		},
		"plain, on the fallback": {
			provider: &Provider{Name: "vllm", Has: []string{"spare"}, Answers: []Answer{Say(`click "Save"`), Say("report passed")}},
			settings: `{"models": {"driver": "gone", "fallback": "spare"}}`,
			trail:    "^completions gone, completions spare, completions gone, completions spare, completions spare$",
			saying:   `plain mode, as the endpoint refused.*gone did not answer \(status 404\), so spare took its place`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			site, s := NewSite(t, map[string]string{"": form}), Serve(t, Project(t, c.settings), "OPENAI_BASE_URL="+c.provider.Serve(t))
			s.Call("start_debug", Args{"url": site.URL, "goal": "Save", "criteria": `text "RESULT saved"`})
			if usage := s.Verdict("", c.saying).Usage; len(usage.Notes) != 2 || !slices.Equal(usage.Models, c.provider.Has[:1]) {
				t.Errorf("the usage is %+v", usage)
			}
			Match(t, c.provider.Trail(), c.trail)
		})
	}
}
