package session_test

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

func target(keys string, args ...any) string {
	return `{"targets": {"web": {"adapter": "browser", ` + fmt.Sprintf(keys, args...) + `}}}`
}

func refused(t *testing.T, settings string, spec run.Spec, patterns ...string) {
	t.Helper()
	if _, ending := start(t, settings, spec); ending == nil || ending.Reason != finding.TargetError {
		t.Errorf("the ending is %+v", ending)
	} else {
		fixture.Match(t, ending.Why, patterns...)
	}
}

func TestAStartThatFailsSaysWhy(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	dead := "http://" + listener.Addr().String()
	_ = listener.Close()
	refused(t, "", run.Spec{URL: dead}, "nothing is listening at "+dead)
	refused(t, target(`"cdpUrl": %q`, dead), run.Spec{}, "cannot attach to the browser at "+dead)
	t.Setenv("UIDEBUG_CHROME", "false")
	refused(t, "", run.Spec{URL: dead}, "did not start.*exit status 1.*uidebug doctor")
}

func TestASelfSignedCertificateNeedsItsSetting(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<h1>Safe</h1>") }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	refused(t, "", run.Spec{URL: server.URL}, "not trusted.*ignoreHTTPSErrors")
	s, ending := start(t, target(`"url": %q, "ignoreHTTPSErrors": true`, server.URL), run.Spec{})
	if ending != nil {
		t.Fatal(ending.Why)
	}
	fixture.Match(t, driven{Run: s}.observe(run.Observe{}), `heading "Safe"`)
}

func TestAKeptProfileServesOneRunAtATime(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"": `<script>onload=()=>done(localStorage.visits=+(localStorage.visits??0)+1)</script>`})
	settings := target(`"url": %q, "profile": %q`, site.URL, t.TempDir())
	for visit := 1; visit <= 2; visit++ {
		s, ending := start(t, settings, run.Spec{})
		if ending != nil {
			t.Fatal(ending.Why)
		}
		fixture.Match(t, driven{Run: s}.observe(run.Observe{}), fmt.Sprint("RESULT ", visit))
		refused(t, settings, run.Spec{}, "another run is using the browser profile")
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnAttachedBrowserIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"app": `<button onclick="done(window.n=(window.n??0)+1)">Go</button>`})
	address := fixture.OwnChrome(t, site.URL+"/app")
	for clicks := 1; clicks <= 2; clicks++ {
		s, ending := start(t, target(`"url": %q, "cdpUrl": %q`, site.URL+"/app", address), run.Spec{})
		if ending != nil {
			t.Fatal(ending.Why)
		}
		fixture.Match(t, driven{Run: s}.must(t, `click "Go"`), fmt.Sprint("RESULT ", clicks))
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
	}
}

const loginForm = `<form onsubmit="event.preventDefault();fetch('/status/'+(pw.value=='correct horse'?200:401),{method:'POST'}).then(r=>{if(r.ok){document.cookie='user='+u.value;location='/home'}})">
	<input name=user id=u><label>Secret word <input type=password id=pw></label><button>Sign in</button></form><script>console.error('noise on the login page')</script>`

func TestPersonas(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"login": loginForm, "home": `<script>onload=()=>done(document.cookie+location.search)</script>`})
	persona := func(fields, rest string) string {
		return target(`"url": %q, "debugLogin": {"param": "debug-ai"}, "auth": {"admin": {"path": "/login", "fields": {%s}, "submit": "Sign in" %s}}`, site.URL+"/home", fields, rest)
	}
	for _, settings := range []string{
		persona(`"user": "ada", "password": "correct horse"`, ""),
		persona(`"#u": "ada", "Secret word": "correct horse"`, `, "expect": "text=RESULT user"`),
	} {
		s, ending := start(t, settings, run.Spec{As: "admin"})
		if ending != nil {
			t.Fatal(ending.Why)
		}
		d := driven{Run: s}
		fixture.Match(t, d.observe(run.Observe{}), `RESULT user=ada\?debug-ai=true`)
		if r := record(t, d); len(r.Findings) != 0 || len(r.Steps) != 1 {
			t.Errorf("signing in left %+v and %+v", r.Findings, r.Steps)
		}
	}
	refused(t, persona(`"user": "ada", "password": "wrong horse"`, ""), run.Spec{As: "admin"}, `signing in as "admin" failed: POST /status/401 → 401`, "!wrong horse")
	refused(t, persona(`"usr": "ada"`, ""), run.Spec{As: "admin"}, `on the login page, "usr".*correct the persona`)
}

func TestSecretsAreTypedOnlyAtHomeAndNeverShown(t *testing.T) {
	t.Parallel()
	const field = `<input aria-label=Token oninput="done('is '+this.value)"><input type=password aria-label=Pin oninput="console.log(this.value.length==11?this.value:'')">`
	d := open(t, target(`"url": "SITE", "secrets": {"token": "canary-token-77"}`), map[string]string{"home": field})
	fixture.Match(t, d.must(t, `fill "Token" "{{token}}"`), `RESULT is <redacted, 15 chars>`, "!canary")
	fixture.Match(t, d.must(t, `fill "Pin" "literal-pin"`), `fill "Pin" "{{password}}"`, "!literal")
	fixture.Match(t, d.observe(run.Observe{Kind: "console"}), "<redacted, 11 chars>", "!literal")
	fixture.Match(t, d.act(`fill "Token" "{{tokn}}"`).Text, `no secret "tokn" \(it has: token\)`)
	fixture.Match(t, d.act("open "+d.site.Other+"/home\n"+`fill "Token" "{{token}}"`).Text, "only on the target's own origin", "!RESULT")
}
