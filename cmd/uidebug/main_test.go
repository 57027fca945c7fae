package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/uidebug/uidebug/examples/shop"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/fixture"
)

// The tests run this binary as uidebug, with one real engine among them.
func TestMain(m *testing.M) {
	testscript.Main(withEngine{m}, map[string]func(){"uidebug": main})
}

type withEngine struct{ *testing.M }

func (m withEngine) Run() int {
	home, err := os.MkdirTemp("", "uidebug-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	for name, value := range map[string]string{"UIDEBUG_HOME": home, "OPENAI_API_KEY": "", "OPENROUTER_API_KEY": "", "OPENAI_BASE_URL": ""} {
		_ = os.Setenv(name, value)
	}
	defer func() { _ = exec.Command("uidebug", "engine", "stop").Run() }()
	return m.M.Run()
}

func TestScripts(t *testing.T) {
	demo := httptest.NewServer(shop.New())
	t.Cleanup(demo.Close)
	site := fixture.NewSite(t, map[string]string{"form": form, "ticks": `Soon<script>setTimeout(()=>{console.error('later');fetch('/wait/0')},1100)</script>`})
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "UIDEBUG_HOME="+os.Getenv("UIDEBUG_HOME"), "SHOP="+demo.URL, "SITE="+site.URL, "HOME="+env.WorkDir, "TMPDIR="+os.TempDir())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits N PROGRAM ARGS… is exec for a program that must end with status N.
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				if err := ts.Exec(args[1], args[2:]...); fmt.Sprint(err) != "exit status "+args[0] {
					ts.Fatalf("want exit status %s, got %v", args[0], err)
				}
			},
		},
	})
}

// form saves a name, or with the name "crash" says that it did after a 500.
const form = `<form onsubmit="event.preventDefault();fetch('/status/'+(n.value=='crash'?500:201),{method:'POST',body:n.value}).then(()=>done('saved '+n.value))">
	<label>Name <input id=n></label> <button>Save</button></form><p><button onclick="spin()">Spin</button> <a href="OTHER/away">Away</a><script>function spin(){for(;;);}</script>`

// agent is a `uidebug mcp` process and a client of it.
type agent struct {
	testing.TB
	*sdk.ClientSession
	process *exec.Cmd
}

type args = map[string]any

func serve(t testing.TB, dir string, env ...string) agent {
	t.Helper()
	process := exec.Command("uidebug", "mcp", "--dir", dir)
	process.Env = append(os.Environ(), env...)
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(context.Background(), &sdk.CommandTransport{Command: process}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return agent{t, session, process}
}

func (s agent) try(tool string, arguments args) (text string, failed bool) {
	s.Helper()
	result, err := s.CallTool(context.Background(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err.Error(), true
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func (s agent) call(tool string, arguments args) string {
	s.Helper()
	text, failed := s.try(tool, arguments)
	if failed {
		s.Fatalf("%s: %s", tool, text)
	}
	return text
}

func (s agent) refuses(tool string, arguments args, patterns ...string) {
	s.Helper()
	text, failed := s.try(tool, arguments)
	if fixture.Match(s, text, patterns...); !failed {
		s.Errorf("%s did not fail: %s", tool, text)
	}
}

func (s agent) act(steps ...string) string {
	s.Helper()
	return s.call("act", args{"steps": strings.Join(steps, "\n")})
}

func (s agent) findings(arguments args) *finding.Document {
	s.Helper()
	var doc finding.Document
	if err := json.Unmarshal([]byte(s.call("get_findings", arguments)), &doc); err != nil {
		s.Fatal(err)
	}
	return &doc
}

// verdict waits for the run to end, and checks its reason, which is "" for a pass, and that it left its evidence.
func (s agent) verdict(reason finding.Reason, summary ...string) *finding.Document {
	s.Helper()
	doc := s.findings(args{"wait": 120000})
	if doc.Status == finding.Running || doc.Reason != reason || (doc.Status == finding.Passed) != (reason == "") {
		s.Fatalf("want the reason %q, got %s", reason, doc.JSON())
	}
	fixture.Match(s, doc.Summary, summary...)
	for _, path := range []string{doc.Evidence, doc.Report, doc.Flow} {
		if info, err := os.Stat(path); err != nil || info.Size() == 0 {
			s.Errorf("evidence is missing: %q (%v)", path, err)
		}
	}
	return doc
}

// rules lists the rules of a run's bugs, worst first.
func rules(doc *finding.Document) string {
	var all []string
	for _, f := range doc.Bugs {
		all = append(all, f.Rule)
	}
	return strings.Join(all, " ")
}
