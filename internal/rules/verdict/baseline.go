package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Known lists what a baseline has, each as ID:SEVERITY, with spaces between them. For a rolling run it leaves out what
// failed the rolling run before it, or a broken app would pass by being run twice.
func Known(baseline *finding.Document, rolling bool) string {
	var entries []string
	for _, s := range slices.Concat(sightings(baseline.Findings()), baseline.Unlisted) {
		if !rolling || !baseline.Rolling || !baseline.Blocks(s) {
			entries = append(entries, s.ID+":"+string(s.Severity))
		}
	}
	return strings.Join(entries, " ")
}

// Compare marks the findings that a baseline has too, and passes a run that failed for those alone. A failed check is
// never excused, and a run that would have no verdict without its findings has none.
func Compare(doc *finding.Document, baseline string) {
	before := map[string]finding.Severity{}
	for entry := range strings.FieldsSeq(baseline) {
		id, severity, _ := strings.Cut(entry, ":")
		before[id] = finding.Severity(severity)
	}
	known := 0
	isKnown := func(s finding.Sighting) bool {
		is := !rules.Of(s.Rule).IsCheck && before[s.ID].Rank() >= s.Severity.Rank()
		if is {
			known++
		}
		return is
	}
	for _, list := range [][]finding.Finding{doc.Bugs, doc.Visual} {
		for i, f := range list {
			list[i].Known = isKnown(f.Sighting())
		}
	}
	for i, s := range doc.Unlisted {
		doc.Unlisted[i].Known = isKnown(s)
	}
	if known == 0 {
		return
	}
	tally := fmt.Sprintf("The baseline already has %s.", textfmt.Count(known, "finding"))
	if doc.Base != nil && doc.Base.Run == "" {
		tally = strings.Replace(tally, "baseline", "base", 1)
	}
	blocking := slices.DeleteFunc(slices.Concat(sightings(doc.Findings()), doc.Unlisted), func(s finding.Sighting) bool { return !doc.Blocks(s) })
	switch bug := slices.IndexFunc(blocking, func(s finding.Sighting) bool { return !rules.Of(s.Rule).IsCheck }); {
	case doc.Reason != finding.BugsFound || doc.FailOn == "":
		doc.Summary += " " + tally
	case bug >= 0:
		doc.Summary = fmt.Sprintf("Failed: %s. The worst: %s. %s", textfmt.Count(len(blocking), "new finding"), blocking[bug].What, tally)
	case len(blocking) > 0 || doc.Otherwise == finding.CheckFailed:
		doc.Reason, doc.Summary = finding.CheckFailed, "Failed: a step or a check failed, which no baseline excuses. "+tally
	case doc.Otherwise != "":
		doc.Reason, doc.Summary = doc.Otherwise, "No verdict: nothing new was found, but the run did not show that the app works. "+tally
	default:
		doc.Status, doc.Reason, doc.Summary = finding.Passed, "", "Passed: no new finding fails the run. "+tally
	}
	doc.Otherwise = ""
}

// OfRolling returns the way out for a run that failed and becomes its own baseline.
func OfRolling(doc *finding.Document) string {
	if !doc.Rolling || doc.Reason != finding.BugsFound {
		return ""
	}
	return " A new finding fails each run until it is fixed or ignored; to accept it, run once with no baseline."
}

// OfReview returns the sentences that a run's base and its diff add to its summary.
func OfReview(doc *finding.Document) (text string) {
	if b := doc.Base; b != nil {
		if len(b.Fixed) > 0 {
			text += fmt.Sprintf(" Fixed: %s.", textfmt.Count(len(b.Fixed), "finding"))
		}
		if b.Screens > 0 {
			text += fmt.Sprintf(" Against the base, %s in %s compared.", strings.Replace(textfmt.Count(len(doc.Changes), "change"), "0 changes", "no change", 1), textfmt.Count(b.Screens, "screen"))
		} else if len(b.Notes) > 0 {
			text += " " + b.Notes[0]
		}
	}
	if d := doc.Diff; d != nil && d.Lines > 0 {
		text += " " + d.String() + "."
	} else if d != nil && len(d.Notes) > 0 {
		text += " " + d.Notes[0]
	}
	return text
}

func sightings(findings []finding.Finding) (all []finding.Sighting) {
	for _, f := range findings {
		all = append(all, f.Sighting())
	}
	return all
}
