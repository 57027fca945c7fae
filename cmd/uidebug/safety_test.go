package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/uidebug/uidebug/adapters/web/cdp"
	. "github.com/uidebug/uidebug/internal/fixture"
)

func TestACallerWhoseRunWasReplacedIsToldAndTouchesNoOther(t *testing.T) {
	t.Parallel()
	dir := Project(t, "")
	first, site := manual(t, dir, form)
	second := Serve(t, dir)
	second.Call("start_debug", Args{"url": site.URL, "mode": "manual", "replace": true})
	for tool, arguments := range map[string]Args{"act": {"steps": `click "Save"`}, "observe": nil, "end_session": nil} {
		first.Refuses(tool, arguments, "a new run replaced")
	}
	if doc := first.Findings(nil); !doc.Replaced || doc.SessionID == second.Findings(nil).SessionID || len(site.Writes()) > 0 {
		t.Errorf("the app got %q, and the first caller %s", site.Writes(), doc.JSON())
	}
	Match(t, second.Act(`click "Save"`), "^1 ok")
}

// cancelled makes a call, and gives up on it once a condition holds.
func cancelled(t *testing.T, a Agent, tool string, arguments Args, when func() bool) {
	ctx, cancel := context.WithCancel(t.Context())
	given := make(chan error, 1)
	go func() {
		_, err := a.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
		given <- err
	}()
	Eventually(t, "the call is under way", when)
	if cancel(); <-given == nil {
		t.Fatal("the call had ended")
	}
}

func TestACancelledCallGoesNoFurther(t *testing.T) {
	t.Parallel()
	a, site := manual(t, Project(t, ""), form)
	cancelled(t, a, "act", Args{"steps": "click \"Save\"\nwait text \"never\" within 5m\nclick \"Save\"", "stopOnError": false}, func() bool { return len(site.Writes()) > 0 })
	a.Act("reload")
	if steps := a.Findings(nil).Steps; len(site.Writes()) != 1 || !steps[2].Skipped {
		t.Errorf("the app got %q, from %+v", site.Writes(), steps)
	}
	a.Call("end_session", nil)

	cancelled(t, a, "start_debug", Args{"url": site.URL + "/never", "mode": "manual"}, func() bool { return len(site.Requests("/never")) > 0 })
	Match(t, a.Findings(Args{"wait": 20000}).Summary, "interrupted")
	a.Call("start_debug", Args{"url": site.URL, "mode": "manual"})
}

// killWithItsBrowser kills a server outright, and waits until nothing that it has started is left.
func killWithItsBrowser(t *testing.T, a Agent) {
	started := children(a.Process.Process.Pid)
	if len(started) == 0 {
		t.Fatal("it has no browser")
	}
	kill(t, a.Process.Process.Pid)
	Eventually(t, "the browser has gone", func() bool {
		return !slices.ContainsFunc(started, func(pid int) bool { return len(Processes("pgid", pid))+len(Processes("pid", pid)) > 0 })
	})
}

func TestAKilledAuditSendsNothing(t *testing.T) {
	t.Parallel()
	for _, browser := range []string{"chromium", "firefox"} {
		t.Run(browser, func(t *testing.T) {
			site := NewSite(t, map[string]string{"": `<button onclick="onpagehide=()=>navigator.sendBeacon('/wait/0?left');fetch('/wait/0',{method:'POST',keepalive:true});setTimeout(fetch,200,'/never')">Go</button>`})
			a := Serve(t, Project(t, ""), "UIDEBUG_CHROME="+WholeChrome)
			a.Call("start_debug", Args{"url": site.URL, "browser": browser})
			Eventually(t, "a write is being held", func() bool { return len(site.Requests("/never")) > 0 })
			killWithItsBrowser(t, a)
			if sent := site.Writes(); len(sent) > 0 {
				t.Errorf("sent %q", sent)
			}
		})
	}
}

func TestChromeCallsNobodyButTheApp(t *testing.T) {
	t.Parallel()
	// Chrome sends all but loopback to a proxy, which so hears of each host that it would call.
	var called atomic.Value
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.WriteHeader(http.StatusForbidden); r.Host != "control.invalid" {
			called.Store(r.Host)
		}
	}))
	defer proxy.Close()
	chrome, err := cdp.Executable(WholeChrome)
	wrapper := filepath.Join(t.TempDir(), "chrome")
	if err != nil || os.WriteFile(wrapper, fmt.Appendf(nil, "#!/bin/sh\nexec '%s' --proxy-server=%s \"$@\"\n", chrome, proxy.URL), 0o700) != nil {
		t.Fatal(err)
	}
	site := NewSite(t, map[string]string{"": form + `<input type=password aria-label=Password><textarea aria-label=Note></textarea><a href=/report.csv>Get</a>`})
	a := Serve(t, Project(t, ""), "UIDEBUG_CHROME="+wrapper)
	a.Call("start_debug", Args{"url": site.URL, "mode": "manual"})
	a.Act(`fill "Password" "hunter2-blue"`, `fill "Note" "helo wrld"`, `click "Get"`, `click "Save"`, "wait 5s")
	if said := a.Act("open http://control.invalid/"); !strings.Contains(said, "403") || called.Load() != nil {
		t.Errorf("Chrome called %v; through the proxy: %s", called.Load(), said)
	}
}
