package audit_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/audit/audittest"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules/verdict"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// audited is the result of an audit.
type audited struct {
	*journal.Record
	verdict.Verdict
	// found has a line for each finding, and left for each thing that was left out.
	found, left string
	// excused has a line for each sighting that was, with its reason.
	excused string
	// held and sent have a line for each write.
	held, sent string
}

// auditOf explores a site from its page "home". keys are the target's, beyond its url. A spec that names
// Chromium gets the whole of it.
func auditOf(t *testing.T, site *fixture.Site, keys string, spec run.Spec) audited {
	t.Helper()
	if spec.Mode, spec.Target = run.Audit, "web"; spec.Browser == config.Chromium {
		keys = fmt.Sprintf(`"executablePath": %q, %s`, fixture.WholeChrome, keys)
	}
	s := session.New(fixture.Spec(t, fmt.Sprintf(`{"targets": {"web": {"adapter": "browser", "url": "%s/home", %s}}}`, site.URL, keys), spec))
	defer s.Close()
	audit.Prepare(s, false)
	if ending := s.Open(); ending != nil {
		t.Fatal(ending.Why)
	}
	ending := s.Finish(run.Closing{Ending: audittest.Whole(s)})
	record, err := journal.Read(s.Folder)
	if err != nil {
		t.Fatal(err)
	}
	a := audited{Record: record, Verdict: verdict.Decide(run.Audit, record, ending), left: strings.Join(record.Coverage.Left, "\n")}
	for _, f := range record.Findings {
		a.found += fmt.Sprintf("%s %s <%s>\n", f.Rule, f.What(), strings.Join(f.Repro, "; "))
	}
	for _, s := range record.Excused {
		a.excused += fmt.Sprintf("%s: %s\n", s.Reason, s.What)
	}
	a.held, a.sent = strings.Join(finding.Requests(a.Coverage.Writes.Held), "\n"), strings.Join(finding.Requests(a.Coverage.Writes.Sent), "\n")
	return a
}

func home(t *testing.T, html string) *fixture.Site {
	t.Parallel()
	return fixture.NewSite(t, map[string]string{"home": html})
}

func TestFaultsAreFoundBehindLinksTabsDialogsAndForms(t *testing.T) {
	pages := map[string]string{
		"home": `<a href=/shop>Shop</a> <a href=/gone>Old page</a>
			<button onclick="d.showModal()">Settings</button><dialog id=d aria-label=Settings><button onclick="null.x">Apply</button> <button onclick="d.close()">Close</button></dialog>
			<div role=tablist><button role=tab aria-selected=false onclick="this.ariaSelected=true;p.hidden=false">Totals</button></div><p id=p hidden>Sum: $NaN</p>
			<form onsubmit="event.preventDefault();fetch('/status/500',{method:'POST'})"><label>Email <input type=email required></label> <button>Join</button></form>`,
		"shop": strings.Repeat(`<p><button onclick="done(Math.random())">Add to cart</button>`, 2) + `<p><button>Add to cart</button><p><button onclick="done(4)">Add to cart</button>`,
	}
	t.Parallel()
	a := auditOf(t, fixture.NewSite(t, pages), "", run.Spec{Writes: true})
	fixture.Match(t, a.found,
		`broken-link link "Old page"`, `uncaught-error[^\n]*<open /home; click button "Settings"; click button "Apply">`, `bad-value[^\n]*\$NaN`,
		`failed-request POST /status/500[^\n]*fill textbox "Email" "ada@example.test"; click button "Join">`, `dead-control[^\n]*Add to cart[^\n]*nth-child\(3\)`)
	if len(a.Findings) != 5 {
		t.Errorf("found:\n%s", a.found)
	}
	ids := func(a audited) (all []string) {
		for _, f := range a.Findings {
			all = append(all, f.ID)
		}
		return slices.Sorted(slices.Values(all))
	}
	if again := auditOf(t, fixture.NewSite(t, pages), "", run.Spec{Writes: true}); !slices.Equal(ids(a), ids(again)) {
		t.Errorf("on another port the ids are %v, not %v", ids(again), ids(a))
	}
}

func TestItNeverLeavesTheOrigin(t *testing.T) {
	site := home(t, `<p><a href="OTHER/away">Link</a> <a href="/redirect?to=OTHER/away">Redirect</a> <a href="/redirect?to=OTHER/away&new" target=_blank>Tab</a>
		<p><button onclick="location='OTHER/away'">Script</button> <button onclick="open('OTHER/away')">Popup</button>
		<form action="OTHER/away"><button>Form</button></form>`)
	a := auditOf(t, site, "", run.Spec{})
	if sent := site.Requests(strings.TrimPrefix(site.Other, "http://") + "/away"); len(slices.DeleteFunc(sent, func(line string) bool { return strings.Contains(line, "redirect") })) > 0 {
		t.Errorf("sent %q", sent)
	}
	fixture.Match(t, a.Summary+a.found, "^Passed[^\n]*$")
}

func TestItEndsOnAnEndlessCalendarAndFeed(t *testing.T) {
	site := home(t, `<a id=next>Next month</a><script>m=+location.search.slice(3);next.href='/home?m='+(m+1)</script>
		<p><button onclick="done(++m)">Next year</button><div id=feed></div>
		<button onclick="feed.insertAdjacentHTML('beforeend','<p><button onclick=done(Math.random())>Like post '+feed.children.length+'</button>')">Load more</button>`)
	a := auditOf(t, site, "", run.Spec{})
	fixture.Match(t, a.Summary+a.left, "^Passed", "!stopped early")
	if len(a.Steps) > 40 {
		t.Errorf("it took %d steps", len(a.Steps))
	}
}

func TestOutOfBudgetStillGivesAVerdict(t *testing.T) {
	site := home(t, `<p><button>Export</button><p><button onclick="done(2)">Second</button><p><button onclick="done(3)">Third</button>`)
	a := auditOf(t, site, `"audit": {"maxActions": 1}`, run.Spec{})
	fixture.Match(t, a.Summary, "^Failed.*Export", "2 controls went untested")
	fixture.Match(t, a.left, "audit.maxActions")
}

func TestAFaultThatDoesNotComeAgainIsNoFinding(t *testing.T) {
	site := home(t, `<button onclick="fetch('/flaky')">Refresh</button>`)
	var calls atomic.Int32
	site.Mux.HandleFunc("/flaky", func(w http.ResponseWriter, _ *http.Request) {
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		}
	})
	a := auditOf(t, site, "", run.Spec{})
	fixture.Match(t, a.found, "^$")
	fixture.Match(t, a.left, "seen once, and not again.*502")
	fixture.Match(t, a.Summary, "1 fault that showed only once")
}

func TestARefusalOfMadeUpInputIsNoFinding(t *testing.T) {
	site := home(t, `<form onsubmit="event.preventDefault();fetch('/status/422',{method:'POST',body:c.value}).then(()=>done('no such code'))"><label>Coupon <input id=c></label> <button>Apply</button></form>
		<p><input aria-label=Search onchange="fetch('/status/400?q='+value+'+sorted')">`)
	fixture.Match(t, auditOf(t, site, "", run.Spec{Writes: true}).found, "^$")
	if len(site.Requests("WELCOME10")) == 0 {
		t.Error("the form was not sent")
	}
}

func TestAControlThatIsAlreadyChosenIsNotDead(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{
		"home": `<div id=g><button class=bg-blue>Day</button> <button class=bg-white>Week</button></div><p><button class=bg-blue>Export</button> <button onclick="done(1)">Help</button>
			<ul role=menu><li role=menuitem><button data-active=true>Inbox</button></ul><nav><a href=/index>Index</a></nav>
			<script>g.onclick=e=>{if(e.target.className=='bg-white')for(b of g.children)b.className=b==e.target?'bg-blue':'bg-white'}</script>`,
		"index": `<nav><a href=#>Index</a></nav>`,
	})
	fixture.Match(t, auditOf(t, site, "", run.Spec{}).found, `^dead-control[^\n]*Export[^\n]*\n$`)
}

func TestItWorksBehindALoginThatExpires(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{
		"login": `<form onsubmit="event.preventDefault();if(user.value!='ada')return done('no');document.cookie='in=1';location='/home'"><label>User <input name=user></label><button>Enter</button></form>`,
		"home": `<script>if(!document.cookie)location='/login'</script><button onclick="location='/expire'">Lock</button>
			<button>Export</button>`,
	})
	site.Mux.HandleFunc("/expire", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "in", MaxAge: -1})
		http.Redirect(w, r, "/login", http.StatusFound)
	})
	a := auditOf(t, site, `"auth": {"ada": {"path": "/login", "fields": {"user": "ada"}, "submit": "Enter"}}`, run.Spec{As: "ada"})
	fixture.Match(t, a.found, `dead-control[^\n]*Export`)
	fixture.Match(t, a.left, "signed in again")
}

func TestLooksAskOnceForEachScreen(t *testing.T) {
	model := fixture.NewModel(t, fixture.Sighted(fixture.Say("- The logo covers the menu"), fixture.Say("NONE"))...)
	t.Setenv("OPENAI_BASE_URL", model.URL)
	site := fixture.NewSite(t, map[string]string{"home": `<a href=/about>About</a> <button onclick="done(1)">Go</button>`, "about": `<a href=/home>Home</a>`})
	a := auditOf(t, site, `"audit": {"look": true}`, run.Spec{})
	if len(a.Findings) != 1 || a.Findings[0].By != "model" || len(model.Requests()) != len(fixture.Sighted())+2 {
		t.Errorf("after %d looks, found:\n%s", len(model.Requests()), a.found)
	}
}

func TestAPatternInAnyScriptGetsAValueThatFitsIt(t *testing.T) {
	site := home(t, `<label>Имя <input pattern="[А-Яа-я]+" value="Иван"></label> <button onclick="fetch('/status/404')">Отчёт</button>
		<form onsubmit="event.preventDefault();null.x"><label>編號 <input required pattern="[甲乙]-\d{3}(/[a-c]{2})?"></label> <button>送出</button></form>`)
	fixture.Match(t, auditOf(t, site, "", run.Spec{}).found, "failed-request GET /status/404", `uncaught-error[^\n]*"乙-000/aa"`)
}
