package setup

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/fixture"
)

func TestEachClientsEntryForwardsWhatARunNeeds(t *testing.T) {
	settings, err := config.Load(fixture.Project(t, `{"targets": {"web": {"adapter": "browser", "url": "localhost:${PORT:-1}", "secrets": {"pin": "${SHOP_PIN}"}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	var codex struct {
		Servers map[string]struct {
			Names []string `toml:"env_vars"`
		} `toml:"mcp_servers"`
	}
	var gemini struct {
		MCPServers map[string]struct{ Env map[string]string }
	}
	parts := strings.Split(clientEntries(settings), "\n\n")
	if err := toml.Unmarshal([]byte(parts[4]), &codex); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal([]byte(parts[6]), &gemini); err != nil {
		t.Fatal(err)
	}
	for _, name := range strings.Fields("OPENAI_API_KEY OPENROUTER_API_KEY ANTHROPIC_API_KEY GEMINI_API_KEY OPENAI_BASE_URL DISPLAY XAUTHORITY ANDROID_HOME SHOP_PIN PORT") {
		if !slices.Contains(codex.Servers["uidebug"].Names, name) || gemini.MCPServers["uidebug"].Env[name] != "$"+name {
			t.Errorf("%s is not forwarded", name)
		}
	}
	manual, _ := os.ReadFile("../../docs/install.md")
	if parts = strings.Split(clientEntries(config.Defaults()), "\n\n"); !strings.Contains(string(manual), parts[4]) || !strings.Contains(string(manual), parts[6]) {
		t.Errorf("docs/install.md does not have\n%s\n%s", parts[4], parts[6])
	}
}

func TestAVariableThatTheClientLackedIsUnset(t *testing.T) {
	for value, kept := range map[string]bool{"": false, "$XAUTHORITY": false, "${XAUTHORITY}": false, "/run/auth": true} {
		t.Setenv("XAUTHORITY", value)
		ForgetUnset()
		if _, set := os.LookupEnv("XAUTHORITY"); set != kept {
			t.Errorf("after %q, set is %v", value, set)
		}
	}
}
