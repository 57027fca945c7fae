package policy

import (
	"fmt"
	"testing"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules"
)

func TestAMildOrSilencedSightingHidesNoOther(t *testing.T) {
	folder := evidence.Folder(t.TempDir())
	w, err := journal.Create(folder)
	if err != nil {
		t.Fatal(err)
	}
	l := &Witness{Ledger: New(w, []config.Ignore{{Rule: rules.FailedRequest.Name, URL: "/terms"}})}
	for _, seen := range [][2]string{{"/cart", "low"}, {"/cart", "high"}, {"/terms", "high"}} {
		f := rules.FailedRequest.New("POST /save 500", "it failed", "")
		f.URL, f.Severity = seen[0], finding.Severity(seen[1])
		l.Add(f)
	}
	w.Close()
	if r, err := journal.Read(folder); err != nil || len(r.Findings) != 1 || r.Findings[0].Severity != finding.High {
		t.Errorf("the record is %+v (%v)", r, err)
	}
}

func TestNoSightingIsDroppedInSilence(t *testing.T) {
	folder := evidence.Folder(t.TempDir())
	w, err := journal.Create(folder)
	if err != nil {
		t.Fatal(err)
	}
	l := &Witness{Ledger: New(w, nil)}
	for i := range maxAlike + 3 {
		f := rules.DeadControl.New(fmt.Sprint(i), "it does nothing", "")
		if i < 2 {
			f.Clues.Excuse = "it had nothing to do"
			l.Add(f)
		}
		// The first is a fault after all.
		if f.Clues.Excuse = ""; i != 1 {
			l.Add(f)
			l.Add(f)
		}
	}
	w.Close()
	if r, _ := journal.Read(folder); len(r.Findings) != maxAlike || len(r.Excused) != 1 || len(r.Unlisted) != 2 {
		t.Errorf("it has %d findings, and %v and %v", len(r.Findings), r.Excused, r.Unlisted)
	}
}
