package ci

import (
	"encoding/xml"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
)

func TestAPagesTextStaysText(t *testing.T) {
	Seed(t)
	parts := rapid.SampledFrom([]string{"\n", "\r", "::error ", "<img src=x>", "]]>", "\x00", "\x1b", "|", "@team", "[a](b)", "%0A", "\uffff", "\xff", "</details>", "a"})
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOf(parts).Draw(r, "text"), "")
		f := rules.DeadControl.New("", text, text)
		f.Source, f.Repro = &finding.Source{File: text, Line: 1}, []string{text, text}
		doc := &finding.Document{SessionID: "1", Status: finding.Failed, Reason: finding.BugsFound, Summary: text, URL: text, Bugs: []finding.Finding{f}}
		var parsed struct {
			Cases []testCase `xml:"testsuite>testcase"`
		}
		if err := xml.Unmarshal(JUnit(doc), &parsed); err != nil || len(parsed.Cases) != 2 {
			r.Fatalf("%v: %s", err, JUnit(doc))
		}
		Match(t, string(Annotations(doc, "web")), `^::error title=[^,:\n\r]*,file=web[^,:\n\r]*,line=1,col=1::[^\n\r]*\n$`)
		results(t, SARIF(doc, "web"))
	})
}
