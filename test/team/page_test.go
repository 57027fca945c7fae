package team

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

func runsPage(t *testing.T, s *service, server, _ node) {
	s.write("tokens", read(t, s.dir, "tokens")+"listed listed-token\n")
	s.project("listed", `"web": {"adapter": "browser", "url": "SITE/marked"}`)
	s.site.Put("marked", `<button onclick="throw Error('<img src=x> <'+'/p>')">Crash</button>`)
	list := server.url + "/runs/listed/"
	Eventually(t, "the token is known", func() bool {
		_, page := Get(t, list, "Authorization", "Bearer listed-token")
		return strings.Contains(page, "There are no runs")
	})
	a := server.agent(t, "listed")
	failed := a.Start(Args{"steps": `click "Crash"`, "lane": "fix/#12", "unattended": true})
	failed.Verdict(finding.BugsFound)
	open := a.Start(Args{"mode": "manual"})

	for _, address := range []string{list, list + failed.Session + "/report.html", list + "?token=listed-token", server.url + "/runs/none/"} {
		if _, page := Get(t, address, asShop...); !strings.Contains(page, "<h1>Sign in") || strings.Contains(page, "Failed") {
			t.Errorf("with another project's token, %s has %s", address, page)
		}
	}
	form := []string{"Content-Type", "application/x-www-form-urlencoded"}
	if status, _ := Send(t, http.MethodPost, list+"sign-in", "token=listed-token", append(form, "Origin", s.site.URL)...); status != 403 {
		t.Errorf("another site's form gets %d", status)
	}

	settings, _ := json.Marshal(Args{"targets": Args{
		"person": Args{"adapter": "browser", "url": list + failed.Session + "/report.html", "viewport": "360x740"},
		"list":   Args{"adapter": "browser", "url": list, "headers": Args{"Authorization": "Bearer listed-token"}},
	}})
	laptop := Serve(t, Project(t, string(settings)), "UIDEBUG_HOME="+Scratch(t))
	person := laptop.Start(Args{"target": "person", "mode": "manual"})
	Match(t, person.Act(`type "shop-token"`, "press Enter"), "That is not a token of listed")
	Match(t, person.Act(`type "listed-token"`, "press Enter", `expect url "report.html"`, `expect text "Uncaught Error"`, `eval "'origin ' + origin"`), "origin null")
	person.Act("open "+strings.TrimSuffix(list, "/"), `expect text "Running"`, `expect text "<img src=x> </p>"`, `expect text "baseline"`,
		`click link "fix/#12"`, `expect text "in the lane fix/#12"`, `expect no text "Running"`, `click link "Replay"`)
	Eventually(t, "the replay plays", func() bool {
		return strings.Contains(person.Act(`eval "'plays ' + (document.querySelector('video').duration > 0)"`), "plays true")
	})
	Match(t, person.Act("open "+list, `eval "'cookies: ' + document.cookie + '.'"`), `cookies: \.`)
	person.Act(`click "Sign out"`, "open "+list, `expect text "Sign in to listed"`)
	if seen := person.Call("observe", Args{"kind": "navigation"}) + server.Log(); strings.Contains(seen, "-token") {
		t.Errorf("a token is in %s", seen)
	}
	person.Call("end_session", nil)
	open.Call("end_session", nil)

	if doc := laptop.Start(Args{"target": "list", "mode": "audit"}).Verdict(""); len(doc.Findings()) > 0 {
		t.Errorf("the audit found %s", doc.JSON())
	}
}
