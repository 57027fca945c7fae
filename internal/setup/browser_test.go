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

func TestFirefoxIsStartedEvenAsASnap(t *testing.T) {
	home := fixture.Snap(t)
	t.Setenv("UIDEBUG_HOME", filepath.Join(home, ".cache"))
	fixture.Match(t, fmt.Sprintln(startFirefox(t.Context())), "^ok .*/firefox starts")
	if left, _ := filepath.Glob(filepath.Join(home, "snap/firefox/common/*")); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
	_, err := startBrowsers(t.Context(), &config.Config{Targets: config.Named[config.Target]{{Name: "kept", Value: config.Target{Adapter: "browser", Browser: config.Firefox, Profile: home + "/.kept"}}}}, home)
	fixture.Match(t, fmt.Sprint(err), "it is a snap.*set `profile` to a folder in .*/snap/firefox/common")
	t.Setenv("UIDEBUG_FIREFOX", "/bin/false")
	fixture.Match(t, fmt.Sprintln(startFirefox(t.Context())), `^warn .*did not start.*must be Firefox \d+ or later`)
}
