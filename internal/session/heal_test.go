package session_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func TestHealingRepairsALocatorAndNeverAnExpect(t *testing.T) {
	var model *fixture.Model
	// picks answers with the ref of the element that has this line in the tree.
	picks := func(line string) fixture.Answer {
		return func(w http.ResponseWriter, r *http.Request) {
			asked := model.Requests()
			quoted, _ := json.Marshal(line)
			ref := regexp.MustCompile(regexp.QuoteMeta(string(quoted[1:len(quoted)-1])) + ` \[ref=(e\d+)`).FindStringSubmatch(asked[len(asked)-1])
			fixture.Say("It is "+ref[1]+".")(w, r)
		}
	}
	model = fixture.NewModel(t, picks(`button "Store"`), picks(`button "Store"`), fixture.Say("NONE"))
	t.Setenv("OPENAI_BASE_URL", model.URL)
	site := fixture.NewSite(t, map[string]string{"home": `<button onclick="done('kept')">Store</button>`})
	s, ending := start(t, "", run.Spec{URL: site.URL + "/home", Heal: true})
	if ending != nil {
		t.Fatal(ending.Why)
	}
	s.Act(session.Script, run.Call{Act: &run.Act{KeepGoing: true, Steps: "click button \"Save\"\nexpect button \"Save\" visible\nfill \"Name\" \"Ada\"\nclick \"Undo\""}})
	r := record(t, driven{s, site})
	if len(r.Healed) != 1 || r.Healed[0].To != `click button "Store"` || r.Steps[1].Flow != r.Healed[0].To || !r.Steps[1].OK || len(model.Requests()) != 3 {
		t.Fatalf("after %d questions, it healed %+v in %+v", len(model.Requests()), r.Healed, r.Steps)
	}
	for i, note := range []string{"no button", "another kind of element", "found no element"} {
		if fixture.Match(t, r.Steps[i+2].Note, note); r.Steps[i+2].OK {
			t.Errorf("%s passed", r.Steps[i+2].Flow)
		}
	}
}
