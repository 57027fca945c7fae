package audit_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
)

func TestOnlyARefusalOfOurInputIsExcused(t *testing.T) {
	form := func(path string) string {
		return fmt.Sprintf(`<form onsubmit="event.preventDefault();fetch('%s',{method:'POST',body:c.value}).then(r=>done(r.status))"><label>Coupon <input name=c></label> <button>Send %[1]s</button></form>`, path)
	}
	site := home(t, form("/status/404")+form("/missing")+form("/status/405")+form("/once")+`<input aria-label=Search>`+buttons(`fetch('/plan').then(r=>done(1))`))
	var calls atomic.Int32
	site.Mux.HandleFunc("/once", func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(map[bool]int{true: http.StatusInternalServerError, false: http.StatusConflict}[calls.Add(1) == 1])
	})
	a := auditOf(t, site, "", run.Spec{Writes: true})
	fixture.Match(t, a.found, "POST /missing", "/status/405", "/once answered 500", "GET /plan", "!/status/404 answered")
	fixture.Match(t, a.excused, "made up: POST /status/404", "made up: POST /once answered 409")
}

func TestEachGraphQLOperationFailsByItself(t *testing.T) {
	site := home(t, `<script>ask=n=>fetch('/graphql',{method:'POST',body:JSON.stringify({query:'query '+n+' { id }'})}).then(()=>done(n))</script>`+buttons(`ask('Seats')`, `ask('Invoices')`))
	site.Mux.HandleFunc("/graphql", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"data":null,"errors":[{"message":"resolver failed"}]}`))
	})
	fixture.Match(t, auditOf(t, site, "", run.Spec{}).found, `\(Seats\) answered with errors: resolver failed`, `\(Invoices\)`)
}

func TestAnAuditThatSawTooLittleHasNoVerdict(t *testing.T) {
	const login = `<form onsubmit="event.preventDefault();THEN"><label>Naam <input></label><label>Wachtwoord <input type=password></label><button>Verder</button></form>`
	for name, c := range map[string]struct{ html, want string }{
		"a login":          {strings.Replace(login, "THEN", "done('Fout')", 1) + `<a href=/terms>Voorwaarden</a>`, "^No verdict: only a login was seen.*--as"},
		"a new password":   {`<form onsubmit="event.preventDefault();done(1)"><label>Nieuw <input type=password></label><button>Verder</button></form>`, "^Passed"},
		"past a login":     {strings.Replace(login, "THEN", "this.remove();done('Welkom')", 1), "^Passed"},
		"nothing in reach": {`<button>Een</button><p style="position:fixed;inset:0;margin:0;background:#fff">Even geduld</p>`, "^No verdict: none of the app's controls"},
		"a long list":      {strings.Repeat(`<a style="display:block;padding:9px" href=OTHER/x>Link</a>`, 900), `^Passed.*; [67]\d\d controls went untested`},
	} {
		t.Run(name, func(t *testing.T) {
			site := home(t, c.html)
			site.Put("terms", "<h1>Voorwaarden</h1>")
			fixture.Match(t, auditOf(t, site, "", run.Spec{}).Summary, c.want)
		})
	}
}

func TestAStartScreenIsWaitedOutAndALateFailureSeen(t *testing.T) {
	site := home(t, `<div id=s style="position:fixed;inset:0;background:#fff;color:#ddd">Starting</div><script>fetch('/wait/5300').then(()=>{s.remove();fetch('/status/500')})</script>`)
	fixture.Match(t, auditOf(t, site, "", run.Spec{}).found, `^failed-request[^\n]*\n$`)
}

func TestAControlWithNothingToDoIsTriedAgainAndOneCauseIsOneFinding(t *testing.T) {
	site := home(t, `<p><button onclick="if(window.n)done(n=0)">Undo</button> <button onclick="done(window.n=1)">Grow</button>
		<ul><li>Basil <button id=basil>Keep</button><li>Dill <button id=dill>Keep</button></ul><script>basil.onclick=dill.onclick=function keep(){}</script>`)
	a := auditOf(t, site, "", run.Spec{})
	fixture.Match(t, a.found, `^dead-control[^\n]*Keep[^\n]*\n$`)
	fixture.Match(t, a.excused, "nothing to do[^\n]*Undo")
}

func TestAFieldIsLeftOnceItIsFilled(t *testing.T) {
	site := home(t, `<label>Titel <input onblur="value=''"></label><label>Plaats <input></label>`)
	fixture.Match(t, auditOf(t, site, "", run.Spec{}).found, `^lost-input[^\n]*Titel[^\n]*press Tab>\n$`)
}

func TestAServerThatStopsIsNotTheAppsFault(t *testing.T) {
	for name, want := range map[string]string{"for good": "^No verdict: the server at .* stopped answering", "and starts again": "^Passed.*tried 2 controls"} {
		t.Run(name, func(t *testing.T) {
			site := home(t, buttons(`fetch('/stop').then(r=>r.json()).then(j=>done(j.n))`, `fetch('/wait/0').then(r=>done(2))`))
			var stopped atomic.Bool
			site.Mux.HandleFunc("/stop", func(w http.ResponseWriter, _ *http.Request) {
				if stopped.Swap(true) {
					_, _ = w.Write([]byte(`{"n":1}`))
					return
				}
				_ = site.Listener.Close()
				go site.CloseClientConnections()
				if time.Sleep(time.Second); name != "for good" {
					listener, _ := net.Listen("tcp", site.Listener.Addr().String())
					again := &httptest.Server{Listener: listener, Config: &http.Server{Handler: site.Mux}}
					again.Start()
					t.Cleanup(again.Close)
				}
			})
			a := auditOf(t, site, "", run.Spec{})
			fixture.Match(t, a.Summary, want)
			fixture.Match(t, a.found, "^$")
			fixture.Match(t, a.excused, "server was not answering")
		})
	}
}
