package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
)

func TestAClipShowsOnlyTheStepsThatLedToItsFinding(t *testing.T) {
	record := &journal.Record{Frames: map[int]journal.Frame{}}
	for number, step := range []string{"open", "stray", "open", "cart", "other tab", "pay", "a", "b", "c"} {
		record.Steps = append(record.Steps, journal.Step{Number: number, Step: finding.Step{Step: step, OK: true, Tab: map[string]int{"other tab": 1}[step]}})
		record.Frames[number] = journal.Frame{After: step + ".jpg"}
	}
	for want, f := range map[string]finding.Finding{
		"open":          {Step: 0, Repro: []string{"open"}},
		"open cart":     {Step: 3, Repro: []string{"open", "cart"}},
		"open cart pay": {Step: 5, Repro: []string{"open", "cart", "pay", "expect"}},
		"pay":           {Step: 5, Repro: []string{"open", "pay"}},
		"a b c":         {Step: 8, Repro: []string{"open", "cart", "pay", "a", "b", "c"}},
	} {
		f.Rule = "fault"
		var titles []string
		for _, slide := range clip("", record, f) {
			titles = append(titles, slide.Title)
		}
		if got := strings.Join(titles, " "); got != want+" fault" {
			t.Errorf("want %q and the fault, got %q", want, got)
		}
	}
	if shown := clip("", record, finding.Finding{Step: 99}); shown != nil {
		t.Errorf("a finding with no picture has the clip %v", shown)
	}
}

func TestANewFindingHasAClipHoweverManyAreKnown(t *testing.T) {
	record := &journal.Record{Frames: map[int]journal.Frame{0: {After: "0.jpg"}}}
	for i := range maxClips + 5 {
		record.Findings = append(record.Findings, finding.Finding{ID: fmt.Sprint("f-", i), Severity: finding.High, Known: true})
	}
	record.Findings = append(record.Findings, finding.Finding{ID: "f-new", Severity: finding.Low})
	if all := clips("/run", record, &finding.Document{Bugs: record.Findings}); len(all) != maxClips || all["f-new"].Path != "/run/clips/f-new.mp4" {
		t.Errorf("there are %d, and the new one is %v", len(all), all["f-new"])
	}
}
