package rules_test

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
)

var update = flag.Bool("update", false, "rewrite the manual's table of rules")

func TestTheManualHasTheTableOfRules(t *testing.T) {
	const page = "../../docs/findings.md"
	text, _ := os.ReadFile(page)
	want := regexp.MustCompile(`(?m)^\| Rule \|.*\n(\|.*\n)+`).ReplaceAllLiteral(text, []byte(rules.Table()))
	if *update {
		text = want
		_ = os.WriteFile(page, want, 0o644)
	}
	if !bytes.Equal(text, want) || !bytes.Contains(text, []byte(rules.Table())) {
		t.Error("the table in docs/findings.md is out of date; run `go test ./internal/rules -run Table -update`")
	}
}

func TestTheAppsOwnCodeAndAPIAreItsOwnOnAnyDomain(t *testing.T) {
	app := rules.App{Origin: "https://shop.example"}
	own, bundle, widget := adapters.Location{URL: "https://shop.example/app.js"}, adapters.Location{URL: "https://cdn.test/app.js"}, adapters.Location{URL: "https://chat.test/w.js"}
	app.Adopt(bundle)
	for _, c := range []struct {
		by     adapters.Location
		method string
		status int
		want   finding.Severity
	}{{own, "GET", 500, finding.High}, {bundle, "POST", 502, finding.High}, {own, "GET", 404, finding.High}, {widget, "GET", 500, finding.Low}, {own, "POST", 0, finding.Low}} {
		x := adapters.Exchange{Method: c.method, URL: "https://api.test/orders", Type: "fetch", Status: c.status, Done: true, Initiator: []adapters.Location{c.by}}
		if c.status == 0 {
			x.Failure = "net::ERR_NAME_NOT_RESOLVED"
		}
		if f, _ := app.Request(x, false); f.Severity != c.want {
			t.Errorf("%+v is %s", c, f.Severity)
		}
	}
	for at, want := range map[adapters.Location]finding.Severity{bundle: finding.High, widget: finding.Low} {
		if f, _ := app.Console(adapters.Console{Level: "error", Uncaught: true, Text: "TypeError", Stack: []adapters.Location{at}}); f.Severity != want {
			t.Errorf("an error in %s is %s", at.URL, f.Severity)
		}
	}
}
