package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/replay"
)

const (
	// maxClips bounds the time that a run with very many findings spends on their clips.
	maxClips    = 30
	clipSteps   = 3
	clipSeconds = 2
)

// clips returns a short video for each finding, by its id. New findings come first, and then the worst.
func clips(folder evidence.Folder, record *journal.Record, doc *finding.Document) map[string]replay.Video {
	all := map[string]replay.Video{}
	for _, listed := range slices.Concat(newFindings(doc), knownFindings(doc)) {
		i := slices.IndexFunc(record.Findings, func(f finding.Finding) bool { return f.ID == listed.ID })
		if i < 0 || len(all) == maxClips {
			continue
		}
		if shown := clip(folder, record, record.Findings[i]); shown != nil {
			all[listed.ID] = replay.Video{Path: folder.Path(evidence.Clips + "/" + listed.ID + ".mp4"), Slides: shown}
		}
	}
	return all
}

// clip returns the slides of a finding's last steps and of the fault, or nil if there is no picture of it.
func clip(folder evidence.Folder, record *journal.Record, f finding.Finding) (all []replay.Slide) {
	frame := record.Frames[f.Step]
	if f.Screenshot == "" && frame.After == "" {
		return nil
	}
	steps := leadUp(record, f)
	for i, step := range steps {
		all = append(all, stepSlide(folder, step, record.Frames[step.Number], fmt.Sprintf("%d/%d", i+1, len(steps))))
		all[i].Seconds = 1
	}
	fault := faultSlide(folder, f, frame, folder.Path(frame.After))
	fault.Seconds = clipSeconds
	return append(all, fault)
}

// leadUp returns the filmed steps that led to a finding. Those before it count only as far as its repro has them, since
// an audit's tab may have been doing something else a moment earlier.
func leadUp(record *journal.Record, f finding.Finding) (steps []journal.Step) {
	at := slices.IndexFunc(record.Steps, func(s journal.Step) bool { return s.Number == f.Step })
	repro := f.Repro
	for i := at; i >= 0 && len(steps) < clipSteps; i-- {
		step := record.Steps[i]
		if step.InTab("") != record.Steps[at].InTab("") || step.Skipped {
			continue
		}
		line := len(repro) - 1
		for line >= 0 && repro[line] != cmp.Or(step.Flow, step.Step.Step) {
			line--
		}
		if i < at && (line < 0 || line < len(repro)-1) {
			break
		}
		if line >= 0 {
			repro = repro[:line]
		}
		if record.Frames[step.Number].After != "" {
			steps = append(steps, step)
		}
	}
	slices.Reverse(steps)
	return steps
}
