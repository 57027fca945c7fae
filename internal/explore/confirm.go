package explore

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/plain"
	"github.com/uidebug/uidebug/internal/session"
)

// doubts is the faults that have been seen once. One becomes a finding when it is seen again after a fresh start.
type doubts struct {
	open []finding.Finding
	// excused are those that followed from a held write.
	excused []finding.Finding
}

// raise takes in suspects, and returns those that are new. fresh says that they come from a fresh start.
func (d *doubts) raise(s *session.Session, suspects []finding.Finding, fresh bool) (raised []finding.Finding) {
	known := len(d.open)
	for _, f := range suspects {
		switch i := slices.IndexFunc(d.open, same(f)); {
		case s.Knows(f):
			// Another control with the same fault adds to its count. Going the same way again does not.
			if !fresh && f.Element != nil {
				s.Confirm(f)
			}
		case i < 0:
			d.open, raised = append(d.open, f), append(raised, f)
		case fresh && i < known:
			s.Confirm(f)
			d.open, known = slices.Delete(d.open, i, i+1), known-1
		case !fresh:
			raised = append(raised, f)
		}
	}
	return raised
}

func same(f finding.Finding) func(finding.Finding) bool {
	return func(other finding.Finding) bool { return other.ID == f.ID }
}

func (d *doubts) drop(which func(finding.Finding) bool) { d.open = slices.DeleteFunc(d.open, which) }

func (d *doubts) unconfirmed() (lines []string) {
	for _, f := range d.open[:min(len(d.open), maxListed)] {
		lines = append(lines, "seen once, and not again from a fresh start: "+plain.Clip(f.What(), 200))
	}
	return lines
}

func (d *doubts) excusedLines(s *session.Session) (lines []string) {
	excused := slices.DeleteFunc(slices.Clone(d.excused), s.Knows)
	for _, f := range excused[:min(len(excused), maxListed)] {
		lines = append(lines, "followed from a write that was held back: "+plain.Clip(f.What(), 200))
	}
	if more := len(excused) - maxListed; more > 0 {
		lines = append(lines, "followed from a write that was held back: "+plain.Count(more, "other fault"))
	}
	return lines
}

// confirm tries for the faults again from a fresh start: by the short way, and then by all that had been done.
func (e *explorer) confirm(doubted []finding.Finding, ways ...path) {
	remain := func() bool {
		return slices.ContainsFunc(doubted, func(f finding.Finding) bool { return slices.ContainsFunc(e.doubts.open, same(f)) })
	}
	for i, way := range ways {
		if !remain() || e.stopped != nil || i > 0 && len(way) <= len(ways[0]) {
			return
		}
		result, reached := e.follow(way)
		others := e.doubts.raise(e.s, result.Suspects, true)
		if !reached {
			continue
		}
		// A control that works from a fresh start only had nothing to do, or was under something that we had opened.
		if result.Effect {
			e.doubts.drop(func(f finding.Finding) bool {
				return (isDead(f) || f.Rule == finding.BlockedControl) && slices.ContainsFunc(doubted, same(f))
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

func isDead(f finding.Finding) bool { return f.Rule == finding.DeadControl }

// wasChosen reports whether a control did nothing only because it was the chosen one of a group, which many apps show by
// style alone. It chooses a neighbour, and sees whether the control then looks different and works.
func (e *explorer) wasChosen(c adapters.Control) bool {
	group := func(c adapters.Control) string { return c.Role + c.Kind[:strings.LastIndex(c.Kind, ">")+1] }
	controls := e.screen.Controls
	at := slices.IndexFunc(controls, func(other adapters.Control) bool { return other.Ref == c.Ref })
	for _, i := range []int{at + 1, at - 1} {
		if at < 0 || i < 0 || i >= len(controls) {
			continue
		}
		peer := controls[i]
		if group(peer) != group(c) || peer.Look == c.Look || peer.Submits || navigates(peer) || risky(peer) || whyNot(e.s, peer, e.wary) != "" {
			continue
		}
		own := task{key: keyOf(c, e.screen.URL), control: c}
		press := func(c adapters.Control) session.Probed {
			p := on(c, e.screen, "click", "")
			p.Credentials = nearCredentials(e.s, c, e.screen)
			return e.take(p)
		}
		press(peer)
		var err error
		if e.screen, err = e.s.Survey(); e.failed(err) {
			return false
		}
		now, ok := own.on(e.screen)
		return ok && now.Look != c.Look && press(now).Effect
	}
	return false
}
