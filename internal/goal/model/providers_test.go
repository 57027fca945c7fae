package model_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/goal/model"
)

var (
	hi    = []model.Message{model.Text("user", "hi")}
	tools = json.RawMessage(`[{"type":"function","function":{"name":"act","parameters":{"type":"object"}}}]`)
)

// reach returns a client of the stand-in that has only a key: a new one, so that no catalogue is remembered for it.
func reach(t *testing.T, p *Provider) *model.Client {
	p.Intercept(t)
	setting := strings.ToUpper(p.Name) + "_API_KEY="
	if !slices.Contains(model.KeyVariables(), strings.TrimSuffix(setting, "=")) {
		setting = "OPENAI_BASE_URL=http://localhost/"
	}
	client, err := clientOf(t, setting+rand.Text())
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// outcome is an answer's text and notes, or the error.
func outcome(answer *model.Answer, err error) string {
	if err != nil {
		return err.Error()
	}
	return strings.Join(append([]string{answer.Text}, answer.Usage.Notes...), " | ")
}

func TestAKeyGoesOnlyToItsProvider(t *testing.T) {
	const others = " ANTHROPIC_API_KEY=key-a GEMINI_API_KEY=key-g OPENAI_ORG_ID=org-1 OPENAI_ADMIN_KEY=key-admin OPENAI_CUSTOM_HEADERS=X-Gate:key-x"
	for settings, want := range map[string]string{
		"OPENAI_API_KEY=key-o" + others:                          "api.openai.com key-o key-x org-1",
		"OPENAI_API_KEY=key-o OPENROUTER_API_KEY=key-r" + others: "openrouter.ai key-r",
		"OPENAI_API_KEY=" + others:                               "api.anthropic.com key-a",
		"GEMINI_API_KEY=key-g":                                   "generativelanguage.googleapis.com key-g",
		"OPENAI_API_KEY=sk-or-key-r":                             "openrouter.ai key-r",
		"OPENAI_API_KEY=sk-ant-key-a":                            "api.anthropic.com key-a",
		"OPENAI_API_KEY=AIza-key-g":                              "generativelanguage.googleapis.com key-g",
		"OPENAI_BASE_URL=https://api.anthropic.com/v1 OPENAI_API_KEY=key-o" + others: "api.anthropic.com key-a",
		"OPENAI_BASE_URL=http://api.anthropic.com/v1 ANTHROPIC_API_KEY=key-a":        "api.anthropic.com",
		"OPENAI_BASE_URL=http://localhost:8080/v1 OPENROUTER_API_KEY=key-r" + others: "localhost:8080 key-x org-1",
	} {
		t.Run(settings, func(t *testing.T) {
			p := &Provider{}
			p.Intercept(t)
			client, _ := clientOf(t, strings.Fields(settings)...)
			_, _ = client.Chat(t.Context(), model.Request{Messages: hi})
			for _, sent := range p.Sent() {
				got := sent.Host
				for _, secret := range strings.Fields("key-o key-r key-a] key-g key-admin key-x org-1") {
					if strings.Contains(fmt.Sprint(sent.Header), secret) {
						got += " " + strings.TrimSuffix(secret, "]")
					}
				}
				if got != want {
					t.Errorf("%s went to %s", sent.To, got)
				}
			}
			Match(t, p.Trail(), "^models, completions")
		})
	}
	if _, err := clientOf(t); err == nil {
		t.Error("an endpoint was made up")
	}
	if _, _ = clientOf(t, strings.Fields(others)...); !slices.Contains(model.Keys(), "key-a") || !slices.Contains(model.Keys(), "key-g") {
		t.Errorf("the secrets are %q", model.Keys())
	}
}

func TestARedirectDoesNotLeaveTheHost(t *testing.T) {
	p := &Provider{Name: "anthropic", Has: []string{"m"}, Answers: []Answer{Fault(307, "moved", "Location", "http://localhost/v1/chat/completions")}}
	if _, err := reach(t, p).Chat(t.Context(), model.Request{Model: "m"}); err == nil || slices.ContainsFunc(p.Sent(), func(s Sent) bool { return s.Host == "localhost" }) {
		t.Errorf("it sent %+v, and got %v", p.Sent(), err)
	}
}

func TestTheModelIsChosenFromTheCatalogue(t *testing.T) {
	const retired = "qwen/qwen3-vl-32b-instruct"
	for name, c := range map[string]struct {
		provider, has, listed string
		role, named           string
		trail, says           string
	}{
		"OpenAI":     {provider: "openai", has: "whisper-1 gpt-5.4-mini gpt-5.6-luna", trail: "models, completions gpt-5.6-luna", says: "The driver model was gpt-5.6-luna, by default"},
		"OpenRouter": {provider: "openrouter", has: "deepseek/deepseek-v4-flash anthropic/claude-haiku-5.5", role: "vision", trail: "models, completions anthropic/claude-haiku-5.5", says: "The vision model was anthropic/"},
		"Anthropic":  {provider: "anthropic", has: "other claude-sonnet-5-5", trail: "models, completions claude-sonnet-5-5", says: "was claude-sonnet-5-5"},
		"Gemini":     {provider: "gemini", has: "other gemini-flash-latest", trail: "models, completions gemini-flash-latest", says: "was gemini-flash-latest"},

		"listed, and gone from Anthropic": {provider: "anthropic", has: "claude-sonnet-5-5", listed: "claude-haiku-5-5", trail: "models, completions claude-haiku-5-5, completions claude-sonnet-5-5", says: "was claude-sonnet-5-5"},
		"listed, and gone from Gemini":    {provider: "gemini", has: "gemini-3.7-flash", listed: "gemini-3.8-flash", trail: "models, completions gemini-3.8-flash, completions gemini-3.7-flash", says: "was gemini-3.7-flash"},

		"a server with one model": {provider: "vllm", has: "mine", trail: "models, completions mine", says: "was mine"},
		"a server with several":   {provider: "vllm", has: "mine yours", trail: "models, completions .*", says: "none of the default models.*models.driver in the config to one of: mine, yours"},
		"a gateway":               {provider: "vllm", has: "mine gemini-3.8-flash", trail: "models, completions gemini-3.8-flash", says: "was gemini"},
		"no catalogue":            {has: "deepseek/deepseek-v4-flash", trail: "models, completions deepseek/deepseek-v4-flash", says: "was deepseek"},

		"named":             {provider: "openai", has: "mine gpt-6-luna", named: "mine", trail: "completions mine", says: "^fine$"},
		"named, and absent": {provider: "openai", has: "gpt-6-luna", named: "mine", trail: "completions mine", says: `does not know the model "mine"`},
		"pinned by init":    {provider: "openrouter", has: retired, role: "vision", named: retired, trail: "completions " + retired, says: "^fine$"},
		"pinned, and retired": {provider: "openrouter", has: "x google/gemini-3.8-flash", role: "vision", named: retired,
			trail: "completions " + retired + ", models, completions google/gemini-3.8-flash", says: "^fine.*does not have qwen.*was google/gemini-3.8-flash; remove models.vision"},
	} {
		t.Run(name, func(t *testing.T) {
			p := &Provider{Name: c.provider, Has: strings.Fields(c.has), Retired: strings.Fields(c.listed), Answers: []Answer{Say("fine")}}
			client, request := reach(t, p), model.Request{Role: cmp.Or(c.role, "driver"), Model: c.named, Messages: hi}
			Match(t, outcome(client.Chat(t.Context(), request)), c.says)
			Match(t, p.Trail(), "^"+c.trail+"$")
			if _, _ = client.Chat(t.Context(), request); c.provider != "" && strings.Count(p.Trail(), "models") > 1 {
				t.Errorf("the catalogue was read twice: %s", p.Trail())
			}
		})
	}
}

func TestLimitsAreWaitedOutOnlyIfTheyPass(t *testing.T) {
	fine := Say("fine")
	for name, c := range map[string]struct {
		answers  []Answer
		fallback string
		within   time.Duration
		took     time.Duration
		says     string
	}{
		"Gemini's minute":      {answers: []Answer{GeminiQuota("Minute", "41s"), fine}, took: 41 * time.Second, says: "^fine$"},
		"Gemini's day":         {answers: []Answer{GeminiQuota("Day", "41s"), fine}, says: "day's quota.*used up.*429: You exceeded"},
		"a delay in words":     {answers: []Answer{Fault(429, "You exceeded your current quota. Please retry in 34.5s."), fine}, took: 34500 * time.Millisecond, says: "^fine$"},
		"OpenAI's minute":      {answers: []Answer{Fault(429, "Rate limit reached for m. Please try again in 1m2s."), fine}, took: 62 * time.Second, says: "^fine$"},
		"OpenAI's account":     {answers: []Answer{Raw(429, `{"error":{"message":"Pay.","code":"insufficient_quota"}}`), fine}, says: "credit.*used up"},
		"Anthropic's minute":   {answers: []Answer{Fault(429, "rate limit", "Retry-After", "55"), fine}, took: 55 * time.Second, says: "^fine$"},
		"Anthropic's account":  {answers: []Answer{Fault(400, "Your credit balance is too low"), fine}, says: "balance is too low"},
		"Anthropic's overload": {answers: []Answer{Fault(529, "Overloaded")}, took: 63750 * time.Millisecond, says: "529: Overloaded"},
		"OpenRouter's account": {answers: []Answer{Fault(402, "Insufficient credits"), fine}, says: "credit.*used up"},
		"a broken server":      {answers: []Answer{Fault(500, "oops")}, took: 3750 * time.Millisecond, says: "500: oops"},
		"llama.cpp's flag":     {answers: []Answer{Fault(500, "tools param requires --jinja flag")}, says: "cannot give the model.*tools"},
		"too long a wait":      {answers: []Answer{Fault(429, "later", "Retry-After", "3600"), fine}, says: "asks for a wait of 1h"},
		"a caller in a hurry":  {answers: []Answer{GeminiQuota("Minute", "41s"), fine}, within: 20 * time.Second, says: "asks for a wait of 41s"},
		"a fallback":           {answers: []Answer{GeminiQuota("Minute", "41s"), fine}, fallback: "other", says: `^fine \| The model m did not answer \(status 429\), so other took its place`},
	} {
		t.Run(name, func(t *testing.T) {
			client := reach(t, &Provider{Has: []string{"m", "other"}, Answers: c.answers})
			// The clock is a simulated one, so the waits are exact and take no time.
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), cmp.Or(c.within, time.Hour))
				defer cancel()
				began := time.Now()
				if Match(t, outcome(client.Chat(ctx, model.Request{Model: "m", Fallback: c.fallback, Messages: hi})), c.says); time.Since(began) != c.took {
					t.Errorf("it waited for %s", time.Since(began))
				}
			})
		})
	}
}

func TestAModelThatNeedsTheResponsesAPIGetsIt(t *testing.T) {
	const done = `{"type":"message","id":"msg_1","role":"assistant","content":[{"type":"output_text","text":"done"}]}`
	p := &Provider{Name: "openai", Has: []string{"m", "other"}, Answers: []Answer{
		Output(Function("act", `{"steps":"back"}`), Function("act", `{"steps": `)), Output(), Output(done), Say("fine"),
	}}
	client := reach(t, p)
	request := model.Request{Model: "m", Tools: tools, Messages: []model.Message{model.Text("system", "rules"), model.Picture("what?", []byte("GIF89a"))}}
	var said string
	for range 3 {
		answer, err := client.Chat(t.Context(), request)
		if err != nil || answer.Usage.InputTokens != 100 {
			t.Fatalf("got %+v, %v", answer, err)
		}
		// The driver keeps its conversation as JSON.
		var stored model.Message
		data, _ := json.Marshal(answer.Message)
		_ = json.Unmarshal(data, &stored)
		said, request.Messages = outcome(answer, nil), append(request.Messages, stored)
		for _, call := range answer.Calls {
			request.Messages = append(request.Messages, model.Result(call.ID, "ok"))
		}
	}
	Match(t, said, `^done \| The model m was asked through the Responses API`)
	request.Model, request.Tools = "other", nil
	Match(t, outcome(client.Chat(t.Context(), request)), "^fine$")
	Match(t, p.Trail(), "^completions m, responses m, responses m, responses m, completions other$")
	Match(t, p.Sent()[2].Body, "sealed thoughts", `"arguments":"{}","call_id":"\w{9}"`, `"image_url":"data:image/gif[^}]*"type":"input_image"`, `"strict":false`)
	Match(t, p.Sent()[4].Body, "!sealed thoughts", `"tool_calls"`, `"content":"done"`)
}

func TestAGatewayWithoutTheResponsesAPI(t *testing.T) {
	p := &Provider{Name: "openai", Has: []string{"m"}, Answers: []Answer{Raw(404, "Not Found"), Say("fine")}}
	Match(t, outcome(reach(t, p).Chat(t.Context(), model.Request{Model: "m", Tools: tools, Messages: hi})), `^fine \| .*m was asked with its reasoning off`)
}

func TestVLLMsRefusalOfToolsIsKnown(t *testing.T) {
	client := reach(t, &Provider{Name: "vllm", Has: []string{"m"}})
	for named, refuses := range map[[2]string]bool{{"m", ""}: true, {"gone", "m"}: true, {"gone", ""}: false} {
		if _, err := client.Chat(t.Context(), model.Request{Model: named[0], Fallback: named[1], Tools: tools, Messages: hi}); model.RefusesTools(err) != refuses {
			t.Errorf("%q: %v", named, err)
		}
	}
}
