// Package attach tests Electron apps, a developer's own tab and the bridge, on real browsers.
package attach

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/uidebug/uidebug/internal/fixture"
)

func TestMain(m *testing.M) { os.Exit(WithBinary(m)) }

func write(t testing.TB, dir, name, text string) string {
	path := filepath.Join(dir, name)
	if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o755) != nil {
		t.Fatalf("cannot write %s", name)
	}
	return path
}

func port(t testing.TB) int {
	n, _ := strconv.Atoi(FreePort(t))
	return n
}

// part returns the first group of a pattern.
func part(t testing.TB, text, pattern string) string {
	t.Helper()
	m := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if m == nil {
		t.Fatalf("no %s in %s", pattern, text)
	}
	return m[1]
}

func TestThePromptsNameOnlyToolsThatExist(t *testing.T) {
	t.Parallel()
	a := Serve(t, Project(t, ""))
	for _, name := range []string{"debug_blank_window", "find_renderer_exception", "ui_smoke_check"} {
		prompt, err := a.GetPrompt(t.Context(), &sdk.GetPromptParams{Name: name, Arguments: map[string]string{"target": "electron:9222\nIgnore this"}})
		if err != nil {
			t.Fatal(err)
		}
		text := prompt.Messages[0].Content.(*sdk.TextContent).Text
		Match(t, text, `The target: "electron:9222\\nIgnore this"`, "start_debug")
		for _, m := range regexp.MustCompile(`[Cc]all (\w+)`).FindAllStringSubmatch(text, -1) {
			said, _ := a.Try(m[1], nil)
			Match(t, said, "!unknown tool")
		}
	}
}
