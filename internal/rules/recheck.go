package rules

import (
	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// Recheck is how a fix of a rule's finding is judged, beyond its not showing again.
type Recheck struct {
	// Standing marks a fault that is there to be seen, as opposed to one that happens when something is done.
	Standing bool
	// OnElement marks one that is fixed only if its element is there at the end of the repro.
	OnElement bool
	// MayLeave marks one whose repro may rightly end on another page once it is fixed.
	MayLeave bool
	// MayComeLater marks one that an edit could merely put off. Overhears has even the errors that are caught listed.
	MayComeLater, Overhears bool
	// AtOnce marks one that needs none of the steps before its last, on a page that cannot be opened afresh.
	AtOnce bool
	// HidesContent marks the faults of layout that a bad fix turns into each other.
	HidesContent bool
	// MayRefuse marks one that an error page may rightly end.
	MayRefuse bool
	// Empties marks a fault during which the page has no content.
	Empties bool

	// Same, if set, reports whether a sighting with another id is the same fault.
	Same func(was, now finding.Finding) bool
	// Succeeds, if set, reports whether a new fault that came with the last step stands in the old one's place.
	Succeeds func(was, now finding.Finding) bool
	// Before is asked before the last step, and Proof after it. A result from either is final.
	Before, Proof func(*Retrial) *finding.Result
}

// Retrial is a finding's repro, taken again.
type Retrial struct {
	Was finding.Finding
	// Element is the finding's own, if it has been found again.
	Element *adapters.Reacquired
	// Last is what came of the last step, and Requests what it sent.
	Last     adapters.Outcome
	Requests []adapters.Exchange
	// Excused holds the sightings that came with that step and had an excuse, and Thrown the errors that were overheard.
	Excused []finding.Finding
	Thrown  []string
	// AsItStands is set if the page is someone's own, and the steps were not taken.
	AsItStands bool

	// Reach says whether a pointer can reach the element. Press presses a key, and returns the element as it is then.
	Reach func() *finding.Result
	Press func(key string) *adapters.Reacquired
	// Scene reads the screen, or returns nil.
	Scene func() *Scene
}

// notEmptied is the proof for a fault of what an element shows.
func notEmptied(t *Retrial) *finding.Result {
	if t.Element != nil && t.Element.Content == 0 && !t.Element.Node.Hidden {
		return finding.Unproven("the %s now shows nothing; emptying it is no fix", t.Was.Subject())
	}
	return nil
}

// notDisabled is the proof for a fault from which a disabled control is exempt.
func notDisabled(t *Retrial) *finding.Result {
	if t.Element != nil && t.Element.Node.Disabled {
		return finding.Unproven("the %s is now disabled, which exempts it and is no fix", t.Was.Subject())
	}
	return nil
}

// responds is the proof for a fault of a control.
func responds(t *Retrial) *finding.Result {
	if !t.Last.Effect {
		return finding.NotFixed("the %s does nothing when it is used", t.Was.Subject())
	}
	return finding.Fixed("the %s now responds", t.Was.Subject())
}
