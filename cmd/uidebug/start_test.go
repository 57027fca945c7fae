package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/appserver"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// devServer takes a new port each time. Its page fails on a German phone, and only there.
const devServer = `const page = '<!doctype html><html lang=en><title>App</title><meta name=viewport content="width=device-width"><link rel=icon href=data:,>' +
	'<button onclick="fetch(\'/save\').then(() => { if (navigator.maxTouchPoints && navigator.language == \'de-DE\') null.x; out.append(1) })">Save</button>' +
	'<input type=password aria-label=Password oninput="fetch(\'/check/\' + value)"><p id=out>';
const server = require('http').createServer((request, response) => {
	response.setHeader('content-type', 'text/html').end(page);
	console.log('\x1b[32mGET\x1b[0m', request.url, process.env.KEY);
}).listen(0, '127.0.0.1', () => console.log('ready at http://127.0.0.1:' + server.address().port))`

func TestARunStartsItsServerAndSoDoesItsVerification(t *testing.T) {
	t.Parallel()
	const key = "plum-orchard-5521"
	dir := Project(t, `{"targets": {"web": {"adapter": "browser", "locale": "de-DE", "secrets": {"key": "`+key+`"}}}}`)
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	write("server.js", devServer)
	s := Serve(t, dir)
	s.Refuses("start_debug", Args{"start": "node missing.js"}, "start command ended.*Cannot find module")
	s.Call("start_debug", Args{"mode": "manual", "device": "iphone 15", "start": "KEY=" + key + " node server.js"})
	Match(t, s.Act(`fill "Password" "{{key}}"`, `click "Save"`), `server \(step 2\): GET /save <redacted`, "!server.*/check/plu", "finding: high uncaught-error")
	Match(t, s.Call("observe", Args{"kind": "logs"}), "ready at", "!/check/plu")
	s.Call("end_session", nil)
	doc := s.Verdict(finding.BugsFound)
	flow, _ := os.ReadFile(doc.Flow)
	Match(t, fmt.Sprint(doc.Steps[1].Log, string(doc.JSON()), string(flow)), `^\[GET /save`, "!"+key, "\nemulate device \"iPhone 15\"\n", "\nemulate locale \"de-DE\"\n")
	if appserver.Listens(context.Background(), doc.URL) {
		t.Error("the server has outlived its run")
	}

	write(".ui-debugger-mcp.json", `{"targets": {"web": {"adapter": "browser", "secrets": {"key": "`+key+`"}}}}`)
	Match(t, s.Call("verify_fix", nil), finding.VerifiedFail)
	write("server.js", strings.Replace(devServer, "null.x", "out.append(0)", 1))
	Match(t, s.Call("verify_fix", nil), finding.VerifiedPass)

	write("forever.steps", "wait text \"Never\" within 5m")
	run := Launch(t, nil, "uidebug", "run", "--dir", dir, "--steps", filepath.Join(dir, "forever.steps"), "--start", "node server.js | tee said")
	var address string
	Eventually(t, "the server has had the run's request", func() bool {
		said, _ := os.ReadFile(filepath.Join(dir, "said"))
		_, _ = fmt.Sscanf(string(said), "ready at %s", &address)
		return strings.Count(string(said), "GET") > 1
	})
	_ = run.Process.Kill()
	Eventually(t, "the server of a caller that was killed has ended", func() bool { return !appserver.Listens(context.Background(), address) })
}
