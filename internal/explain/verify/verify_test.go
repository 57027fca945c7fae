package verify_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/audit/audittest"
	"github.com/uidebug/uidebug/internal/explain/verify"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// found is a run's findings, and a warm browser to verify them in.
type found struct {
	site *fixture.Site
	pool verify.Pool
	run.Verify
}

// find runs steps on the page "home", or audits it, and keeps the findings of one rule.
func find(t testing.TB, site *fixture.Site, rule string, spec run.Spec, script string) *found {
	t.Helper()
	spec.URL, spec.Target = site.URL+"/home", "web"
	const settings = `{"targets": {"web": {"adapter": "browser", "auth": {"ada": {"path": "/login", "fields": {"user": "ada"}, "submit": "Enter"}}}}}`
	s := session.New(fixture.Spec(t, settings, spec))
	defer s.Close()
	if spec.Mode == run.Audit {
		audit.Prepare(s, false)
	}
	if ending := s.Open(); ending != nil {
		t.Fatal(ending.Why)
	}
	if spec.Mode == run.Audit {
		audittest.Whole(s)
	} else if script != "" {
		s.Act(session.Script, run.Call{Act: &run.Act{Steps: script}})
	}
	s.Finish(run.Closing{})
	record, err := journal.Read(s.Folder)
	if err != nil {
		t.Fatal(err)
	}
	// What is verified has been through the file, as it has on another machine.
	doc, err := finding.Parse(record.Document(s.Spec).JSON())
	if err != nil {
		t.Fatal(err)
	}
	c := run.Case{Run: *doc}
	for _, f := range doc.Findings() {
		c.Known = append(c.Known, f.ID)
	}
	if c.Run.Bugs, c.Run.Visual = slices.DeleteFunc(doc.Findings(), func(f finding.Finding) bool { return f.Rule != rule }), nil; len(c.Run.Bugs) != 1 {
		t.Fatalf("want one %s in %s", rule, doc.JSON())
	}
	dir := t.TempDir()
	f := &found{site: site, Verify: run.Verify{Cases: []run.Case{c}, Spec: run.Spec{
		Project: s.Spec.Project, Folder: filepath.Join(dir, "evidence"), Scratch: filepath.Join(dir, "scratch"), Linger: time.Hour,
	}}}
	t.Cleanup(f.pool.Close)
	return f
}

// after puts up another version of the page, and returns the verdict, its reasons and the new findings.
func (f *found) after(t testing.TB, html string) string {
	if html != "" {
		f.site.Put("home", html)
	}
	v := f.pool.Run(t.Context(), f.Verify)
	text := strings.TrimPrefix(strings.TrimPrefix(v.Results[0].Verdict, "VERIFIED_"), "VERIFY_") + " " + strings.Join(v.Results[0].Reasons, "; ")
	for _, g := range v.New {
		text += " NEW " + g.Rule
	}
	return text
}

// edit replaces a part of the broken page, and says what the verdict must then be.
type edit struct{ old, new, want string }

const cards = `<ul><li><h3>Lamp</h3><button onclick="done(1)">Add</button><li><h3>Vase</h3><button>Add</button><li><h3>Rug</h3><button onclick="done(3)">Add</button></ul>`

var fixes = []struct {
	rule, html, steps string
	spec              run.Spec
	edits             []edit
}{
	{rule: rules.DeadControl.Name, html: cards, steps: `click "Add" nth=2`, edits: []edit{
		{"<button>Add", `<button onclick="done(2)">Add`, "^PASS"},
		{"<button>Add", `<button onclick="done(2)">Put in cart`, "^PASS"},
		{"<li><h3>Vase</h3><button>Add</button>", "", "^INCONCLUSIVE.*is gone"},
		{"<button>Add</button>", "", "^INCONCLUSIVE.*is gone"},
		{"<button>Add", `<button onclick="null.x">Add`, "^FAIL another fault.*NEW uncaught-error"},
		{"<button>Add", `<button aria-pressed=true>Add`, "^FAIL.*does nothing"},
		{"<button>Add", `<button onclick="localStorage.setItem('x',1)">Add`, "^INCONCLUSIVE.*perceive"},
		{"<button>Add", `<button onclick="navigator.sendBeacon('/wait/0')">Add`, "^FAIL"},
		{"<button>Add", `<button class=is-active>Add`, "^FAIL"},
		{"<button>Add", `<button onclick="setTimeout(done,1100,2)">Add`, "^PASS"},
	}},
	{rule: rules.FailedCheck.Name, html: `<input id=i aria-label=Title><button onclick="done('added');i.value=''">Add</button>`,
		steps: "fill \"Title\" \"Milk\"\nclick \"Add\"\nwait text \"Milk\" within 100ms", edits: []edit{
			{"done('added')", "done(i.value)", "^PASS"},
			{";i.value=''", "", "^INCONCLUSIVE.*only where an earlier step typed it"},
		}},
	{rule: rules.DeadControl.Name, html: `<button>Export</button> <button onclick="done(1)">Help</button>`, steps: `click css=button nth=1`, edits: []edit{
		{"<button>Export</button>", "", "^INCONCLUSIVE.*is gone"},
		{`<button>Export</button> <button onclick="done(1)">Help</button>`, `<button onclick="done(1)">Help</button> <button onclick="done(2)">About</button>`, "^INCONCLUSIVE"},
		{"<button>Export", "<button disabled>Export", "^INCONCLUSIVE.*disabled"},
	}},
	{rule: rules.UncaughtError.Name, html: `<h1>Cart</h1><script>setTimeout(()=>null.x,1300)</script>`, steps: "wait 1500ms", edits: []edit{
		{"Cart", "Basket", "^FAIL it still shows"},
		{"null.x", "undefined.y", "^FAIL"},
		{"null.x", "1", "^PASS"},
		{"<h1>Cart</h1><script>setTimeout(()=>null.x,1300)</script>", "<div></div>", "^INCONCLUSIVE.*no content"},
		{"setTimeout(()=>null.x,1300)", "location='/login'", "^INCONCLUSIVE.*another page"},
	}},
	{rule: rules.UncaughtError.Name, html: `<ul><li>Tea <button>Note</button><li>Bus <button onclick="null.x">Note</button></ul>`, steps: "click \"Note\" nth=1\nclick \"Note\" nth=2", edits: []edit{
		{"null.x", "null?.x", "^FAIL another fault.*does nothing"},
	}},
	{rule: rules.LowContrast.Name, html: `<p style="color:#bbb">Terms apply</p>`, edits: []edit{{"#bbb", "#999", "^FAIL it still shows[^N]*$"}}},
	{rule: rules.FailedRequest.Name, html: `<button onclick="fetch('/status/500').then(()=>done(1))">Save</button>`, steps: `click "Save"`, edits: []edit{
		{"500", "404", "^FAIL"},
		{"500", "200", "^PASS"},
		{`fetch('/status/500').then(()=>done(1))`, "done(1)", "^INCONCLUSIVE no request succeeds"},
		{`fetch('/status/500').then(()=>done(1))`, "", "^FAIL.*NEW dead-control"},
	}},
	{rule: rules.LostInput.Name, html: `<form><input aria-label=Name><button>Join</button></form>`, steps: "fill \"Name\" \"Ada\"\nclick \"Join\"", edits: []edit{
		{"<form>", `<form onsubmit="event.preventDefault();done('joined')">`, "^PASS"},
		{"<form>", `<form onsubmit="event.preventDefault()">`, "^FAIL"},
		{"<input aria-label=Name>", "", "^INCONCLUSIVE step 2"},
	}},
	{rule: rules.BrokenLink.Name, html: `<a href=/gone>News</a>`, steps: `click "News"`, edits: []edit{
		{"/gone", "/login", "^PASS"}, {"/gone", "/lost", "^FAIL"}, {"/gone", "#", "^FAIL"}, {"/gone", `""`, "^INCONCLUSIVE"}, {"href=/gone", "", "^INCONCLUSIVE"},
	}},
	{rule: rules.BrokenLink.Name, html: `<a href=/gone target=_blank>News</a>`, spec: run.Spec{Mode: run.Audit}, edits: []edit{{"/gone", "/login", "^PASS"}}},
	{rule: rules.BrokenImage.Name, html: `<h1>Shop</h1><img alt=Lamp src=/gone.png>`, edits: []edit{
		{"/gone.png", "/dot.svg", "^PASS"}, {"/gone.png", "/lost.png", "^FAIL"}, {"src=/gone.png", "", "^INCONCLUSIVE"},
	}},
	{rule: rules.LowContrast.Name, html: `<p style="color:#ccc">Terms</p><p>Prices</p>`, edits: []edit{
		{"#ccc", "#bbb", "^FAIL it still shows"},
		{`#ccc">Terms`, `#333">Our terms`, "^PASS"},
		{`#ccc">Terms</p>`, `#333">Terms</p><input>`, "^PASS.*NEW missing-name"},
		{"#ccc", "#ccc;text-shadow:0 0 0 transparent", "^FAIL"},
		{`<p style`, `<p class=logo style`, "^FAIL"},
		{"#ccc", "#ccc;text-shadow:0 0 2px #000", "^INCONCLUSIVE an excuse is no fix"},
		{"#ccc", "transparent", "^INCONCLUSIVE.*no longer be seen"},
		{"color:#ccc", "display:none", "^INCONCLUSIVE"},
		{"Terms", "", "^INCONCLUSIVE"},
		{`<p style="color:#ccc">Terms</p>`, "", "^INCONCLUSIVE.*is gone"},
	}},
	{rule: rules.Overflow.Name, html: `<div id=a style="width:1500px;background:#eee">Hours</div>`, edits: []edit{
		{"1500px", "auto", "^PASS"}, {"<div", "<style>body{overflow-x:hidden}</style><div", "^FAIL.*cut off"},
	}},
	{rule: rules.Overflow.Name, html: `<div id=a style="width:600px;background:#eee">Hours</div>`, spec: run.Spec{Widths: "320-800"}, edits: []edit{
		{"<div", "<style>@media (max-width:400px){#a{width:auto!important}}</style><div", `^FAIL it still shows at \d+ px`}, {"width:600px", "max-width:600px", "^PASS"},
	}},
	{rule: rules.MissingName.Name, html: `<div><input class=town></div>`, edits: []edit{{"<input class=town>", "<label>Town <input class=town></label>", "^PASS"}}},
	{rule: rules.BadValue.Name, html: `<p>Total <b>$NaN</b></p>`, edits: []edit{
		{"$NaN", "$12", "^PASS"}, {"$NaN", "undefined", "^FAIL"}, {"$NaN", "$", "^INCONCLUSIVE"}, {"$NaN", "is NaN", "^FAIL"}, {"$NaN", "<code>NaN</code>", "^INCONCLUSIVE"},
	}},
	{rule: rules.StuckLoading.Name, html: `<section><h2>Sales</h2><p>Loading…</p></section>`, edits: []edit{
		{"Loading…", "12 orders", "^PASS"}, {"<p>Loading…</p>", "", "^INCONCLUSIVE.*no content"},
	}},
	{rule: rules.DeadControl.Name, html: `<ul><li><b>Eggs</b> <button id=s1>Star</button><li><b>Rye</b> <button id=s2 onclick="done(1)">Star</button></ul>`, steps: `click "Star" in "Eggs"`, edits: []edit{
		{"<b>Eggs</b> <button id=s1>Star</button><li><b>Rye</b> <button id=s2", "<b>Rye</b> <button id=s1", "^INCONCLUSIVE.*is gone"},
	}},
	{rule: rules.UncaughtError.Name, html: `<button onclick="null.x">Tax</button>`, steps: `click "Tax"`, edits: []edit{
		{"null.x", "try{null.x}catch(e){console.error(e)}", "^FAIL it still shows"},
		{"null.x", "done(1);try{null.x}catch{}", "^FAIL it is still thrown"},
		{"null.x", "done(1);setTimeout(()=>null.x,1200)", "^FAIL.*reading 'x'"},
		{"null.x", "try{undefined.y}catch{};done(1)", "^PASS"},
	}},
	{rule: rules.BadValue.Name, html: `<button onclick="m.textContent='Saved '+this.no">Save</button><p id=m>Ready</p>`, steps: `click "Save"`, edits: []edit{
		{"m.textContent='Saved '+this.no", "", "^FAIL another fault"},
	}},
	{rule: rules.LostInput.Name, html: `<input aria-label=City oninput="value=''">`, steps: `fill "City" "Oslo"`, edits: []edit{
		{"oninput", "onblur", "^FAIL.*loses the focus"}, {"oninput", "title", "^PASS"},
	}},
	{rule: rules.BlockedControl.Name, html: `<button onclick="done(1)">Go</button><div style="position:absolute;inset:0"></div>`, steps: `click "Go"`, edits: []edit{
		{"inset:0", "inset:0;pointer-events:none", "^PASS"}, {"inset:0", "inset:0;pointer-events:none;background:#fff", "^INCONCLUSIVE.*painted over"},
	}},
	{rule: rules.ConsoleError.Name, html: `<button onclick="done(1);fetch('/wait/0',{method:'POST'});console.error('no id')">Save</button>`, steps: `click "Save"`, edits: []edit{
		{"fetch('/wait/0',{method:'POST'});console.error('no id')", "", "^INCONCLUSIVE.*no longer sent"}, {"console.error('no id')", "", "^PASS"},
	}},
	{rule: rules.FailedCheck.Name, html: `<button onclick="done(1)">Save</button>`, steps: "click \"Save\"\nexpect text \"RESULT 2\"", edits: []edit{{"done(1)", "done(2)", "^PASS.*now holds"}}},
}

func TestFixesAndFalseFixes(t *testing.T) {
	for _, c := range fixes {
		t.Run(c.rule, func(t *testing.T) {
			t.Parallel()
			f := find(t, fixture.NewSite(t, map[string]string{"home": c.html, "login": "<h1>Sign in</h1>"}), c.rule, c.spec, c.steps)
			fixture.Match(t, f.after(t, ""), "^FAIL.*are as they were$")
			for _, e := range c.edits {
				if !strings.Contains(c.html, e.old) {
					t.Fatalf("the page has no %q", e.old)
				}
				fixture.Match(t, f.after(t, strings.Replace(c.html, e.old, e.new, 1))+fmt.Sprintf("\n(after %q became %q)", e.old, e.new), e.want)
			}
		})
	}
}

func TestAFaultThatMerelyDoesNotShowIsNotFixed(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"home": `<h1>Shop</h1><script>fetch('/luck').then(r=>r.headers.get('x-luck').length)</script>`})
	var lucky atomic.Bool
	site.Mux.HandleFunc("/luck", func(w http.ResponseWriter, _ *http.Request) {
		if lucky.Load() {
			w.Header().Set("x-luck", "yes")
		}
	})
	f := find(t, site, rules.UncaughtError.Name, run.Spec{}, "")
	lucky.Store(true)
	fixture.Match(t, f.after(t, ""), "^INCONCLUSIVE.*nothing can have fixed it")

	site.Close()
	fixture.Match(t, f.after(t, ""), "^INCONCLUSIVE.*nothing is listening")
	f.Spec.URL = fixture.NewSite(t, map[string]string{"home": "<h1>Shop</h1>"}).URL + "/home"
	fixture.Match(t, f.after(t, ""), "^PASS.*has changed: /home")
}

func TestAFaultThatComesAndGoesGetsEnoughReplays(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, nil)
	var loads, every atomic.Int32
	every.Store(7)
	// The page differs on every load, so it never reads as unchanged.
	site.Mux.HandleFunc("/home", func(w http.ResponseWriter, _ *http.Request) {
		n := loads.Add(1)
		w.Header().Set("Content-Type", "text/html")
		_, _ = fmt.Fprintf(w, `<!doctype html><h1>Visit %d</h1><script>if(%t)null.x</script>`, n, n%every.Load() == 1)
	})
	f := find(t, site, rules.UncaughtError.Name, run.Spec{}, "")
	fixture.Match(t, f.after(t, ""), "^FAIL.*comes and goes: this was replay 6")
	every.Store(1)
	fixture.Match(t, f.after(t, ""), "^PASS.*stayed away on 12 replays")
}

func TestAFaultOfALaterReplayIsNotPassedOver(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"home": `<h1>Shop</h1><button onclick="null.x">Go</button>`})
	f := find(t, site, rules.UncaughtError.Name, run.Spec{}, `click "Go"`)
	var clicks atomic.Int32
	site.Mux.HandleFunc("/stock", func(w http.ResponseWriter, _ *http.Request) {
		if clicks.Add(1) > 1 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	})
	site.Put("home", `<h1>Shop</h1><button onclick="fetch('/stock').then(() => done('asked'))">Go</button>`)
	fixture.Match(t, f.after(t, ""), "^FAIL.*this was replay 2")
}

func TestAPersonasReproHasTheStepThatMatters(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{
		"login": `<form action=/home><input name=user aria-label=User><button>Enter</button></form>`,
		"home":  `<button onclick="localStorage.dark=1;done(1)">Night</button> <button onclick="done(Math.random());if(localStorage.dark)null.x">Chart</button>`,
	})
	f := find(t, site, rules.UncaughtError.Name, run.Spec{Mode: run.Audit, As: "ada", Writes: true}, "")
	fixture.Match(t, strings.Join(f.Cases[0].Run.Bugs[0].Repro, "; "), "Night.*Chart")
	fixture.Match(t, f.after(t, ""), "^FAIL")
}

func TestAResultHasPicturesOfBeforeAndAfter(t *testing.T) {
	t.Parallel()
	f := find(t, fixture.NewSite(t, map[string]string{"home": `<p style="color:#ccc">Terms</p>`}), rules.LowContrast.Name, run.Spec{}, "")
	f.site.Put("home", `<p>Terms</p>`)
	result := f.pool.Run(t.Context(), f.Verify).Results[0]
	before, _ := os.ReadFile(result.Before)
	if after, _ := os.ReadFile(result.After); len(before) == 0 || len(after) == 0 || bytes.Equal(before, after) {
		t.Errorf("got %+v", result)
	}
}

func TestAnAuditsFindingIsVerifiedAsSafelyAsItWasFound(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"home": `<button id=b>Delete all</button>`})
	f := find(t, site, rules.DeadControl.Name, run.Spec{Mode: run.Audit}, "")
	fixture.Match(t, f.after(t, `<button id=b onclick="fetch('/wait/0?write',{method:'POST'}).then(r=>done(r.status))">Tidy</button>`), "^INCONCLUSIVE a write was held back.*--writes", "!NEW")
	if sent := site.Requests("write"); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
	f.Spec.Writes = true
	fixture.Match(t, f.after(t, ""), "^PASS")
}

func TestAFaultBesideAHeldWriteIsVerifiedWithThatWriteHeld(t *testing.T) {
	t.Parallel()
	const page = `<button onclick="const sent=fetch('/wait/0',{method:'POST'});done(1);null.x">Apply</button>`
	site := fixture.NewSite(t, map[string]string{"home": page})
	f := find(t, site, rules.UncaughtError.Name, run.Spec{Mode: run.Audit}, "")
	fixture.Match(t, f.after(t, ""), "^FAIL")
	fixture.Match(t, f.after(t, strings.Replace(page, "null.x", "", 1)), "^PASS")
	if sent := site.Writes(); len(sent) > 0 {
		t.Errorf("sent %q", sent)
	}
}

func TestLeaveToWriteHoldsOnlyForTheAppThatItWasGivenFor(t *testing.T) {
	t.Parallel()
	pages := map[string]string{"home": `<button onclick="fetch('/status/500',{method:'POST'})">Save</button>`}
	f := find(t, fixture.NewSite(t, pages), rules.FailedRequest.Name, run.Spec{Mode: run.Audit, Writes: true}, "")
	fixture.Match(t, f.after(t, ""), "^FAIL it still shows")
	other := fixture.NewSite(t, pages)
	f.Spec.URL = other.URL + "/home"
	if fixture.Match(t, f.after(t, ""), "^INCONCLUSIVE.*--writes"); len(other.Writes()) > 0 {
		t.Errorf("sent %q", other.Writes())
	}
}

func TestAReproSendsTheSecretsThatItDoesNotShow(t *testing.T) {
	t.Parallel()
	const token = "c4nary7Hq2Lm9Xw5Zt"
	const page = `<input aria-label=Old type=password id=a><input aria-label=New type=password id=b>
		<button onclick="done(1);if(location.search=='?code=LAMP1&token=` + "'+t+'" + `'&&a.value+b.value=='first-1second-2')null.x">Go</button><script>t=['c4nary7Hq','2Lm9Xw5Zt'].join('')</script>`
	site := fixture.NewSite(t, map[string]string{"home": page})
	f := find(t, site, rules.UncaughtError.Name, run.Spec{}, "open /home?code=LAMP1&token="+token+"\nfill \"Old\" \"first-1\"\nfill \"New\" \"second-2\"\nclick \"Go\"")
	doc := &f.Cases[0].Run
	fixture.Match(t, string(doc.JSON()), `code=LAMP1&token=\{\{token\}\}`, `\{\{password\}\}.*\{\{password2\}\}`, "!"+token, "!first-1", "!second-2")
	fixture.Match(t, f.after(t, page+"<p>Edited"), "^FAIL it still shows")

	doc.Sealed = nil
	fixture.Match(t, f.after(t, ""), `^INCONCLUSIVE.*no secret "token"`)
	doc.Bugs[0].Repro[1] = `open "/home?token=<redacted, 18 chars>"`
	if fixture.Match(t, f.after(t, ""), "^INCONCLUSIVE.*never sent"); len(site.Requests("redacted"))+len(site.Requests("%7B")) > 0 {
		t.Errorf("sent %q", site.Requests("token"))
	}
}

func BenchmarkVerifyingOneFinding(b *testing.B) {
	due := map[string]bool{"dead-control": true, "failed-request": true, "low-contrast": true}
	for _, broken := range fixes {
		fixed := slices.IndexFunc(broken.edits, func(e edit) bool { return e.want == "^PASS" })
		if !due[broken.rule] || fixed < 0 {
			continue
		}
		delete(due, broken.rule)
		for verdict, html := range map[string]string{"FAIL": broken.html, "PASS": strings.Replace(broken.html, broken.edits[fixed].old, broken.edits[fixed].new, 1)} {
			b.Run(broken.rule+"/"+verdict, func(b *testing.B) {
				f := find(b, fixture.NewSite(b, map[string]string{"home": broken.html}), broken.rule, broken.spec, broken.steps)
				f.after(b, html)
				for b.Loop() {
					fixture.Match(b, f.after(b, html), "^"+verdict)
				}
			})
		}
	}
}
