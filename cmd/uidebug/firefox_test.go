package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// madeInChrome has a fault that both browsers show, one that each shows alone, and a box that only Chrome gives its height.
const madeInChrome = `<style>#terms{width:200px;height:30px;overflow:hidden;height:calc-size(auto,size)}</style><h1>Plan</h1>
<p id=terms>You can cancel at any time, and we refund what is left of the month that you have paid for.</p>
<button onclick="share()">Share</button> <button onclick="total()">Total</button> <button onclick="quota()">Quota</button>
<script src=/plan.js></script>`

const planScript = `async function share() { done(navigator.userAgentData.platform) }
async function total() { await null; done(window.cart.sum) }
function quota() { done(window.mozInnerScreenX.toFixed()) }`

func marks(doc *finding.Document) (text string) {
	for _, f := range doc.Findings() {
		text += fmt.Sprintf("only=%s %s %s @ %v\n", f.Only, f.Rule, f.What(), f.Source)
	}
	return text
}

func TestAnAuditInTwoBrowsersMarksWhatOnlyOneShows(t *testing.T) {
	t.Parallel()
	site, dir := NewSite(t, map[string]string{"": madeInChrome, "plan.js": planScript}), Project(t, "")
	for name, text := range map[string]string{"plan.html": madeInChrome, "plan.js": planScript} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	s := Serve(t, dir)
	doc := s.Start(Args{"url": site.URL, "browser": "chromium,firefox"}).Verdict(finding.BugsFound, "4 findings", "Only in Chromium: 1 finding. Only in Firefox: 2 findings")
	Match(t, marks(doc), `only=firefox uncaught-error [^\n]*"platform"[^\n]*plan.js:1`, `only=firefox clipped-text [^\n]*plan.html:1`,
		`only=chromium uncaught-error [^\n]*toFixed`, `only= uncaught-error [^\n]*'sum'`)
	for _, f := range doc.Findings() {
		if _, err := os.Stat(f.Screenshot); err != nil || strings.Contains(f.Screenshot, "/firefox-") != (f.Only == "firefox") {
			t.Errorf("the picture of %s is %q: %v", f.Rule, f.Screenshot, err)
		}
	}
	report, _ := os.ReadFile(doc.Report)
	Match(t, strings.Join(strings.Split(string(report), "<h3>")[1:], ""), `clipped-text <span[^>]*>only in Firefox`)

	// Chromium would pass what only Firefox shows. An error that is merely caught is no fix.
	site.Put("", strings.Replace(madeInChrome, "height:30px;", "", 1))
	site.Put("plan.js", strings.Replace(planScript, "done(navigator.userAgentData.platform)", "done(1); try { done(navigator.userAgentData.platform) } catch {}", 1))
	verdicts := s.Call("verify_fix", nil)
	if strings.Count(verdicts, "VERIFIED_FAIL") != 3 || strings.Count(verdicts, "VERIFIED_PASS") != 1 {
		t.Error(verdicts)
	}
}

func TestStepsAndAGoalsStepsAreTakenAgainInTheSecondBrowser(t *testing.T) {
	t.Parallel()
	site := NewSite(t, map[string]string{"form": form, "quiet": `<button onclick="done(navigator.userAgentData?'on':'off')">Go</button><button onclick="fetch('/status/201',{method:'POST',body:'last'})">Last</button>`})
	s := Serve(t, Project(t, ""), "OPENAI_BASE_URL="+NewModel(t, save("Ada"), Pass()).URL)
	doc := s.Start(Args{"url": site.URL + "/quiet", "browser": "chromium,firefox", "steps": "click \"Go\"\nexpect text \"RESULT on\"\nclick \"Last\""}).
		Verdict(finding.CheckFailed, `step 6 \(expect text "RESULT on"\) failed in Firefox`, "Only in Firefox: 1 finding", "Firefox met data that Chromium had changed")
	flow, _ := os.ReadFile(doc.Flow)
	if strings.Count(string(flow), "click") != 2 || len(site.Requests("last")) != 1 {
		t.Errorf("the app got %q, and the flow is %s", site.Writes(), flow)
	}
	s.Start(Args{"url": site.URL + "/form", "browser": "firefox,chromium", "goal": "Save a name", "criteria": `text "saved Ada"`}).Verdict("", "It ran in Firefox and in Chromium")
	if saved := site.Requests("Ada"); len(saved) != 2 {
		t.Errorf("the app got %q", saved)
	}
	s.Refuses("start_debug", Args{"url": site.URL, "browser": "chromium,firefox", "mode": "manual"}, "a manual run has one")
	s.Refuses("start_debug", Args{"url": site.URL, "browser": "safari"}, "use chromium, firefox, or chromium,firefox")
}

func TestARunDoesNotPassWithoutItsSecondBrowser(t *testing.T) {
	t.Parallel()
	site := NewSite(t, map[string]string{"": "<h1>Home</h1>"})
	Serve(t, Project(t, ""), "UIDEBUG_FIREFOX=/bin/false").Start(Args{"url": site.URL, "browser": "chromium,firefox", "steps": `expect text "Home"`}).
		Verdict(finding.Unverified, "in Firefox, the app could not be opened.*did not start")
}

func TestFirefoxOutlivesAHungPageCallsNobodyAndDiesWithItsCaller(t *testing.T) {
	t.Parallel()
	// Firefox sends all but loopback to a proxy, which so hears of each host that it would call.
	var called atomic.Value
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.WriteHeader(http.StatusForbidden); r.Host != "control.invalid" {
			called.Store(r.Host)
		}
	}))
	defer proxy.Close()
	site, dir, home := NewSite(t, map[string]string{"": form + `<a href="data:,lamps" download=list.txt>Get</a>`}), Project(t, ""), Scratch(t)
	s := Serve(t, dir, "HOME="+home, "http_proxy="+proxy.URL, "https_proxy="+proxy.URL, "no_proxy=127.0.0.1")
	s.Call("start_debug", Args{"url": site.URL, "mode": "manual", "browser": "firefox"})
	s.Refuses("act", Args{"steps": `click "Spin"`}, "frozen-page.*hung in spin")
	Match(t, s.Act(`fill "Name" "Ada"`, `click "Save"`), "RESULT saved Ada")
	s.Act(`click "Get"`, `wait download "list.txt"`)
	if _, err := os.Stat(home + "/Downloads"); err == nil {
		t.Error("Firefox used the user's own folder for downloads")
	}
	s.Refuses("act", Args{"steps": "pause"}, "Firefox cannot pause")
	if said := s.Act("open http://control.invalid/"); !strings.Contains(said, "403") || called.Load() != nil {
		t.Errorf("Firefox called %v; through the proxy: %s", called.Load(), said)
	}
	killWithItsBrowser(t, s)
	Match(t, Rules(Serve(t, dir).Verdict(finding.HostLost, "was killed")), "frozen-page")
}
