package setup

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/fixture"
)

func TestTheBrowserIsStartedAsEachRunWouldStartIt(t *testing.T) {
	home := fixture.Snap(t)
	t.Setenv("UIDEBUG_HOME", filepath.Join(home, ".cache"))
	dir := fixture.Project(t, `{"targets": {"fresh": {"adapter": "browser", "url": "http://localhost:1"},
		"kept": {"adapter": "browser", "url": "http://localhost:1", "profile": "`+home+`/.kept"}}}`)
	settings, err := config.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	_, err = startBrowsers(t.Context(), settings, dir)
	fixture.Match(t, fmt.Sprint(err), `^for the target "kept", .* it is a snap`)
	if left, _ := filepath.Glob(filepath.Join(home, ".cache", "doctor-*")); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
