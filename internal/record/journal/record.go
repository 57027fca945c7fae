package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// Record is a journal read back.
type Record struct {
	Header Header
	// Steps are in order, beginning with the opening if the run got that far.
	Steps               []Step
	Frames              map[int]Frame
	Findings            []finding.Finding
	Ignored             map[string]bool
	Files               []string
	Usage               finding.Usage
	Account             *Account
	Coverage            *finding.Coverage
	Healed              []finding.Heal
	Served              []string
	Sealed              []string
	Writes              []finding.Write
	Excused, Unlisted   []finding.Sighting
	Outage, Down, Doubt string
	Moves               int
	Tried               map[string]bool
	Unchecked           string
	Ways                []Way
	Review              Review
	Second              *Second
	Diff                *finding.Diff
	Notes               []string
	Ending              *run.Ending
}

// Read returns what the run in folder has recorded so far.
func Read(folder evidence.Folder) (*Record, error) {
	data, err := folder.Get(evidence.Journal)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return Parse(data), nil
}

// Parse reads the text of a journal.
func Parse(data []byte) *Record {
	r := &Record{Header: Header{FailOn: finding.High}, Frames: map[int]Frame{}, Ignored: map[string]bool{}, Tried: map[string]bool{}}
	for line := range bytes.Lines(data) {
		var e Entry
		// The last line may be only half written.
		if json.Unmarshal(line, &e) == nil {
			r.apply(e)
		}
	}
	// What was excused at one time may have been shown to be a fault at another.
	isFinding := func(s finding.Sighting) bool {
		return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return f.ID == s.ID })
	}
	r.Excused, r.Unlisted = slices.DeleteFunc(r.Excused, isFinding), slices.DeleteFunc(r.Unlisted, isFinding)
	for i, f := range r.Findings {
		if r.Second != nil && slices.Contains(r.Second.Lacks, f.ID) {
			r.Findings[i].Only = (&finding.Document{Browser: r.Header.Browser}).BrowserOf(f)
		}
	}
	if r.Coverage == nil && len(r.Writes) > 0 {
		r.Coverage = &finding.Coverage{}
	}
	if r.Coverage != nil {
		r.Coverage.Writes = finding.SortWrites(r.Writes)
	}
	return r
}

// LastStep is the number of the last step that is recorded.
func (r *Record) LastStep() int {
	if len(r.Steps) == 0 {
		return 0
	}
	return r.Steps[len(r.Steps)-1].Number
}

func (r *Record) apply(e Entry) {
	switch {
	case e.Header != nil:
		r.Header = *e.Header
	case e.Step != nil:
		// Several tabs end their steps in any order.
		if i, known := slices.BinarySearchFunc(r.Steps, e.Step.Number, func(s Step, number int) int { return s.Number - number }); known {
			r.Steps[i] = *e.Step
		} else {
			r.Steps = slices.Insert(r.Steps, i, *e.Step)
		}
	case e.Frame != nil:
		r.Frames[e.Frame.Step] = *e.Frame
	case e.Finding != nil:
		if i := slices.IndexFunc(r.Findings, func(f finding.Finding) bool { return f.ID == e.Finding.ID }); i >= 0 {
			r.Findings[i] = *e.Finding
		} else {
			r.Findings = append(r.Findings, *e.Finding)
		}
	case e.Retract != "":
		r.Findings = slices.DeleteFunc(r.Findings, func(f finding.Finding) bool { return f.ID == e.Retract })
	case e.Ignored != "":
		r.Ignored[e.Ignored] = true
	case e.File != "":
		r.Files = append(r.Files, e.File)
	case e.Usage != nil:
		r.Usage.Add(*e.Usage)
	case e.Account != nil:
		r.Account = e.Account
	case e.Coverage != nil:
		r.Coverage = e.Coverage
	case e.Heal != nil:
		r.Healed = append(r.Healed, *e.Heal)
	case e.Served != "":
		r.Served = append(r.Served, e.Served)
	case e.Sealed != "":
		r.Sealed = append(r.Sealed, e.Sealed)
	case e.Write != nil:
		r.Writes = append(r.Writes, *e.Write)
	case e.Aside != nil && e.Aside.Reason != "":
		r.Excused = append(r.Excused, *e.Aside)
	case e.Aside != nil:
		r.Unlisted = append(r.Unlisted, *e.Aside)
	case e.Outage != "":
		r.Outage = cmp.Or(r.Outage, e.Outage)
	case e.Down != "":
		r.Down = e.Down
	case e.Doubt != "":
		r.Doubt = e.Doubt
	case e.Moved:
		r.Moves++
	case e.Tried != "":
		r.Tried[e.Tried] = true
	case e.Unchecked != "":
		r.Unchecked = e.Unchecked
	case e.Way != nil:
		r.Ways = append(r.Ways, *e.Way)
	case e.Review != nil:
		r.Review = *e.Review
	case e.Second != nil:
		r.Second = e.Second
	case e.Diff != nil:
		r.Diff = e.Diff
	case e.Note != "" && !slices.Contains(r.Notes, e.Note):
		r.Notes = append(r.Notes, e.Note)
	case e.Ending != nil:
		r.Ending = e.Ending
	}
}

// Document returns the record as the findings of a run that has no verdict yet.
func (r *Record) Document(spec run.Spec) *finding.Document {
	folder := evidence.Folder(spec.Folder)
	doc := &finding.Document{
		Version: finding.Version, SessionID: spec.ID, Mode: string(spec.Mode), Target: spec.Target, As: spec.As,
		URL: r.Header.URL, Viewport: r.Header.Viewport, Browser: r.Header.Browser, Goal: r.Header.Goal, Status: finding.Running,
		Steps: []finding.Step{}, Bugs: []finding.Finding{}, Visual: []finding.Finding{},
		Ignored: len(r.Ignored), Coverage: r.Coverage, Usage: r.Usage, Healed: r.Healed, Served: r.Served,
		Sealed: r.Sealed, Writes: r.Header.Writes, Excused: finding.Excuses(r.Excused), Unlisted: r.Unlisted, Surroundings: r.Header.Surroundings,
		Rolling: spec.Rolling,
	}
	inTabs := slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Tab > 0 })
	for _, s := range r.Steps {
		// A step's number is its place in the list, which so waits for those that other tabs have begun.
		if inTabs && s.Number > len(doc.Steps)+1 && r.Ending == nil {
			break
		}
		for inTabs && s.Number > len(doc.Steps)+1 {
			doc.Steps = append(doc.Steps, Lost(len(doc.Steps)+1).Step)
		}
		if s.Number > 0 {
			s.Screenshot = folder.Path(r.Frames[s.Number].After)
			doc.Steps = append(doc.Steps, s.Step)
		}
	}
	findings := slices.Clone(r.Findings)
	finding.WorstFirst(findings)
	for _, f := range findings {
		f.Screenshot = folder.Path(cmp.Or(f.Screenshot, r.Frames[f.Step].After))
		if f.Visual() {
			doc.Visual = append(doc.Visual, f)
		} else {
			doc.Bugs = append(doc.Bugs, f)
		}
	}
	for _, key := range r.Files {
		doc.Files = append(doc.Files, folder.Path(key))
	}
	if doc.Base, doc.Diff = r.Review.Base, r.Diff; r.Review.Screens {
		doc.Screens = folder.Path(evidence.Screens)
	}
	if doc.Base != nil {
		// A fault may come late, once the review has taken it for gone.
		doc.Base = new(*doc.Base)
		doc.Base.Fixed = slices.DeleteFunc(slices.Clone(doc.Base.Fixed), func(s finding.Sighting) bool {
			return slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.ID == s.ID })
		})
	}
	for _, c := range r.Review.Changes {
		c.Before, c.After, c.Diff = folder.Path(c.Before), folder.Path(c.After), folder.Path(c.Diff)
		doc.Changes = append(doc.Changes, c)
	}
	if r.Second != nil {
		doc.Second = new(r.Second.Second)
	}
	if r.Account != nil {
		doc.Checks = r.Account.Checks
	}
	return doc
}

// LastChecks returns the checks of a goal's criteria that code made at the end, and that no step had just made.
func (a *Account) LastChecks(lines []string) (more []string) {
	since := len(lines)
	for since > 0 && strings.HasPrefix(lines[since-1], "expect ") {
		since--
	}
	for _, c := range a.Checks {
		made := c.Step > 0 && slices.Contains(lines, c.Check) || c.Held && slices.Contains(lines[since:], c.Check)
		if strings.HasPrefix(c.Check, "expect ") && !made && !slices.Contains(more, c.Check) {
			more = append(more, c.Check)
		}
	}
	return more
}

// Lost stands for a step that was begun and never recorded.
func Lost(number int) Step {
	return Step{Number: number, Step: finding.Step{
		Step: "(an action of the audit)", Unknown: true, Note: "the worker was lost during this step, which may or may not have reached the app",
	}}
}
