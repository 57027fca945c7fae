package model_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/goal/model"
)

// clientOf returns the endpoint of an environment that has only these settings, each NAME=value.
func clientOf(t *testing.T, settings ...string) (*model.Client, error) {
	for _, name := range append(model.KeyVariables(), "OPENAI_BASE_URL") {
		t.Setenv(name, "")
	}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	return model.FromEnv()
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
			client, _ := clientOf(t, "OPENAI_BASE_URL="+endpoint.URL, "OPENAI_API_KEY=sk-secret")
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
	client, _ := clientOf(t, "OPENAI_BASE_URL="+endpoint.URL)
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
		client, _ := clientOf(t, "OPENAI_BASE_URL="+endpoint.URL)
		if _, err := client.Chat(t.Context(), model.Request{Model: "m"}); err != nil {
			t.Fatal(err)
		}
	}
	if first, second := <-from, <-from; first != second {
		t.Errorf("the calls came from %s and %s", first, second)
	}
}
