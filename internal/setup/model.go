package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/goal/model"
)

// modelLimit leaves a local server the time to load its model.
const modelLimit = time.Minute

var readyTool = json.RawMessage(`[{"type": "function", "function": {"name": "ready", "description": "Say that you are ready.",
	"parameters": {"type": "object", "required": ["word"], "properties": {"word": {"type": "string"}}}}}]`)

// tryModel asks the driver for one tool call, as a run would. The fallback is left out, since it would hide a failure.
func tryModel(ctx context.Context, models config.Models) (string, error) {
	endpoint, err := model.FromEnv()
	if err != nil {
		return "", err
	}
	request := model.Request{Role: "driver", Model: models.Driver, Tools: readyTool, Messages: []model.Message{model.Text("user", `Call the tool ready with the word "yes".`)}}
	did := "calls tools"
	if models.Plain {
		request.Tools, request.Messages, did = nil, []model.Message{model.Text("user", "Say yes.")}, "answers"
	}
	ctx, cancel := context.WithTimeout(ctx, modelLimit)
	defer cancel()
	const inPlainMode = "goal runs will turn to plain mode, where a pass needs criteria that are conditions"
	answer, err := endpoint.Chat(ctx, request)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "", fmt.Errorf("%s gave no answer in %s; check OPENAI_BASE_URL, and that its model is loaded", endpoint.Host(), modelLimit)
	case model.RefusesTools(err):
		return "", fmt.Errorf("%w; until then, %s", err, inPlainMode)
	case err != nil:
		return "", err
	}
	who := fmt.Sprintf("%s at %s, with %s,", answer.Model, endpoint.Host(), cmp.Or(endpoint.KeyVariable, "no key"))
	if !models.Plain && !slices.ContainsFunc(answer.Calls, func(c model.Call) bool { return c.Name == "ready" }) {
		return "", fmt.Errorf("%s answers but did not call a tool, so %s; set models.plain, or another models.driver", who, inPlainMode)
	}
	return strings.Join(append([]string{who, did + "."}, answer.Usage.Notes...), " "), nil
}
