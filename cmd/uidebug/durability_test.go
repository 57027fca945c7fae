package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	sdklog "go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/engine"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/workers"
)

var update = flag.Bool("update", false, "rewrite the golden files and saved histories")

// children lists the browsers that a uidebug process has started. Its engine, if it started that too, is left out.
func children(pid int) []int {
	e, _ := engine.Find()
	info, _ := e.Running()
	return slices.DeleteFunc(Processes("ppid", pid), func(child int) bool { return child == info.PID })
}

func kill(t testing.TB, pids ...int) {
	t.Helper()
	if len(pids) == 0 {
		t.Fatal("there is no process to kill")
	}
	for _, pid := range pids {
		if err := syscall.Kill(pid, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
	}
}

func manual(t testing.TB, dir, html string) (Agent, *Site) {
	site, s := NewSite(t, map[string]string{"": html}), Serve(t, dir)
	s.Call("start_debug", Args{"url": site.URL, "mode": "manual"})
	return s, site
}

func TestAKilledServerLeavesNoChromeAndItsFindings(t *testing.T) {
	dir := Project(t, "")
	first, site := manual(t, dir, form)
	first.Act(`fill "Name" "crash"`, `click "Save"`, "wait 600ms")
	browser := children(first.Process.Process.Pid)
	if len(browser) != 1 || len(Processes("pgid", browser[0])) < 2 {
		t.Fatalf("the server's children are %v", browser)
	}
	kill(t, first.Process.Process.Pid)
	Eventually(t, "Chrome is gone", func() bool { return len(Processes("pgid", browser[0])) == 0 })

	next := Serve(t, dir)
	if doc := next.Verdict(finding.HostLost, "was killed"); Rules(doc) != "failed-request" || len(doc.Steps) != 3 {
		t.Errorf("it kept only %s", doc.JSON())
	}
	next.Call("start_debug", Args{"url": site.URL, "steps": `expect text "Name"`})
	next.Verdict("")
}

func TestARunOutlivesTheEngineAndNothingIsSentTwice(t *testing.T) {
	killEngine := func() {
		e, _ := engine.Find()
		info, running := e.Running()
		if !running {
			t.Fatal("the engine is not running")
		}
		kill(t, info.PID)
	}
	const slow = `<button onclick="fetch('/wait/1500',{method:'POST'}).then(()=>done(window.n=(window.n??0)+1))">Go</button>`
	s, site := manual(t, Project(t, ""), slow)
	replied := make(chan string)
	go func() {
		text, _ := s.Try("act", Args{"steps": `click "Go"`})
		replied <- text
	}()
	Eventually(t, "the click is sent", func() bool { return len(site.Requests("POST")) == 1 })
	killEngine()
	Match(t, <-replied, "RESULT 1")

	s.Call("start_debug", Args{"url": site.URL, "replace": true, "steps": "click \"Go\"\n" + strings.Repeat("expect text \"RESULT 1\"\n", 25)})
	Eventually(t, "the script's click is sent", func() bool { return len(site.Requests("POST")) == 2 })
	killEngine()
	if s.Verdict("", "26 steps succeeded"); len(site.Requests("POST")) != 2 {
		t.Errorf("the clicks sent %q", site.Requests("POST"))
	}
}

func TestEightProcessesShareOneEngineAndNotTheirRuns(t *testing.T) {
	home := t.TempDir()
	t.Setenv("UIDEBUG_HOME", home)
	t.Cleanup(func() { _ = exec.Command("uidebug", "engine", "stop").Run() })
	site := NewSite(t, map[string]string{"": form})
	var all sync.WaitGroup
	var ids, engines sync.Map
	for i := range 8 {
		key, dir := fmt.Sprint("key-number-", i), filepath.Join(t.TempDir(), "app")
		model := NewModel(t, save(fmt.Sprint("user", i)), Pass())
		run := exec.Command("uidebug", "run", site.URL, "--goal", fmt.Sprint("Be user", i), "--lane", "default", "--json")
		run.Dir, run.Env = dir, append(os.Environ(), "OPENAI_BASE_URL="+model.URL, "OPENAI_API_KEY="+key)
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		all.Go(func() {
			out, err := run.Output()
			var doc finding.Document
			if err != nil || json.Unmarshal(out, &doc) != nil || !strings.HasPrefix(doc.Report, dir) {
				t.Errorf("run %d: %v: %s", i, err, out)
				return
			}
			if _, seen := ids.LoadOrStore(doc.SessionID, true); seen || !slices.Equal(model.Keys(), []string{key, key, key}) {
				t.Errorf("run %d has the id %s, and its model saw the keys %q", i, doc.SessionID, model.Keys())
			}
			Match(t, model.Requests()[1], fmt.Sprintf("Be user%d.*RESULT saved user%d", i, i))
			e, _ := engine.Find()
			info, _ := e.Running()
			engines.Store(info.PID, true)
		})
	}
	all.Wait()
	count := 0
	for range engines.Range {
		count++
	}
	if count != 1 {
		t.Errorf("there were %d engines", count)
	}
}

func TestTwoCallersNeverInterleave(t *testing.T) {
	dir := Project(t, "")
	first, _ := manual(t, dir, `<textarea aria-label=Text autofocus></textarea>`)
	var both sync.WaitGroup
	for letter, s := range map[string]Agent{"a": first, "b": Serve(t, dir)} {
		both.Go(func() {
			for range 5 {
				if text, failed := s.Try("act", Args{"steps": strings.Repeat(`type "`+strings.Repeat(letter, 10)+"\"\n", 3)}); failed {
					t.Error(text)
				}
			}
		})
	}
	both.Wait()
	Match(t, first.Act(`eval "document.querySelector('textarea').value"`), `→ "(a{30}|b{30}){10}"`)
}

// This is more than Temporal allows one history, both in events and in updates.
func TestALongRunContinuesAsNew(t *testing.T) {
	s, _ := manual(t, Project(t, ""), `<button onclick="done(window.n=(window.n??0)+1)">Go</button>`)
	for i := 1; i <= 2100; i++ {
		if i%20 == 0 {
			Match(t, s.Act(`click "Go"`), fmt.Sprintf(`RESULT %d"`, i/20))
		} else {
			s.Call("observe", Args{"kind": "navigation"})
		}
	}
	s.Call("end_session", nil)
	s.Verdict("", "105 steps")
}

// A saved history must replay, or a run that is open during an upgrade would be stuck.
func TestSavedHistoriesReplay(t *testing.T) {
	if *update {
		saveHistories(t)
	}
	files, _ := filepath.Glob("testdata/histories/*.json")
	if len(files) < 3 {
		t.Fatalf("the histories are %v", files)
	}
	replayer := worker.NewWorkflowReplayer()
	workers.RegisterWorkflows(replayer)
	for _, file := range files {
		if err := replayer.ReplayWorkflowHistoryFromJSONFile(sdklog.NewStructuredLogger(slog.New(slog.DiscardHandler)), file); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func saveHistories(t *testing.T) {
	site, model := NewSite(t, map[string]string{"": form}), NewModel(t, save("Ada"), Pass())
	s := Serve(t, Project(t, ""), "OPENAI_BASE_URL="+model.URL)
	for name, start := range map[string]Args{"goal": {"goal": "Save"}, "steps": {"steps": `click "Save"`}, "manual": {"mode": "manual"}} {
		start["url"] = site.URL
		s.Call("start_debug", start)
		if name != "manual" {
			s.Verdict("")
		}
		s.Act(`fill "Name" "Bo"`)
		s.Call("end_session", nil)
		data, err := protojson.Marshal(historyOf(t, s.Verdict("").SessionID))
		if err != nil {
			t.Fatal(err)
		}
		data = regexp.MustCompile(`"(identity|name)":\s*"[^"]*[@:][^"]*"`).ReplaceAll(data, []byte(`"$1":"worker"`))
		if err := atomicfile.Write("testdata/histories/"+name+".json", data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
