package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/replay"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/rules/verdict"
)

const (
	// maxSlides and maxFaultSlides keep a long run's video short enough to watch, and quick to make.
	maxSlides      = 90
	maxFaultSlides = 30
	faultSeconds   = 3
)

// thin returns about limit of the items, evenly spread, and always those that matter.
func thin[T any](items []T, limit int, matters func(T) bool) []T {
	every := (len(items) + limit - 1) / limit
	var kept []T
	important := 0
	for i, item := range items {
		if matters(item) && important < limit {
			important++
		} else if i%every != 0 && i != len(items)-1 {
			continue
		}
		kept = append(kept, item)
	}
	return kept
}

func slides(folder evidence.Folder, record *journal.Record, v verdict.Verdict) []replay.Slide {
	worst := slices.Clone(record.Findings)
	finding.WorstFirst(worst)
	faults := map[int][]finding.Finding{}
	for _, f := range worst[:min(len(worst), maxFaultSlides)] {
		faults[f.Step] = append(faults[f.Step], f)
	}
	taken := slices.DeleteFunc(slices.Clone(record.Steps), func(s journal.Step) bool {
		// An audit does not film each time that it takes a step again.
		return s.Skipped || record.Coverage != nil && s.OK && faults[s.Number] == nil && record.Frames[s.Number].After == ""
	})
	// Each tab's steps are shown together.
	slices.SortStableFunc(taken, func(a, b journal.Step) int { return cmp.Or(cmp.Compare(a.Browser, b.Browser), a.Tab-b.Tab) })
	count := 0
	for _, step := range record.Steps {
		if !step.Skipped {
			count = step.Number
		}
	}
	var all []replay.Slide
	var last string
	for _, step := range thin(taken, maxSlides, func(s journal.Step) bool { return !s.OK || faults[s.Number] != nil }) {
		frame := record.Frames[step.Number]
		last = cmp.Or(folder.Path(frame.After), last)
		slide := stepSlide(folder, step, frame, fmt.Sprintf("%d/%d", step.Number, count))
		if slide.Picture = cmp.Or(slide.Picture, last); step.Number == 0 {
			slide.Label = "start"
		}
		all = append(all, slide)
		for _, f := range faults[step.Number] {
			if !rules.Of(f.Rule).IsCheck || step.OK {
				all = append(all, faultSlide(folder, f, frame, last))
			}
		}
	}
	word, rest, _ := strings.Cut(v.Summary, ": ")
	end := replay.Slide{Picture: last, Label: "end", Title: word, Detail: rest, Seconds: faultSeconds}
	if v.Reason == "" {
		end.Tone = replay.Good
	} else if v.Reason.AppFault() {
		end.Tone = replay.Bad
	}
	return append(all, end)
}

func stepSlide(folder evidence.Folder, step journal.Step, frame journal.Frame, label string) replay.Slide {
	slide := replay.Slide{Picture: folder.Path(cmp.Or(frame.Before, frame.After)), Mark: frame.Mark, Label: label, Title: step.Step.Step, Detail: step.Note}
	if step.Browser != "" {
		slide.Title = finding.BrowserName(step.Browser) + ": " + slide.Title
	}
	if !step.OK {
		slide.Tone, slide.Seconds, slide.Detail = replay.Bad, faultSeconds, "Failed: "+step.Note
	}
	return slide
}

func faultSlide(folder evidence.Folder, f finding.Finding, frame journal.Frame, picture string) replay.Slide {
	where := ""
	if f.Source != nil {
		where = " (" + f.Source.String() + ")"
	}
	slide := replay.Slide{
		Picture: cmp.Or(folder.Path(f.Screenshot), picture), Label: string(f.Severity), Title: f.Rule + f.OnlyIn(", "), Detail: f.What() + where, Tone: replay.Bad, Seconds: faultSeconds,
	}
	if f.Screenshot == "" && rules.Of(f.Rule).Pictured {
		slide.Mark = frame.Mark
	}
	return slide
}
