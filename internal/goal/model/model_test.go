package model_test

import (
	"context"
	"net/http"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/goal/model"
)

func clientOf(t *testing.T, base, general, router string) (*model.Client, error) {
	t.Setenv("OPENAI_BASE_URL", base)
	t.Setenv("OPENAI_API_KEY", general)
	t.Setenv("OPENROUTER_API_KEY", router)
	return model.FromEnv()
}

func TestAKeyGoesOnlyToItsProvider(t *testing.T) {
	for _, c := range [][5]string{
		{"", "sk-1", "", "api.openai.com", "OPENAI_API_KEY"},
		{"", "sk-or-1", "", "openrouter.ai", "OPENAI_API_KEY"},
		{"", "sk-1", "sk-or-1", "openrouter.ai", "OPENROUTER_API_KEY"},
		{"http://localhost:8080/v1", "", "sk-or-1", "localhost:8080", ""},
	} {
		if got, err := clientOf(t, c[0], c[1], c[2]); err != nil || got.Host() != c[3] || got.KeyVariable != c[4] {
			t.Errorf("%q: got %+v, %v", c, got, err)
		}
	}
	if _, err := clientOf(t, "", "", ""); err == nil {
		t.Error("an endpoint was made up")
	}
}

func TestFailures(t *testing.T) {
	fine := fixture.Say("fine")
	for name, c := range map[string]struct {
		answers  []fixture.Answer
		fallback string
		requests int
		says     string
	}{
		"busy, then down":       {[]fixture.Answer{fixture.Raw(429, "slow down"), fixture.Raw(502, "<html>"), fine}, "", 3, "^fine$"},
		"an error in a 200":     {[]fixture.Answer{fixture.Raw(200, `{"error":{"code":502,"message":"x"},"usage":null}`), fine}, "", 2, "^fine$"},
		"an error on a choice":  {[]fixture.Answer{fixture.Raw(200, `{"choices":[{"error":{"code":400,"message":"Provider","metadata":{"raw":"too long"}}}]}`)}, "", 1, "400: Provider: too long"},
		"no choices":            {[]fixture.Answer{fixture.Raw(200, `{"choices":[]}`), fine}, "", 2, "^fine$"},
		"a bad key":             {[]fixture.Answer{fixture.Raw(401, `{"error":{"message":"sk-secret is wrong"}}`)}, "other", 1, "refused the key.*<redacted> is wrong.*OPENAI_API_KEY"},
		"a bad model":           {[]fixture.Answer{fixture.Raw(400, `{"error":{"message":"m is not a valid model ID"}}`)}, "", 1, "does not know the model.*set models.driver"},
		"no tools":              {[]fixture.Answer{fixture.Raw(404, `{"error":{"message":"No endpoints found that support tool use"}}`)}, "", 1, "cannot give the model.*tools"},
		"no credit":             {[]fixture.Answer{fixture.Raw(429, `{"error":{"message":"You exceeded your current quota"}}`)}, "", 1, "quota"},
		"the fallback steps in": {[]fixture.Answer{fixture.Raw(500, ""), fixture.Raw(500, ""), fine}, "other", 3, "^fine$"},
	} {
		t.Run(name, func(t *testing.T) {
			endpoint := fixture.NewModel(t, c.answers...)
			client, _ := clientOf(t, endpoint.URL, "sk-secret", "")
			answer, err := client.Chat(context.Background(), model.Request{Role: "driver", Model: "m", Fallback: c.fallback, Messages: []model.Message{model.Text("user", "hi")}})
			if err != nil {
				answer = &model.Answer{Text: err.Error()}
			} else if c.fallback != "" && answer.Model != c.fallback {
				t.Errorf("%s answered", answer.Model)
			}
			if fixture.Match(t, answer.Text, c.says); len(endpoint.Requests()) != c.requests {
				t.Errorf("it sent %d requests", len(endpoint.Requests()))
			}
		})
	}
}

func TestAMessageGoesBackWholeAndMended(t *testing.T) {
	endpoint := fixture.NewModel(t, fixture.Message(`{"content":null,"reasoning_content":"hm","reasoning_details":[{"a":1}],"tool_calls":[
		{"id":"","function":{"name":"act","arguments":{"steps":"back"}},"extra_content":{"google":"sig"}},
		{"id":"x","function":{"name":"act","arguments":"{\"steps\": "}},{"id":"x","function":{"name":"observe"}}]}`))
	client, _ := clientOf(t, endpoint.URL, "", "")
	request := model.Request{Model: "m", Messages: []model.Message{model.Text("user", "hi")}}
	for range 3 {
		answer, err := client.Chat(context.Background(), request)
		if err != nil || len(answer.Calls) != 3 || answer.Calls[0].Arguments != `{"steps":"back"}` || answer.Calls[1].Arguments != `{"steps": ` {
			t.Fatalf("got %+v, %v", answer, err)
		}
		request.Messages = append(request.Messages, answer.Message)
		for _, call := range answer.Calls {
			request.Messages = append(request.Messages, model.Result(call.ID, "ok"))
		}
	}
	fixture.Match(t, endpoint.Requests()[1], `"reasoning_content":"hm"`, `"reasoning_details":\[{"a":1}\]`, `"extra_content":{"google":"sig"},"function":.*?"id":"\w{9}"`)
}

func TestCallsShareAConnection(t *testing.T) {
	from := make(chan string, 2)
	endpoint := fixture.NewModel(t, func(w http.ResponseWriter, r *http.Request) {
		from <- r.RemoteAddr
		fixture.Say("fine")(w, r)
	})
	for range cap(from) {
		client, _ := clientOf(t, endpoint.URL, "", "")
		if _, err := client.Chat(t.Context(), model.Request{}); err != nil {
			t.Fatal(err)
		}
	}
	if first, second := <-from, <-from; first != second {
		t.Errorf("the calls came from %s and %s", first, second)
	}
}
