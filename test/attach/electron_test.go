package attach

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/adapters/electron"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// standIn is a project whose Electron is Node for the main process, and chromium-shell for the windows.
func standIn(t *testing.T, target, page string) string {
	t.Helper()
	dir := Project(t, `{"targets": {"app": {"adapter": "electron", `+target+`}}}`)
	write(t, dir, "node_modules/electron/path.txt", "electron")
	write(t, dir, "node_modules/electron/dist/electron", `#!/bin/sh
for flag; do case $flag in --inspect=*) node "$flag" "$PWD/main.js" & ;; -*) flags="$flags $flag" ;; esac; done
echo "main is up"
exec chromium-shell $flags --app-path="$PWD" --disable-gpu --content-shell-hide-toolbar "file://$PWD/index.html"
`)
	write(t, dir, "index.html", page)
	write(t, dir, "main.js", `process.on('uncaughtException', () => {});
setInterval(function poll() {
  if (require('fs').existsSync('fail')) { require('fs').rmSync('fail'); console.error('disk is full'); null.x; }
}, 20);`)
	return dir
}

func launched(t *testing.T, dir string, events *adaptertest.Events) *electron.Electron {
	e, err := electron.Open(t.Context(), electron.Options{App: dir, Dir: dir, Options: cdp.Options{Options: adapters.Options{Scratch: Scratch(t), Sink: events.Sink}}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func TestElectronHasTheSharedBehaviour(t *testing.T) {
	t.Parallel()
	events := &adaptertest.Events{}
	// The window is listed before its page has come.
	slow := `<script src="` + NewSite(t, nil).URL + `/wait/700"></script>`
	adaptertest.Run(t, launched(t, standIn(t, `"app": "."`, strings.Replace(adaptertest.Page, "<style>", slow+"<style>", 1)), events), events)
}

func TestALaunchedAppsMainProcessAndCrash(t *testing.T) {
	t.Parallel()
	dir := standIn(t, `"launch": "node_modules/electron/dist/electron", "inspectMain": true`, adaptertest.Page)
	a := Serve(t, dir).Start(Args{"mode": "manual"})
	Match(t, a.Call("observe", Args{"kind": "logs"}), "main is up")
	write(t, dir, "fail", "")
	Eventually(t, "both are found", func() bool { return Rules(a.Findings(nil)) == "uncaught-error console-error" })
	a.Act(`click "Add"`)
	Match(t, string(a.Findings(nil).JSON()), `in the main process: TypeError.*"file": "main.js",\s+"line": 3`, "in the main process: disk is full")
	for _, address := range []string{"javascript:alert(1)", "chrome://gpu", "ms-msdt://x", "devtools://devtools/x", "data:text/html,x", "file://server/share"} {
		a.Refuses("act", Args{"steps": "open " + address}, "refused|not an address|http")
	}
	write(t, dir, "other.html", "<p>Other page")
	a.Act(`open other.html`, `expect text "Other page"`)
	_, _ = a.Try("act", Args{"steps": "cdp Page.crash {}"})
	Match(t, string(a.Verdict(finding.BugsFound).JSON()), "The app crashed: the renderer process")
}

func TestABlankWindowIsAFindingWithItsCause(t *testing.T) {
	t.Parallel()
	doc := Serve(t, standIn(t, `"app": "."`, `<div id=root></div><script src="gone.js"></script>`)).Start(nil).Verdict(finding.BugsFound)
	Match(t, Rules(doc), "blank-page|failed-request")
	Match(t, string(doc.JSON()), "gone.js")
	Match(t, Rules(Serve(t, standIn(t, `"app": "."`, `<div id=root></div>`)).Start(nil).Verdict(finding.BugsFound)), "^blank-page$")
}

var guest = regexp.MustCompile(`"type":"page"([^{}]*/guest\.html")`)

// recorder passes the protocol on to an app, and keeps what it was sent. chromium-shell has no <webview>, so the window
// at guest.html is told of as one: under that type, and as attached only if that type was asked for.
func recorder(t *testing.T, address string) (proxy string, sent func() string) {
	var mu sync.Mutex
	var all strings.Builder
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ours, _ := websocket.Accept(w, r, nil)
		app, err := cdp.Dial(context.Background(), address)
		if err != nil {
			t.Error(err)
			return
		}
		defer app.Close()
		ours.SetReadLimit(-1)
		var guests atomic.Bool
		go func() {
			for data, err := app.Read(); err == nil; data, err = app.Read() {
				if guest.Match(data) && bytes.Contains(data, []byte("Target.attachedToTarget")) && !guests.Load() {
					continue
				}
				data = guest.ReplaceAll(data, []byte(`"type":"webview"$1`))
				_ = ours.Write(r.Context(), websocket.MessageText, data)
			}
		}()
		for _, data, err := ours.Read(r.Context()); err == nil; _, data, err = ours.Read(r.Context()) {
			mu.Lock()
			all.WriteString(part(t, string(data), `"method":"([^"]+)"`) + " ")
			mu.Unlock()
			guests.CompareAndSwap(false, bytes.Contains(data, []byte(`"type":"webview"`)))
			_ = app.Send(data)
		}
	}))
	t.Cleanup(server.Close)
	return "ws" + strings.TrimPrefix(server.URL, "http"), func() string { mu.Lock(); defer mu.Unlock(); return all.String() }
}

func TestARunningAppIsFoundAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	dir := standIn(t, `"app": "."`, adaptertest.Page+`<button onclick="window.open('second.html')">More</button>`)
	write(t, dir, "second.html", "<title>Settings</title><p>Second window<p><button onclick=\"textContent='Dark'\">Light</button>")
	events := &adaptertest.Events{}
	own := launched(t, dir, events)
	debugging := part(t, events.String(), `ws://127.0.0.1:(\d+)`)
	a := Serve(t, Project(t, ""))
	Eventually(t, "describe lists it", func() bool {
		return strings.Contains(a.Call("describe", nil), `"name":"electron:`+debugging+`","adapter":"electron","mode":"attach"`)
	})
	a = a.Start(Args{"target": "electron:" + debugging})
	a.Act(`click "Add"`, `click "More"`)
	a.Call("end_session", nil)

	proxy, sent := recorder(t, debugging)
	a = Serve(t, Project(t, fmt.Sprintf(`{"targets": {"app": {"adapter": "electron", "cdpUrl": %q, "window": {"title": "settings"}}}}`, proxy))).Start(nil)
	Match(t, a.Call("observe", nil), "Second window")
	Match(t, a.Call("observe", Args{"kind": "windows"}), `"Sample"`, `"Settings" \S+ \[current\]`)
	for _, step := range []string{"viewport 400x300", "cdp Browser.getWindowBounds {}", `cdp Target.createTarget {"url":"about:blank"}`, "cdp Page.close {}"} {
		a.Refuses("act", Args{"steps": step}, "does not open, close or resize")
	}
	a.Act(`window "Sample"`, `click "Add"`, `expect text "Count: 2"`, `fill "Name" "Ada"`)
	_, _ = a.Try("look", nil)
	a.Start(Args{"mode": "audit", "replace": true}).Verdict(finding.Unverified, "cannot be held back.*--writes")
	a.Start(Args{"mode": "audit", "writes": true}).Verdict("", `tried [1-9]`)
	Match(t, sent(), "Input.dispatchMouseEvent", `!Browser\.`, `!Target\.(create|close|dispose)`, `!Page\.close`, "!setDeviceMetrics", `!Storage\.clear`)
	if windows, err := own.Windows(t.Context()); err != nil || len(windows) < 2 {
		t.Errorf("afterwards it has %v: %v", windows, err)
	}
}

func TestAWebviewIsAWindow(t *testing.T) {
	t.Parallel()
	dir, events := standIn(t, `"app": "."`, `<title>Host</title><button onclick="window.open('guest.html')">More</button>`), &adaptertest.Events{}
	write(t, dir, "guest.html", `<title>Guest</title><button onclick="textContent='Dark'">Light</button>`)
	own := launched(t, dir, events)
	if _, err := own.Act(t.Context(), adapters.Action{Verb: adapters.Click, At: &adapters.Point{X: 20, Y: 18}}); err != nil {
		t.Fatal(err)
	}
	proxy, _ := recorder(t, part(t, events.String(), `ws://127.0.0.1:(\d+)`))
	a := Serve(t, Project(t, fmt.Sprintf(`{"targets": {"app": {"adapter": "electron", "cdpUrl": %q}}}`, proxy))).Start(nil)
	a.Act(`expect title "Host"`, `window "Guest"`, `click "Light"`, `expect text "Dark"`)
}

// TestARealElectron needs UIDEBUG_TEST_ELECTRON, the path of an Electron binary.
func TestARealElectron(t *testing.T) {
	path := os.Getenv("UIDEBUG_TEST_ELECTRON")
	if path == "" {
		t.Skip("set UIDEBUG_TEST_ELECTRON to run it")
	}
	dir, events := t.TempDir(), &adaptertest.Events{}
	write(t, dir, "index.html", adaptertest.Page)
	write(t, dir, "package.json", `{"main": "main.js"}`)
	write(t, dir, "main.js", `const { app, BrowserWindow } = require('electron');
app.whenReady().then(() => { new BrowserWindow().loadFile('index.html'); console.error('from main'); });`)
	e, err := electron.Open(t.Context(), electron.Options{App: dir, Dir: dir, InspectMain: true, Options: cdp.Options{Executable: path, Options: adapters.Options{Scratch: Scratch(t), Sink: events.Sink}}})
	if err != nil {
		t.Fatal(err)
	}
	adaptertest.Run(t, e, events)
	Match(t, events.String(), "in the main process: from main")
}
