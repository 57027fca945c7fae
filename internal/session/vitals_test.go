package session_test

import (
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
)

func TestVitalsNameTheirElementsAndLines(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{
		"page.html": `<div id=banner style="height: 1px"></div>
<h1 style="font-size: 80px">A very large heading</h1>
<button id=sort>Sort</button> <button id=load>Load</button>
<script src=/app.js></script><script>
load.onclick = async function loadAll() { await (await fetch('/wait/0')).text(); spin(250); setTimeout(
function later() { spin(150); done('loaded') }) }
new PerformanceObserver(() => setTimeout(() => { banner.style.height = '300px'; done('shifted') }, 600)).observe({ type: 'largest-contentful-paint' })
</script>`,
		"app.js": "// ü 😀\nfunction spin(ms) { for (const end = performance.now() + ms; performance.now() < end;); }\nsort.onclick =\nfunction sortRows() { spin(600); done('sorted') }",
	})
	d.must(t, "open /page.html\nwait text \"shifted\"")
	fixture.Match(t, d.observe(run.Observe{Kind: "vitals"}), `LCP: \d+ ms \(.*\): [^\n]*"A very large heading"[^\n]* @ page.html:2`, `CLS: 0\.\d+ [^\n]*heading`, "INP: there has been no click")
	d.must(t, "click \"Sort\"\nclick \"Load\"")
	fixture.Match(t, d.observe(run.Observe{Kind: "vitals"}), `INP: \d+ ms \(poor\): click; button "Sort"[^\n]* @ page.html:3[^\n]*script sortRows @ app.js:4`,
		`long tasks: \d+\n- \d+ ms: [^\n]*script sortRows @ app.js:4`, `\n- \d+ ms: [^\n]*script later @ page.html:6`, `\n- \d+ ms: [^\n]* @ page.html:5`)
}
