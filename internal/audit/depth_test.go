package audit_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
)

func TestTheExplorerGoesThroughStagesMenusAndPastALongSeries(t *testing.T) {
	t.Parallel()
	pages := map[string]string{
		"home":    `<style>.menu ul{display:none}.menu:hover ul{display:block}</style><div class=menu>More<ul><li><a href=/wizard>Join</a></ul></div><ul>`,
		"wizard":  `<h1 id=h>Schritt 1</h1><button onclick="if (++step === 4) null.x; h.textContent = 'Schritt ' + step">Weiter</button><script>let step = 1</script>`,
		"pricing": `<p>From $NaN</p><input role=combobox aria-label=City oninput="o.hidden = !'Paris'.includes(value)"><p role=listbox aria-label=Cities><span id=o hidden role=option onclick="null.y">Paris</span></p>`,
	}
	for i := range 26 {
		slug := fmt.Sprintf("posts/%c-day", 'a'+i)
		pages[slug], pages["home"] = "<h1>A post</h1>", pages["home"]+fmt.Sprintf("<li><h2><a href=/%s>%[1]s</a></h2>", slug)
	}
	pages["home"] += "</ul><a href=/pricing>Pricing</a>"
	site := fixture.NewSite(t, pages)
	a := auditOf(t, site, "", run.Spec{})
	fixture.Match(t, a.found, `'x'.*hover .*"Join"(; click button "Weiter"){3}>`, `bad-value.*NaN`, `'y'.*fill combobox "City" "a"; click option "Paris">`, `!dead-control`)
	if opened := len(site.Requests("/posts/")); opened > 5 {
		t.Errorf("it opened %d posts", opened)
	}
	var places []string
	for _, p := range a.Coverage.Map {
		places = append(places, fmt.Sprintf("%s from %d by %s: %d found", strings.TrimPrefix(p.URL, site.URL), p.From, p.Via, len(p.Findings)))
	}
	fixture.Match(t, strings.Join(places, "\n"), `(?m)^/home from 0`, `/wizard from 1 by click link "Join": 1 found`, `/pricing from 1 by click link "Pricing": [2-9] found`)
}

func TestAPageIsAlsoCheckedAtAPhonesWidthAndInTheDarkIfItIsMadeForThem(t *testing.T) {
	t.Parallel()
	const wide = `<p style="width:700px;text-align:right">Late fee</p>`
	a := auditOf(t, fixture.NewSite(t, map[string]string{
		"home": `<style>@media (max-width:600px){h1{font-size:20px}}@media (prefers-color-scheme:dark){body{background:#111;color:#eee}em{color:#333}}</style>
			<h1>Rates</h1><em>Fine print</em>` + wide + `<a style="color:inherit" href=/desk>Desk</a>`,
		"desk": "<main>" + strings.Replace(wide, "Late fee", "Made for a desk", 1) + "</main>",
	}), "", run.Spec{})
	fixture.Match(t, a.found, `overflow .*Late fee.*<open /home; viewport 375x\d+>`, `low-contrast .*Fine print.*<open /home; emulate dark>`, `!Made for a desk`)
}

func TestAPersonasPageThatNeedsNoLoginIsFound(t *testing.T) {
	t.Parallel()
	const header = `<p>Signed in: <b id=who></b></p><script>who.textContent = document.cookie ? 'ada@example.test' : 'nobody'</script>`
	site := fixture.NewSite(t, map[string]string{
		"login":   `<form onsubmit="event.preventDefault(); document.cookie = 'in=1'; location = '/home'"><input name=email aria-label=Email><input name=pass type=password aria-label=Password><button>Enter</button></form><h2><a href=/profile>Ada</a></h2>`,
		"account": `<h1>Account</h1><p>Bills go to <b>ada@example.test</b></p>`,
		"profile": `<h1>Ada</h1><p>Write to ada@example.test</p>`,
		"news":    header + `<ul><li>We have moved<li>We have grown</ul>`,
	})
	site.Mux.HandleFunc("/home", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("in"); err != nil {
			http.Redirect(w, r, "/login", http.StatusFound)
			return
		}
		_, _ = fmt.Fprint(w, `<!doctype html><html lang=en><title>Home</title><h2><a href=/account>Account</a></h2><h2><a href=/profile>Profile</a></h2><h2><a href=/news>News</a></h2>`)
	})
	a := auditOf(t, site, `"auth": {"ada": {"path": "/login", "fields": {"email": "ada@example.test", "pass": "s3cret-word"}, "submit": "Enter"}}`, run.Spec{As: "ada"})
	fixture.Match(t, a.found, `open-page /account shows .*<open /home; clear session; open /account; expect css=.* hidden>`, `!/profile`, `!/news`, `!ada@`)
}

func TestARowIsFoundAgainAfterItHasBeenRenamed(t *testing.T) {
	a := auditOf(t, home(t, `<ul id=l></ul><div id=d></div><script>
		const send = (method, id, body) => fetch('/records/a/' + id, { method, body: JSON.stringify(body) }).then(load, () => {})
		const load = async () => { l.innerHTML = (await (await fetch('/records/a')).json()).slice(0, 2).map((r) => '<li style="padding:6px"><b>' + r.text + '</b> <button onclick="edit(' + r.id + ')">Edit</button>').join('') }
		const edit = (id) => { d.innerHTML = '<button onclick="send(\'PATCH\',' + id + ',{text:\'New ' + id + '\'}).then(() => location.reload())">Rename</button> <a href=/away>Away</a> <button onclick="location.reload()">Again</button> <button onclick="null.x">Archive it</button>' }
		load()</script>`), "", run.Spec{Writes: true})
	fixture.Match(t, a.found+a.left, `uncaught-error`, `!could not be found again`)
}
