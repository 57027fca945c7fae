package finding

import (
	"fmt"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Certainty is how a source was arrived at.
type Certainty string

// The certainties, surest first.
const (
	// Exact is a place that the browser or a framework gave, and that the source's own text bears out.
	Exact Certainty = "exact"
	// Symbolicated is a place that a source map gave.
	Symbolicated Certainty = "symbolicated"
	// Heuristic is the one place that reads like it, or a served file that could not be compared with its source.
	Heuristic Certainty = "heuristic"
)

// Source is where to edit. File is relative to the project. Line and Column count from 1, and are 0 if unknown.
type Source struct {
	File      string    `json:"file"`
	Line      int       `json:"line,omitempty"`
	Column    int       `json:"column,omitempty"`
	Certainty Certainty `json:"certainty"`
	// Definition is the tag inside the shared component, if the place is a use of one.
	Definition *Source `json:"definition,omitempty"`
}

func (s *Source) String() string {
	if s.Line == 0 {
		return s.File
	}
	return fmt.Sprintf("%s:%d:%d", s.File, s.Line, max(s.Column, 1))
}

// Recheck is what it takes, beyond the repro, to tell later whether a finding has been fixed.
type Recheck struct {
	// Element is what the finding is about. Acted is set if the repro's last step is on it.
	Element *adapters.Identity `json:"element,omitempty"`
	Acted   bool               `json:"acted,omitempty"`
	// Place is where a wait should have ended in more content than PlaceContent.
	Place        *adapters.Identity `json:"place,omitempty"`
	PlaceContent int                `json:"place_content,omitempty"`
	// Risky and MadeUp list the repro's steps, from 0, that read as destructive and that sent input of an audit's invention.
	Risky  []int `json:"risky,omitempty"`
	MadeUp []int `json:"made_up,omitempty"`
	// Credentials lists those that were near the user's credentials, and Held the writes that were held back on the way.
	Credentials []int    `json:"credentials,omitempty"`
	Held        []string `json:"held,omitempty"`
	// Once marks a fault that has not been seen to show from a fresh start.
	Once bool `json:"once,omitempty"`
	// Missed counts the tries that did not bring the fault on, before one did again.
	Missed int `json:"missed,omitempty"`
	// Wrote marks a repro whose last step sent a write, or tried to.
	Wrote bool `json:"wrote,omitempty"`
	// LateMS is how long after the last step the fault showed.
	LateMS int `json:"late_ms,omitempty"`
	// Served is how many entries the document's Served had by then, and SourceDigest that of the source's file.
	Served       int    `json:"served"`
	SourceDigest string `json:"source_digest,omitempty"`
	// Oracle names the experiment that found it, which begins after the repro's first Way steps. Option is what it chose.
	Oracle string `json:"oracle,omitempty"`
	Way    int    `json:"way,omitempty"`
	Option string `json:"option,omitempty"`
	// Relation is the kind of relation between two boxes that a sweep of widths saw break.
	Relation string `json:"relation,omitempty"`
	// Cause is the diagnosis of an inspection.
	Cause string `json:"cause,omitempty"`
}

// Heal is a step whose locator a model repaired.
type Heal struct {
	Step int    `json:"step"`
	From string `json:"from"`
	To   string `json:"to"`
}

// The verdicts on a fix.
const (
	VerifiedPass = "VERIFIED_PASS"
	VerifiedFail = "VERIFIED_FAIL"
	Inconclusive = "VERIFY_INCONCLUSIVE"
)

// Verification is the result of checking fixes.
type Verification struct {
	Results []Result `json:"results"`
	// New holds the faults that were seen on the way and that the first run did not have.
	New []Finding `json:"new"`
}

// NoVerification is the result of checking nothing.
func NoVerification() *Verification { return &Verification{Results: []Result{}, New: []Finding{}} }

// Result is the verdict on one finding or inspection.
type Result struct {
	ID      string   `json:"id"`
	Verdict string   `json:"verdict"`
	Reasons []string `json:"reasons"`
	// What says what had been found.
	What string `json:"what,omitempty"`
	// Before and After are pictures of the fault as it was found, and of its place now.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

func result(verdict, format string, args ...any) *Result {
	return &Result{Verdict: verdict, Reasons: []string{textfmt.Clip(textfmt.Line(fmt.Sprintf(format, args...)), 700)}}
}

// Fixed is a pass, for a reason.
func Fixed(format string, args ...any) *Result { return result(VerifiedPass, format, args...) }

// NotFixed is a failure, for a reason.
func NotFixed(format string, args ...any) *Result { return result(VerifiedFail, format, args...) }

// Unproven is neither, for a reason.
func Unproven(format string, args ...any) *Result { return result(Inconclusive, format, args...) }

// Gone is the result for a finding whose element cannot be found.
func Gone(f Finding) *Result {
	return Unproven("the %s that was judged is gone, or cannot be told from another; removing it is no fix", f.Subject())
}
