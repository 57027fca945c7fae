package session

import (
	"path"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
)

// Absorb adds to the run's record that of a run which it has held aside in another browser, and which has finished. The steps
// follow the run's own, so that its report and its replay tell of both.
func (r *Run) Absorb(aside *Run, record *journal.Record) {
	browser, numbers, copied := aside.Spec.Browser, map[int]int{}, map[string]string{}
	copyOf := func(key string) string {
		if _, known := copied[key]; !known && key != "" {
			to := path.Dir(key) + "/" + browser + "-" + path.Base(key)
			if data, err := aside.Folder.Get(key); err == nil && r.Folder.Put(to, data) == nil {
				copied[key] = to
			}
		}
		return copied[key]
	}
	for _, s := range record.Steps {
		if s.Skipped {
			continue
		}
		frame, filmed := record.Frames[s.Number]
		numbers[s.Number] = r.nextStep()
		// The flow has each step once, and only a failure adds to what the first browser has shown.
		s.Number, s.Browser, s.Flow, s.Decisive = numbers[s.Number], browser, "", s.Decisive && !s.OK
		if r.Journal.Add(journal.Entry{Step: &s}); filmed {
			frame.Step, frame.After, frame.Before = s.Number, copyOf(frame.After), copyOf(frame.Before)
			r.Journal.Add(journal.Entry{Frame: &frame})
		}
	}
	for _, f := range record.Findings {
		f.Browser, f.Step, f.Screenshot = browser, numbers[f.Step], copyOf(f.Screenshot)
		r.Journal.Add(journal.Entry{Finding: &f})
	}
	for _, list := range [][]finding.Sighting{record.Excused, record.Unlisted} {
		for _, s := range list {
			s.Step = numbers[s.Step]
			r.Journal.Add(journal.Entry{Aside: &s})
		}
	}
	for _, w := range record.Writes {
		w.Step = numbers[w.Step]
		r.Journal.Add(journal.Entry{Write: &w})
	}
	for id := range record.Ignored {
		r.Journal.Add(journal.Entry{Ignored: id})
	}
	for _, log := range []string{evidence.AgentLog, evidence.ConsoleLog, evidence.NetworkLog, evidence.NavigationLog} {
		copyOf(log)
	}
}
