package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/uidebug/uidebug/examples/shop"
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
	_ = os.Setenv("UIDEBUG_HOME", home)
	fixture.Isolate()
	defer func() { _ = exec.Command("uidebug", "engine", "stop").Run() }()
	return m.M.Run()
}

func TestScripts(t *testing.T) {
	demo := httptest.NewServer(shop.New())
	t.Cleanup(demo.Close)
	site := fixture.NewSite(t, map[string]string{"form": form, "crashes": `<button onclick="fetch('/status/201',{method:'POST'});null.x">Save</button>`, "ticks": `Soon<script>setTimeout(()=>{console.error('later');fetch('/wait/0')},1100)</script>`})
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
