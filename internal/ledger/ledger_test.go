package ledger

import (
	"testing"

	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/evidence"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/journal"
)

func TestAMildOrSilencedSightingHidesNoOther(t *testing.T) {
	folder := evidence.Folder(t.TempDir())
	w, err := journal.Create(folder)
	if err != nil {
		t.Fatal(err)
	}
	l := New(w, []config.Ignore{{Rule: finding.FailedRequest, URL: "/terms"}})
	for _, seen := range [][2]string{{"/cart", "low"}, {"/cart", "high"}, {"/terms", "high"}} {
		f := finding.New(finding.FailedRequest, "POST /save 500", "it failed", "")
		f.URL, f.Severity = seen[0], finding.Severity(seen[1])
		l.Add(f)
	}
	w.Close()
	if r, err := journal.Read(folder); err != nil || len(r.Findings) != 1 || r.Findings[0].Severity != finding.High {
		t.Errorf("the record is %+v (%v)", r, err)
	}
}
