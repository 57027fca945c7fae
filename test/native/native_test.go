// Package native tests desktop and Android targets as an agent uses them, through the built binary.
package native

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/internal/config"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

func TestMain(m *testing.M) { os.Exit(WithBinary(m)) }

func write(t testing.TB, dir, name, text string) {
	if path := filepath.Join(dir, name); os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
		t.Fatalf("cannot write %s", name)
	}
}

// project has one target, and the suite's app. Anyone may read it, since root runs a Wayland app as nobody.
func project(t testing.TB, target string) string {
	dir := Scratch(t)
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	write(t, dir, "app.py", adaptertest.GTK)
	write(t, dir, config.RootFile, `{"targets": {"app": {`+target+`}}}`)
	return dir
}

func desktop(server, launch string) string {
	return fmt.Sprintf(`"adapter": "desktop", "server": %q, "launch": %q`, server, launch)
}

func script(a Agent, steps ...string) Agent {
	a.Helper()
	return a.Start(Args{"steps": strings.Join(steps, "\n"), "replace": true})
}

// faults lists each finding's rule and element, in order.
func faults(doc *finding.Document) string {
	var all []string
	for _, f := range slices.Concat(doc.Bugs, doc.Visual) {
		if all = append(all, f.Rule); f.Element != nil {
			all[len(all)-1] += strings.TrimRight(" "+f.Element.Name, " ")
		}
	}
	slices.Sort(all)
	return strings.Join(all, "; ")
}
