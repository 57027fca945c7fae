//go:build unix

package session_test

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
)

func TestARunThatEndsDuringADownloadKeepsTheFile(t *testing.T) {
	t.Parallel()
	d, rest := open(t, "", map[string]string{"home": `<a href=/big>Export</a>`}), make(chan struct{})
	d.site.Mux.HandleFunc("/big", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="all.csv"`)
		_, _ = w.Write(bytes.Repeat([]byte("a"), 1<<16))
		<-rest
	})
	fixture.Match(t, d.must(t, `click "Export"`), "still pending: the download")
	time.AfterFunc(300*time.Millisecond, func() { close(rest) })
	if files := record(t, d).Files; len(files) != 1 {
		t.Errorf("kept %q", files)
	}
}

// The test runs itself as a child, which it can stop as a laptop's sleep does.
func TestASleepRunsNoWaitOut(t *testing.T) {
	t.Parallel()
	if address := os.Getenv("SLEEPER"); address != "" {
		s, _ := start(t, "", run.Spec{URL: address})
		driven{Run: s}.must(t, "click \"Go\"\nwait text \"RESULT 1\" within 2s")
		return
	}
	site := fixture.NewSite(t, map[string]string{"": `<button onclick="setTimeout(()=>fetch('/late').then(()=>done(1)),1100)">Go</button>`})
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "SLEEPER="+site.URL)
	site.Mux.HandleFunc("/late", func(http.ResponseWriter, *http.Request) {
		_ = child.Process.Signal(syscall.SIGSTOP)
		time.Sleep(3 * time.Second)
		_ = child.Process.Signal(syscall.SIGCONT)
		time.Sleep(200 * time.Millisecond)
	})
	if output, err := child.CombinedOutput(); err != nil {
		t.Errorf("%s", output)
	}
}

func TestASlowHandlerLosesNoInput(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		html, steps string
		says        []string
	}{
		"a press": {`<button onmousedown="spin(1800)" onclick="done(1)">Go</button>`, `click "Go"`, []string{"RESULT 1", "!dead-control"}},
		"a key": {
			`<input autofocus aria-label=Name onkeydown="event.key=='b'&&spin(2600)" oninput="done(value)">`, `type "abcd"`,
			[]string{"RESULT abcd"},
		},
		"one that never ends": {`<button onmousedown="spin(1e9)">Go</button>`, `click "Go"`, []string{"frozen-page.*hung in spin"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fixture.Match(t, open(t, "", map[string]string{"home": c.html + spinner}).act(c.steps).Text, c.says...)
		})
	}
}

func TestAStarvedPageIsNotFrozen(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<button onclick="crunch()">Go</button><script>function crunch(){for(t=Date.now();Date.now()-t<3000;);done(1)}</script>`})
	listed, _ := exec.Command("ps", "-ww", "-eo", "pid,pgid,args").Output()
	ctx, stop := context.WithCancel(t.Context())
	var starving sync.WaitGroup
	// Only the first of Firefox's processes names its profile.
	groups := map[string]bool{}
	for line := range strings.Lines(string(listed)) {
		if strings.Contains(line, d.Spec.Scratch) {
			groups[strings.Fields(line)[1]] = true
		}
	}
	for line := range strings.Lines(string(listed)) {
		draws := strings.Contains(line, "--type=renderer") || strings.Contains(line, "-contentproc")
		if pid := adapters.Number(strings.Fields(line)[0]); draws && groups[strings.Fields(line)[1]] {
			starving.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
					_ = syscall.Kill(pid, syscall.SIGSTOP)
					time.Sleep(95 * time.Millisecond)
					_ = syscall.Kill(pid, syscall.SIGCONT)
				}
			})
		}
	}
	reply := d.act("click \"Go\"\nwait text \"RESULT 1\"")
	stop()
	starving.Wait()
	fixture.Match(t, reply.Text, "ok: wait", "!frozen-page")
}

func TestABusyPageStillGivesAServersReason(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<button onclick="fetch('/status/500').then(r=>r.text()).then(()=>{
		const x=new XMLHttpRequest;x.open('GET','/wait/2600',false);x.send()})">Go</button>`})
	fixture.Match(t, d.must(t, `click "Go"`), "answered 500: .*disk full")
}
