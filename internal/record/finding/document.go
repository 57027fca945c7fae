package finding

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// Version is the format version of findings.json.
const Version = 1

// A run's status.
const (
	Running = "running"
	Passed  = "passed"
	Failed  = "failed"
)

// Reason says why a run failed.
type Reason string

// The first two reasons are the app's fault. The others mean that there is no verdict.
const (
	BugsFound   Reason = "bugs_found"
	CheckFailed Reason = "check_failed"
	Unverified  Reason = "unverified"
	Timeout     Reason = "timeout"
	StepLimit   Reason = "step_limit"
	Stopped     Reason = "stopped"
	ModelError  Reason = "model_error"
	TargetError Reason = "target_error"
	HostLost    Reason = "host_lost"
)

// AppFault reports whether the reason is a verdict on the app.
func (r Reason) AppFault() bool { return r == BugsFound || r == CheckFailed }

// Document is findings.json.
type Document struct {
	Version   int       `json:"version"`
	SessionID string    `json:"session_id"`
	Mode      string    `json:"mode"`
	Target    string    `json:"target"`
	URL       string    `json:"url,omitempty"`
	As        string    `json:"as,omitempty"`
	Viewport  string    `json:"viewport,omitempty"`
	Goal      string    `json:"goal,omitempty"`
	Status    string    `json:"status"`
	Reason    Reason    `json:"reason,omitempty"`
	Summary   string    `json:"summary,omitempty"`
	Checks    []Check   `json:"checks,omitempty"`
	Steps     []Step    `json:"steps"`
	Bugs      []Finding `json:"bugs"`
	Visual    []Finding `json:"visual"`
	Ignored   int       `json:"ignored,omitempty"`
	Coverage  *Coverage `json:"coverage,omitempty"`
	Evidence  string    `json:"evidence,omitempty"`
	Report    string    `json:"report,omitempty"`
	Flow      string    `json:"flow,omitempty"`
	Files     []string  `json:"files,omitempty"`
	Healed    []Heal    `json:"healed,omitempty"`
	Usage     Usage     `json:"usage"`
	// Base and Changes are there if the run was held against another version of the app, and Diff if against a git ref.
	Base    *Base    `json:"base,omitempty"`
	Changes []Change `json:"changes,omitempty"`
	Diff    *Diff    `json:"diff,omitempty"`
	// Screens is an archive of how the run's screens looked, against which a later run can be held.
	Screens string `json:"screens,omitempty"`
	// Rolling marks a run that took the place of its own baseline.
	Rolling bool `json:"rolling,omitempty"`
	// Browser is the one that the run was in. With none, a browser target's was Chromium.
	Browser string  `json:"browser,omitempty"`
	Second  *Second `json:"second,omitempty"`
	// Surroundings are the emulate steps that the run began with, and that each repro takes for granted.
	Surroundings []string `json:"surroundings,omitempty"`
	// Excused is what was seen and is no fault of the app's. Unlisted is the faults past the limit for their rule.
	Excused  []Excuse   `json:"excused,omitempty"`
	Unlisted []Sighting `json:"unlisted,omitempty"`
	// Links are addresses of the replay and the report in a team's store, by file name. They expire.
	Links map[string]string `json:"links,omitempty"`
	// FailOn is the mildest severity that fails the run, and Otherwise why it would fail even with no findings.
	FailOn    Severity `json:"fail_on,omitempty"`
	Otherwise Reason   `json:"otherwise,omitempty"`
	// Served has a digest of each part of the app as it was loaded, by which a verification tells that it has changed.
	Served []string `json:"served,omitempty"`
	// Sealed has the value of each {{name}} that stands for a literal, as name=cipher. Only its own user can open one.
	Sealed []string `json:"sealed,omitempty"`
	// Writes marks an audit that was told to change the app's data, and Replaced a run that a new one ended.
	Writes   bool `json:"writes,omitempty"`
	Replaced bool `json:"replaced,omitempty"`
}

// Findings returns both lists as one, worst first.
func (d *Document) Findings() []Finding {
	all := slices.Concat(d.Bugs, d.Visual)
	WorstFirst(all)
	return all
}

// MovePaths replaces the path of each file that the document names.
func (d *Document) MovePaths(to func(path string) string) {
	paths := []*string{&d.Evidence, &d.Report, &d.Flow, &d.Screens}
	for i := range d.Files {
		paths = append(paths, &d.Files[i])
	}
	for i := range d.Steps {
		paths = append(paths, &d.Steps[i].Screenshot)
	}
	for i := range d.Changes {
		paths = append(paths, &d.Changes[i].Before, &d.Changes[i].After, &d.Changes[i].Diff)
	}
	for _, list := range [][]Finding{d.Bugs, d.Visual} {
		for i := range list {
			paths = append(paths, &list[i].Screenshot, &list[i].Clip)
		}
	}
	for _, path := range paths {
		if *path != "" {
			*path = to(*path)
		}
	}
}

// Step is what became of one step.
type Step struct {
	Step    string `json:"step"`
	OK      bool   `json:"ok"`
	Skipped bool   `json:"skipped,omitempty"`
	// Unknown marks a step that may or may not have reached the app when its worker was lost.
	Unknown    bool   `json:"unknown,omitempty"`
	Note       string `json:"note,omitempty"`
	Screenshot string `json:"screenshot,omitempty"`
	// Log is what the server that the run started printed, from this action to the next.
	Log []string `json:"log,omitempty"`
	// Tab says which of an audit's further tabs took it, from 1.
	Tab int `json:"tab,omitempty"`
	// Browser is set on the steps of a run's second browser.
	Browser string `json:"browser,omitempty"`
}

// InTab names the step's browser and tab, each after a separator, unless that is the run's own.
func (s Step) InTab(separator string) (place string) {
	if s.Browser != "" {
		place = separator + "in " + BrowserName(s.Browser)
	}
	if s.Tab > 0 {
		place += fmt.Sprint(separator, "tab ", s.Tab+1)
	}
	return place
}

// Check is a criterion beside the check that decided it.
type Check struct {
	Criterion string `json:"criterion"`
	Check     string `json:"check,omitempty"`
	Step      int    `json:"step,omitempty"`
	Held      bool   `json:"held"`
	// HeldBefore marks a check that was already true before the run acted, and so proves little.
	HeldBefore bool   `json:"held_before,omitempty"`
	Note       string `json:"note,omitempty"`
}

// CutShort is why an audit is blind that lost its worker between a write and the judging of it.
const CutShort = "the worker was lost just after a control had sent a write, which is not sent again; run again"

// Coverage says how much of the app an audit saw, and what it left.
type Coverage struct {
	Screens  int      `json:"screens"`
	Tested   int      `json:"tested"`
	Untested int      `json:"untested"`
	Left     []string `json:"left,omitempty"`
	Writes   *Writes  `json:"writes,omitempty"`
	// SeenOnce counts the faults that are no findings for want of a second sighting. Left names them.
	SeenOnce int `json:"seen_once,omitempty"`
	// Blind says why the audit saw too little of what the app does to pass it.
	Blind string `json:"blind,omitempty"`
	// Map has the pages and dialogs that were reached, in that order.
	Map []Place `json:"map,omitempty"`
}

// Place is a page, or a dialog on one.
type Place struct {
	URL string `json:"url"`
	// Dialog names the dialog, if it is one. Step is the one that first showed it, or 0, and Via what that did.
	Dialog string `json:"dialog,omitempty"`
	Step   int    `json:"step"`
	Via    string `json:"via,omitempty"`
	// From is the place before it, from 1.
	From     int      `json:"from,omitempty"`
	Tested   int      `json:"tested"`
	Untested int      `json:"untested"`
	Left     []string `json:"left,omitempty"`
	// Findings holds the ids of those that were made there.
	Findings []string `json:"findings,omitempty"`
}

// Usage is what the run's model calls cost, and who answered them.
type Usage struct {
	ModelCalls   int      `json:"model_calls"`
	InputTokens  int      `json:"input_tokens"`
	OutputTokens int      `json:"output_tokens"`
	Models       []string `json:"models,omitempty"`
	// Notes are sentences on each model, API or mode that uidebug chose, and the config did not.
	Notes []string `json:"notes,omitempty"`
}

// Add adds more to u.
func (u *Usage) Add(more Usage) {
	u.ModelCalls += more.ModelCalls
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.Models, u.Notes = union(u.Models, more.Models), union(u.Notes, more.Notes)
}

func union(list, more []string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// JSON returns the document as it is stored and printed.
func (d *Document) JSON() []byte { return indented(d) }

// JSON returns the result as it is printed.
func (v *Verification) JSON() []byte { return indented(v) }

// Parse reads findings.json.
func Parse(data []byte) (*Document, error) {
	var doc Document
	switch err := json.Unmarshal(data, &doc); {
	case doc.Version > Version:
		return nil, fmt.Errorf("it was written by a newer uidebug (format %d); upgrade to read it", doc.Version)
	case err != nil:
		return nil, fmt.Errorf("it is damaged: %w", err)
	case doc.Version < 1:
		return nil, errors.New("it is not a findings.json; `uidebug run --json` prints one")
	}
	return &doc, nil
}

func indented(d any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(d) // Plain data always encodes.
	return out.Bytes()
}

// Unstarted is the document of a run that never began.
func Unstarted(why error) *Document {
	return &Document{
		Version: Version, Status: Failed, Reason: TargetError, Summary: fmt.Sprint("No verdict: ", why),
		Steps: []Step{}, Bugs: []Finding{}, Visual: []Finding{},
	}
}
