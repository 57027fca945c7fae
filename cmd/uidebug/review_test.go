package main

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/review/screens"
)

// restless is all that differs from one load of a page to the next.
const restless = `<style>@keyframes turn{to{rotate:1turn}}</style><footer><i style="display:inline-block;animation:turn 1s infinite">*</i>
	<span id=now></span> <span id=luck></span> <span id=token></span> <span id=host></span> <canvas id=chart width=40 height=20></canvas>
	<input aria-label=Note autofocus></footer>
	<script>now.textContent = new Date().toISOString(); luck.textContent = Math.random(); token.textContent = crypto.randomUUID(); host.textContent = location.origin
	chart.getContext('2d').fillStyle = '#' + crypto.randomUUID().slice(0, 6); chart.getContext('2d').fillRect(0, 0, 40, 20)</script>`

func lampShop(edits ...string) map[string]string {
	const menu = `<nav><b>Lamp shop</b> <a href=/home>Home</a> <a href=/cart>Cart</a> <a href=/help>Help</a></nav>`
	pages := map[string]string{
		"home": menu + `<h1>Welcome</h1><button onclick="null.old">Old</button> <button onclick="undefined.mended">Mend</button><p id=said></p>` + restless,
		"cart": menu + "<h1>Cart</h1>\n<p><button style='margin-top:0' onclick=\"fetch('/status/201', {method: 'POST'}).then(() => said.append('Paid 10'))\">Pay now</button>\n<p id=said></p>" + restless,
		"help": menu + `<h1>Help</h1><button onclick="ask.showModal()">Ask</button><dialog id=ask><h2>Ask us</h2><form method=dialog><button>Close</button></form></dialog>`,
	}
	for name, page := range maps.Clone(pages) {
		pages[name] = strings.NewReplacer(edits...).Replace(page)
	}
	return pages
}

func told(doc *finding.Document) string {
	var lines []string
	for _, c := range doc.Changes {
		lines = append(lines, fmt.Sprint("change: ", c.Summary, " also ", len(c.Also)))
		for _, e := range c.Elements {
			lines = append(lines, fmt.Sprint("element: ", e.What, " @ ", e.Source))
		}
	}
	for _, f := range doc.Findings() {
		lines = append(lines, fmt.Sprintf("finding known=%t: %s", f.Known, f.What()))
	}
	if doc.Base != nil {
		for _, f := range doc.Base.Fixed {
			lines = append(lines, "fixed: "+f.What)
		}
		lines = append(lines, doc.Base.Notes...)
	}
	return strings.Join(lines, "\n")
}

// runs runs the command line, and returns its findings.
func runs(t *testing.T, dir string, status int, arguments ...string) *finding.Document {
	t.Helper()
	command := exec.Command("uidebug", append([]string{"run", "--json"}, arguments...)...)
	command.Dir = dir
	out, _ := command.Output()
	doc, err := finding.Parse(out)
	if err != nil || command.ProcessState.ExitCode() != status {
		t.Fatalf("exit status %d, %v: %s", command.ProcessState.ExitCode(), err, out)
	}
	return doc
}

func TestAnAuditIsHeldAgainstItsBase(t *testing.T) {
	t.Parallel()
	pages := lampShop("Lamp shop", "Lamp store", "margin-top:0", "margin-top:40px", "Pay now", "Pay", "undefined.mended", "said.append('Mended')",
		`<button onclick="ask.showModal()">Ask</button>`, `<button onclick="null.fresh">Call</button>`)
	base, head, dir := NewSite(t, lampShop()), NewSite(t, pages), Project(t, `{"targets": {"web": {"adapter": "browser", "audit": {"writes": true}}}}`)
	if err := os.WriteFile(filepath.Join(dir, "cart.html"), []byte(pages["cart"]), 0o644); err != nil {
		t.Fatal(err)
	}
	check := func(doc *finding.Document) {
		t.Helper()
		Match(t, told(doc), `known=true: [^\n]*'old'`, `known=false: [^\n]*'fresh'`, `fixed: [^\n]*'mended'`,
			`change: The text "Lamp store" changed; its text was "Lamp shop"[^\n]* also 2\n`,
			`element: The button "Pay" moved 40 px down; its text was "Pay now" @ cart.html:2`,
			`change: The step click button "Ask" worked on the base, and now fails`, `!change:.*change:.*change:.*change:.*change:`)
		for _, c := range doc.Changes {
			for _, picture := range []string{c.Before, c.After, c.Diff} {
				if _, err := os.Stat(picture); err != nil {
					t.Errorf("%s: %v", c.Summary, err)
				}
			}
		}
	}
	check(runs(t, dir, 1, head.URL+"/home", "--base", base.URL))
	if writes := base.Writes(); len(writes) > 0 || len(head.Writes()) == 0 {
		t.Errorf("the base was sent %v, and the app itself %v", writes, head.Writes())
	}

	dir = Project(t, "")
	_ = os.WriteFile(filepath.Join(dir, "cart.html"), []byte(pages["cart"]), 0o644)
	runs(t, dir, 1, base.URL+"/home", "--out", "main")
	base.Close()
	check(runs(t, dir, 1, head.URL+"/home", "--baseline", "main"))
}

func TestAFaultDoesNotPassByBeingRunAgain(t *testing.T) {
	t.Parallel()
	site := NewSite(t, map[string]string{"shop": `<h1>Shop</h1><script>null.old</script><script>if (location.search) null.fresh</script>`})
	dir := Project(t, "")
	_ = os.WriteFile(filepath.Join(dir, "look.steps"), []byte(`expect text "Shop"`), 0o644)
	job := func(status int, page string, more ...string) *finding.Document {
		t.Helper()
		return runs(t, dir, status, append([]string{site.URL + "/" + page, "--steps", "look.steps"}, more...)...)
	}
	job(1, "shop", "--out", "last")
	for _, baseline := range []string{"last", "last/findings.json", "last"} {
		doc := job(1, "shop?broken", "--baseline", baseline, "--out", "last")
		Match(t, told(doc)+doc.Summary, `known=true: [^\n]*'old'`, `known=false: [^\n]*'fresh'`, "to accept it")
	}
	// A branch is not blamed for a fault that its baseline has.
	job(0, "shop?broken", "--baseline", "last/findings.json")
}

func TestTwoCopiesOfAnAppDoNotDiffer(t *testing.T) {
	t.Parallel()
	base, head := NewSite(t, lampShop("Help</h1>", "Help</h1><p class=ad>Buy a bulb</p>")), NewSite(t, lampShop("Help</h1>", "Help</h1><p class=ad>Buy a shade</p>"))
	s := Serve(t, Project(t, `{"targets": {"web": {"adapter": "browser", "mask": [".ad"]}}}`))
	doc := s.Start(Args{"url": head.URL + "/home", "base": base.URL}).Verdict("", "no new finding", "no change in 4 screens")
	Match(t, told(doc), "!change:", "!known=false", "!fixed:")
}

func TestStepsAreTakenOnceOnEachApp(t *testing.T) {
	t.Parallel()
	base, head := NewSite(t, lampShop()), NewSite(t, lampShop("Paid 10", "Paid 12", "Welcome", "Hello"))
	// A screen after a write is seen only once, so only a mask keeps its noise out.
	s := Serve(t, Project(t, `{"targets": {"web": {"adapter": "browser", "mask": ["footer"]}}}`))
	doc := s.Start(Args{"url": head.URL + "/home", "base": base.URL, "steps": "click \"Old\"\nclick \"Cart\"\nclick \"Pay now\"\nwait text \"Paid\"\nexpect text \"Paid 10\""}).Verdict(finding.CheckFailed)
	Match(t, told(doc), `known=true: [^\n]*'old'`, `"Hello" changed; its text was "Welcome"`, `"Paid 12" changed; its text was "Paid 10"`, `Step 5 \(expect text "Paid 10"\) works on the base, and now fails`)
	if len(base.Writes()) != 1 || len(head.Writes()) != 1 {
		t.Errorf("the base was sent %v, and the app itself %v", base.Writes(), head.Writes())
	}
}

// The page is cached, has the time that its server took, a fault on the last screen, and an address that ends in a slash.
func TestAServersPageDoesNotDifferFromItself(t *testing.T) {
	t.Parallel()
	var served atomic.Int32
	app := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Cache-Control", "max-age=600"); r.URL.Path != "/admin/" {
			_, _ = fmt.Fprint(w, "<!doctype html><h1>Shop</h1>")
			return
		}
		_, _ = fmt.Fprintf(w, `<!doctype html><h1>Admin</h1><input><p>Made in %d ms`, served.Add(1))
	})
	base, head := httptest.NewServer(app), httptest.NewServer(app)
	defer base.Close()
	defer head.Close()
	doc := Serve(t, Project(t, "")).Start(Args{"url": head.URL + "/admin/", "base": base.URL + "/", "steps": `expect text "Admin"`}).Verdict("", "no change in 1 screen")
	Match(t, told(doc), "known=true: .*has no name", "!fixed:")
}

func TestAFaultThatOneVisitMissesIsNeitherNewNorFixed(t *testing.T) {
	t.Parallel()
	const tip, hint = "null.tip", "console.error('no hint')"
	version := func(first, always string) string {
		var visits atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			faults := hint + ";" + tip
			if r.Header.Get("Sec-Fetch-Dest") == "document" && visits.Add(1) == 1 {
				faults = first
			}
			_, _ = fmt.Fprintf(w, "<!doctype html><h1>Shop</h1><script>%s</script>%s", faults, always)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	doc := Serve(t, Project(t, "")).Start(Args{"url": version(tip, "<script>null.fresh</script>"), "base": version(hint, "<input>"), "steps": `expect text "Shop"`}).Verdict(finding.BugsFound)
	Match(t, told(doc), `known=true: [^\n]*'tip'`, `known=false: [^\n]*'fresh'`, `fixed: [^\n]*has no name`, `!fixed: [^\n]*no hint`)
}

func TestAnotherErrorOfTheSameControlIsNew(t *testing.T) {
	t.Parallel()
	base, head := NewSite(t, lampShop()), NewSite(t, lampShop("null.old", "null.fresh"))
	doc := Serve(t, Project(t, "")).Start(Args{"url": head.URL + "/home", "base": base.URL, "steps": `click "Old"`}).Verdict(finding.BugsFound)
	Match(t, told(doc), `known=false: [^\n]*'fresh'`)
}

func TestKeptScreensLackASecretThatALaterStepGaveAway(t *testing.T) {
	t.Parallel()
	const token = "c4nary7Hq2Lm9Xw5Zt"
	site, dir := NewSite(t, map[string]string{"home": `<h1>Issued</h1><p id=p>` + token + `</p>
		<button onclick="fetch('/wait/0',{headers:{Authorization:'Bearer '+p.textContent}}).then(()=>done('used'))">Use</button>`}), Project(t, "")
	_ = os.WriteFile(filepath.Join(dir, "use.steps"), []byte(`click "Use"`), 0o644)
	runs(t, dir, 0, site.URL+"/home", "--steps", "use.steps", "--out", "main")
	data, _ := os.ReadFile(filepath.Join(dir, "main", "screens.zip"))
	album, err := screens.Unzip(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	Match(t, fmt.Sprint(album.Shots[0].Features), "Issued", "!"+token)
}

func TestAScreenThatIsDroppedForASecretIsCounted(t *testing.T) {
	t.Parallel()
	pages := map[string]string{"home": `<h1>Desk</h1><p id=p></p>
		<button onclick="fetch('/status/201',{method:'POST'}).then(()=>p.append('c4nary7Hq2Lm9Xw5Zt'))">Issue</button>
		<button onclick="fetch('/wait/0',{headers:{Authorization:'Bearer '+p.textContent}}).then(()=>done('used'))">Use</button>`}
	doc := Serve(t, Project(t, "")).Start(Args{"url": NewSite(t, pages).URL + "/home", "base": NewSite(t, pages).URL, "steps": "click \"Issue\"\nclick \"Use\""}).Verdict("")
	Match(t, told(doc), "1 screen went uncompared, as a later step showed", "!change:")
}

func TestARunStandsWithoutItsBase(t *testing.T) {
	t.Parallel()
	head := NewSite(t, map[string]string{"home": "<h1>Home</h1>"})
	s := Serve(t, Project(t, ""))
	for base, why := range map[string]string{"http://127.0.0.1:" + FreePort(t): "nothing is listening", head.URL + "/status/502": "502"} {
		s.Start(Args{"url": head.URL + "/home", "base": base}).Verdict("", "The base could not be opened.*"+why)
	}
	s.Refuses("start_debug", Args{"url": head.URL, "baseline": "nowhere"}, "--out folder of an earlier run")
	s.Refuses("start_debug", Args{"url": head.URL, "base": head.URL, "mode": "manual"}, "goes with an audit, a goal or steps")
}
