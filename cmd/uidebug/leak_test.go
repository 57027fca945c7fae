package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/uidebug/uidebug/internal/fixture"
)

// remains is what one `uidebug mcp` holds after its runs have ended.
type remains struct{ goroutines, open, files, mebibytes int }

// afterRuns takes runs of every mode in turn through one server. It needs Linux.
func afterRuns(t testing.TB, runs int) remains {
	t.Helper()
	site, dir := NewSite(t, map[string]string{"form": form, "plain": `<button onclick="done('pressed')">Press</button>`}), Project(t, `{"keepRuns": 2}`)
	var answers []Answer
	for range runs {
		answers = append(answers, save("Ada"), Pass(), Pass())
	}
	// Chrome's socket is in here, and so the path has to be short.
	temp, err := os.MkdirTemp("", "")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(temp)
	var said bytes.Buffer
	server := exec.Command("uidebug", "mcp", "--dir", dir)
	server.Env, server.Stderr = append(os.Environ(), "TMPDIR="+temp, "OPENAI_BASE_URL="+NewModel(t, answers...).URL), &said
	a := Connect(t, &sdk.CommandTransport{Command: server})
	for i := range runs {
		switch i % 4 {
		case 0:
			a.Start(Args{"url": site.URL + "/form", "goal": "Save a name"}).Verdict("")
		case 1:
			a.Start(Args{"url": site.URL + "/form", "steps": `click "Save"`}).Verdict("")
		case 2:
			a.Start(Args{"url": site.URL + "/plain", "mode": "audit"}).Verdict("")
		default:
			a.Start(Args{"url": site.URL + "/form", "mode": "manual"}).Act(`fill "Name" "crash"`, `click "Save"`)
		}
		a.Call("end_session", nil)
	}
	pid := server.Process.Pid
	count := func(pattern string) int {
		all, _ := filepath.Glob(pattern)
		return len(all)
	}
	Eventually(t, "no process or temporary file is left", func() bool { return len(children(pid)) == 0 && count(temp+"/*") == 0 })
	r := remains{open: count(fmt.Sprintf("/proc/%d/fd/*", pid))}
	for _, root := range []string{dir, os.Getenv("UIDEBUG_HOME")} {
		_ = filepath.Walk(root, func(string, os.FileInfo, error) error { r.files++; return nil })
	}
	// These are kept on purpose, up to a limit of their own.
	r.files -= count(dir + "/tmp/*/*/verifiable/*")
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	r.mebibytes, _ = strconv.Atoi(string(regexp.MustCompile(`RssAnon:\s*(\d+)`).FindSubmatch(status)[1]))
	r.mebibytes >>= 10
	// Go answers this signal with the stack of every goroutine.
	_ = server.Process.Signal(syscall.SIGQUIT)
	_ = a.Wait()
	_ = a.Close()
	r.goroutines = len(regexp.MustCompile(`(?m)^goroutine \d+ `).FindAll(said.Bytes(), -1))
	return r
}

func BenchmarkAHundredRuns(b *testing.B) {
	few, many := afterRuns(b, 8), afterRuns(b, 100)
	b.Logf("after 8 runs %+v, and after 100 %+v", few, many)
	// One thing left by each run of one mode would make 23.
	if slack := 10; few.goroutines == 0 || many.goroutines > few.goroutines+slack || many.open > few.open+slack || many.files > few.files+slack {
		b.Error("the runs left something behind")
	}
}
