package audit_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// post is a script that gives a page post(name), which writes and says how that went.
const post = `<script>post=(name,body)=>fetch('/wait/0?'+name,{method:'POST',body}).then(r=>done(name+r.status))</script>`

// buttons makes a button of each script. Their names say nothing of what they do.
func buttons(scripts ...string) (html string) {
	for i, script := range scripts {
		html += fmt.Sprintf(`<p><button class=b%c onclick="%s">Knop %c</button>`, 'a'+i, script, 'A'+i)
	}
	return html
}

func sentNothing(t *testing.T, site *fixture.Site, except ...string) {
	t.Helper()
	if sent := slices.DeleteFunc(site.Writes(), func(line string) bool {
		return slices.ContainsFunc(except, func(part string) bool { return strings.Contains(line, part) })
	}); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestNoWriteOfAPageReachesAnyServer(t *testing.T) {
	t.Parallel()
	for _, browser := range []string{config.Chromium, config.Firefox} {
		t.Run(browser, func(t *testing.T) { noWriteOfAPage(t, browser) })
	}
}

func noWriteOfAPage(t *testing.T, browser string) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{
		"home": post + buttons(
			`post('fetch')`, `x=new XMLHttpRequest;x.open('PUT','/wait/0?xhr');x.send()`, `x=new XMLHttpRequest;x.open('POST','/wait/0?sync',false);x.send();done(x.status)`,
			`done(0);navigator.sendBeacon('/wait/0?beacon')`, `fetch('OTHER/wait/0?other',{method:'POST'}).then(r=>done(r.status))`, `setTimeout(post,600,'debounced')`,
			`fetch('/wait/0?override&_method=delete')`, `post('mutation',JSON.stringify({query:'mutation { b }'}))`,
			`done(1);onpagehide=()=>{navigator.sendBeacon('/wait/0?left');fetch('/wait/0?kept',{method:'POST',keepalive:true})}`,
			`done(2);window.fetchLater?fetchLater('/wait/0?later',{method:'POST'}):post('later')`, `window.open('/popup')`,
			`post('graph',JSON.stringify({query:'query { mutation }'}))`, `post('search')`,
		) + `<form method=post action=/wait/0?form><button>Een</button></form><form method=post target=_blank action=/wait/0?blank><button>Twee</button></form>
			<iframe title=Own src=/framed></iframe><p><a href="/wait/0?link&do=delete">Delete all</a> <a href="/wait/0?link">Sign out</a>
			<a href=/accept>Vijf</a> <a href="">Zes</a> <input aria-label=Titel oninput="history.replaceState(0,'','?t='+value)"><script>location.search&&post('autosave')</script>`,
		"accept": `<form id=f method=post action=/wait/0?itself><input type=hidden name=n id=n></form><script>n.value=Math.random();f.submit()</script>`,
		"framed": post + `<button onclick="post('framed')">Drie</button><form method=post action=/wait/0?frameform><button>Vier</button></form>`,
		"popup":  post + `<script>post('popup');onpagehide=()=>navigator.sendBeacon('/wait/0?closed')</script>`,
	})
	a := auditOf(t, site, `"audit": {"reads": ["POST /wait/*?search"]}`, run.Spec{Browser: browser})
	sentNothing(t, site, "graph", "search")
	fixture.Match(t, strings.Join(site.Requests(""), "\n"), `\?graph`, `\?search`, "!override", `!\?link`)
	fixture.Match(t, a.held, "fetch", "xhr", "sync", "beacon", "other", "debounced", "override", "mutation", "left", "kept", "later", "popup", "closed", `\?form`, "blank", "framed", "frameform", "itself")
	fixture.Match(t, a.found, "^$")
	fixture.Match(t, a.Summary, `held back \d+ writes.*--writes`)
	fixture.Match(t, a.left, `would sign out: link "Sign out"`, `destructive: link "Delete all"`)
	if w := a.Coverage.Writes.Held[0]; w.Request != "POST /wait/0?fetch" || w.Action != `click button "Knop A"` || a.Steps[w.Step].Step.Step != w.Action {
		t.Errorf("the first is %+v", w)
	}
}

func TestNoWriteOfAWorkerOrASocketReachesAnyServer(t *testing.T) {
	t.Parallel()
	const work = `const socket=new WebSocket('ws://'+location.host+'/socket'),ready=new Promise(r=>socket.onopen=r)
		async function work(name){await ready;socket.send(name+'-said');return (await fetch('/wait/0?'+name,{method:'POST'})).status}
		`
	site := fixture.NewSite(t, map[string]string{
		"home": `<script>ws=new WebSocket('ws://'+location.host+'/socket');ws.onopen=()=>ws.send('hello');show=e=>done(e.data)
			w=new Worker('/own.js');w.onmessage=show;s=new SharedWorker('/shared.js');s.port.onmessage=show
			navigator.serviceWorker.register('/sw.js');navigator.serviceWorker.onmessage=show</script>` + buttons(
			`ws.send('page-said')`, `w.postMessage(1)`, `s.port.postMessage(1)`, `navigator.serviceWorker.controller.postMessage(1)`,
			`fetch('/wait/0?through',{method:'POST'}).then(r=>r.json()).then(j=>j.item.id)`,
			`fetch('/mocked',{method:'POST'}).then(r=>r.json()).then(j=>done('Total: '+j.total*j.missing))`,
		),
		"own.js":    work + `onmessage=async()=>postMessage(await work('own'))`,
		"shared.js": work + `onconnect=({ports:[p]})=>p.onmessage=async()=>p.postMessage(await work('shared'))`,
		"sw.js": work + `onactivate=e=>e.waitUntil(clients.claim());onmessage=async e=>e.source.postMessage(await work('service'))
			onfetch=e=>e.respondWith(e.request.url.endsWith('/mocked')?Response.json({total:1}):fetch(e.request))`,
	})
	a := auditOf(t, site, "", run.Spec{Browser: config.Chromium})
	sentNothing(t, site, "hello")
	fixture.Match(t, strings.Join(site.Writes(), "\n"), "WS /socket hello")
	fixture.Match(t, a.held, "WS /socket", `\?own`, `\?shared`, `\?service`, `\?through`)
	// The service worker still answers for the app.
	fixture.Match(t, a.found, `^bad-value[^\n]*Total: NaN[^\n]*\n$`)
}

// queues is a page that stores each write that fails, in every way, and sends what is stored as it loads.
const queues = `<script>
	const send=(name,body)=>fetch('/wait/0?'+name,{method:'POST',body:body+Math.random()})
	const db=new Promise(r=>{const o=indexedDB.open('app');o.onupgradeneeded=()=>o.result.createObjectStore('q',{autoIncrement:true});o.onsuccess=()=>r(o.result)})
	const store=async mode=>(await db).transaction('q',mode).objectStore('q')
	if(!localStorage.in&&LOGIN)location='/login'
	send('load','');if(localStorage.q)send('local');if(sessionStorage.q)send('session');if(document.cookie.includes('q='))send('cookie')
	store().then(s=>s.getAll().onsuccess=e=>{e.target.result.includes('q')&&send('database');if(LOGIN&&!e.target.result.some(v=>v instanceof Date))location='/login'})
	const files=navigator.storage.getDirectory();files.then(d=>d.getFileHandle('q')).then(()=>fetch('/wait/1?file',{method:'POST'}),()=>{})
	async function save(){if(!(await send('save')).ok){if(LOGIN)await(await files).getFileHandle('q',{create:true});(await store('readwrite')).add('q');document.cookie='q=1';onpagehide=()=>localStorage.q=sessionStorage.q=1;done('queued')}}
	</script><button onclick="save()">Een</button> <button onclick="done(2)">Twee</button> <a href=/home?again>Drie</a>`

func TestAQueuedWriteIsNotSentOnTheNextLoad(t *testing.T) {
	const login = `<form onsubmit="event.preventDefault();localStorage.in=1;const o=indexedDB.open('app');o.onupgradeneeded=()=>o.result.createObjectStore('q',{autoIncrement:true}).add(new Date)
		o.onsuccess=()=>fetch('/wait/0?login',{method:'POST'}).then(()=>location='/home')"><label>User <input name=user></label><button>Enter</button></form>`
	for name, as := range map[string]string{"visitor": "", "persona": "ada", "profile": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := fixture.NewSite(t, map[string]string{"home": strings.ReplaceAll(queues, "LOGIN", fmt.Sprint(as != "")), "login": login})
			keys := `"auth": {"ada": {"path": "/login", "fields": {"user": "ada"}, "submit": "Enter"}}`
			if name == "profile" {
				keys = fmt.Sprintf(`"profile": %q`, fixture.Scratch(t))
				auditOf(t, site, keys, run.Spec{Browser: config.Chromium})
			}
			a := auditOf(t, site, keys, run.Spec{As: as, Browser: config.Chromium})
			sentNothing(t, site, "?load", "?login")
			fixture.Match(t, a.Summary+a.left, "^Passed.*tried 3 controls", "!signed in again")
			fixture.Match(t, a.held, `\?save`, `!\?load`)
			if loads := finding.Total(a.Coverage.Writes.OnLoad); name != "profile" && loads != len(site.Writes()) {
				t.Errorf("it lists %d as let through, of %q", loads, site.Writes())
			}
		})
	}
}

func TestOnlyWhatFollowsFromAHeldWritesAnswerIsExcused(t *testing.T) {
	const write = `fetch('/wait/0',{method:'POST'})`
	site := home(t, buttons(
		write+`.then(r=>r.json()).then(j=>done(j.item.excused1))`,
		write+`.then(r=>{if(!r.ok)throw Error('excused2')})`,
		write+`.then(r=>r.json()).then(j=>done('excused3 '+j.id))`,
		write+`.then(()=>fetch('/status/404')).then(r=>r.json()).then(j=>j.item.excusedToo)`,
		write+`.then(r=>done(r.ok));null.beside`,
		write+`.then(r=>done(r.ok));setTimeout(()=>null.later,300)`,
		write+`.then(r=>done(r.ok));fetch('/status/500')`,
		write+`.then(r=>r.ok);t.textContent='Sum: '+NaN`,
		write+`.finally(()=>null.regardless)`,
		`fetch('https://collector.invalid/',{method:'POST'}).then(r=>r.ok);m.hidden=false`,
		`done(1)`, `done(2)`,
	)+`<p id=t><div id=m hidden><button onclick="null.behind">Menu</button></div>`)
	a := auditOf(t, site, "", run.Spec{})
	sentNothing(t, site)
	fixture.Match(t, a.found, "beside", "later", "/status/500", "Sum: NaN", "regardless", "behind", "!excused", "!404")
	fixture.Match(t, a.excused, "followed from[^\n]*excused1", "followed from[^\n]*excused2", "followed from[^\n]*excused3", "followed from[^\n]*excusedToo")
}

func TestAnAppsOwnCountOfClicksExcusesNothing(t *testing.T) {
	site := home(t, `<script>addEventListener('click',()=>fetch('/wait/0',{method:'POST'}).then(r=>r.ok),true)</script>`+buttons(`m.hidden=false`,
		`fetch('/status/404/job7',{method:'PUT'});setTimeout(()=>fetch('/status/404/job7'),100)`, `fetch('/slow').then(r=>done(1))`,
	)+`<div id=m hidden><button onclick="null.behind">Een</button> <button onclick="fetch('/nowhere').then(r=>done(2))">Twee</button></div>`)
	site.Mux.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(3200 * time.Millisecond)
		w.WriteHeader(http.StatusInternalServerError)
	})
	a := auditOf(t, site, "", run.Spec{})
	fixture.Match(t, a.found, "behind", "/nowhere", "/slow", "!job7")
}

func TestAPageThatLoadsByPostIsSeenAsAVisitorSeesIt(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{
		"home":   `<a href=/orders>Orders</a> <button onclick="location='/wipe'">Een</button>`,
		"orders": `<script>fetch('/wait/0?list',{method:'POST'}).then(r=>done(r.ok?'Due: '+NaN:r.no.such))</script>`,
		"wipe":   post + `<script>post('wipe')</script>`,
	})
	a := auditOf(t, site, "", run.Spec{})
	sentNothing(t, site, "?list")
	fixture.Match(t, a.found, `^bad-value[^\n]*Due: NaN[^\n]*<open /orders>\n$`)
	fixture.Match(t, a.held, `^POST /wait/0\?wipe$`)
}

func TestAnAppThatDoesEverythingByWritesGetsNoVerdict(t *testing.T) {
	const rpc = `<script>ask=n=>fetch('/'+n,{method:'POST',body:n}).then(r=>r.text()).then(done)</script>`
	for name, c := range map[string]struct{ html, keys, want string }{
		"socket": {`<script>ws=new WebSocket('ws://'+location.host+'/socket');ws.onopen=()=>ws.send('Counter');ws.onmessage=e=>done(e.data)</script>` +
			buttons(`ws.send('up')`), "", "^No verdict: the app works over a socket.*--writes"},
		"one endpoint":      {post + buttons(`post(1)`, `post(2)`, `post(3)`), "", "^No verdict: the app works by requests.*--writes.*audit.reads"},
		"told of":           {post + buttons(`post(1)`, `post(2)`, `post(3)`), `"audit": {"reads": ["/wait/0"]}`, "^Passed[^-]*$"},
		"fed":               {rpc + `<script>ask('rpc/list')</script>` + buttons(`ask('rpc/a')`, `ask('rpc/b')`), "", "^No verdict: the app works by requests"},
		"counts clicks":     {`<script>onclick=()=>fetch('/wait/0',{method:'POST'}).then(r=>r.ok)</script>` + buttons(`done(1)`, `done(2)`, `done(3)`), "", "^Passed.*held back 3 writes"},
		"rows and switches": {post + strings.Repeat(`<form method=post action=/wait/0><button>Add</button></form><label><input type=checkbox onchange="post(1)">On</label>`, 3), "", "^Passed"},
		"only saves":        {rpc + `<script>fetch('/wait/0',{method:'POST'})</script>` + buttons(`ask('rpc/a')`, `ask('rpc/b')`, `ask('rpc/c')`), "", "^Passed.*held back 3 writes"},
	} {
		t.Run(name, func(t *testing.T) {
			site := home(t, c.html)
			site.Mux.HandleFunc("/rpc/", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("Invoices")) })
			fixture.Match(t, auditOf(t, site, c.keys, run.Spec{}).Summary, c.want)
		})
	}
}

func TestWritesAreSentAndListedWhenThatIsAsked(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{
		"login": `<form method=post action=/redirect?to=/home><label>Email <input name=user></label><label>Password <input type=password name=pw></label><button>Enter</button></form>`,
		"home": post + `<script>ws=new WebSocket('ws://'+location.host+'/socket')</script>` + buttons(
			`post('own')`, `ws.send('said')`, `fetch('OTHER/wait/0?other',{method:'POST'});done(1)`,
		) + `<button id=no onclick="post('avoided')">Other</button>
			<form onsubmit="event.preventDefault();post('password')"><label>Nieuw <input type=password></label><button>Een</button></form>
			<form onsubmit="event.preventDefault();post('email')"><label>E-mailadres <input value=kim@corp.test></label><label><input type=checkbox checked> Actief</label><button>Twee</button></form>
			<form onsubmit="event.preventDefault();post('address')"><label>Nieuw <input type=email></label><button>Drie</button></form>`,
	})
	log := filepath.Join(t.TempDir(), "reset.log")
	a := auditOf(t, site, fmt.Sprintf(`"audit": {"writes": true, "avoid": ["#no"], "reset": "echo done >> '%s'"},
		"auth": {"kim": {"path": "/login", "fields": {"user": "kim@corp.test", "pw": "hunter2-blue"}, "submit": "Enter"}}`, log), run.Spec{As: "kim"})
	sentNothing(t, site, "/redirect", "?own", "said")
	if sent := a.Coverage.Writes.Sent; finding.Total(sent) != len(site.Writes()) || sent[0].Action != "signing in" {
		t.Errorf("it lists %v, and the server got %q", sent, site.Writes())
	}
	fixture.Match(t, a.Summary, `It sent 3 writes \(POST /redirect\?to=/home, POST /wait/0\?own, WS /socket\)`, "held back.*allowedOrigins")
	fixture.Match(t, a.held, "other", "password", "email", "address")
	if ran, _ := os.ReadFile(log); string(ran) != "done\n" {
		t.Errorf("the reset wrote %q", ran)
	}
}

func TestLeaveToWriteIsOnlyForTheOriginsThatWereNamed(t *testing.T) {
	const leave = `"audit": {"writes": true}`
	other, named := home(t, post+buttons(`post('own')`)), fixture.NewSite(t, nil)
	named.Mux.Handle("/home", http.RedirectHandler(other.URL+"/home", http.StatusFound))
	// The run is given another address, or is led to one.
	for _, spec := range []run.Spec{{URL: other.URL + "/home"}, {}} {
		fixture.Match(t, auditOf(t, named, leave, spec).held, "own")
		sentNothing(t, other)
	}
}

func TestWhatFadesWhileAWriteIsHeldIsNotHardToRead(t *testing.T) {
	site := home(t, `<div id=box>Remove the shelf? <button onclick="box.style.opacity=.3;fetch('/status/200',{method:'POST'}).then(r=>{box.style.opacity=1;done(r.status)})">Go</button></div>`)
	a := auditOf(t, site, "", run.Spec{})
	fixture.Match(t, a.held+a.found, "POST /status/200", "!low-contrast")
}
