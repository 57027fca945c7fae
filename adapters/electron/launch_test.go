package electron

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/fixture"
)

func project(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o700) != nil {
			t.Fatalf("cannot write %s", name)
		}
	}
	return dir
}

const scripts = `{"scripts": {"start": "electron-forge start", "dev": "tsc && NODE_ENV=development electron-vite dev --watch", "plain": "electron .",
	"built": "electron-vite build && electron .", "open": "electron-forge start --", "again": "npm run dev", "loop": "pnpm loop"}}`

func TestEachToolIsGivenTheDashesThatItTakes(t *testing.T) {
	dir := project(t, map[string]string{"package.json": scripts, "yarn.lock": "# yarn lockfile v1\n"})
	for line, want := range map[string]int{
		"electron .": 0, "npx electron-forge start": 1, "node_modules/.bin/electron-vite": 1, "npx electron-forge start -- --demo": 0,
		"npm start": 2, "npm start --": 1, "npm ci && npm run --silent dev": 2, "npm run plain": 1, "npm run built": 1, "npm run open": 1, "npm run again": 3,
		"npm run unknown": 1, "pnpm dev": 1, "pnpm plain": 0, "pnpm exec electron-vite dev": 1, "pnpm loop": 0, "yarn start": 2, "yarn plain": 0,
	} {
		if got := dashesFor(line, dir, maxScripts); got != want {
			t.Errorf("%s gets %d, and needs %d", line, got, want)
		}
	}
	if got := dashesFor("yarn start", project(t, map[string]string{"package.json": scripts, "yarn.lock": "\n__metadata:\n"}), maxScripts); got != 1 {
		t.Errorf("a later Yarn gets %d", got)
	}
}

func TestTheFlagsPassThroughNpm(t *testing.T) {
	dir := project(t, map[string]string{"package.json": scripts, "node_modules/.bin/electron-vite": "#!/bin/sh\necho \"got $*\"", "node_modules/.bin/tsc": "#!/bin/sh"})
	cmd, _ := Options{Launch: "npm run again", Dir: dir}.command([]string{"--inspect=1"})
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "npm_config_update_notifier=false")
	said, _ := cmd.CombinedOutput()
	fixture.Match(t, string(said), "got dev --watch -- --inspect=1\n")
}

func TestAnElectronWithNoBinarySaysHowToFetchIt(t *testing.T) {
	t.Setenv("ELECTRON_PATH", "")
	t.Setenv("DISPLAY", "unused")
	dir := project(t, map[string]string{"node_modules/electron/package.json": "{}"})
	for launch, pattern := range map[string]string{"": "^the project's", "echo Electron uninstall; false": "Electron uninstall"} {
		_, err := Open(t.Context(), Options{Dir: dir, Launch: launch, Options: cdp.Options{Options: adapters.Options{Sink: func(adapters.Event) {}}}})
		fixture.Match(t, fmt.Sprint(err), pattern, "has not downloaded its binary; run `node "+dir+"/node_modules/electron/install.js`")
	}
}
