package session_test

import (
	"slices"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules/verdict"
	"github.com/uidebug/uidebug/internal/run"
)

const oneFinding = "!finding: .*finding: "

func TestErrorsAndRequests(t *testing.T) {
	on := func(script string) string { return `<button onclick="` + script + `">Go</button>` }
	tryCases(t, nil, []pageCase{
		{name: "uncaught", html: on(`pay()`) + "<script>\nfunction pay(){null.total}</script>", says: says(`finding: high uncaught-error: Uncaught TypeError.* at pay \(/case0:2:\d+\)`, oneFinding)},
		{name: "rejection", html: on(`Promise.reject(new Error('late'))`), says: says("finding: high uncaught-error.*late")},
		{name: "logged", html: on(`console.error('bad %s', 'state')`), says: says("finding: medium console-error.*bad state", oneFinding)},
		{name: "logged and thrown", html: on(`e=new Error('twice');console.error(e);throw e`), says: says("finding: high uncaught-error", oneFinding)},
		{name: "saved after a 500", html: on(`fetch('/status/500',{method:'POST'}).then(()=>done('saved'))`), says: says("finding: high failed-request.*500.*disk full", "RESULT saved")},
		{name: "a 500 and its echo", html: on(`fetch('/status/503').then(r=>console.error('Request failed', r.status))`), says: says("finding: high failed-request", oneFinding)},
		{name: "no answer and its echo", html: on(`fetch('http://127.0.0.1:1/x')`), says: says("finding: high failed-request.*net::", oneFinding)},
		{name: "cors", html: on(`fetch('OTHER/wait/0').catch(()=>{})`), says: says("finding: high failed-request.*CORS")},
		{name: "missing image", html: on(`this.after(Object.assign(new Image,{src:'/gone.png',alt:'Lamp'}))`), says: says(`finding: medium broken-image: The image "Lamp" \(/gone.png\)`, oneFinding)},
		{name: "not an image", html: on(`this.after(Object.assign(new Image,{src:'/home',alt:'Vase'}))`), says: says(`finding: medium broken-image: The image "Vase"`)},
		{name: "broken link", html: `<a href="/gone">Go</a>`, says: says(`finding: medium broken-link: link "Go" leads to /gone`, oneFinding)},

		{name: "a record that needs a login", html: on(`fetch('/status/401/account')`), says: says("finding: high failed-request.*401")},
		{name: "a page for data", html: on(`fetch('/home').then(r=>r.json()).catch(()=>done('none'))`), says: says("finding: high failed-request.*/home was answered with a page")},
		{name: "an aborted payment", html: on(`console.error('Payment operation aborted')`), says: says("finding: medium console-error")},
		{name: "refused by its own policy", html: `<!doctype html><meta http-equiv=content-security-policy content="script-src 'self'"><p>Stock<script>void 0</script>`, calls: "reload",
			says: says("finding: medium console-error.*Content Security Policy")},
		{name: "reloads for ever", html: on(`sessionStorage.n=9;location.reload()`) + `<script>if(sessionStorage.n-->0)setTimeout(()=>location.reload(),50)</script>`,
			says: says("finding: high stuck-loading.*again and again")},

		{name: "a warning", html: on(`console.warn('careful');done(1)`)},
		{name: "a rejection that is caught later", html: on(`p=Promise.reject(new Error('x'));setTimeout(()=>p.catch(()=>done('caught')),50)`), says: says("RESULT caught")},
		{name: "aborted", html: on(`c=new AbortController;fetch('/never',{signal:c.signal});setTimeout(()=>c.abort(),50)`), says: says("aborted")},
		{name: "who am I", html: on(`fetch('/status/401/me')`), says: says("401")},
		{name: "favicon", html: `<link rel=icon href=/missing.ico>` + on(`done(1)`)},
		{name: "left while loading", html: on(`fetch('/wait/3000').catch(()=>{});location='/home'`), says: says("navigated")},
	})
}

func TestControls(t *testing.T) {
	tryCases(t, nil, []pageCase{
		{name: "dead", html: `<button>Go</button>`, says: says("finding: high dead-control", "nothing happened")},
		{name: "dead after typing", html: `<input aria-label=Name><button>Go</button>`, calls: "fill \"Name\" \"Ada\"\nclick \"Go\"", says: says("finding: high dead-control")},
		{name: "dead on a page that ticks", html: `<button>Go</button><b id=t>0</b><script>setInterval(()=>t.textContent++,40)</script>`, calls: "wait 200ms\nclick \"Go\"", says: says("finding: high dead-control")},
		{name: "dead, whatever its name and class", html: `<button class=interactive onclick="void 0">Preview</button>`, calls: `click "Preview"`, says: says("finding: high dead-control")},
		{name: "dead, with nothing to hear of it", html: `<button>Clear cart</button>`, calls: `click "Clear cart"`, says: says("finding: high dead-control")},
		{name: "perhaps idle", html: `<button onclick="void 0">Reset zoom</button>`, calls: `click "Reset zoom"`, says: says("finding: low dead-control")},
		{name: "dead, with no role", html: `<div style="cursor:pointer" onclick="void 0">Go</div>`, says: says("finding: low dead-control")},
		{name: "dead, and counted", html: `<p onclick="navigator.sendBeacon('/wait/0')"><button>Go</button>`, says: says("finding: high dead-control")},
		{name: "only sends a beacon", html: `<button onclick="navigator.sendBeacon('/wait/0')">Like</button>`, calls: `click "Like"`, says: says("finding: low dead-control")},
		{name: "under an empty veil", html: `<button>Go</button><div style="position:fixed;inset:0;background:#fff6"></div>`, fails: true, says: says("finding: high blocked-control")},
		{name: "under a drawer's backdrop", html: `<button>Go</button><div style="position:fixed;inset:0;background:#0006"></div><p style="position:fixed;right:0;background:#fff">Cart</p>`, fails: true},
		{name: "loses a post's title", html: `<input aria-label="Post title" oninput="this.value=''">`, calls: `fill "Post title" "Ada"`, fails: true, says: says("finding: high lost-input")},
		{name: "loses text with the focus", html: `<input aria-label=Name onblur="value=''"><button>Go</button>`, calls: "fill \"Name\" \"Ada\"\npress Tab", says: says("finding: high lost-input")},
		{name: "makes a tag of it", html: `<input aria-label=Name onblur="done(value);value=''"><button>Go</button>`, calls: "fill \"Name\" \"Ada\"\npress Tab"},
		{name: "covered", html: `<button onclick="done('hit')">Go</button><div id=veil onclick="done('veil')" style="position:fixed;inset:0"></div>`, fails: true,
			says: says("finding: high blocked-control.*div#veil", "!RESULT")},
		{name: "ignores the pointer", html: `<button style="pointer-events:none">Go</button>`, fails: true, says: says("finding: high blocked-control.*pointer-events")},
		{name: "loses text", html: `<input aria-label=Name oninput="this.value=''">`, calls: `fill "Name" "Ada"`, fails: true, says: says("finding: high lost-input")},
		{name: "loses focus", html: `<div id=b><input aria-label=Name oninput="b.innerHTML=b.innerHTML.replace(/ value=.*?\x22.*?\x22(?= |>)|$/,'');b.firstChild.value=this.value"></div>`,
			calls: `fill "Name" "Adam"`, fails: true, says: says("finding: high lost-input")},
		{name: "only reloads", html: `<form><input aria-label=Name name=n><button>Go</button></form>`, calls: "fill \"Name\" \"Ada\"\nclick \"Go\"", says: says("finding: high lost-input.*only reloads")},
		{name: "only reloads, after other changes", html: `<a href=# onclick="done(1)">More</a><form><input aria-label=Name name=n><button>Go</button></form>`,
			calls: "click \"More\"\nfill \"Name\" \"Ada\"\nclick \"Go\"", says: says("finding: high lost-input.*only reloads")},
		{name: "saves, and reloads", html: `<form onsubmit="sessionStorage.n=n.value"><input aria-label=Name id=n><button>Go</button></form><script>onload=()=>done(sessionStorage.n)</script>`,
			calls: "fill \"Name\" \"Ada\"\nclick \"Go\"", says: says("RESULT Ada")},
		{name: "slow script", html: `<button onclick="crunch()">Go</button><script>function crunch(){for(t=Date.now();Date.now()-t<2600;);done('back')}</script>`,
			says: says("finding: high frozen-page.*crunch", "RESULT back")},
		{name: "endless loop", html: `<button onclick="spin()">Go</button><script>function spin(){for(;;);}</script>`, fails: true, says: says("finding: high frozen-page.*spin")},
		{name: "and the run goes on", html: `<button onclick="done('alive')">Go</button>`, says: says("RESULT alive")},

		{name: "resets what ticks", html: `<button onclick="t.textContent=0">Go</button><b id=t>0</b><script>setInterval(()=>t.textContent++,40)</script>`, calls: "wait 200ms\nclick \"Go\""},
		{name: "copies", html: `<button onclick="navigator.clipboard.writeText('x').catch(()=>{})">Go</button>`},
		{name: "stores", html: `<button onclick="localStorage.setItem('a',1)">Go</button>`},
		{name: "draws", html: `<canvas id=c></canvas><button onclick="c.getContext('2d').fillRect(0,0,9,9)">Go</button>`},
		{name: "answers late", html: `<button onclick="setTimeout(done,2500,1)">Go</button>`},
		{name: "opens by css", html: `<style>p.m{display:none}button:focus+p.m{display:block}</style><button>Go</button><p class=m>Menu</p>`},
		{name: "the tab that is open", html: `<button role=tab aria-selected=true>Go</button>`},
		{name: "has nothing left to do", html: `<button onclick="if(!window.n)done(n=1)">Go</button>`, calls: "click \"Go\"\nclick \"Go\""},
		{name: "refuses an empty form", html: `<form><input aria-label=Name required><button>Go</button></form>`},
		{name: "behind a modal", html: `<button>Go</button><dialog id=d aria-label=Terms>Read me</dialog><script>d.showModal()</script>`, fails: true, says: says(`covered by dialog "Terms"`)},
		{name: "a search", html: `<form><input aria-label=Find name=q><button>Go</button></form><script>onload=()=>done(location.search)</script>`, calls: "fill \"Find\" \"a\"\nclick \"Go\"", says: says(`RESULT \?q=a`)},
	})
}

func record(t *testing.T, d driven) *journal.Record {
	t.Helper()
	d.Finish(run.Closing{})
	r, err := journal.Read(d.Folder)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestARequestThatNeverAnswersIsFoundBeforeTheRunEnds(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<button onclick="fetch('/never',{method:'POST'});fetch('/wait/6000')">Go</button>`})
	d.must(t, `click "Go"`)
	found := record(t, d).Findings
	if len(found) != 1 {
		t.Fatalf("found %+v", found)
	}
	fixture.Match(t, found[0].Detail, "POST /never had no answer")
}

func TestOneCauseIsOneFindingWithACountAndARepro(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<input aria-label=A><button onclick="for(let i=0;i<50;i++)console.error('row '+i+' is bad')">Go</button>`})
	d.must(t, "fill \"A\" \"x\"\nexpect text \"x\"\nclick \"Go\"")
	r := record(t, d)
	if len(r.Findings) != 1 || r.Findings[0].Count != 50 {
		t.Fatalf("found %+v", r.Findings)
	}
	if got, want := r.Findings[0].Repro, []string{"open /home", `fill "A" "x"`, `click "Go"`}; !slices.Equal(got, want) {
		t.Errorf("the repro is %q", got)
	}
	for _, step := range r.Steps {
		if !d.Folder.Has(r.Frames[step.Number].After) {
			t.Errorf("step %d has no frame", step.Number)
		}
	}
}

func TestIgnoreSilencesAndCounts(t *testing.T) {
	t.Parallel()
	d := open(t, `{"targets": {"web": {"adapter": "browser", "url": "SITE", "ignore": [{"rule": "failed-request", "url": "/status/500"}, {"rule": "dead-control", "selector": "#todo"}]}}}`,
		map[string]string{"home": `<button onclick="fetch('/status/500');fetch('/status/502')">Go</button><button id=todo>Later</button>`})
	d.must(t, "click \"Go\"\nclick \"Later\"")
	if r := record(t, d); len(r.Findings) != 1 || len(r.Ignored) != 2 {
		t.Errorf("found %+v, ignored %v", r.Findings, r.Ignored)
	}
}

func TestAScreenThatCannotBeCheckedDoesNotPass(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `Total: NaN<script>Document.prototype.createTreeWalker=()=>{throw Error('no')}</script>`})
	fixture.Match(t, verdict.Decide(run.Manual, record(t, d), run.Ending{}).Summary, "No verdict: the page checks could not run on .*/home")
}

func TestNoConditionNamesASecret(t *testing.T) {
	t.Parallel()
	d := open(t, `{"targets": {"web": {"adapter": "browser", "url": "SITE", "secrets": {"key": "hunter-22"}}}}`, map[string]string{"home": `Your key is hunter-22`})
	for _, text := range []string{"{{key}}", "hunter-22"} {
		fixture.Match(t, d.act(`expect no text "`+text+`"`).Text, "FAILED.*cannot be checked", "!hunter")
	}
}

func TestAPageReadAsJSONLeadsToItsRequest(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{
		"home":   `<button onclick="load()">Go</button><script src=/app.js></script>`,
		"app.js": "async function load() {\n  const answer = await fetch('/home');\n  done(await answer.json());\n}",
	})
	fixture.Match(t, d.must(t, `click "Go"`), `not valid JSON @ app.js:2`)
	fixture.Match(t, record(t, d).Findings[0].Evidence, "GET /home was answered with a page")
}

func TestARunThatEndsWithItsServerDownHasNoVerdict(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<button onclick="fetch('/wait/0').then(r=>r.json())">Go</button>`})
	_ = d.site.Listener.Close()
	d.site.CloseClientConnections()
	fixture.Match(t, d.must(t, `click "Go"`), "stopped answering", "!finding")
	fixture.Match(t, verdict.Decide(run.Manual, record(t, d), run.Ending{}).Summary, "^No verdict: the server at .* stopped answering at step 1")
}
