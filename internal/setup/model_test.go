package setup

import (
	"fmt"
	"testing"

	"github.com/uidebug/uidebug/internal/config"
	. "github.com/uidebug/uidebug/internal/fixture"
)

func TestDoctorTriesTheModel(t *testing.T) {
	for name, c := range map[string]struct {
		provider string
		models   config.Models
		answer   Answer
		says     string
	}{
		"a call":         {"openrouter", config.Models{}, Tool("ready", "{}"), `^m at 127.*OPENAI_API_KEY, calls tools\. .*by default\. <nil>`},
		"Responses":      {"openai", config.Models{Driver: "m"}, Output(Function("ready", "{}")), `calls tools\. .*Responses API.* <nil>`},
		"only talk":      {"", config.Models{Driver: "m"}, Say("yes"), "^ m at .*did not call a tool.*plain mode"},
		"no tools":       {"vllm", config.Models{}, nil, "^ .*--enable-auto-tool-choice.*plain mode"},
		"plain":          {"vllm", config.Models{Driver: "m", Plain: true}, Say("yes"), `answers\. <nil>`},
		"a bad key":      {"", config.Models{Driver: "m"}, Fault(401, "sk-secret is wrong"), "^ .*refused the key.*<redacted>"},
		"a wrong driver": {"", config.Models{Driver: "x", Fallback: "m"}, nil, `^ .*does not know the model "x"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("OPENAI_BASE_URL", (&Provider{Name: c.provider, Has: []string{"m"}, Answers: []Answer{c.answer}}).Serve(t))
			t.Setenv("OPENAI_API_KEY", "sk-secret")
			Match(t, fmt.Sprintln(tryModel(t.Context(), c.models)), c.says)
		})
	}
}
