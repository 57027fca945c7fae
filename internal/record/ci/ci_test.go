package ci

import (
	"encoding/xml"
	"strings"
	"testing"

	"pgregory.net/rapid"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/report"
	"github.com/uidebug/uidebug/internal/rules"
)

func TestABaselineExcusesOnlyKnownFindings(t *testing.T) {
	old, fresh, check := rules.DeadControl.New("a", "old", ""), rules.DeadControl.New("b", "fresh", ""), rules.FailedCheck.New("c", "check", "")
	mild, worse := rules.ConsoleError.New("d", "mild", ""), rules.ConsoleError.New("d", "worse", "")
	worse.Severity = finding.High
	for name, c := range map[string]struct {
		bugs                    []finding.Finding
		reason, otherwise, want finding.Reason
	}{
		"known":           {[]finding.Finding{old}, finding.BugsFound, "", ""},
		"new":             {[]finding.Finding{old, fresh}, finding.BugsFound, "", finding.BugsFound},
		"worse":           {[]finding.Finding{old, worse}, finding.BugsFound, "", finding.BugsFound},
		"new and mild":    {[]finding.Finding{old, rules.ConsoleError.New("e", "", "")}, finding.BugsFound, "", ""},
		"known check":     {[]finding.Finding{old, check}, finding.BugsFound, "", finding.CheckFailed},
		"failed step":     {[]finding.Finding{old}, finding.BugsFound, finding.CheckFailed, finding.CheckFailed},
		"unproven":        {[]finding.Finding{old}, finding.BugsFound, finding.Unverified, finding.Unverified},
		"with no verdict": {[]finding.Finding{old}, finding.Timeout, "", finding.Timeout},
	} {
		doc := &finding.Document{Status: finding.Failed, Reason: c.reason, Otherwise: c.otherwise, FailOn: finding.High, Bugs: c.bugs}
		Compare(doc, &finding.Document{Bugs: []finding.Finding{old, check, mild}})
		if clean := strings.Contains(string(JUnit(doc)), `failures="0" errors="0"`); doc.Reason != c.want || (doc.Status == finding.Passed) != (c.want == "") || clean != (c.want == "") {
			t.Errorf("%s: %s\n%s", name, doc.JSON(), JUnit(doc))
		}
	}
}

func TestAFaultPastTheLimitIsNewUnlessTheBaselineHasIt(t *testing.T) {
	old, late := rules.DeadControl.New("a", "old", ""), rules.DeadControl.New("b", "late", "")
	for want, unlisted := range map[string][]finding.Sighting{finding.Failed: nil, finding.Passed: {late.Sighting()}} {
		doc := &finding.Document{Status: finding.Failed, Reason: finding.BugsFound, FailOn: finding.High, Bugs: []finding.Finding{old}, Unlisted: []finding.Sighting{late.Sighting()}}
		Compare(doc, &finding.Document{Bugs: []finding.Finding{old}, Unlisted: unlisted})
		if clean := strings.Contains(string(JUnit(doc)), `failures="0" errors="0"`); doc.Status != want || clean != (want == finding.Passed) {
			t.Errorf("%s\n%s", doc.JSON(), JUnit(doc))
		}
	}
}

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
		for line := range strings.Lines(string(report.Summary(doc))) {
			if !strings.HasPrefix(line, "    ") {
				Match(t, line, `![^\\](<img|@team|\[a\]\()`)
			}
		}
	})
}
