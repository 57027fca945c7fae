package session_test

import (
	"slices"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules/verdict"
	"github.com/uidebug/uidebug/internal/run"
)

func record(t *testing.T, d driven) *journal.Record {
	t.Helper()
	d.Finish(run.Closing{})
	r, err := journal.Read(d.Folder)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestARequestThatNeverAnswersIsFoundBeforeTheRunEnds(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<button onclick="fetch('/never',{method:'POST'});fetch('/wait/6000')">Go</button>`})
	d.must(t, `click "Go"`)
	found := record(t, d).Findings
	if len(found) != 1 {
		t.Fatalf("found %+v", found)
	}
	fixture.Match(t, found[0].Detail, "POST /never had no answer")
}

func TestOneCauseIsOneFindingWithACountAndARepro(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<input aria-label=A><button onclick="for(let i=0;i<50;i++)console.error('row '+i+' is bad')">Go</button>`})
	d.must(t, "fill \"A\" \"x\"\nexpect text \"x\"\nclick \"Go\"")
	r := record(t, d)
	if len(r.Findings) != 1 || r.Findings[0].Count != 50 {
		t.Fatalf("found %+v", r.Findings)
	}
	if got, want := r.Findings[0].Repro, []string{"open /home", `fill "A" "x"`, `click "Go"`}; !slices.Equal(got, want) {
		t.Errorf("the repro is %q", got)
	}
	for _, step := range r.Steps {
		if !d.Folder.Has(r.Frames[step.Number].After) {
			t.Errorf("step %d has no frame", step.Number)
		}
	}
}

func TestIgnoreSilencesAndCounts(t *testing.T) {
	t.Parallel()
	d := open(t, `{"targets": {"web": {"adapter": "browser", "url": "SITE", "ignore": [{"rule": "failed-request", "url": "/status/500"}, {"rule": "dead-control", "selector": "#todo"}]}}}`,
		map[string]string{"home": `<button onclick="fetch('/status/500');fetch('/status/502')">Go</button><button id=todo>Later</button>`})
	d.must(t, "click \"Go\"\nclick \"Later\"")
	if r := record(t, d); len(r.Findings) != 1 || len(r.Ignored) != 2 {
		t.Errorf("found %+v, ignored %v", r.Findings, r.Ignored)
	}
}

func TestAScreenThatCannotBeCheckedDoesNotPass(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `Total: NaN<script>Document.prototype.createTreeWalker=()=>{throw Error('no')}</script>`})
	fixture.Match(t, verdict.Decide(run.Manual, record(t, d), run.Ending{}).Summary, "No verdict: the page checks could not run on .*/home")
}

func TestNoConditionNamesASecret(t *testing.T) {
	t.Parallel()
	d := open(t, `{"targets": {"web": {"adapter": "browser", "url": "SITE", "secrets": {"key": "hunter-22"}}}}`, map[string]string{"home": `Your key is hunter-22`})
	for _, text := range []string{"{{key}}", "hunter-22"} {
		fixture.Match(t, d.act(`expect no text "`+text+`"`).Text, "FAILED.*cannot be checked", "!hunter")
	}
}

func TestAPageReadAsJSONLeadsToItsRequest(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{
		"home":   `<button onclick="load()">Go</button><script src=/app.js></script>`,
		"app.js": "async function load() {\n  const answer = await fetch('/home');\n  done(await answer.json());\n}",
	})
	fixture.Match(t, d.must(t, `click "Go"`), `JSON[^\n]* @ app.js:2`)
	fixture.Match(t, record(t, d).Findings[0].Evidence, "GET /home was answered with a page")
}

func TestARunThatEndsWithItsServerDownHasNoVerdict(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<button onclick="fetch('/wait/0').then(r=>r.json())">Go</button>`})
	_ = d.site.Listener.Close()
	d.site.CloseClientConnections()
	fixture.Match(t, d.must(t, `click "Go"`), "stopped answering", "!finding")
	fixture.Match(t, verdict.Decide(run.Manual, record(t, d), run.Ending{}).Summary, "^No verdict: the server at .* stopped answering at step 1")
}
