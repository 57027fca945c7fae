package session_test

import (
	"fmt"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func (d driven) inspect(target string) string {
	return d.Inspect(session.Caller, run.Inspect{Target: target}).Text
}

func TestInspectNamesTheCause(t *testing.T) {
	t.Parallel()
	const button = `<button id=go>Go</button>`
	d := open(t, "", map[string]string{"inner": button})
	for i, c := range [][2]string{
		{`<button id=go style="border-radius:50%;padding:20px" onclick="done(1)">Go</button>`, `"type":"click".*"reachable":1,.*"NONE"`},
		{button + `<i style="position:fixed;left:0;top:0;width:16px;height:50px"></i>`, `"reachable":0\.8,.*"NONE".*"blocker"`},
		{button + `<div id=veil style="position:fixed;inset:0"></div>`, `"reachable":0,.*FOREIGN_OCCLUSION.*"blocker":.*#veil.*"because":"position: fixed"`},
		{`<div style="opacity:.9"><button id=go style="position:relative;z-index:99">Go</button></div><p style="position:fixed;inset:0;margin:0;z-index:1">`,
			`z-index: 99 of button#go counts only inside div, .* opacity: 0.9`},
		{`<style>p.a{position:relative}p.a::after{content:"";position:absolute;inset:0}</style><p class=a>` + button, `FOREIGN_OCCLUSION.*p.a::after`},
		{`<iframe src=OTHER/inner></iframe><div id=veil style="position:fixed;inset:0"></div>`, `FOREIGN_OCCLUSION.*of its frame, div#veil`},
		{`<div class=off style="pointer-events:none">` + button, `POINTER_EVENTS_NONE.*div.off has pointer-events: none`},
		{`<div hidden>` + button, `HIDDEN.*display: none`},
		{`<div style="opacity:0">` + button, `HIDDEN.*opacity: 0`},
		{`<button id=go style="all:unset;display:block;width:0;overflow:hidden">Go</button>`, `ZERO_SIZE`},
		{`<div id=box style="height:10px;padding-top:30px;overflow:hidden"><p style="margin:40px">` + button + `</div>`, `CLIPPED.*div#box`},
		{`<p style="margin-top:3000px">` + button, `OFFSCREEN.*outside the viewport`},
		{`<div id=list style="height:50px;overflow:auto"><p style="margin-top:200px">` + button + `</div>`, `OFFSCREEN.*div#list`},
		{`<fieldset disabled>` + button, `"DISABLED"`},
		{`<div inert>` + button, `"INERT"`},
		{button + `<dialog id=d>Terms</dialog><script>d.showModal()</script>`, `"INERT".*"blocker":.*#d`},
	} {
		d.site.Put(fmt.Sprint("case", i), c[0]+`<script>moved=[];for(t of['scroll','focusin','click','pointermove'])addEventListener(t,e=>e.target.id=='go'||e.type=='scroll'?moved.push(e.type):0,true)</script>`)
		d.must(t, fmt.Sprint("open /case", i))
		fixture.Match(t, d.inspect("css=#go"), c[1])
		fixture.Match(t, d.must(t, `eval "moved"`), `→ \[\]`)
	}
}

func TestInspectTakesWhatThePointerIsOnAndKeepsSecrets(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<p><a href="/next?token=abcdefgh12345678"><b>Next</b></a><p><input type=password aria-label=Key value=hunter2hunter2>`})
	d.must(t, `hover "Next"`)
	fixture.Match(t, d.inspect(""), `"role":"link","name":"Next"`, "!abcdefgh")
	fixture.Match(t, d.inspect("Key"), `"type":"password"`, "!hunter2")
	fixture.Match(t, d.inspect(`button "Nxt"`), "no button")
}
