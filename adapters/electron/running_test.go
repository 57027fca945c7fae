package electron

import (
	"fmt"
	"testing"
)

func TestRunningAppsAreToldFromBrowsers(t *testing.T) {
	got := fmt.Sprint(parseRunning(`/usr/bin/chromium --remote-debugging-port=9222 https://electronjs.org
/opt/Notes/notes --inspect --remote-debugging-port=9333 --token=secret
/opt/Notes/notes --type=renderer --app-path=/opt/Notes/resources/app.asar --remote-debugging-port=9333
/home/a/node_modules/electron/dist/electron --inspect=127.0.0.1:5858 --remote-debugging-port=9444 .
/home/a/node_modules/electron/dist/electron .`))
	if want := "[{9333 9229 /opt/Notes/notes} {9444 5858 /home/a/node_modules/electron/dist/electron}]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestALaunchLineGetsTheFlags(t *testing.T) {
	for line, want := range map[string]string{
		"npm start": `npm start -- "$@"`, "npm run build && npm run dev": `npm run build && npm run dev -- "$@"`,
		"yarn electron .": `yarn electron . "$@"`, `electron "$@" . | tee log`: `electron "$@" . | tee log`,
	} {
		if cmd, _ := (Options{Launch: line}).command([]string{"--flag"}); cmd.Args[2] != want || cmd.Args[4] != "--flag" {
			t.Errorf("%s gives %q", line, cmd.Args)
		}
	}
}
