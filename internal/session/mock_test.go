package session_test

import (
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func TestMocksAndTheConditionsOfBehaviour(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"home": `<ul><li>$9<li>$45<li>$1,200</ul><div style="cursor:pointer">Fake</div>
		<button onclick="fetch('/records/a', { method: 'POST', body: '{}' }).then(async (r) => done(r.status + await r.text()), (e) => { console.error(e); done('offline') })">Save</button>
		<button onclick="fetch('/wait/0').then((r) => r.json()).then((all) => all[0].name)">Load</button> <button onclick="fetch('/wait/0')">Ping</button>
		<style>@media (prefers-color-scheme: light) { em { display: none } }</style><em>Night</em><script>document.write(localStorage.who ?? 'Guest')</script>`})
	r := session.New(fixture.Spec(t, "", run.Spec{URL: site.URL + "/home", Target: "url"}))
	defer r.Close()
	if ending := r.Open(); ending != nil {
		t.Fatal(ending.Why)
	}
	hasty := &session.Author{Waits: true, ExpectLimit: 1}
	for _, c := range [][]string{
		{`mock POST "/records/a" 500 "full"; click "Save"; expect notice; expect text "500full"; expect request POST "/records/a" count 1`, "!FAILED:", "!finding"},
		{`mock POST "/records" fail; click "Save"; expect text "500full"; mock POST "/records/a" fail; click "Save"; expect text "offline"`, "!FAILED:", "!finding"},
		{`mock clear; mock GET "/wait/0" 200 "[]"; mock GET "/wait/0" delay 20ms; click "Load"`, "finding: high uncaught-error"},
		{`click "Ping"; expect notice`, "FAILED: expect notice: the page says nothing"},
		{`expect request GET "/wait/0" count 2`, "FAILED.*it was sent 1 time"},
		{`expect listitem sorted ascending`, "!FAILED:"},
		{`expect css=li sorted descending`, `FAILED.*"\$9" comes before "\$45"`},
		{`focus "Save"; expect "Save" focused; focus "Fake"; expect "Fake" focused`, `FAILED: expect "Fake" focused`},
		{`emulate dark; expect text "Night"; emulate light; expect no text "Night"`, "!FAILED:"},
		{`storage local who "Ada"; reload; expect text "Ada"; clear session; reload; expect text "Guest"`, "!FAILED:"},
	} {
		fixture.Match(t, r.Act(hasty, run.Call{Act: &run.Act{Steps: strings.ReplaceAll(c[0], "; ", "\n")}}).Text, c[1:]...)
	}
	if sent := site.Writes(); len(sent) > 0 {
		t.Errorf("a mocked write was sent: %q", sent)
	}
}
