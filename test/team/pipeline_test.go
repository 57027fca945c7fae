package team

import (
	"encoding/xml"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func exits(t *testing.T, job *Process, status int, patterns ...string) {
	t.Helper()
	if <-job.Exited; job.ProcessState.ExitCode() != status {
		t.Fatalf("want the status %d, got %v: %s", status, job.ProcessState, job.Log())
	}
	Match(t, job.Log(), patterns...)
}

func pipeline(t *testing.T, s *service, server, _ node) {
	job := func(path, steps string, arguments ...string) *Process {
		script := s.write("steps/"+FreePort(t), steps)
		return Launch(t, []string{"UIDEBUG_TOKEN=shop-token"}, "uidebug", append([]string{"run", s.site.URL + path, "--server", server.url + "/mcp/shop", "--steps", script}, arguments...)...)
	}
	main, branch := filepath.Join(s.dir, "main"), filepath.Join(s.dir, "branch")
	var asked atomic.Int32
	s.site.Mux.HandleFunc("/preview", func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) < 3 {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			http.Redirect(w, r, "/shop", http.StatusFound)
		}
	})
	exits(t, job("/preview", `click "Crash"`, "--wait-for", "1m", "--out", main), 1, "means the worker's host", "Failed: 1 finding")
	link := regexp.MustCompile(`\[Watch the replay\]\(<(http.*?)>\)`).FindStringSubmatch(read(t, main, "summary.md"))
	if _, video := Get(t, link[1]); video != read(t, main, "replay.mp4") {
		t.Error("the summary does not link the replay")
	}
	doc, err := finding.Parse([]byte(read(t, main, "findings.json")))
	if err != nil || xml.Unmarshal([]byte(read(t, main, "junit.xml")), new(any)) != nil || !strings.HasPrefix(doc.Steps[0].Screenshot, main) || doc.Bugs[0].Recheck == nil {
		t.Fatalf("it wrote %s (%v)", doc.JSON(), err)
	}
	Match(t, read(t, doc.Steps[0].Screenshot)[1:3]+read(t, doc.Flow)+read(t, doc.Report), `click "Crash".*Uncaught TypeError`)

	against := []string{"--baseline", filepath.Join(main, "findings.json"), "--out", branch}
	exits(t, job("/shop", `click "Crash"`, against...), 0, "Passed: no new finding")
	Match(t, read(t, branch, "junit.xml"), `failures="0" errors="0" skipped="1"`)
	exits(t, job("/shop", "click \"Crash\"\nexpect no errors", against...), 1, "no baseline excuses")
	exits(t, job("/shop", `expect "First" visible`, "--out", branch), 0)
	for range 2 {
		exits(t, job("/shop", `click "Crash"`, "--baseline", branch, "--out", branch), 1, "to accept it")
	}
	exits(t, job("/shop", "", "--lane", "a b", "--out", branch), 2)
	Match(t, read(t, branch, "summary.md")+read(t, branch, "junit.xml"), "No verdict", `errors="1"`)
	exits(t, Launch(t, nil, "uidebug", "run", "--server", server.url+"/mcp/shop"), 2, "401.*UIDEBUG_TOKEN")

	const long = "click \"First\"\nwait 30s\nclick \"Last\""
	older := job("/shop?older", long, "--lane", "pr-123")
	s.awaitSent("older", "a")
	newer := job("/shop?newer", long, "--lane", "pr-123", "--out", branch)
	exits(t, older, 2, "a new run replaced it")
	s.awaitSent("newer", "a")
	newer.Signal(syscall.SIGTERM)
	exits(t, newer, 130)
	Match(t, read(t, branch, "findings.json"), `"reason": "stopped"`)
}
