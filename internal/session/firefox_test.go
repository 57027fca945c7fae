package session_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
)

func TestAFaultHasOneIdAndOneSourceInBothBrowsers(t *testing.T) {
	t.Parallel()
	faults := []string{
		`() { done(window.cart.sum) }`, `() { window.cart.sum = 1 }`, `() { done.nothing() }`, `() { for (const item of window.cart); }`,
		`() { Promise.resolve().then(() => missing()) }`, `() { setTimeout(() => { throw new RangeError('late') }) }`,
		`() { console.error('the total is off', {id: 1}) }`, `() { fetch('/status/500') }`,
		`() { new Worker('/own.js') }`, `() { new SharedWorker('/shared.js') }`,
	}
	var page, code, script string
	for i, fault := range faults {
		page += fmt.Sprintf(`<p><button onclick="done(%d);fault%c()">Try %[2]c</button>`, i, 'A'+i)
		code += fmt.Sprintf("function fault%c%s\n", 'A'+i, fault)
		script += fmt.Sprintf("click \"Try %c\"\n", 'A'+i)
	}
	site := fixture.NewSite(t, map[string]string{
		"home": page + `<script src=/app.js></script>`, "app.js": code, "own.js": "throw new Error('own')", "shared.js": "throw new Error('shared')",
	})
	found := map[string][]string{}
	for _, browser := range []string{config.Chromium, config.Firefox} {
		s, ending := start(t, "", run.Spec{URL: site.URL + "/home", Browser: browser})
		if ending != nil {
			t.Fatal(ending.Why)
		}
		d := driven{s, site}
		d.must(t, script)
		fixture.Eventually(t, "the last worker has thrown", func() bool { return strings.Contains(d.observe(run.Observe{Kind: "console"}), "Error: shared") })
		for _, f := range record(t, d).Findings {
			line := 0
			if f.Source != nil {
				line = f.Source.Line
			}
			found[browser] = append(found[browser], fmt.Sprint(f.ID, " at ", line))
			t.Log(browser, f.ID, f.What(), f.Source, f.Unmapped)
		}
		slices.Sort(found[browser])
	}
	if len(found[config.Firefox]) != len(faults) || !slices.Equal(found[config.Chromium], found[config.Firefox]) {
		t.Errorf("they found %q", found)
	}
}

func TestFirefoxFillsAnEditorOfAPageThatTakesItForAMac(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"home": `<div contenteditable aria-label=Body oninput="done(this.innerText.trim())">old</div>
		<script>Object.defineProperty(navigator, 'platform', {value: 'MacIntel'})</script>`})
	s, ending := start(t, "", run.Spec{URL: site.URL + "/home", Browser: config.Firefox})
	if ending != nil {
		t.Fatal(ending.Why)
	}
	fixture.Match(t, driven{s, site}.must(t, `fill "Body" "fresh"`), `RESULT fresh"`)
}
