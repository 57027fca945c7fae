package session_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func shadow(mode string) string {
	return `<div id=h></div><script>{const r=h.attachShadow({mode:'` + mode + `'});r.innerHTML='<button>Go</button>';r.firstChild.onclick=()=>done('` + mode + `')}</script>`
}

func TestReachingElements(t *testing.T) {
	t.Parallel()
	tryCases(t, map[string]string{
		"inner":  `<button onclick="done('inner');throw new Error('boom')">Go</button>`,
		"field":  `<label>Card <input oninput="done(this.value)"></label>`,
		"nested": `<div style="height:900px"></div><iframe src="/field"></iframe>`,
		"popup":  `<button onclick="done('popup')">Inner</button><button onclick="window.close()">Close</button>`,
	}, []pageCase{
		{name: "offscreen", html: `<div style="height:4000px"></div><button onclick="done('far')">Go</button>`, says: says("RESULT far")},
		{name: "cross-origin frame", html: `<iframe title=pay src="OTHER/inner"></iframe>`, says: says("finding: high uncaught-error.*boom", "RESULT inner")},
		{name: "nested frames", html: `<iframe src="OTHER/nested"></iframe>`, calls: `fill "Card" "4242"`, says: says("RESULT 4242")},
		{name: "open shadow root", html: shadow("open"), says: says("RESULT open")},
		{name: "closed shadow root", html: shadow("closed"), says: says("RESULT closed")},
		{name: "declarative closed root", html: `<div><template shadowrootmode=closed><button onclick="done('declared')">Go</button></template></div>`, says: says("RESULT declared")},
		{name: "clickable div", html: `<div id=d>Go</div><script>d.addEventListener('click',()=>done('div'))</script>`, calls: `click clickable "Go"`, says: says("RESULT div")},
		{name: "under a sticky header", html: `<div style="position:fixed;top:0;left:0;right:0;height:120px;background:#eee">Bar</div><div style="height:2000px"></div>` +
			`<button onclick="done('clear')">Go</button><div style="height:2000px"></div>`, calls: "scroll bottom\nclick \"Go\"", says: says("RESULT clear")},
		{name: "inner scroll area", html: `<div style="height:100px;overflow:auto" aria-label=List role=region onscroll="done('scrolled')"><div style="height:900px">Top</div></div>`,
			calls: `scroll "List" down`, says: says("RESULT scrolled")},
		{name: "deep in a scroll area", html: `<div style="height:100px;overflow:auto"><div style="height:900px"></div><button onclick="done('deep')">Go</button></div>`, says: says("RESULT deep")},
		{name: "in", html: `<ul><li>Lamp <button onclick="done('lamp')">Add</button><li>Vase <button onclick="done('vase')">Add</button></ul>`, calls: `click "Add" in "Vase"`, says: says("RESULT vase")},
		{name: "nth", html: `<button>Go</button><button onclick="done(2)">Go</button>`, calls: `click "Go" nth=2`, says: says("RESULT 2")},
		{name: "css and testid", html: `<button id=a onclick="done('a')">A</button><button data-testid=b onclick="done(out.textContent+'b')">B</button>`,
			calls: "click css=#a\nclick testid=b", says: says("RESULT RESULT ab")},
		{name: "position", html: `<canvas width=300 height=300 style="position:fixed;top:0;left:0" onclick="done(event.clientX+','+event.clientY)"></canvas>`, calls: "click at=120,80", says: says("RESULT 120,80")},
		{name: "ambiguous", html: `<p>Lamp <button>Go</button><p>Vase <button>Go</button>`, fails: true, says: says(`ref=e\d+\] in "Lamp".*ref=e\d+\] in "Vase"`, "nth=N")},
		{name: "an option is not clicked", html: `<select aria-label=Size><option>S<option>Large</select>`, calls: `click "Large"`, fails: true, says: says(`write: select combobox "Size" "Large"`)},
		{name: "missing", html: `<button>Sign in</button>`, calls: `click button "Sing in"`, fails: true, says: says(`nearest: button "Sign in" \[ref=e\d+\]`)},
		{name: "hidden", html: `<button hidden>Go</button>`, fails: true, says: says("on the page but hidden")},
		{name: "disabled", html: `<button disabled>Go</button>`, fails: true, says: says("it is disabled")},
		{name: "bad line", html: `<button onclick="done('ran')">Go</button>`, calls: "click \"Go\"\nclik \"Go\"", fails: true, says: says("no step was taken: line 2", `write: click button`, "!RESULT")},
		{name: "popup", html: `<button onclick="window.open('/popup')">Go</button>`, calls: "click \"Go\" ;; window \"popup\"\nclick \"Inner\"", says: says("RESULT popup")},
		{name: "new tab", html: `<a href="/popup" target=_blank>Go</a>`, says: says(`window \d+ opened on /popup`)},
		{name: "no such window", html: `Hi`, calls: "window 99", fails: true, says: says(`the windows are: 1 "case`)},
	})
}

func TestInput(t *testing.T) {
	t.Parallel()
	const dropdown = `<button role=combobox aria-expanded=false aria-label=Size onclick="l.hidden=false;this.ariaExpanded=true">Pick</button>` +
		`<ul id=l role=listbox hidden onclick="done(event.target.textContent);this.hidden=true"><li role=option>Small<li role=option>Large</ul>`
	tryCases(t, nil, []pageCase{
		{name: "fill replaces", html: `<input aria-label=Name value=old oninput="done(this.value)">`, calls: `fill "Name" "new"`, says: says(`RESULT new"`)},
		{name: "fill empties", html: `<input aria-label=Name value=old oninput="done('['+this.value+']')">`, calls: `fill "Name" ""`, says: says(`RESULT \[\]`)},
		{name: "real key events", html: `<input aria-label=Name onkeydown="k.push(event.isTrusted&&event.key)" onkeyup="done(k)"><script>k=[]</script>`, calls: `fill "Name" "aB!"`, says: says("RESULT a,B,!")},
		{name: "any script", html: `<input aria-label=Name oninput="done(this.value)">`, calls: `fill "Name" "Zoë 日本語 🙂"`, says: says("RESULT Zoë 日本語 🙂")},
		{name: "lines", html: `<textarea aria-label=Note oninput="done(JSON.stringify(this.value))"></textarea>`, calls: `fill "Note" "a\nb"`, says: says(`RESULT \\"a\\\\nb`)},
		{name: "type and press", html: `<input aria-label=Name value=x onchange="done(this.value)">`, calls: "click \"Name\"\npress Control+A\ntype \"hi\"\npress Tab", says: says(`RESULT hi"`)},
		{name: "mask", html: `<input aria-label=Card oninput="this.value=this.value.replace(/ /g,'').replace(/(....)(?=.)/g,'$1 ')">`, calls: `fill "Card" "42424242"`, says: says(`it reads "4242 4242"`)},
		{name: "too long", html: `<input aria-label=Code maxlength=2>`, calls: `fill "Code" "abcd"`, fails: true, says: says(`it reads "ab"`)},
		{name: "date", html: `<input type=date aria-label=Day onchange="done(this.value)">`, calls: `fill "Day" "2026-03-09"`, says: says("RESULT 2026-03-09")},
		{name: "bad date", html: `<input type=date aria-label=Day>`, calls: `fill "Day" "March"`, fails: true, says: says("like 2026-12-31")},
		{name: "rich editor", html: `<div contenteditable aria-label=Body oninput="done(this.innerText)"><p>old <b>text</b></p></div>`, calls: `fill "Body" "fresh"`, says: says(`RESULT fresh"`)},
		{name: "rich editor on a Mac", html: `<div contenteditable aria-label=Body oninput="done(this.innerText)"
			onkeydown="if (event.ctrlKey && event.key == 'a') { getSelection().collapse(this, 0); return false }">old</div>
			<script>Object.defineProperty(navigator, 'platform', {value: 'MacIntel'})</script>`, calls: `fill "Body" "fresh"`, says: says(`RESULT fresh"`)},
		{name: "not a field", html: `<button>Go</button>`, calls: `fill "Go" "x"`, fails: true, says: says("does not take text")},
		{name: "native list", html: `<select aria-label=Size onchange="done(this.value)"><option>Small<option value=l>Large</select>`, calls: `select "Size" "Large"`, says: says(`RESULT l"`)},
		{name: "no such option", html: `<select aria-label=Size><option>Small<option>Large</select>`, calls: `select "Size" "Huge"`, fails: true, says: says(`"Small", "Large"`)},
		{name: "custom list", html: dropdown, calls: `select "Size" "Large"`, says: says("RESULT Large")},
		{name: "list without roles", html: `<div onclick="l.hidden=false">Size</div><div id=l hidden onclick="done(event.target.textContent)"><div>Small</div><div>Large</div></div>`,
			calls: `select "Size" "Large"`, says: says("RESULT Large")},
		{name: "autocomplete", html: `<input role=combobox aria-label=City oninput="setTimeout(()=>l.innerHTML='<li role=option>Oslo',150)"><ul id=l role=listbox onclick="done(event.target.textContent)"></ul>`,
			calls: `select "City" "Oslo"`, says: says("RESULT Oslo")},
		{name: "styled checkbox", html: `<label><input type=checkbox style="display:none" onchange="done(this.checked)"><span>Agree</span></label>`,
			calls: "check \"Agree\"\ncheck \"Agree\"", says: says("RESULT true", "it already was")},
		{name: "switch", html: `<button role=switch aria-checked=true onclick="this.ariaChecked='false'">Wifi</button>`, calls: "uncheck \"Wifi\"\nexpect \"Wifi\" unchecked"},
		{name: "a box that will not be checked", html: `<input type=checkbox aria-label=Agree onclick="done('no');return false">`, calls: `check "Agree"`, fails: true, says: says("still not checked")},
		{name: "native drag", html: `<div draggable=true ondragstart="event.dataTransfer.setData('text','card')">Card</div>` +
			`<div style="margin-top:80px;height:80px" ondragover="event.preventDefault()" ondrop="done(event.dataTransfer.getData('text'))">Done</div>`, calls: `drag "Card" to "Done"`, says: says("RESULT card")},
		{name: "pointer drag", html: `<div onpointerdown="held=1">Card</div><div style="margin-top:80px;height:80px" onpointerup="window.held&&done('dropped')">Done</div>`,
			calls: `drag "Card" to "Done"`, says: says("RESULT dropped")},
		{name: "double, right and long", html: `<p ondblclick="k+='d'" oncontextmenu="k+='r';return false" onpointerdown="t=Date.now()" onpointerup="Date.now()-t>600&&done(k+'l')">Row</p><script>k=''</script>`,
			calls: "dblclick \"Row\"\nrightclick \"Row\"\nlongpress \"Row\"", says: says("RESULT drl")},
		{name: "hover", html: `<style>nav{margin-top:300px}nav a{display:none}nav:hover a{display:block}</style><nav><span>Menu</span><a href="#x">Deep</a></nav>`, calls: `hover "Menu"`, says: says(`link "Deep"`)},
		{name: "upload", html: `<input type=file aria-label=Go onchange="done(this.files[0].name)">`, calls: `upload "Go" note.txt`, says: says("RESULT note.txt")},
		{name: "upload through a hidden input", html: `<input type=file id=f hidden onchange="done(this.files[0].size)"><button onclick="f.click()">Attach</button>`, calls: `upload "Attach" note.txt`, says: says("RESULT 5")},
		{name: "upload of nothing", html: `<input type=file aria-label=Go>`, calls: `upload "Go" absent.txt`, fails: true, says: says("there is no file")},
		{name: "confirm", html: `<button onclick="done(confirm('Delete it?'))">Go</button>`, calls: `click "Go" ;; dialog accept`, says: says("RESULT true")},
		{name: "prompt", html: `<button onclick="done(prompt('Name?'))">Go</button>`, calls: "click \"Go\"\ndialog accept \"Ada\"", says: says(`dialog \(prompt\): "Name\?"`, "RESULT Ada")},
		{name: "an unanswered confirm", html: `<button onclick="done(confirm('Sure?'))">Go</button>`, calls: "click \"Go\"\nclick \"Go\" ;; dialog dismiss", says: says("RESULT false")},
		{name: "alert", html: `<button onclick="alert('Hi')">Go</button><button onclick="done('next')">Next</button>`, calls: "click \"Go\"\nexpect text \"Hi\"\nclick \"Next\"", says: says("RESULT next")},
		{name: "leaving a guarded page", html: `<input aria-label=A><script>onbeforeunload=e=>e.preventDefault()</script>`, calls: "fill \"A\" \"x\"\nopen /home", says: says(`heading "Home"`)},
		{name: "history", html: `<a href="/home">Go</a>`, calls: "click \"Go\"\nback\nexpect url \"/case\"\nforward\nreload", says: says(`heading "Home"`)},
		{name: "cookies and storage", html: `<script>onload=()=>done(document.cookie+localStorage.a+sessionStorage.b)</script>`,
			calls: "cookie theme \"dark\"\nstorage local a \"1\"\nstorage session b \"2\"\nreload", says: says("RESULT theme=dark12")},
		{name: "eval", html: `Hi`, calls: `eval "({n: await Promise.resolve(6*7)})"`, says: says(`→ {"n":42}`)},
		{name: "eval that throws", html: `Hi`, calls: `eval "nope()"`, fails: true, says: says("ReferenceError")},
		{name: "cdp", html: `Hi`, calls: `cdp Runtime.evaluate {"expression": "1+2"}`, says: says(`"value":3`)},
		{name: "pause and resume", html: `<button onclick="done('on')">Go</button>`, calls: "pause ;; click \"Go\" ;; resume\nclick \"Go\"", says: says("RESULT on")},
		{name: "a debugger statement", html: `<button onclick="debugger;done('past')">Go</button>`, says: says("RESULT past")},
		{name: "viewport", html: `<script>onresize=()=>done(innerWidth)</script>`, calls: "viewport 390x844", says: says("RESULT 390")},
	})
}

func TestWaitsForWhatTheActionCaused(t *testing.T) {
	tryCases(t, nil, []pageCase{
		{name: "slow fetch", html: `<button onclick="fetch('/wait/2000').then(()=>done('slow'))">Go</button>`, says: says("request: GET /wait/2000 → 200", "RESULT slow")},
		{name: "debounce", html: `<button onclick="setTimeout(()=>fetch('/wait/0').then(()=>done('debounced')),300)">Go</button>`, says: says("RESULT debounced")},
		{name: "xhr", html: `<button onclick="x=new XMLHttpRequest;x.open('GET','/wait/300');x.onload=()=>setTimeout(done,100,'xhr');x.send()">Go</button>`, says: says("RESULT xhr")},
		{name: "module", html: `<button onclick="import('data:text/javascript,export default 7').then(m=>done(m.default))">Go</button>`, says: says("RESULT 7")},
		{name: "animation", html: `<button onclick="this.animate({translate:'40px'},300).onfinish=()=>done('moved')">Go</button>`, says: says("RESULT moved")},
		{name: "navigation", html: `<button onclick="setTimeout(()=>location='/home',100)">Go</button>`, says: says("navigated to /home", `heading "Home"`)},
		{name: "polling", html: `<span id=t></span><button onclick="done('polled')">Go</button><script>let n=0;setInterval(()=>{t.textContent=n++;fetch('/wait/150')},100);fetch('/never')</script>`,
			says: says("RESULT polled", "!still pending")},
		{name: "a timer chain", html: `<button onclick="(function f(){setTimeout(f,30)})();done('chain')">Go</button>`, says: says("RESULT chain", "!still pending")},
		{name: "a stream", html: `<button onclick="fetch('/stream').then(async r=>{done('open');for await(const c of r.body);})">Go</button>`, says: says("RESULT open")},
		{name: "a socket", html: `<button onclick="ws.send('ping')">Go</button><script>ws=new WebSocket('/socket');ws.onmessage=e=>done(e.data);ws.onopen=()=>done('up')</script>`,
			calls: `wait text "RESULT up" ;; click "Go"`, says: says("socket: sent ping", "socket: received ping", "RESULT ping")},
		{name: "a toast", html: `<button onclick="d=document.createElement('div');d.textContent='Saved!';document.body.append(d);setTimeout(()=>d.remove(),200)">Go</button>`, says: says(`came and went: "Saved!"`)},
		{name: "nothing", html: `<p>Go</p>`, says: says("nothing happened")},
		{name: "our wrappers do not show", html: `<button onclick="setTimeout(()=>done(/uidebug/.test(new Error().stack+fetch+setTimeout)))">Go</button>`, says: says("RESULT false")},
		{name: "never answers", html: `<button onclick="fetch('/never')">Go</button>`, says: says("still pending: GET /never")},
	})
}

func TestConditions(t *testing.T) {
	t.Parallel()
	const page = `<h1>Cart</h1><b data-testid=n>10</b><input aria-label=Name value=Ada><input type=password aria-label=Pin value=swordfish1><p hidden>Secret</p>` +
		`<button disabled>Pay</button><input type=checkbox aria-label=Gift checked><ul><li>a<li>b</ul>` +
		`<button onclick="fetch('/status/201',{method:'POST'});setTimeout(done,1500,'late')">Go</button>`
	tryCases(t, nil, []pageCase{
		{name: "all that hold", html: page, calls: `expect text "cart"
			expect no text "Secret"
			expect testid=n text "10"
			expect "Name" value "Ada"
			expect text "Ada"
			expect no text "swordfish"
			expect "Pay" disabled
			expect "Go" enabled
			expect "Gift" checked
			expect listitem count 2
			expect heading "Cart" visible
			expect "Secret" hidden
			expect title "case"
			expect url "/case0"
			click "Go"
			expect request POST "/status/201" 201
			expect text "RESULT late"
			expect no errors`},
		{name: "in its own column, card or row", html: `<div><div class=col><h2>Doing</h2><div><p>Contact form</p></div></div><div class=col><h2>Done</h2></div></div>
			<ul><li><a href=/home>Lamp</a> <button>Add</button><li><a href=/home>Vase</a></ul>
			<table><tr><td><span>Ada</span><td><span>·</span><a href=/home>Edit</a><tr><td><span>Kim</span><td></table>
			<div><div class=col><a href=/home>Rug</a></div><div class=col><a href=/home>View</a> <a href=/home>Share</a></div></div>`,
			calls: `expect "Contact form" in "Doing" visible
			expect "Contact form" in "Done" hidden
			expect "Add" in "Lamp" visible
			expect "Add" in "Vase" hidden
			expect "Edit" in "Ada" visible
			expect "Edit" in "Kim" hidden
			expect "Share" in "Rug" visible`},
		{name: "part of a number", html: page, calls: `expect testid=n text "1"`, fails: true, says: says(`it is .*"10"`)},
		{name: "a match behind many near misses", html: strings.Repeat("<p>x10</p>", 40) + "<p>x1</p>", calls: `expect "x1" hidden`, fails: true, says: says("the page shows 1")},
		{name: "a wait's own limit", html: `<script>setTimeout(()=>done('late'),25000)</script>`, calls: `wait text "RESULT late" within 100ms`, fails: true, says: says("does not show that text")},
		{name: "a longer path", html: page, calls: "click \"Go\"\nexpect request POST \"/stat\" 201", fails: true, says: says("no such request")},
		{name: "a request of an earlier action", html: page, calls: "click \"Go\"\nclick \"Gift\"\nexpect request POST \"/status/201\" 201", fails: true, says: says("no such request")},
		{name: "a named status is no finding", html: `<button onclick="fetch('/status/422',{method:'POST'})">Go</button>`, calls: "click \"Go\"\nexpect request POST \"/status/422\" 422\nexpect no errors"},
		{name: "errors", html: `<button onclick="null.x">Go</button>`, calls: "click \"Go\"\nexpect no errors", fails: true, says: says("finding: high uncaught-error", "1 error so far")},
	})
}

func TestWhatIsStillLoadingProvesNoAbsence(t *testing.T) {
	t.Parallel()
	const absent = `wait no text "Declined" within 100ms`
	framed := func(attributes string) string {
		return `<script>setTimeout(()=>{document.body.innerHTML='<iframe title=Pay ` + attributes + `></iframe>Framed'},100)</script>`
	}
	tryCases(t, nil, []pageCase{
		{name: "a frame with no answer", html: framed("src=/never"), calls: "wait text \"Framed\"\n" + absent, fails: true, says: says("a frame of the page is still loading")},
		{name: "half a frame", html: framed("src=/unfinished"), calls: "wait text \"Begun\"\n" + absent, fails: true, says: says("a frame of the page is still loading")},
		{name: "a hidden frame", html: framed("src=/never hidden"), calls: "wait text \"Framed\"\n" + absent},
		{name: "a frame that a script wrote and left open", html: `<iframe title=Editor></iframe><script>onload=()=>frames[0].document.write('Written')</script>`, calls: "wait text \"Written\"\n" + absent},
		{name: "half a page", calls: "open /unfinished\nwait text \"Begun\"\n" + absent, fails: true, says: says("the page is still loading")},
	})
}

func TestStaleRefSaysWhatItWas(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<div id=box><button onclick="box.innerHTML=box.innerHTML">Save</button></div>`})
	ref := regexp.MustCompile(`e\d+`).FindString(strings.SplitN(d.observe(run.Observe{}), "Save", 2)[1])
	fixture.Match(t, d.must(t, "click "+ref), `ok: click button "Save"`)
	fixture.Match(t, d.act("click "+ref).Text, `no longer on the page; it was button "Save"; nearest now: button "Save" \[ref=e\d+\]`)
}

func TestKeepsGoingOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<button onclick="done('ran')">Go</button>`})
	const batch = "click e99999\nclick \"Go\""
	fixture.Match(t, d.act(batch).Text, "1 later step skipped", "!RESULT")
	reply := d.Act(session.Caller, run.Call{Act: &run.Act{Steps: batch, KeepGoing: true}})
	if fixture.Match(t, reply.Text, "RESULT ran"); !reply.Failed {
		t.Error("a batch with a failed step did not fail")
	}
}

func TestKeepsDownloadsAndRecordings(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<a href="/report.csv">Export</a><button onclick="(function busy(){for(t=Date.now();Date.now()-t<80;);})();done(1)">Go</button>`})
	saved := func(text string) string {
		t.Helper()
		path := regexp.MustCompile(`to (/\S+/run/\S+)`).FindStringSubmatch(text)
		if path == nil {
			t.Fatal(text)
		}
		data, err := os.ReadFile(path[1])
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	if got := saved(d.must(t, `click "Export"`)); got != "a,b\n1,2\n" {
		t.Errorf("the download holds %q", got)
	}
	for kind, want := range map[string]string{"trace": `"traceEvents"`, "profile": `/home","lineNumber":0`} {
		if got := saved(d.Act(session.Caller, run.Call{Act: &run.Act{Steps: `click "Go"`, Record: kind}}).Text); !strings.Contains(got, want) {
			t.Errorf("the %s lacks %s", kind, want)
		}
	}
}

func TestAPageMayReplaceBuiltInsAndShadowTheDOM(t *testing.T) {
	t.Parallel()
	const form = `<h1>Trip</h1><form><label>Guests <input name=%s></label><p style="color:#ddd">Pale</p><button type=button onclick="done('booked')">Go</button></form>`
	names := ""
	for _, name := range strings.Fields("children childNodes parentNode parentElement matches closest getAttribute localName nodeType id style textContent getBoundingClientRect") {
		names += "<input type=hidden name=" + name + ">"
	}
	const calls = "fill \"Guests\" \"2\"\nexpect \"Guests\" value \"2\"\nclick \"Go\""
	tryCases(t, nil, []pageCase{
		{name: "fields", html: strings.Replace(form, "<input name=%s>", "<input>"+names, 1), calls: calls, says: says("RESULT booked")},
		{name: "pictures", html: form + `<img alt="" name=body><img alt="" name=querySelectorAll><img alt="" name=title><img alt="" name=activeElement>`, calls: calls, says: says("RESULT booked")},
		{name: "globals", html: form + `<script>let scrollY='a',innerHeight=0;var innerWidth=0;class Range{};class HTMLInputElement{};function getComputedStyle(){}</script>`, calls: calls, says: says("RESULT booked")},
		{name: "methods", html: form + `<script>for(const[o,names]of[[Array.prototype,'map filter find some every includes slice join at flatMap sort push'],[String.prototype,'trim replace slice includes startsWith toLowerCase'],
			[Object,'keys entries fromEntries'],[JSON,'stringify'],[Math,'max min round'],[Map.prototype,'get set'],[RegExp.prototype,'test']])for(const n of names.split(' '))o[n]=()=>{throw Error(n)}</script>`,
			calls: calls, says: says("RESULT booked")},
	})
}
