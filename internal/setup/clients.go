package setup

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/goal/model"
)

// forwarded names the variables that a run may need, and that some MCP clients keep from a server unless told otherwise.
func forwarded() []string {
	return append(model.KeyVariables(), strings.Fields(`OPENAI_BASE_URL HTTPS_PROXY NO_PROXY
		DISPLAY XAUTHORITY WAYLAND_DISPLAY XDG_RUNTIME_DIR XDG_CACHE_HOME DBUS_SESSION_BUS_ADDRESS SWAYSOCK
		ANDROID_HOME ANDROID_SDK_ROOT ANDROID_ADB_SERVER_PORT ELECTRON_PATH UIDEBUG_CHROME UIDEBUG_FIREFOX UIDEBUG_HOME UIDEBUG_NO_SANDBOX`)...)
}

// ForgetUnset removes what an MCP client made of a forwarded variable that it did not have: an empty value, or the
// placeholder itself. Other programs would take either for a setting.
func ForgetUnset() {
	for _, name := range forwarded() {
		if slices.Contains([]string{"", "$" + name, "${" + name + "}", "${" + name + ":-}"}, os.Getenv(name)) {
			_ = os.Unsetenv(name)
		}
	}
}

const entries = `
To use uidebug from a coding agent, add its entry below. Only runs with a goal need a model's key.

Claude Code, in .mcp.json:

{ "mcpServers": { "uidebug": { "command": "uidebug", "args": ["mcp"] } } }

Codex, in ~/.codex/config.toml:

[mcp_servers.uidebug]
command = "uidebug"
args = ["mcp"]
env_vars = [%s]

Gemini CLI, in .gemini/settings.json:

{ "mcpServers": { "uidebug": { "command": "uidebug", "args": ["mcp"], "env": {
  %s
} } } }
`

// clientEntries is how to set up each client, with the variables of uidebug and of the project's config. It has no values.
func clientEntries(settings *config.Config) string {
	var names, pairs []string
	for _, name := range append(forwarded(), settings.Variables()...) {
		if quoted := strconv.Quote(name); !slices.Contains(names, quoted) {
			names, pairs = append(names, quoted), append(pairs, fmt.Sprintf(`%s: "$%s"`, quoted, name))
		}
	}
	return fmt.Sprintf(entries, wrapped(names, 5), wrapped(pairs, 3))
}

func wrapped(items []string, perLine int) string {
	var lines []string
	for line := range slices.Chunk(items, perLine) {
		lines = append(lines, strings.Join(line, ", "))
	}
	return strings.Join(lines, ",\n  ")
}
