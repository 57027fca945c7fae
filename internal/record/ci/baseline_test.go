package ci

import (
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/verdict"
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
		verdict.Compare(doc, verdict.Known(&finding.Document{Bugs: []finding.Finding{old, check, mild}}, false))
		if clean := strings.Contains(string(JUnit(doc)), `failures="0" errors="0"`); doc.Reason != c.want || (doc.Status == finding.Passed) != (c.want == "") || clean != (c.want == "") {
			t.Errorf("%s: %s\n%s", name, doc.JSON(), JUnit(doc))
		}
	}
}

func TestAFaultPastTheLimitIsNewUnlessTheBaselineHasIt(t *testing.T) {
	old, late := rules.DeadControl.New("a", "old", ""), rules.DeadControl.New("b", "late", "")
	for want, unlisted := range map[string][]finding.Sighting{finding.Failed: nil, finding.Passed: {late.Sighting()}} {
		doc := &finding.Document{Status: finding.Failed, Reason: finding.BugsFound, FailOn: finding.High, Bugs: []finding.Finding{old}, Unlisted: []finding.Sighting{late.Sighting()}}
		verdict.Compare(doc, verdict.Known(&finding.Document{Bugs: []finding.Finding{old}, Unlisted: unlisted}, false))
		if clean := strings.Contains(string(JUnit(doc)), `failures="0" errors="0"`); doc.Status != want || clean != (want == finding.Passed) {
			t.Errorf("%s\n%s", doc.JSON(), JUnit(doc))
		}
	}
}
