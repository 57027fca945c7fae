package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"sync/atomic"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

func inspection(s Agent, target string) string {
	s.Helper()
	var seen struct{ InspectionID string }
	if err := json.Unmarshal([]byte(s.Call("inspect", Args{"target": target})), &seen); err != nil {
		s.Fatal(err)
	}
	return seen.InspectionID
}

const veiled = `<link rel=stylesheet href=/veil.css><button onclick="d.hidden=false">More</button><p id=d hidden><button onclick="done('paid')">Pay</button></p><div id=veil></div>`

// veiledSite has a button under a veil, until lifted is set.
func veiledSite(t *testing.T) (site *Site, lifted *atomic.Bool) {
	site, lifted = NewSite(t, map[string]string{"app": veiled, "form": form}), new(atomic.Bool)
	site.Mux.HandleFunc("/veil.css", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/css")
		_, _ = fmt.Fprintf(w, "#veil{position:fixed;inset:40px 0 0;z-index:%d}", map[bool]int{false: 1, true: -1}[lifted.Load()])
	})
	return site, lifted
}

func TestFindingsAndInspectionsAreVerifiedByALaterProcessAfterTheirRunIsPruned(t *testing.T) {
	t.Parallel()
	site, lifted := veiledSite(t)
	dir := Project(t, `{"keepRuns": 1}`)
	first := Serve(t, dir)
	first.Call("start_debug", Args{"url": site.URL + "/app", "steps": "click \"More\"\nclick \"Pay\""})
	doc := first.Verdict(finding.BugsFound)
	ids := []string{doc.Bugs[0].ID, inspection(first, "Pay")}
	_ = first.Close()

	later := Serve(t, dir)
	for range 2 {
		later.Call("start_debug", Args{"url": site.URL + "/form", "steps": `expect text "Name"`})
		later.Verdict("")
	}
	if _, err := os.Stat(doc.Report); err == nil {
		t.Fatal("the run was not pruned")
	}
	Match(t, later.Call("verify_fix", Args{"ids": ids}), "VERIFIED_FAIL.*VERIFIED_FAIL")
	lifted.Store(true)
	Match(t, later.Call("verify_fix", Args{"ids": ids}), "VERIFIED_PASS.*veil.css.*VERIFIED_PASS", `"new":\[\]`)
	Match(t, later.Call("verify_fix", nil), `"results":\[\]`)
	later.Refuses("verify_fix", Args{"ids": "f-0000000000"}, "there is no finding or inspection")
}

func TestAnAttachedPageIsVerifiedInPlace(t *testing.T) {
	t.Parallel()
	site, lifted := veiledSite(t)
	s := Serve(t, Project(t, fmt.Sprintf(`{"targets": {"mine": {"adapter": "browser", "cdpUrl": %q}}}`, OwnChrome(t, site.URL+"/app"))))
	s.Call("start_debug", nil)
	s.Act(`click "More"`, `eval "window.kept = 'yes'"`)
	ids := []string{inspection(s, "Pay")}
	Match(t, s.Call("verify_fix", Args{"ids": ids}), "VERIFIED_FAIL")

	// This is what a dev server's hot update of a style sheet does.
	lifted.Store(true)
	s.Act(`eval "document.querySelector('link').href = '/veil.css?t=1'"`)
	Match(t, s.Call("verify_fix", Args{"ids": ids}), "VERIFIED_PASS")
	Match(t, s.Act(`eval "kept"`, `expect no text "paid"`), "yes")
}

func TestAGoalsFlowHasItsChecksAndNotItsWrongTurns(t *testing.T) {
	t.Parallel()
	site := NewSite(t, map[string]string{"home": `<a href=/help>Help</a> <a href=/form>Profile</a>`, "help": "Nothing here", "form": form})
	model := NewModel(t, Act(`click "Help"`, "back"), Act(`click "Profil page"`), Act(`click "Profile"`), save("Ada"), Pass())
	s := Serve(t, Project(t, ""), "OPENAI_BASE_URL="+model.URL)
	s.Call("start_debug", Args{"url": site.URL + "/home", "goal": "Save a name", "criteria": `text "saved Ada"`})
	flow, err := os.ReadFile(s.Verdict("").Flow)
	if err != nil {
		t.Fatal(err)
	}
	Match(t, string(flow), "\nopen /home\nclick \"Profile\"\nfill \"Name\" \"Ada\"\nclick \"Save\"\nexpect text \"RESULT saved\"\nexpect text \"saved Ada\"\n$")
	s.Call("start_debug", Args{"url": site.URL + "/home", "steps": string(flow)})
	s.Verdict("", "6 steps succeeded")
}
