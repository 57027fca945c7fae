package team

import (
	"context"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// One service is enough for all that breaks nothing.
func TestTheService(t *testing.T) {
	s := newService(t)
	server, worker := s.server(), s.node([]string{"PASSWORD=only-on-the-worker"}, "worker", "--slots", "2", "--label", "blue")
	for _, part := range []struct {
		name string
		test func(*testing.T, *service, node, node)
	}{
		{"projects are kept apart", keptApart}, {"callers stay in bounds", inBounds}, {"runs wait for slots", slots}, {"a pipeline", pipeline},
		{"a laptop", laptop}, {"conformance", conformance}, {"the dashboard and alerts", monitoring}, {"a call is resumed", resumed},
		{"a pull request", pullRequest}, {"browsers", browsers},
		{"big files", bigFiles}, {"baselines", baselines}, {"the page of runs", runsPage},
	} {
		t.Run(part.name, func(t *testing.T) {
			own := *s
			own.t = t
			part.test(t, &own, server, worker)
		})
	}
}

const listTools = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`

func post(t testing.TB, address, body string, headers ...string) (int, string) {
	return Send(t, http.MethodPost, address, body, append(headers, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")...)
}

func keptApart(t *testing.T, s *service, server, _ node) {
	run := s.start(server.agent(t, "shop"), "own", `click "Crash"`)
	doc := run.Verdict(finding.BugsFound)
	report := "/" + run.Session + "/report.html"
	for authorization, want := range map[string]int{"": 401, "Bearer": 401, "Bearer wrong": 401, "Bearer other-token": 401, "Basic shop-token": 401, "Bearer shop-token": 200} {
		called, _ := post(t, server.url+"/mcp/shop", listTools, "Authorization", authorization)
		read, _ := Get(t, server.url+"/evidence/shop"+report, "Authorization", authorization)
		if unknown, _ := post(t, server.url+"/mcp/none", listTools, "Authorization", authorization); called != want || read != want || unknown != 401 {
			t.Errorf("%q gets %d, %d and %d", authorization, called, read, unknown)
		}
	}
	for _, path := range []string{"other" + report, "other/" + run.Session + "/..%2F..%2F..%2Fshop%2Fsessions" + report, "other/..%2F..%2Fshop%2Fsessions" + report} {
		if status, _ := Get(t, server.url+"/evidence/"+path, "Authorization", "Bearer other-token"); status == 200 {
			t.Errorf("another project read %s", path)
		}
	}
	other := server.agent(t, "other")
	other.Session = run.Session
	for tool, arguments := range map[string]Args{"get_findings": nil, "end_session": nil, "observe": nil, "act": {"steps": "reload"}, "send_message": {"message": "x"}, "verify_fix": nil} {
		other.Refuses(tool, arguments, "this project has no run")
	}
	picture := &sdk.ReadResourceParams{URI: doc.Bugs[0].Screenshot}
	if _, err := other.ReadResource(context.Background(), picture); err == nil {
		t.Error("another project read a resource")
	}
	if read, err := run.ReadResource(context.Background(), picture); err != nil || http.DetectContentType(read.Contents[0].Blob) != "image/jpeg" {
		t.Errorf("its own project cannot read %s: %v", picture.URI, err)
	}
	if seen, _ := run.CallTool(context.Background(), &sdk.CallToolParams{Name: "look", Arguments: Args{"session_id": run.Session}}); len(seen.Content) != 2 {
		t.Errorf("look gave %+v", seen.Content[0])
	}
	server.agent(t, "shop").Refuses("get_findings", nil, "session_id is required")
	Match(t, run.Call("verify_fix", nil), "VERIFIED_FAIL")
	s.site.Put("shop", strings.Replace(shop, "null.x", "done(1)", 1))
	Match(t, run.Call("verify_fix", Args{"ids": doc.Bugs[0].ID}), "VERIFIED_PASS")
	s.site.Put("shop", shop)

	token := []string{"Authorization", "Bearer shop-token"}
	for want, headers := range map[int][]string{403: {"Origin", "https://evil.test"}, 200: {"Origin", server.url}} {
		if status, said := post(t, server.url+"/mcp/shop", listTools, append(headers, token...)...); status != want {
			t.Errorf("%v gets %d: %s", headers, status, said)
		}
	}
	rebound, _ := post(t, server.url+"/mcp/shop", listTools, append(token, "Host", "evil.test")...)
	if large, _ := post(t, server.url+"/mcp/shop", strings.Repeat(" ", 1<<20)+listTools, token...); rebound != 403 || large != 413 {
		t.Errorf("a foreign Host gets %d, and a large body %d", rebound, large)
	}
	slow := s.server("--rate", "1")
	Eventually(t, "the rate is limited", func() bool { status, _ := post(t, slow.url+"/mcp/shop", listTools, token...); return status == 429 })
	if status, _ := post(t, slow.url+"/mcp/other", listTools, "Authorization", "Bearer other-token"); status != 200 {
		t.Errorf("one project's rate gave another %d", status)
	}
	said, _ := exec.Command("uidebug", "serve", "--projects", s.dir, "--listen", "192.0.2.1:0").CombinedOutput()
	Match(t, string(said), "without --tokens the server answers only on loopback")
}

func inBounds(t *testing.T, s *service, server, _ node) {
	s.site.Put("login", `<form action=/shop method=post><input name=password type=password><button>Go</button></form>`)
	s.write("projects/other/note.txt", "hello")
	s.site.Put("files", `<input type=file aria-label=File onchange="files[0].text().then(done)">`)
	s.project("other", `"web": {"adapter": "browser", "url": "SITE/shop", "allow": ["upload"], "auth": {
		"ada": {"path": "/login", "fields": {"password": "${PASSWORD}"}, "submit": "Go"},
		"sso": {"path": "/redirect?to=OTHER/login", "fields": {"password": "${PASSWORD}"}, "submit": "Go"}}},
		"previews": {"adapter": "browser", "allowedOrigins": ["http://pr-*.localhost:*"], "host": "blue"}`)
	a := server.agent(t, "other")
	for address, why := range map[string]string{s.site.Other: "outside the allowed origins", "file:///none": "only http and https"} {
		a.Refuses("start_debug", Args{"target": "web", "url": address}, why)
	}
	a.Refuses("start_debug", Args{"url": s.site.Other}, "only the operator's targets")
	a.Refuses("start_debug", Args{"target": "url", "url": s.site.URL}, "only the operator's targets")
	a.Refuses("start_debug", Args{"target": "web", "url": s.site.URL + "/redirect?to=" + s.site.Other}, "outside the allowed origins")
	a.Refuses("start_debug", Args{"target": "web", "as": "sso"}, "signing in.*outside the allowed origins")
	a.Refuses("start_debug", Args{"target": "web", "steps": `eval "1"`}, "line 1: eval is off")
	a.Refuses("start_debug", Args{"target": "web", "start": "true"}, "runs no command of a caller's")
	a.Refuses("start_debug", Args{"target": "web", "steps": "save state a.json"}, "line 1: save state is off")
	run := a.Start(Args{"target": "web", "as": "ada", "mode": "manual"})
	for _, step := range []string{`click "Away"`, `click "Bounce"`, `click "Popup"`, "open " + s.site.Other} {
		run.Refuses("act", Args{"steps": step}, "outside the allowed origins")
	}
	for step, why := range map[string]string{"open file:///none": "only http", `eval "1"`: "eval is off", "cdp Page.reload": "cdp is off", "save state a.json": "save state is off", `upload "File" ../../tokens`: "there is no file"} {
		run.Refuses("act", Args{"steps": step}, why)
	}
	Match(t, run.Act("open /files", `upload "File" note.txt`), "RESULT hello")
	if len(s.site.Requests("only-on-the-worker")) != 1 || len(s.site.Requests("GET localhost")) > 0 {
		t.Errorf("the app got %q", s.site.Requests(""))
	}
	run.Call("end_session", nil)
	a.Start(Args{"url": strings.Replace(s.site.Other, "localhost", "pr-7.localhost", 1), "steps": `expect text "Home"`}).Verdict("")
}

func slots(t *testing.T, s *service, server, worker node) {
	s.project("other", `"web": {"adapter": "browser", "url": "SITE/shop", "host": "red"}, "mine": {"adapter": "tab"}`)
	other := server.agent(t, "other")
	other.Refuses("start_debug", Args{"target": "web"}, "no worker has Chrome and the label red; start `uidebug worker --label red`")
	other.Refuses("start_debug", Args{"target": "mine"}, "developer's own machine")
	Match(t, other.Call("describe", nil), `"operational":false,"problem":"no worker has Chrome`)

	a := server.agent(t, "shop")
	Match(t, a.Call("describe", nil), `"operational":true`)
	first := s.start(a, "first")
	second := a.Start(Args{"mode": "manual", "lane": "pr-1"})
	third := s.start(a, "third", `click "Last"`)
	Match(t, third.Findings(nil).Summary, "Waiting for a free slot")
	third.Refuses("observe", nil, "waiting for a free slot")
	Eventually(t, "the queue is measured", func() bool { return server.metric(t, `uidebug_queued_runs{capability="chrome"} 1`) })
	if len(worker.browsers()) != 2 || s.sent("third") != "" {
		t.Errorf("two slots hold the browsers %v", worker.browsers())
	}
	first.Call("end_session", nil)
	third.Verdict("")
	a.Refuses("start_debug", Args{"mode": "manual", "lane": "pr-1"}, second.Session, "replace")
	second.Call("end_session", nil)
}

func laptop(t *testing.T, s *service, _, worker node) {
	dir := Project(t, "")
	ada, bo := Serve(t, dir, append(s.env, "UIDEBUG_HOME="+Scratch(t))...), Serve(t, dir, append(s.env, "UIDEBUG_HOME="+Scratch(t))...)
	held := worker.browsers()
	ada.Call("start_debug", Args{"url": s.site.Other + "/shop?ada", "mode": "manual"})
	bo.Call("start_debug", Args{"url": s.site.Other + "/shop?bo", "steps": `click "Last"`})
	link := bo.Verdict("").Links["replay.mp4"]
	Match(t, ada.Act(`click "First"`), "RESULT a")
	if len(Processes("ppid", ada.Process.Process.Pid)) != 1 || len(worker.browsers()) > len(held) {
		t.Error("the laptop's run is not in its own browser")
	}
	Answers(t, link)
}

func conformance(t *testing.T, s *service, _, _ node) {
	open := s.node(nil, "serve")
	// The other scenarios call tools, prompts and resources that only the suite's own sample server has.
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"} {
		suite := exec.Command("node22", filepath.Join(Root(), "node_modules/.bin/conformance"), "server", "--url", open.url+"/mcp/shop", "--scenario", scenario)
		suite.Dir = t.TempDir()
		said, err := suite.CombinedOutput()
		if Match(t, string(said), `Passed: [1-9]`, " 0 failed"); err != nil {
			t.Errorf("%s: %v", scenario, err)
		}
	}
}
