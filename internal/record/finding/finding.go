// Package finding defines what a run reports: findings, steps, and the findings.json document that holds them.
package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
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

// The rules. ReportedBug and ReportedVisual are those of findings that a model makes.
const (
	UncaughtError  = "uncaught-error"
	ConsoleError   = "console-error"
	FailedRequest  = "failed-request"
	BrokenImage    = "broken-image"
	BrokenLink     = "broken-link"
	DeadControl    = "dead-control"
	BlockedControl = "blocked-control"
	LostInput      = "lost-input"
	BadValue       = "bad-value"
	BlankPage      = "blank-page"
	StuckLoading   = "stuck-loading"
	FrozenPage     = "frozen-page"
	FailedCheck    = "failed-check"
	BuildError     = "build-error"
	ReportedBug    = "reported-bug"

	LowContrast    = "low-contrast"
	TextOverlap    = "text-overlap"
	ClippedText    = "clipped-text"
	Overflow       = "overflow"
	DistortedImage = "distorted-image"
	SmallTarget    = "small-target"
	MissingName    = "missing-name"
	ReportedVisual = "reported-visual"
)

// rule is a rule's usual severity and its kind of bug. A visual rule has no kind.
type rule struct {
	kind     string
	severity Severity
}

var rules = map[string]rule{
	UncaughtError: {"console", High}, ConsoleError: {"console", Medium},
	FailedRequest: {"network", High}, BrokenImage: {"network", Medium}, BrokenLink: {"network", Medium},
	DeadControl: {"flow", High}, BlockedControl: {"flow", High}, LostInput: {"flow", High}, BadValue: {"flow", High},
	BlankPage: {"flow", High}, StuckLoading: {"flow", High}, FrozenPage: {"flow", High}, FailedCheck: {"flow", High},
	BuildError: {"console", High}, ReportedBug: {"flow", High},
	LowContrast: {"", Medium}, TextOverlap: {"", Medium}, ClippedText: {"", Medium}, Overflow: {"", Medium},
	DistortedImage: {"", Medium}, SmallTarget: {"", Low}, MissingName: {"", Medium}, ReportedVisual: {"", Medium},
}

// Rules returns the name of every rule.
func Rules() []string { return slices.Sorted(maps.Keys(rules)) }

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
	// Known marks a finding that a baseline has too.
	Known bool `json:"known,omitempty"`
	// Source is where to edit, or else Unmapped says why that is not known. Cause says what is there to see.
	Source   *Source  `json:"source,omitempty"`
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
	// File is a place in a source that a tool has named.
	File adapters.Location
	Flaw *adapters.Flaw
	// Status, Address and Began are those of the request that it is about.
	Status  int
	Address string
	Began   time.Time
	// Late is how long after the last action it was seen.
	Late time.Duration
}

// Request notes the request that a finding is about.
func (c *Clues) Request(x adapters.Exchange) {
	c.Status, c.Address, c.Began = x.Status, x.URL, x.Started
}

// Element names the part of the UI that a finding is about.
type Element struct {
	Role     string `json:"role,omitempty"`
	Name     string `json:"name,omitempty"`
	Selector string `json:"selector,omitempty"`
	// Node is the element in the run that found it.
	Node *adapters.Node `json:"-"`
}

// New makes a finding with its rule's usual severity. The key tells this fault from others of the rule, and must not
// change between runs, hosts or ports. what says what is wrong, and support is its evidence or its place.
func New(ruleName, key, what, support string) Finding {
	r := rules[ruleName]
	sum := sha256.Sum256([]byte(ruleName + "\x00" + key))
	f := Finding{ID: "f-" + hex.EncodeToString(sum[:5]), Rule: ruleName, Severity: r.severity, By: "check", Kind: r.kind, Count: 1}
	if ruleName == ReportedBug || ruleName == ReportedVisual {
		f.By = "model"
	}
	if f.Visual() {
		f.Issue, f.Where = what, support
	} else {
		f.Detail, f.Evidence = what, support
	}
	return f
}

// Visual reports whether the finding belongs in the visual list.
func (f Finding) Visual() bool { return f.Kind == "" }

// What says what is wrong, for either list.
func (f Finding) What() string { return f.Detail + f.Issue }

// Support is the evidence of a bug, or the place of a visual fault.
func (f Finding) Support() string { return f.Evidence + f.Where }

// WorstFirst sorts findings by severity, and keeps the order in which equal ones were found.
func WorstFirst(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return b.Severity.Rank() - a.Severity.Rank() })
}
