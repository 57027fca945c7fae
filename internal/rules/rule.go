// Package rules declares each kind of fault once, in files named after it: NAME.go has its declaration, detector,
// excuses and recheck, NAME.js its check in a page, and NAME.txtar the pages on which it must and must not fire.
//
// A detector returns sightings. It may give one an excuse that rests on evidence, and a list of words may only lower
// one's severity. What becomes of them is for package policy.
package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// Rule is one kind of fault.
type Rule struct {
	Name string
	// Kind is "console", "network" or "flow". A visual rule has none.
	Kind     string
	Severity finding.Severity
	// FiresOn and NotOn are its row in the manual.
	FiresOn, NotOn string

	// ByModel marks a rule whose findings a model makes.
	ByModel bool
	// IsCheck marks the failure of a check that the user wrote, which is no bug of its own and which no baseline excuses.
	IsCheck bool
	// Blinds marks a fault during which no other can be judged.
	Blinds bool
	// Pictured marks a fault that gets a picture of its element, though no page check found it.
	Pictured bool
	// OfState marks a fault of a control that may be owed only to the state that an audit had left the page in.
	OfState bool
	// OfTime marks a fault that rests on how long something took, which the audit's other tabs may have added to.
	OfTime bool
	// Certain, if set, reports whether one sighting is proof enough, though a fresh start does not repeat it.
	Certain func(finding.Finding) bool

	// Screen is set if the rule is a page check.
	Screen  Screen
	Recheck Recheck
}

// The kinds of bug.
const (
	console = "console"
	network = "network"
	flow    = "flow"
)

var declared = map[string]*Rule{}

func declare(r Rule) *Rule {
	declared[r.Name] = &r
	return &r
}

// Of returns the rule with a name. One that a later version has added has nothing set.
func Of(name string) *Rule { return cmp.Or(declared[name], &Rule{Name: name}) }

// Names returns the name of every rule.
func Names() []string { return slices.Sorted(maps.Keys(declared)) }

// New returns a sighting with the rule's usual severity. The key tells this fault from others of the rule, and must not
// change between runs, hosts or ports. what says what is wrong, and support is its evidence or its place.
func (r *Rule) New(key, what, support string) finding.Finding {
	f := finding.Finding{ID: finding.ID(r.Name, key), Rule: r.Name, Severity: r.Severity, By: "check", Kind: r.Kind, Count: 1}
	if r.ByModel {
		f.By = "model"
	}
	if f.Visual() {
		f.Issue, f.Where = what, support
	} else {
		f.Detail, f.Evidence = what, support
	}
	return f
}

// Made reports whether a finding is of this rule.
func (r *Rule) Made(f finding.Finding) bool { return f.Rule == r.Name }

// on returns a sighting that came of a step on an element. Look-alikes in a list share one, as they share their code.
func (r *Rule) on(n adapters.Node, what, evidence string) finding.Finding {
	f := r.New(elementKey(n), what, evidence)
	f.Element, f.Clues.Acted = ElementOf(n), true
	return f
}

func elementKey(n adapters.Node) string {
	return n.Role + " " + urls.Stable(n.Name) + " " + urls.Stable(n.Selector)
}

// ElementOf names a node in a finding.
func ElementOf(n adapters.Node) *finding.Element {
	name := n.Name
	if name == "" {
		name = n.Text
	}
	return &finding.Element{Role: n.Role, Name: textfmt.Clip(name, 120), Selector: n.Selector, Node: &n}
}

// IsError reports whether a finding is one that `expect no errors` denies.
func IsError(f finding.Finding) bool {
	return f.Severity != finding.Low && (UncaughtError.Made(f) || ConsoleError.Made(f) || FailedRequest.Made(f))
}

// Table is the manual's table of rules: the bugs first, and the worst first.
func Table() string {
	all := slices.SortedFunc(maps.Values(declared), func(a, b *Rule) int {
		return cmp.Or(min(len(b.Kind), 1)-min(len(a.Kind), 1), b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(a.Name, b.Name))
	})
	table := "| Rule | Usual severity | Fires on | Not on |\n|---|---|---|---|\n"
	for _, r := range all {
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", r.Name, r.Severity, r.FiresOn, r.NotOn)
	}
	return table
}
