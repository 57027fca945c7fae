package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func TestSeveralTabsTakeTheSameStepsOnEveryRunWithOneLogin(t *testing.T) {
	t.Parallel()
	pages := fixture.Maze(4, "hall", "attic", "cellar", "garden")
	pages["home"] = `<script>if(!document.cookie||!localStorage.token)location='/login'</script>` + pages["home"] + buttons("fetch('/status/200',{method:'POST'}).then(r=>done(r.status))")
	for i := range 20 {
		pages["home"] += fmt.Sprintf(`<button onclick="done(%d)">Tone %c</button>`, i, 'a'+i)
	}
	pages["garden"] += `<button onclick="fetch('/status/201',{method:'PUT'}).then(r=>done(r.status))">Water</button>`
	pages["login"] = `<form onsubmit="event.preventDefault();fetch('/wait/0?login').then(()=>{document.cookie='in=1';localStorage.token=1;location='/home'})"><label>User <input name=user></label><button>Enter</button></form>`
	var runs []string
	for range 2 {
		site := fixture.NewSite(t, pages)
		a := auditOf(t, site, `"auth": {"ada": {"path": "/login", "fields": {"user": "ada"}, "submit": "Enter"}}`, run.Spec{As: "ada"})
		fixture.Match(t, a.found, `hall is not defined`, `garden is not defined`)
		fixture.Match(t, a.held, "PUT /status/201")
		sentNothing(t, site)
		byTab := make([]string, session.MostTabs)
		for i, s := range a.Steps {
			if byTab[s.Tab] += s.Step.Step + "\n"; s.Number != i {
				t.Errorf("step %d is at %d", s.Number, i)
			}
		}
		if logins := site.Requests("?login"); len(logins) != 1 || byTab[1] == "" || a.Coverage.Untested > 0 {
			t.Errorf("logins: %v; left: %s; steps by tab: %q", logins, a.left, byTab)
		}
		runs = append(runs, strings.Join(byTab, "\n"))
	}
	if runs[0] != runs[1] {
		t.Errorf("one run took\n%s\nand the next\n%s", runs[0], runs[1])
	}
}

func TestALoginThatCannotBeCopiedLeavesOneTab(t *testing.T) {
	t.Parallel()
	pages := fixture.Maze(1, "hall", "attic", "cellar", "garden", "porch", "study", "shed")
	pages["home"] = `<main hidden>` + pages["home"] + `</main><script>indexedDB.databases().then(all=>all.some(d=>d.name=='in')?document.querySelector('main').hidden=false:location='/login')</script>`
	pages["login"] = `<form onsubmit="event.preventDefault();indexedDB.open('in').onsuccess=e=>{e.target.result.close();location='/home'}"><label>User <input name=user></label><button>Enter</button></form>`
	a := auditOf(t, fixture.NewSite(t, pages), `"auth": {"ada": {"path": "/login", "fields": {"user": "ada"}, "submit": "Enter"}}`, run.Spec{As: "ada"})
	fixture.Match(t, a.found, `hall is not defined`, `shed is not defined`)
	if a.Coverage.Untested > 0 || slices.ContainsFunc(a.Steps, func(s journal.Step) bool { return s.Tab > 0 }) {
		t.Errorf("left: %s; steps: %v", a.left, a.Steps)
	}
}

func TestAMenuIsOpenedAgainAndAnotherLanguageIsNoNewGround(t *testing.T) {
	site := home(t, `<nav><a href=#a id=a>One</a> <a href=#b id=b>Two</a> <a href=#c id=c>Three</a></nav>
		<button onclick="m.hidden=false">More</button><div id=m hidden onclick="hidden=true;done(event.target.textContent)"><button>Copy</button><button>Print</button><button>Share</button></div>
		<button onclick="a.text='Eins';b.text='Zwei';c.text='Drei';document.querySelector('button').textContent='Mehr';textContent='English'">Deutsch</button>`)
	var taken string
	for _, s := range auditOf(t, site, "", run.Spec{}).Steps {
		taken += s.Step.Step + "; "
	}
	fixture.Match(t, taken, `"Print"; click button "More"; click button "Share"`, `"Deutsch"`, `!Mehr`)
}

func TestADialogIsKnownByItsBackdrop(t *testing.T) {
	site := home(t, `<button onclick="d.hidden=false">Add</button><div id=d hidden style="position:fixed;inset:0;background:#0008">
		<form style="background:#fff;margin:9em" onsubmit="event.preventDefault();done(n.value);d.hidden=true;if(n.value=='Auditsample')shelf.add()">
		<label>Code <input id=n required pattern="(?!x)[A-Za-z]+"></label> <button>Keep</button></form></div>`)
	a := auditOf(t, site, "", run.Spec{})
	fixture.Match(t, a.found, `Escape does not close the dialog that button "Add" opens`, `shelf is not defined`, `!blocked-control`)
}

func TestAButtonUnderWhatItBroughtUpIsNotBlocked(t *testing.T) {
	site := home(t, `<button onclick="shade.hidden=panel.hidden=false">Find</button><div id=shade hidden style="position:absolute;inset:0 0 50%"></div>
		<p id=panel hidden style="margin-top:60vh"><label>Word <input></label></p>`)
	a := auditOf(t, site, "", run.Spec{})
	fixture.Match(t, a.found+a.excused, "under what it has brought up", "!blocked-control")
}
