// Package finding defines what a run reports: findings, steps, and the findings.json document that holds them.
package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Severity is how much a user would feel a fault.
type Severity string

// The severities, mildest first.
const (
	Low    Severity = "low"
	Medium Severity = "medium"
	High   Severity = "high"
)

// Rank orders severities: a worse one is larger, and an unknown one is below them all.
func (s Severity) Rank() int { return slices.Index([]Severity{Low, Medium, High}, s) }

// Finding is one fault. A bug has Kind, Detail and Evidence; a visual fault has Issue and Where.
type Finding struct {
	ID         string   `json:"id"`
	Rule       string   `json:"rule"`
	Severity   Severity `json:"severity"`
	By         string   `json:"by"`
	Kind       string   `json:"kind,omitempty"`
	Detail     string   `json:"detail,omitempty"`
	Evidence   string   `json:"evidence,omitempty"`
	Issue      string   `json:"issue,omitempty"`
	Where      string   `json:"where,omitempty"`
	URL        string   `json:"url,omitempty"`
	Count      int      `json:"count"`
	Element    *Element `json:"element,omitempty"`
	Widths     string   `json:"widths,omitempty"`
	Step       int      `json:"step,omitempty"`
	Screenshot string   `json:"screenshot,omitempty"`
	Repro      []string `json:"repro,omitempty"`
	// Clip is a video of a few seconds: the last steps of the repro, and the fault.
	Clip string `json:"clip,omitempty"`
	// Known marks a finding that a baseline has too.
	Known bool `json:"known,omitempty"`
	// Browser is set on one that the run's second browser saw, and its first did not. Only names the one browser that shows
	// it, once the other has been tried at the same place.
	Browser string `json:"browser,omitempty"`
	Only    string `json:"only,omitempty"`
	// Source is where to edit, or else Unmapped says why that is not known. Cause says what is there to see.
	Source *Source `json:"source,omitempty"`
	// Excerpt is the source's line, marked with ">", and those around it.
	Excerpt  string   `json:"excerpt,omitempty"`
	Unmapped string   `json:"unmapped,omitempty"`
	Cause    string   `json:"cause,omitempty"`
	Recheck  *Recheck `json:"recheck,omitempty"`
	Clues    Clues    `json:"-"`
}

// Clues lead to a finding's source, and to what becomes of it, during its own run.
type Clues struct {
	// Excuse says why what was seen is no fault of the app's. The ledger then lists it, and makes no finding of it.
	Excuse string
	// Root is the same for findings of one rule that have one cause, whatever their ids.
	Root  string
	Stack []adapters.Location
	// Server is the stack that the server answered with, and Log what it printed meanwhile. FromServer marks a fault that
	// is the server's.
	Server     []adapters.Location
	Log        []string
	FromServer bool
	// Mismatch is where the browser's rendering parted from the server's.
	Mismatch *Mismatch
	// File is a place in a source that a tool has named.
	File adapters.Location
	Flaw *adapters.Flaw
	// Request is the one that it is about.
	Request *adapters.Exchange
	// Handlers are the events whose listener on the element is its source. Covered marks one whose source is what lies
	// over the element, and Written one whose source is the element's own tag. Nowhere says why it has none.
	Handlers         []string
	Covered, Written bool
	Nowhere          string
	// Acted marks one that came of a step on its element.
	Acted bool
	// Proven marks one that an experiment has shown, with whatever was held back or made up taken into account.
	Proven bool
	// Late is how long after the last action it was seen.
	Late time.Duration
}

// Mismatch is an element that did not hydrate: a selector for it, the component that renders it, and its text in the browser.
type Mismatch struct{ Selector, Component, Text string }

// Element names the part of the UI that a finding is about.
type Element struct {
	Role     string `json:"role,omitempty"`
	Name     string `json:"name,omitempty"`
	Selector string `json:"selector,omitempty"`
	// Node is the element in the run that found it.
	Node *adapters.Node `json:"-"`
}

// ID names a fault. The key tells it from others of its rule, and must not change between runs, hosts or ports.
func ID(rule, key string) string {
	sum := sha256.Sum256([]byte(rule + "\x00" + key))
	return "f-" + hex.EncodeToString(sum[:5])
}

// Subject names the finding's element in a sentence.
func (f Finding) Subject() string {
	if f.Element == nil || f.Element.Name == "" {
		return "element"
	}
	return f.Element.Role + " " + textfmt.Quote(textfmt.Clip(f.Element.Name, 60))
}

// Visual reports whether the finding belongs in the visual list.
func (f Finding) Visual() bool { return f.Kind == "" }

// What says what is wrong, for either list.
func (f Finding) What() string { return f.Detail + f.Issue }

// Support is the evidence of a bug, or the place of a visual fault.
func (f Finding) Support() string { return f.Evidence + f.Where }

// Compared reports whether the run was held against a base or a baseline, so that a finding that is not Known is new.
func (d *Document) Compared() bool {
	return d.Base != nil || slices.ContainsFunc(d.Findings(), func(f Finding) bool { return f.Known })
}

// Blocks reports whether a fault is one that fails the run.
func (d *Document) Blocks(s Sighting) bool { return !s.Known && s.Severity.Rank() >= d.FailOn.Rank() }

// WorstFirst sorts findings by severity, and keeps the order in which equal ones were found.
func WorstFirst(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
}
