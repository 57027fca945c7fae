// Package journal is a run's record, written line by line as it happens. Live findings and the final report are both
// read from it, so a run that is killed loses nothing that it had seen.
package journal

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/run"
)

// Entry is one line. One field is set.
type Entry struct {
	Header *Header `json:"header,omitempty"`
	// Step and Finding replace an earlier one with the same number or id.
	Step     *Step             `json:"step,omitempty"`
	Frame    *Frame            `json:"frame,omitempty"`
	Finding  *finding.Finding  `json:"finding,omitempty"`
	Retract  string            `json:"retract,omitempty"`
	Ignored  string            `json:"ignored,omitempty"`
	File     string            `json:"file,omitempty"`
	Usage    *finding.Usage    `json:"usage,omitempty"`
	Account  *Account          `json:"account,omitempty"`
	Coverage *finding.Coverage `json:"coverage,omitempty"`
	Heal     *finding.Heal     `json:"heal,omitempty"`
	Served   string            `json:"served,omitempty"`
	Sealed   string            `json:"sealed,omitempty"`
	Write    *finding.Write    `json:"write,omitempty"`
	Way      *Way              `json:"way,omitempty"`
	Review   *Review           `json:"review,omitempty"`
	Diff     *finding.Diff     `json:"diff,omitempty"`
	Second   *Second           `json:"second,omitempty"`
	// Doubt says why the run cannot pass. Down is an Outage that had not ended when the run did.
	Doubt string `json:"doubt,omitempty"`
	Down  string `json:"down,omitempty"`
	// Aside is a sighting that is no finding: an excused one if it has a reason, and else one too many.
	Aside *finding.Sighting `json:"aside,omitempty"`
	// Outage says when the app's server stopped answering.
	Outage string `json:"outage,omitempty"`
	// Moved marks where another host took the run over.
	Moved bool `json:"moved,omitempty"`
	// Tried is a control that is about to send a write for the audit.
	Tried string `json:"tried,omitempty"`
	// Unchecked names a screen on which the page checks could not run, and says why.
	Unchecked string `json:"unchecked,omitempty"`
	// Note is something that the summary must say, and that has no bearing on the verdict.
	Note string `json:"note,omitempty"`
	// Ending closes the record: nothing that the run saw is missing from it.
	Ending *run.Ending `json:"ending,omitempty"`
}

// Header is the run's settings as the worker resolved them, with secrets removed.
type Header struct {
	URL      string           `json:"url"`
	Viewport string           `json:"viewport"`
	Goal     string           `json:"goal,omitempty"`
	Criteria []string         `json:"criteria,omitempty"`
	FailOn   finding.Severity `json:"failOn"`
	Writes   bool             `json:"writes,omitempty"`
	Browser  string           `json:"browser,omitempty"`
	// Surroundings are the emulate steps that each tab began with.
	Surroundings []string `json:"surroundings,omitempty"`
}

// Step is what became of one step. Number 0 is the opening of the app, which is not among a run's listed steps.
type Step struct {
	Number int `json:"number"`
	finding.Step
	// Flow is the step as it can be replayed, or "" if it does not belong in a flow.
	Flow string `json:"flow,omitempty"`
	// Decisive marks a step of the run's own script, whose failure decides the verdict.
	Decisive bool `json:"decisive,omitempty"`
	// Slip marks a failure that says nothing about the app, such as an ambiguous locator.
	Slip bool `json:"slip,omitempty"`
	// Adrift marks a step whose result may be owed to what the page forgot when the run moved.
	Adrift bool `json:"adrift,omitempty"`
	// InField marks a text check that held on a field's value, and on nothing that the app shows.
	InField bool `json:"inField,omitempty"`
	// Screen tells the state that a driver's step left the app in. Stroll marks a step that only moved about in it.
	Screen string `json:"screen,omitempty"`
	Stroll bool   `json:"stroll,omitempty"`
}

// Frame is the pictures of one step, by key.
type Frame struct {
	Step  int    `json:"step"`
	After string `json:"after"`
	// Before is set when Mark belongs on the picture from before the step, since the step may have changed the page.
	Before string `json:"before,omitempty"`
	// Mark is the element that was acted on, in parts of the viewport's width.
	Mark *adapters.Rect `json:"mark,omitempty"`
}

// Account is the driver's report, with what code made of it.
type Account struct {
	Passed  bool            `json:"passed"`
	Summary string          `json:"summary"`
	Checks  []finding.Check `json:"checks,omitempty"`
	// Unproven says why a claim to have passed does not stand.
	Unproven string `json:"unproven,omitempty"`
}

// Way is the steps by which an audit first came to a screen. Place marks a page or a dialog.
type Way struct {
	Steps []string `json:"steps"`
	Place bool     `json:"place,omitempty"`
}

// Review is what came of holding the run against a base. Its pictures are named by their keys.
type Review struct {
	Base    *finding.Base    `json:"base,omitempty"`
	Changes []finding.Change `json:"changes,omitempty"`
	// Known is the findings that the base has, as a run's spec lists them.
	Known string `json:"known,omitempty"`
	// Screens is set if the run has kept its own.
	Screens bool `json:"screens,omitempty"`
}

// Second is what came of taking the run again in another browser, beside the steps and findings that this added.
type Second struct {
	finding.Second
	// Lacks holds the ids of the first browser's findings that did not show there.
	Lacks []string `json:"lacks,omitempty"`
}

// Writer appends to a journal. It is safe for concurrent use.
type Writer struct {
	mu   sync.Mutex
	file *os.File
	err  error
}

// Create opens the journal of the run in folder.
func Create(folder evidence.Folder) (*Writer, error) {
	file, err := folder.Append(evidence.Journal)
	if err != nil {
		return nil, fmt.Errorf("cannot write to the workspace: %w", err)
	}
	return &Writer{file: file}, nil
}

// Add appends an entry. A failure is kept for Err, since most entries are added where nothing could be done about it.
func (w *Writer) Add(e Entry) {
	line, err := json.Marshal(e)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil && w.file != nil {
		_, err = w.file.Write(append(line, '\n'))
	}
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("the run's record is incomplete: %w", err)
	}
}

// Err returns the first failure to write. A run whose journal has a hole in it must not pass.
func (w *Writer) Err() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// Close ends the journal. Later entries are dropped.
func (w *Writer) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.file != nil {
		_ = w.file.Close()
		w.file = nil
	}
}
