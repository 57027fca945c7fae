package audit

import (
	"slices"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// doubts is the faults that have been seen once. One becomes a finding when it is seen again after a fresh start.
type doubts struct {
	Open []finding.Finding
	// Missed counts, for each, the fresh starts on which its own steps did not bring it on.
	Missed map[string]int
	// Timed holds those that have been put down to be tried with no other tab at work.
	Timed map[string]bool
}

// raise takes in suspects, and returns those that are new. fresh says that they come from a fresh start.
func (d *doubts) raise(s tab, suspects []finding.Finding, fresh bool) (raised []finding.Finding) {
	known := len(d.Open)
	for _, f := range suspects {
		switch i := slices.IndexFunc(d.Open, same(f)); {
		case s.Ledger.Knows(f):
			// Another control with the same fault adds to its count. Going the same way again does not.
			if !fresh && f.Element != nil {
				s.Ledger.Enter(f)
			}
		case i < 0:
			d.Open, raised = append(d.Open, f), append(raised, f)
		case fresh && i < known:
			if f.Recheck != nil {
				f.Recheck.Missed = d.Missed[f.ID]
			}
			s.Ledger.Enter(f)
			d.Open, known = slices.Delete(d.Open, i, i+1), known-1
		case !fresh:
			raised = append(raised, f)
		}
	}
	return raised
}

func same(f finding.Finding) func(finding.Finding) bool {
	return func(other finding.Finding) bool { return other.ID == f.ID }
}

func (d *doubts) drop(which func(finding.Finding) bool) { d.Open = slices.DeleteFunc(d.Open, which) }

func (d *doubts) unconfirmed() (lines []string) {
	for _, f := range d.Open[:min(len(d.Open), maxListed)] {
		again := map[bool]string{true: "not again from a fresh start", false: "could not be tried again"}[d.Missed[f.ID] > 0]
		lines = append(lines, "seen once, and "+again+": "+textfmt.Clip(f.What(), 200))
	}
	return lines
}

// settle makes findings of the doubts that need no second sighting.
func (d *doubts) settle(s tab) {
	d.drop(func(f finding.Finding) bool {
		certain := rules.Of(f.Rule).Certain
		proven := certain != nil && certain(f) && f.Recheck != nil
		if proven {
			f.Recheck.Once = true
			s.Ledger.Enter(f)
		}
		return proven
	})
}

// raise takes in suspects, and returns those that are new. fresh says that they come from a fresh start.
func (e *explorer) raise(suspects []finding.Finding, fresh bool) []finding.Finding {
	if len(suspects) == 0 || e.stopped == signedOut {
		return nil
	}
	d := &e.board().Doubts
	suspects = slices.DeleteFunc(slices.Clone(suspects), func(f finding.Finding) bool {
		crowded := rules.Of(f.Rule).OfTime && e.crew.hired > 1 && !e.s.clock.still
		if crowded && !d.Timed[f.ID] {
			d.Timed[f.ID] = true
			e.slow = append(e.slow, timed{d.raise(e.s, []finding.Finding{f}, false), e.history})
		}
		return crowded
	})
	return d.raise(e.s, suspects, fresh)
}

// timed is some doubts that rest on how long something took, and the way to them.
type timed struct {
	doubted []finding.Finding
	way     path
}

// confirmAlone tries for such faults again while the other tabs wait, since their work may be what made the page slow.
func (e *explorer) confirmAlone() {
	if len(e.slow) == 0 {
		return
	}
	usual, slow := e.s.clock, e.slow
	defer func() { e.s.clock = usual }()
	e.s.clock, e.slow = usual.alone(), nil
	for _, t := range slow {
		e.confirm(t.doubted, t.way)
	}
}

// confirm tries for the faults again from a fresh start: by the short way, and then by all that had been done.
func (e *explorer) confirm(doubted []finding.Finding, ways ...path) {
	remain := func() bool {
		return slices.ContainsFunc(doubted, func(f finding.Finding) bool { return slices.ContainsFunc(e.board().Doubts.Open, same(f)) })
	}
	for i, way := range ways {
		if !remain() || e.stopped != nil || i > 0 && len(way) <= len(ways[0]) {
			return
		}
		result, reached := e.follow(way)
		others := e.raise(result.Suspects, true)
		if !reached {
			continue
		}
		for _, f := range doubted {
			if len(way) >= len(f.Repro) {
				e.board().Doubts.Missed[f.ID]++
			}
		}
		// A control that works from a fresh start only had nothing to do, or was under something that we had opened.
		if result.Effect {
			e.board().Doubts.drop(func(f finding.Finding) bool {
				cleared := rules.Of(f.Rule).OfState && slices.ContainsFunc(doubted, same(f))
				if cleared {
					e.s.excuse(f, "it works from a fresh start")
				}
				return cleared
			})
		}
		e.survey(way)
		// What one fault hid may show only now, and is owed its own second look.
		if len(others) > 0 && !e.confirming {
			e.confirming = true
			e.confirm(others, way)
			e.confirming = false
		}
	}
}
