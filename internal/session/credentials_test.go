package session_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// take takes steps in a tab whose turn is held, and returns the note of the last.
func take(ctx context.Context, t *testing.T, tab *session.Tab, script string) (note string) {
	t.Helper()
	parsed, err := steps.Parse(script, steps.MaxActLines)
	for _, step := range parsed {
		m := tab.NewMove(step, session.Script)
		if err = m.Take(ctx); err != nil {
			break
		}
		note = m.Note
	}
	if err != nil {
		t.Errorf("%s: %v", script, err)
	}
	return note
}

func TestHeadersAndALoginGoOnlyToTheTargetsOrigins(t *testing.T) {
	t.Parallel()
	const key, password = "walnut-ferry", "quince-harbour"
	site, third := fixture.NewSite(t, nil), fixture.NewSite(t, nil)
	var mu sync.Mutex
	got := map[string]string{}
	for name, s := range map[string]*fixture.Site{"own": site, "third": third} {
		s.Mux.HandleFunc("/in/{by}", func(w http.ResponseWriter, r *http.Request) {
			_, sent, _ := r.BasicAuth()
			mu.Lock()
			got[name+" "+r.PathValue("by")] = strings.TrimSpace(r.Header.Get("X-Bypass") + " " + sent + " " + r.Header.Get("Cookie"))
			mu.Unlock()
			if w.Header().Set("Access-Control-Allow-Origin", "*"); sent != password {
				w.Header().Set("WWW-Authenticate", `Basic realm="staging"`)
				w.WriteHeader(http.StatusUnauthorized)
			}
			_, _ = fmt.Fprintf(w, "<!doctype html><title>In</title><p>Echo %s %s", r.Header.Get("X-Bypass"), sent)
		})
	}
	both := `const both = (by) => Promise.allSettled([fetch('` + site.URL + `/in/' + by), fetch('` + third.Other + `/in/' + by)]);`
	site.Put("w.js", both+`both('worker').then(() => postMessage(1))`)
	site.Put("sw.js", both+`oninstall = (e) => e.waitUntil(both('service'))`)
	site.Put("home", `<iframe title=Own src=/in/frame></iframe><iframe title=Third src="`+third.Other+`/in/frame"></iframe><img alt="" src=/in/image><script>`+both+`
		document.cookie = 'a=1';
		Promise.allSettled([both('page'), fetch('/redirect?to=`+third.Other+`/in/redirect'), fetch('`+third.Other+`/redirect?to=`+site.URL+`/in/back', { mode: 'no-cors' }),
			new Promise((ok) => { new Worker('/w.js').onmessage = ok }), navigator.serviceWorker.register('/sw.js').then(() => navigator.serviceWorker.ready)]).then(() => done('all'))</script>`)
	settings := `{"targets": {"web": {"adapter": "browser", "url": "` + site.URL + `", "headers": {"X-Bypass": "` + key + `"}, "basicAuth": {"user": "kim", "password": "` + password + `"}}}}`
	r, ending := start(t, settings, run.Spec{URL: site.URL + "/home"})
	if ending != nil {
		t.Fatal(ending.Why)
	}
	d := driven{r, site}
	all := d.must(t, "wait text \"RESULT all\"\nmock GET \"/none\" 500\neval \"both('mocked').then(() => 1)\"\nopen /in/window") + d.observe(run.Observe{Kind: "network", Query: "in/"})
	fixture.Match(t, all, "Echo <redacted", "!"+key, "!"+password)
	fixture.Match(t, d.act("open /redirect?to="+third.Other+"/in/window").Text, "FAILED.*behind basic auth.*allowedOrigins", noMisbehaviour)
	mu.Lock()
	defer mu.Unlock()
	for _, by := range strings.Fields("page frame worker service mocked window image back redirect") {
		if sent := got["own "+by]; by != "redirect" && !strings.HasPrefix(sent, key+" "+password) && (by != "back" || !strings.HasPrefix(sent, key)) {
			t.Errorf("the app's own request by %s had %q", by, sent)
		}
		if sent, asked := got["third "+by]; sent != "" || !asked && by != "image" && by != "back" {
			t.Errorf("a third party's request by %s had %q, or was not made", by, sent)
		}
	}
	mu.Unlock()
	for want, c := range map[string][2]string{
		"refused the user and password": {strings.Replace(settings, password, "wrong", 1), site.URL},
		"goes only to its url":          {settings, third.URL},
	} {
		if _, ending := start(t, c[0], run.Spec{URL: c[1] + "/in/start"}); ending == nil || !strings.Contains(ending.Why, want) {
			t.Errorf("want %q, got %+v", want, ending)
		}
	}
	if mu.Lock(); got["third start"] != "" {
		t.Errorf("an address that only fell to the target got %q", got["third start"])
	}
}

func TestASavedStateSignsAnotherRunIn(t *testing.T) {
	t.Parallel()
	const token = "maplesignal"
	d := open(t, "", map[string]string{"home": `<script>document.write([localStorage.theme, localStorage.cache, document.cookie, '.'].join(' '))</script>`})
	outside := t.TempDir()
	at := func(name string) string { return filepath.Join(d.Spec.Project, name) }
	for _, err := range []error{
		os.WriteFile(at("package.json"), []byte(`{"cookies": [], "origins": [], "name": "mine"}`), 0o644), os.WriteFile(at("state.json"), []byte(`{"cookies": [], "origins": []}`), 0o644),
		os.Symlink(outside, at("out")), os.Symlink(at("state.json"), at("link.json")),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	d.tryCalls(t, [][]string{
		{`cookie sid "` + token + `"; storage local theme "midnight blue"; storage local cache "k3y-77a1-zz90"; save state state.json`, "1 cookie and the storage of 1 origin"},
		{`save state package.json`, "FAILED.*is no saved state"}, {`save state link.json`, "FAILED.*is no saved state"},
		{`save state ../state.json`, "FAILED.*outside the project"}, {`save state out/deep/state.json`, "FAILED.*not in a folder of the project"}, {`save state out/state.json`, "FAILED"},
	})
	if info, err := os.Stat(at("state.json")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the file is not private: %v, %v", info, err)
	}
	if left, _ := os.ReadDir(outside); len(left) > 0 {
		t.Errorf("a link led out of the project: %v", left)
	}

	r, ending := start(t, `{"targets": {"web": {"adapter": "browser", "storageState": "`+at("state.json")+`"}}}`, run.Spec{URL: d.site.URL + "/home"})
	if ending != nil {
		t.Fatal(ending.Why)
	}
	second, signedIn := driven{r, d.site}, `midnight blue <redacted, 13 chars> sid=<redacted`
	fixture.Match(t, second.observe(run.Observe{}), signedIn)
	second.tryCalls(t, [][]string{{`back`, "FAILED.*no page to go back to"}, {`emulate offline; clear session`}})
	if err := r.Main().Restart("/home"); err != nil {
		t.Fatal(err)
	}
	fixture.Match(t, second.must(t, "open /home"), signedIn)
	if asked := d.site.Requests("lobby"); len(asked) > 0 {
		t.Errorf("the server heard of %q", asked)
	}
}
