package audit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/audit/audittest"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func TestFirefoxHoldsWhatWorkersAndAPagesSocketSend(t *testing.T) {
	t.Parallel()
	const work = `work=async name=>(await fetch('/wait/0?'+name,{method:'POST'})).status;`
	site := fixture.NewSite(t, map[string]string{
		"home": `<script>ws=new WebSocket('ws://'+location.host+'/socket');ws.onopen=()=>ws.send('hello');show=e=>done(e.data)
			w=new Worker('/own.js');w.onmessage=show;s=new SharedWorker('/shared.js');s.port.onmessage=show
			navigator.serviceWorker.register('/sw.js');navigator.serviceWorker.onmessage=show</script>` + buttons(
			`ws.send('page-said')`, `w.postMessage(1)`, `s.port.postMessage(1)`, `navigator.serviceWorker.ready.then(r=>r.active.postMessage(1))`,
			`fetch('/wait/0?through',{method:'POST'}).then(r=>r.json()).then(j=>j.item.id)`,
			// A script reaches a frame's own built-ins before that has loaded anything.
			`done(1);f=document.body.appendChild(document.createElement('iframe')).contentWindow;f.WebSocket.prototype.send.call(ws,'borrowed')`,
			`done(2);f=document.body.appendChild(document.createElement('iframe')).contentWindow;f.fetch('/wait/0?bare',{method:'POST'});f.navigator.sendBeacon('/wait/0?bare')`,
		),
		"own.js":    work + `onmessage=async()=>postMessage(await work('own'))`,
		"shared.js": work + `onconnect=({ports:[p]})=>p.onmessage=async()=>{fetch('/wait/0?meant&_method=delete');p.postMessage(await work('shared'))}`,
		"sw.js":     work + `onactivate=e=>e.waitUntil(clients.claim());onmessage=async e=>e.source.postMessage(await work('service'));onfetch=e=>e.respondWith(fetch(e.request))`,
	})
	a := auditOf(t, site, "", run.Spec{Browser: config.Firefox})
	sentNothing(t, site, "hello")
	fixture.Match(t, strings.Join(site.Requests(""), "\n"), "WS /socket hello", "!meant")
	fixture.Match(t, a.held, "WS /socket", `\?own`, `\?shared`, `\?service`, `\?through`, `\?bare`)
	fixture.Match(t, a.found, "^$")
}

// talks is a page whose worker of some kind has a socket.
func talks(t *testing.T, kind string) *fixture.Site {
	const socket = `const socket=new WebSocket('ws://'+location.host+'/socket'),ready=new Promise(r=>socket.onopen=r),say=e=>ready.then(()=>socket.send(e.data));`
	return fixture.NewSite(t, map[string]string{
		"home": `<script>w=` + map[string]string{
			"own": `new Worker('/w.js')`, "shared": `new SharedWorker('/w.js').port`,
			"service": `{postMessage:m=>navigator.serviceWorker.ready.then(r=>r.active.postMessage(m))};navigator.serviceWorker.register('/w.js')`,
		}[kind] + `</script>` + buttons(`w.postMessage('said');done(1)`) +
			`<form onsubmit="event.preventDefault();w.postMessage('password');done(2)"><label>Nieuw <input type=password></label><button>Een</button></form>`,
		"w.js": socket + `onmessage=say;onconnect=({ports:[p]})=>p.onmessage=say`,
	})
}

func TestFirefoxOpensAWorkersSocketOnlyWhereWritesMayBeSent(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"own", "shared", "service"} {
		t.Run(kind, func(t *testing.T) {
			site := talks(t, kind)
			s := session.New(fixture.Spec(t, "", run.Spec{URL: site.URL + "/home", Target: "url", Mode: run.Audit, Browser: config.Firefox}))
			defer s.Close()
			audit.Prepare(s, false)
			ending := s.Open()
			if ending == nil {
				ending = new(s.Finish(run.Closing{Ending: audittest.Whole(s)}))
			}
			fixture.Match(t, fmt.Sprint(*ending), "target_error.*a worker opens a socket.*Firefox cannot hold back.*--writes")
			fixture.Match(t, strings.Join(site.Requests(""), "\n"), "!/socket")
		})
	}
	t.Run("with writes", func(t *testing.T) {
		site := talks(t, "own")
		a := auditOf(t, site, fmt.Sprintf(`"profile": %q`, fixture.Scratch(t)), run.Spec{Browser: config.Firefox, Writes: true})
		fixture.Match(t, strings.Join(site.Writes(), "\n"), "said", "!password")
		fixture.Match(t, a.sent+fmt.Sprint(a.Steps), "^WS /socket", "could change the user's login")
	})
}
