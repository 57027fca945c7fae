package team

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

func (n node) spool() string {
	return filepath.Join(strings.TrimPrefix(n.Env[len(n.Env)-1], "UIDEBUG_HOME="), "spool")
}

// awaitBaseline waits until a worker has, for a run, the findings of another as its baseline.
func (n node) awaitBaseline(t testing.TB, run, baseline string) {
	t.Helper()
	Eventually(t, "the worker has "+baseline+" as the baseline of "+run, func() bool {
		folders, _ := filepath.Glob(filepath.Join(n.spool(), "*/*/store/sessions", run))
		if len(folders) == 0 {
			return false
		}
		findings, _ := os.ReadFile(filepath.Join(folders[0], "../../../baseline/findings.json"))
		return strings.Contains(string(findings), `"session_id": "`+baseline)
	})
}

func baselines(t *testing.T, s *service, server, worker node) {
	a := server.agent(t, "shop")
	start := func(steps string, more Args) Agent {
		more["url"], more["steps"], more["unattended"] = s.site.URL+"/shop?trunk", steps, true
		return a.Start(more)
	}
	const lane = "release/1.0"
	start(`expect "First" visible`, Args{"lane": lane, "baseline": lane}).Verdict("", `Nothing was compared, as the lane "release/1.0" has no run with a verdict yet`)
	newest := start(`click "Crash"`, Args{"lane": lane})
	newest.Verdict(finding.BugsFound)

	const long = "click \"Crash\"\nwait 30s"
	replaced := start(long, Args{"lane": lane})
	recorded(replaced, 1)
	stopped := start(long, Args{"lane": lane, "replace": true})
	stopped.Call("end_session", nil)
	start(`click e999`, Args{"lane": lane, "replace": true}).Verdict(finding.Unverified)
	if kept, _ := filepath.Glob(filepath.Join(s.minio.Dir, "data/uidebug/uidebug-kept/shop/lane-release*/*.findings.json")); len(kept) != 1 || !strings.Contains(kept[0], newest.Session) {
		t.Errorf("the lane keeps %q, and not only %s", kept, newest.Session)
	}
	// Retention has had the evidence of the lane's run.
	if err := os.RemoveAll(filepath.Join(s.minio.Dir, "data/uidebug/uidebug/shop/sessions", newest.Session)); err != nil {
		t.Fatal(err)
	}
	held := start("wait 30s", Args{"baseline": lane})
	worker.awaitBaseline(t, held.Session, newest.Session)
	held.Call("end_session", nil)

	start(`expect "First" visible`, Args{"lane": "nightly"}).Verdict("")
	for range 2 {
		start(`click "Crash"`, Args{"lane": "nightly", "baseline": "nightly", "replace": true}).Verdict(finding.BugsFound, "1 finding", "to accept it")
	}

	job := func(arguments ...string) *Process {
		script := s.write("steps/"+FreePort(t), `click "Crash"`)
		return Launch(t, []string{"UIDEBUG_TOKEN=shop-token"}, "uidebug", append([]string{"run", s.site.URL + "/shop?trunk", "--server", server.url + "/mcp/shop", "--steps", script}, arguments...)...)
	}
	out := filepath.Join(s.dir, "trunk")
	exits(t, job("--baseline", "unheard-of", "--out", out), 1, `the lane "unheard-of" has no run`)
	sent := job("--baseline", out)
	if <-sent.Exited; strings.Contains(sent.Log(), "Nothing was compared") || sent.ProcessState.ExitCode() > 1 {
		t.Errorf("the folder was not used: %s", sent.Log())
	}
	exits(t, job("--baseline", "gone/findings.json"), 2, "cannot use the baseline")
	exits(t, job("--baseline", t.TempDir()), 2, "must be the --out folder")
	if os.Truncate(s.write("trunk/screens.zip", ""), 257<<20) != nil {
		t.Fatal("cannot make a large file")
	}
	exits(t, job("--baseline", out), 2, "screens.zip is over the limit of 256 MB")

	for _, path := range []string{out, `C:\out`, "upload:../x"} {
		a.Refuses("start_debug", Args{"baseline": path}, "the baseline is the name of a lane")
	}
	const upload = "upload:0123456789abcdef"
	for path, want := range map[string]int{upload + "/findings.json": 204, upload + "/report.html": 404, "main/findings.json": 404} {
		status, _ := Send(t, http.MethodPut, server.url+"/baselines/shop/"+path, "{", asShop...)
		if foreign, _ := Send(t, http.MethodPut, server.url+"/baselines/other/"+path, "{", asShop...); status != want || foreign != 401 {
			t.Errorf("%s gets %d, and %d from another project", path, status, foreign)
		}
	}
	start(`expect "First" visible`, Args{"baseline": upload}).Verdict("", "Nothing was compared, as the baseline cannot be used: it is damaged")

	a.Refuses("start_debug", Args{"base": s.site.Other}, "the base: .* is outside the allowed origins")
	// Only the worker has this target's variables, and so only it can tell.
	s.project("other", `"web": {"adapter": "browser", "url": "SITE/shop", "secrets": {"word": "${PASSWORD}"}}`)
	server.agent(t, "other").Refuses("start_debug", Args{"base": s.site.Other}, "the base: .* is outside the allowed origins")
}
