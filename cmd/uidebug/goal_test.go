package main

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/proxy"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/protobuf/proto"

	"github.com/uidebug/uidebug/internal/engine"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/secrets/seal"
)

// goal is a goal run on the form, with a scripted model.
type goal struct {
	Agent
	site  *Site
	model *Model
}

func startGoal(t *testing.T, settings string, start Args, answers ...Answer) goal {
	t.Helper()
	g := goal{site: NewSite(t, map[string]string{"form": form, "away": "Elsewhere", "counter": counter, "shelf": shelf, "noisy": `<script>console.error('early')</script>` + form}), model: NewModel(t, answers...)}
	g.Agent = Serve(t, Project(t, settings), "OPENAI_BASE_URL="+g.model.URL)
	page, _ := start["url"].(string)
	asked, _ := start["goal"].(string)
	start["url"], start["goal"] = g.site.URL+"/"+cmp.Or(page, "form"), cmp.Or(asked, "Save a name")
	g.Call("start_debug", start)
	return g
}

func save(name string) Answer {
	return Act(`fill "Name" "`+name+`"`, `click "Save"`, `expect text "RESULT saved"`)
}

func reports(json string) Answer { return Tool("report", json) }

// differs is a second opinion that does not agree.
var differs = reports(`{"status":"failed","summary":"Nothing shows the name."}`)

func stating(outcomes string) Answer {
	return Tool("act", `{"outcomes":`+outcomes+`,"steps":"click \"Save\"\nexpect text \"RESULT saved\""}`)
}

func TestTheVerdictIsComputed(t *testing.T) {
	t.Parallel()
	tie := func(step int) Answer {
		return reports(fmt.Sprintf(`{"status":"passed","summary":"ok","checks":[{"criterion":1,"step":%d}]}`, step))
	}
	for _, c := range []struct {
		name, criteria string
		answers        []Answer
		reason         finding.Reason
		summary, rules string
	}{
		{"proven", "", []Answer{save("Ada"), Pass()}, "", `1 check held.*Outcomes: "Save a name": expect text "RESULT saved" held.*The driver says: It works`, ""},
		{"against a second opinion", "", []Answer{save("Ada"), Pass(), differs, Pass()}, finding.Unverified, "did not agree.*: Nothing shows the name", ""},
		{"once it has met a second opinion", "", []Answer{save("Ada"), Pass(), differs, Act(`expect text "saved Ada"`), Pass()}, "", "2 checks held", ""},
		{"short of an outcome that it stated", "", []Answer{stating(`["It is saved", "It is kept"]`), Tool("report", `{"status":"passed","outcomes":["It is saved"],"checks":[{"outcome":1,"step":2}]}`)},
			finding.Unverified, `outcome 2 \(It is kept\) is tied to no check.*"It is kept": no check`, ""},
		{"on its word", "", []Answer{Pass()}, finding.Unverified, "no expect step", ""},
		{"on no errors alone", "", []Answer{Act(`expect no errors`), Pass()}, finding.Unverified, "no expect step", ""},
		{"on a check from before the last action", "", []Answer{save("Ada"), Act(`reload`), Pass()}, finding.Unverified, "after the last action", ""},
		{"proven once it is asked to", "", []Answer{Act(`click "Save"`), Pass(), Act(`expect text "RESULT saved"`), Pass()}, "", "Passed", ""},
		{"after a 500", "", []Answer{save("crash"), Pass()}, finding.BugsFound, "500", "failed-request"},
		{"after naming the 500", "", []Answer{save("crash"), Act(`expect request POST "/status/500" 500`), Pass()}, finding.BugsFound, "500", "failed-request"},
		{"after a 500 that a criterion names", `request POST "/status/500" 500`, []Answer{save("crash"), Pass()}, "", "1 check held", ""},
		{"after a 500 that a second opinion does not take for expected", "The server answers 500", []Answer{save("crash"), Act(`expect request POST "/status/500" 500`), tie(4), differs, tie(4)}, finding.Unverified, "did not agree", ""},
		{"with no action", `text "Name"`, []Answer{Pass(), differs, Pass()}, finding.Unverified, "did not agree", ""},
		{"with no action, which is no fault of the app's", `text "saved Ada"`, []Answer{Pass()}, finding.Unverified, "does not hold yet", ""},
		{"after a slip, which is no fault of the app's", `text "saved Ada"`, []Answer{Act(`fill "Name" "Ada"`, `click "Submit"`), Pass()}, finding.Unverified, "does not hold yet", ""},
		{"on a check that always held", "", []Answer{Act(`click "Save"`, `expect text "Name"`), Pass()}, finding.Unverified, `no check shows what click "Save" did, as expect text "Name" held before it`, ""},
		{"on a criterion that always held", `text "Name"`, []Answer{Act(`click "Save"`), Pass(), Act(`expect text "saved"`), Pass()}, "", "already held before the run acted", ""},
		{"on what it typed", "", []Answer{Act(`fill "Name" "Ada"`, `expect text "Ada"`), Pass()}, finding.Unverified, "no expect step", ""},
		{"on a criterion that it typed", `text "Ada"`, []Answer{Act(`fill "Name" "Ada"`), Pass()}, finding.Unverified, "only on what was typed", ""},
		{"its own slip is no bug", "", []Answer{Act(`click "Submit"`), save("Ada"), Pass()}, "", "Passed", ""},
		{"giving up", "", []Answer{reports(`{"status":"failed","summary":"Lost.","bugs":["None"]}`)}, finding.Unverified, "did not reach the goal", ""},
		{"a feature that is missing", "", []Answer{Act(`click "Export"`), Act(`expect button "Export" visible`), reports(`{"status":"failed","summary":"No export."}`)}, finding.CheckFailed, "Export", "failed-check"},
		{"being lost", "", []Answer{Act(`expect url "/export"`), reports(`{"status":"stuck","summary":"Lost."}`)}, finding.Unverified, `did not reach the goal.*Failed on the way: expect url "/export" \(step 1\)`, ""},
		{"only a look", "", append([]Answer{tie(0)}, Sighted(Say("Yes."), Pass())...), "", "1 check held", ""},
		{"a bug of its own", "", []Answer{reports(`{"status":"failed","summary":"Bad.","bugs":[{"detail":"The total is wrong"}]}`)}, finding.BugsFound, "total is wrong", "reported-bug"},
		{"a criterion for code", `text "saved Ada"`, []Answer{save("Ada"), Pass()}, "", "1 check held", ""},
		{"a criterion that code finds false", `text "saved Ada"`, []Answer{save("Bob"), Pass()}, finding.CheckFailed, "did not hold", "failed-check"},
		{"a criterion that is tied", "It confirms", []Answer{save("Ada"), tie(3)}, "", "1 check held", ""},
		{"a criterion that is not", "It confirms", []Answer{save("Ada"), Pass()}, finding.Unverified, "criterion 1 is tied to no check", ""},
		{"a criterion tied to a click", "It confirms", []Answer{save("Ada"), tie(2)}, finding.Unverified, "not an expect step", ""},
		{"a criterion that is seen", "It is grey", append([]Answer{save("Ada"), tie(0)}, Sighted(Say("Yes, it is."))...), "", "1 check held", ""},
		{"a criterion that a weak model sees", "It is red", []Answer{save("Ada"), tie(0), Say("Yes."), tie(0)}, finding.Unverified, "test picture wrong", ""},
		{"a criterion that is not seen", "It is red", append([]Answer{save("Ada"), tie(0)}, Sighted(Say("No."), tie(0), Say("No."))...), finding.CheckFailed, "did not hold", "failed-check"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if doc := startGoal(t, "", Args{"criteria": c.criteria}, c.answers...).Verdict(c.reason, c.summary); Rules(doc) != c.rules {
				t.Errorf("found %q", Rules(doc))
			}
		})
	}
}

const counter = `<p>Count: <b id=n></b></p><button onclick="n.textContent = sessionStorage.n = +n.textContent + 1">More</button>
	<button onclick="n.textContent--">Less</button> <button onclick="this.classList.toggle('tidy')">Tidy</button><p>Step: 1</p>
	<script>n.textContent = sessionStorage.n ?? 0</script>`

func TestAPassIsDoubted(t *testing.T) {
	t.Parallel()
	more, one, two := `click "More"`, `expect text "Count: 1"`, `expect text "Count: 2"`
	for _, c := range []struct {
		name, goal string
		answers    []Answer
		reason     finding.Reason
		summary    string
	}{
		{"not if the goal only looks", "Is there a count?", []Answer{Act(`expect text "Count: 0"`)}, "", "already held"},
		{"not after a reload", "Raise it, and see that it survives a reload", []Answer{Act(more, "reload", one)}, "", "Passed"},
		{"if the number is made to fit", "Raise it", []Answer{Act(more, two), Act(one)}, finding.Unverified, "changed to match the page"},
		{"if the number has only changed", "Raise it", []Answer{Act(more, `expect no text "Count: 0"`)}, finding.Unverified, "only that a number changed"},
		{"not once the sum is shown", "Raise it", []Answer{Act(more, two), Act(one), Pass(), Act(`expect text "Step: 1"`)}, "", "Passed.*Failed on the way"},
		{"if its last check failed", "Raise it", []Answer{Act(more, one, `expect text "Done"`)}, finding.Unverified, "nothing as exact has held since"},
		{"if a weaker check follows", "Raise it", []Answer{Act(more, `expect button "More" text "1"`), Act(`expect text "1"`)}, finding.Unverified, "nothing as exact"},
		{"if it only shows an earlier action", "Raise it twice", []Answer{Act(more, `click "Tidy"`, one)}, finding.Unverified, `no check shows what click "Tidy" did`},
		{"whatever the goal's language", "Erhöhe die Zahl", []Answer{Act(more, `expect text "Count"`)}, finding.Unverified, "held before it"},
		{"if it takes a second try", "Raise it", []Answer{Act(more, two), Act(more, two)}, finding.Unverified, "action was repeated"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			startGoal(t, "", Args{"url": "counter", "goal": c.goal}, append(c.answers, Pass())...).Verdict(c.reason, c.summary)
		})
	}
	startGoal(t, "", Args{"url": "counter", "goal": "Raise it, and see that it survives a reload", "criteria": `text "Count: 1"`}, Act("reload", more), Pass()).
		Verdict(finding.Unverified, "about a reload")
}

func TestTheSecondOpinionSeesOnlyTheGoalAndTheChecks(t *testing.T) {
	t.Parallel()
	g := startGoal(t, "", Args{}, Act(`fill "Name" "Ada"`, `click "Save"`, `expect text "saved"`, `expect button "Save" visible`), Pass())
	g.Verdict("")
	Match(t, g.model.Requests()[0], `"role":"system"`, `"required":\["outcomes","steps"\]`, "counts from 1")
	Match(t, g.model.Requests()[2], `Goal: Save a name.*expect text \\"saved\\"\\n.*visible \(it held before anything was done\)`, "!Ada", "!It works", "!textbox")
}

const shelf = `<label>Sort <select onchange="order(this.value)"><option>Name<option>Price, low to high</select></label><ul id=l></ul><p id=o></p><script>
	const goods = [['Backpack', 29], ['Bike light', 9], ['Jacket', 49], ['Onesie', 7]]
	function order(by) {
		if (location.search) goods.sort((a, b) => a[1] - b[1])
		l.innerHTML = goods.map(([name, price]) => '<li><b>' + name + '</b> <i>$' + price + '</i>').join(''); o.textContent = by
	}
	order('')</script>`

func TestTheOraclesWatchAGoal(t *testing.T) {
	t.Parallel()
	sorts := Act(`select "Sort" "Price, low to high"`, `expect "Sort" value "Price, low to high"`)
	startGoal(t, "", Args{"url": "shelf?works"}, sorts, Pass()).Verdict("")
	doc := startGoal(t, "", Args{"url": "shelf"}, sorts, Pass()).Verdict(finding.BugsFound, "out of order")
	Match(t, strings.Join(doc.Bugs[0].Repro, "\n"), `select "Sort".*\nexpect css=.* sorted`)
}

func TestABugThatTheDriverReportsCanBeReplayedAndVerified(t *testing.T) {
	t.Parallel()
	page := func(step string) string {
		return `<label>Password <input type=password></label><p id=o>Total: 0</p><button id=b>Add</button>
			<script>b.onclick = () => { o.textContent = 'Total: ` + step + `' }</script>`
	}
	var fixed atomic.Bool
	site := NewSite(t, nil)
	site.Mux.HandleFunc("/till.html", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `<!doctype html><html lang=en><title>Till</title>`+page(map[bool]string{false: "4", true: "3"}[fixed.Load()]))
	})
	bug := reports(`{"status":"failed","summary":"Wrong.","bugs":["A pen costs 3, and the total is 4"]}`)
	model := NewModel(t, Act(`fill "Password" "damson-7714"`, `click "Add"`), bug, Act(`expect text "Total: 3"`), bug)
	s := Serve(t, Project(t, ""), "OPENAI_BASE_URL="+model.URL)
	s.Call("start_debug", Args{"url": site.URL + "/till.html", "goal": "Add a pen"})
	doc := s.Verdict(finding.BugsFound, "A pen costs 3")
	Match(t, model.Requests()[2], "no check shows a fault")
	f := doc.Bugs[0]
	Match(t, fmt.Sprint(Rules(doc), " ", f.Source, " ", f.Repro), `^reported-bug till.html:2:.*click "Add" expect text "Total: 3"\]$`)
	flow, _ := os.ReadFile(doc.Flow)
	Match(t, string(flow), `\{\{password\}\}`, `give each under the target's "secrets"`)
	Match(t, s.Call("verify_fix", Args{"ids": []string{f.ID}}), "VERIFIED_FAIL")
	s.Call("start_debug", Args{"url": site.URL + "/till.html", "steps": string(flow), "replace": true})
	s.Verdict(finding.CheckFailed, "Total: 3")
	fixed.Store(true)
	Match(t, s.Call("verify_fix", Args{"ids": []string{f.ID}}), "VERIFIED_PASS")
}

func TestAModelThatCallsNoToolsIsShownExamples(t *testing.T) {
	t.Parallel()
	steps := Say("1. fill \"Name\" \"Ada\"\n2. Click on the \"Save\" button.\nexpect text \"saved Ada\"")
	for name, c := range map[string]struct {
		settings string
		before   []Answer
	}{
		"by the config":       {`{"models": {"plain": true}}`, nil},
		"when it only talks":  {"", []Answer{Say("I will save a name."), Say("Saving is easy.")}},
		"when it refuses any": {"", []Answer{Raw(404, `{"error":{"message":"No endpoints found that support tool use"}}`)}},
	} {
		t.Run(name, func(t *testing.T) {
			g := startGoal(t, c.settings, Args{"criteria": `text "saved Ada"`}, append(c.before, steps, Say("report passed"))...)
			g.Verdict("", "1 check held")
			Match(t, g.model.Requests()[len(c.before)], `Extra seats.*You can:\\nfill \\"Name.*Goal: Save a name\\nEnd with: expect text`, `!"tools"`)
		})
	}
	plain := `{"models": {"plain": true}}`
	startGoal(t, plain, Args{}, steps, Say("report passed")).Verdict(finding.Unverified, "give criteria")
	startGoal(t, plain, Args{"goal": `Save the name "Ada"`, "criteria": `text "saved"`}, Say(`click "Save"`), Say("report passed")).Verdict(finding.Unverified, "nothing was typed")
	startGoal(t, plain, Args{"url": "counter", "criteria": `text "Count: 1"`}, Say("click \"More\"\nclick \"More\"\nclick \"Less\""), Say("report passed")).
		Verdict(finding.Unverified, "both up and down")
}

func TestTheDriverStartsInformedAndStaysCheap(t *testing.T) {
	t.Parallel()
	g := startGoal(t, `{"models": {"summary": "brief"}, "targets": {"web": {"adapter": "browser", "notes": "empty lists are fine"}}}`, Args{"criteria": "- It confirms"},
		Tool("look", `{"question":"Is it tidy?"}`), Say("Very."), save("Ada"), reports(`{"status":"passed","summary":"ok","checks":[{"criterion":"It confirms","step":"3"}]}`), Say("Ship it."))
	doc := g.Verdict("", "The summary model adds: Ship it")
	sent := g.model.Requests()
	Match(t, sent[0], "Goal: Save a name", "1. It confirms", "empty lists are fine", `textbox \\"Name\\" \[ref=e`, "deepseek")
	Match(t, sent[1], "image_url", "!deepseek", "!tools")
	Match(t, sent[2], "Very.", "!image_url")
	if len(sent[0]) > 6500 || doc.Usage.ModelCalls != 5 || doc.Usage.InputTokens != 500 {
		t.Errorf("the first request has %d bytes, and the usage is %+v", len(sent[0]), doc.Usage)
	}
	// An MCP run keeps its target after its verdict, which no longer changes.
	Match(t, g.Act(`fill "Name" "crash"`, `click "Save"`), "500")
	g.Verdict("")
	g.Refuses("send_message", Args{"message": "more"}, "has settled")
}

func TestTheDriverCannotLeaveOrReachPastTheUI(t *testing.T) {
	t.Parallel()
	elsewhere := NewSite(t, map[string]string{"": "Stolen"})
	g := startGoal(t, "", Args{},
		Act("open "+elsewhere.URL), Act("open /redirect?to="+elsewhere.URL), Act(`click "Away"`), Act("open file:///etc/hostname"), Act("open javascript:alert(1)"),
		save("Ada"), Act(`eval "location='`+elsewhere.URL+`'"`), Act(`upload "Name" /etc/hostname`), Act("cdp Page.navigate {}"),
		Act("clock +1d"), Act("emulate online"), Act("grant location"), Act("save state a.json"), Pass())
	g.Verdict("")
	last := g.model.Requests()[13]
	if left := append(elsewhere.Requests(""), g.site.Requests("/away")...); len(left) > 0 || strings.Count(last, "outside the allowed origins") < 4 || strings.Count(last, "is not open to you") != 7 {
		t.Errorf("it reached %v, and was told %s", left, last)
	}
}

func TestAMessageReachesTheDriverBeforeItsNextStep(t *testing.T) {
	t.Parallel()
	sent := make(chan struct{})
	g := startGoal(t, "", Args{}, Tool("observe", "{}"), func(w http.ResponseWriter, r *http.Request) {
		<-sent
		save("Early")(w, r)
	}, save("Grace"), Pass())
	Eventually(t, "the model is thinking", func() bool { return len(g.model.Requests()) == 2 })
	g.Call("send_message", Args{"message": "Use the name Grace"})
	close(sent)
	g.Verdict("")
	if Match(t, g.model.Requests()[2], "not run: a message from the developer.*Use the name Grace"); len(g.site.Requests("Early")) > 0 {
		t.Error("the step from before the message was taken")
	}
}

func TestEveryEndingKeepsWhatWasFound(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, settings string
		timeout        int
		then           Answer
		meanwhile      func(goal)
		reason         finding.Reason
		summary        string
	}{
		{name: "timeout", timeout: 8, then: Hang(), reason: finding.Timeout, summary: "time cap of 8s"},
		{name: "endless loops", timeout: 8, then: Act(`click "Spin"`), reason: finding.Timeout, summary: "8s"},
		{name: "stop", then: Hang(), meanwhile: func(g goal) { g.Call("end_session", nil) }, reason: finding.Stopped, summary: "end_session"},
		{name: "outage", then: Raw(500, `{"error":{"message":"broken"}}`), reason: finding.ModelError, summary: "500: broken"},
		{name: "bad key", then: Raw(401, `{"error":{"message":"no"}}`), reason: finding.ModelError, summary: "refused the key.*OPENAI_API_KEY"},
		{name: "no progress", then: Tool("observe", "{}"), reason: finding.StepLimit, summary: "no progress"},
		{name: "only talk", then: Say("Let me think."), reason: finding.StepLimit, summary: "no progress"},
		{name: "turns", settings: `{"maxSteps": 3}`, then: Act("reload"), reason: finding.StepLimit, summary: "its 3 turns"},
		{name: "tokens", settings: `{"maxTokens": 200}`, then: Act("reload"), reason: finding.StepLimit, summary: "its 200 tokens"},
		{name: "browser crash", then: Act("wait 500ms"), meanwhile: func(g goal) { kill(g, children(g.Process.Process.Pid)...) }, reason: finding.TargetError, summary: "crashed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			g := startGoal(t, c.settings, Args{"url": "noisy", "timeout": c.timeout}, save("Ada"), c.then)
			if c.meanwhile != nil {
				Eventually(t, "the first turn is over", func() bool { return len(g.model.Requests()) >= 2 })
				c.meanwhile(g)
			}
			if doc := g.Verdict(c.reason, c.summary, "Found so far"); !strings.Contains(Rules(doc), "console-error") || len(doc.Steps) < 3 {
				t.Errorf("it kept only %s", doc.JSON())
			}
		})
	}
}

func TestContextStaysBoundedAndTheLastTurnIsForTheReport(t *testing.T) {
	t.Parallel()
	var answers []Answer
	for turn := range 59 {
		answers = append(answers, Act(fmt.Sprint("open /long?", turn), `expect text "Paragraph"`))
	}
	site, model := NewSite(t, map[string]string{"long": strings.Repeat("<p>Paragraph of some length, as a real page has them.", 200)}), NewModel(t, append(answers, Pass())...)
	s := Serve(t, Project(t, ""), "OPENAI_BASE_URL="+model.URL)
	s.Call("start_debug", Args{"url": site.URL + "/long", "goal": "Read"})
	s.Verdict("")
	sent, restarts := model.Requests(), 0
	for i, body := range sent[:59] {
		if len(body) > 64<<10 {
			t.Errorf("request %d has %d bytes", i, len(body))
		}
		if before, _, _ := strings.Cut(sent[max(0, i-1)], `],"model"`); !strings.HasPrefix(body, before) {
			restarts++
		}
	}
	if Match(t, sent[59], "last turn", `"report"`, `!"name":"observe"`, "Your latest steps"); len(sent) != 61 || restarts > 12 {
		t.Errorf("%d requests, whose start changed %d times", len(sent), restarts)
	}
}

func TestACanaryPasswordIsNowhere(t *testing.T) {
	const canary = `c@nary "pass" w0rd+1`
	leaky := `<form onsubmit="event.preventDefault();const v=p.value;console.error('got',v,{password:v});document.title=v;done(v)
		fetch('/status/500?pw='+encodeURIComponent(v),{method:'POST',headers:{authorization:'Basic '+btoa('ada:'+v),'x-echo':btoa(v)},body:JSON.stringify({v})})
		fetch('/status/200',{method:'POST',body:new URLSearchParams({v})});history.pushState(0,'','/home?as='+encodeURIComponent(v));throw new Error('bad '+v)">
		<input id=p name=password type=password aria-label=Word><button>Enter</button></form>`
	site := NewSite(t, map[string]string{"login": leaky, "home": leaky})
	model := NewModel(t, Act(`fill "Word" "{{word}}"`, `click "Enter"`), Tool("observe", `{"kind":"network","query":"status"}`), Tool("observe", `{"kind":"console"}`),
		Tool("observe", `{"kind":"html"}`), Tool("observe", `{}`), reports(`{"status":"failed","summary":"Leaks."}`))
	dir := Project(t, fmt.Sprintf(`{"targets": {"web": {"adapter": "browser", "url": %q, "secrets": {"word": "${CANARY}"},
		"auth": {"ada": {"path": "/login", "fields": {"password": "${CANARY}"}, "submit": "Enter"}}}}}`, site.URL+"/home"))
	s := Serve(t, dir, "OPENAI_BASE_URL="+model.URL, "CANARY="+canary)
	s.Call("start_debug", Args{"as": "ada", "goal": "Enter the word"})
	doc := s.Verdict(finding.BugsFound)
	places := map[string]string{
		"model": strings.Join(model.Requests(), ""), "describe": s.Call("describe", nil),
		"act": s.Act(`fill "Word" "{{word}}"`, `click "Enter"`, `eval "p.value"`),
	}
	s.Call("end_session", nil)
	if len(site.Requests(url.QueryEscape(canary))) != 3 {
		t.Fatalf("the app did not get the password three times: %q", site.Requests("POST"))
	}
	events, _ := proto.Marshal(historyOf(t, doc.SessionID))
	places["history"] = string(events)
	_ = filepath.WalkDir(filepath.Join(dir, "tmp"), func(path string, _ fs.DirEntry, _ error) error {
		data, _ := os.ReadFile(path)
		places[path] = string(data)
		return nil
	})
	forms := []string{"nary ", "nary%20", "nary+", "w0rd+", "w0rd%2B", base64.StdEncoding.EncodeToString([]byte(canary))[:16]}
	for place, text := range places {
		if i := slices.IndexFunc(forms, func(form string) bool { return strings.Contains(text, form) }); i >= 0 && filepath.Ext(place) != ".mp4" && filepath.Ext(place) != ".jpg" {
			at := strings.Index(text, forms[i])
			t.Errorf("the canary is in %s: %s", place, text[max(0, at-80):min(len(text), at+40)])
		}
	}
	Match(t, places["model"], "already signed in as ada", "<redacted, 20 chars>")
}

// historyOf returns the Temporal history of a run that has closed, unsealed.
func historyOf(t *testing.T, id string) *history.History {
	t.Helper()
	ctx := context.Background()
	key, err := seal.Users()
	if err != nil {
		t.Fatal(err)
	}
	temporal, err := engine.Connect(ctx, slog.New(slog.DiscardHandler), nil, key)
	if err != nil {
		t.Fatal(err)
	}
	defer temporal.Close()
	var all history.History
	Eventually(t, "the run is listed", func() bool {
		listed, err := temporal.ListWorkflow(ctx, &workflowservice.ListWorkflowExecutionsRequest{})
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range listed.Executions {
			if !strings.Contains(e.GetMemo().String(), id) {
				continue
			}
			for events := temporal.GetWorkflowHistory(ctx, e.Execution.WorkflowId, e.Execution.RunId, false, 0); events.HasNext(); {
				event, err := events.Next()
				if err != nil {
					t.Fatal(err)
				}
				all.Events = append(all.Events, event)
			}
			return true
		}
		return false
	})
	unsealed := func(_ *proxy.VisitPayloadsContext, payloads []*common.Payload) ([]*common.Payload, error) {
		return engine.Codec{Key: key}.Decode(payloads)
	}
	if err := proxy.VisitPayloads(ctx, &all, proxy.VisitPayloadsOptions{Visitor: unsealed, SkipSearchAttributes: true}); err != nil {
		t.Fatal(err)
	}
	return &all
}
