package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/session"
)

// lab is one experiment in one tab. It is the audit's rules.Lab.
type lab struct {
	s tab
	// key tells its findings from others of their rules. oracle is "" if their repros alone verify them.
	key, oracle, option string
	met                 *rules.Trial
	// arrive reaches the place from a fresh start, and returns its screen and the control.
	arrive func() (Screen, adapters.Control, bool)

	screen  Screen
	control adapters.Control
	// subject is the control with all that is known of it, and way counts the steps that lead to it.
	subject *adapters.Node
	way     int
	// stack leads to the source of a finding that has no control.
	stack []adapters.Location
	// history is what has been done since then, and untouched is set while that is nothing.
	history   path
	untouched bool
	// agreeing is set while it answers a confirmation.
	agreeing bool
	// routine is set while its steps need no pictures.
	routine bool
	// failed is why the experiment cannot go on.
	failed error

	kept map[string]bool
	// broken holds the oracle's own sightings, and others those of other rules.
	broken, others []finding.Finding
}

var errNotReached = errors.New("its control could not be reached")

// run makes an oracle's experiment.
func (l *lab) run(o *rules.Oracle) {
	l.oracle, l.kept, l.failed, l.broken, l.others, l.untouched = o.Name, map[string]bool{}, nil, nil, nil, false
	if c := l.Afresh(); l.failed == nil {
		o.Test(l, c)
	}
	l.s.Log("experiment %s: kept %v, %d broken, failure: %v", o.Name, slices.Sorted(maps.Keys(l.kept)), len(l.broken), l.failed)
}

func (l *lab) Afresh() adapters.Control {
	if l.failed != nil || l.untouched {
		return l.control
	}
	var reached bool
	if l.screen, l.control, reached = l.arrive(); !reached {
		l.failed = errNotReached
		return l.control
	}
	l.subject, l.way, l.history, l.untouched = l.s.identify(l.control.Node), l.s.FlowLength(), nil, true
	return l.control
}

func (l *lab) Scene() *rules.Scene { return new(l.screen) }

func (l *lab) Met() *rules.Trial { return l.met }

func (l *lab) Find(c adapters.Control) (adapters.Control, bool) {
	for _, same := range []func(adapters.Control) bool{
		func(now adapters.Control) bool { return now.Ref == c.Ref && now.Name == c.Name },
		func(now adapters.Control) bool { return now.Name == c.Name && now.Selector == c.Selector },
		func(now adapters.Control) bool { return now.Name == c.Name && c.Name != "" },
	} {
		if i := slices.IndexFunc(l.screen.Controls, func(now adapters.Control) bool { return now.Role == c.Role && same(now) }); i >= 0 {
			return l.screen.Controls[i], true
		}
	}
	return adapters.Control{}, false
}

// freeText reports whether a field takes any word, and is likely to be shown.
func freeText(c adapters.Control) bool {
	return c.Role == "textbox" && (c.Type == "" || c.Type == "text") && !c.ReadOnly && !c.Disabled && (c.Limits.Pattern == "" || c.Limits.Fits == adapters.AnyWord) &&
		(c.Limits.MaxLength == 0 || c.Limits.MaxLength >= markLength) && c.Limits.MinLength <= markLength && !strings.ContainsAny(plausible(c, false), "0123456789@/")
}

const markLength = 11

func newMark() string {
	mark := []byte("Audit")
	for len(mark) < markLength {
		mark = append(mark, byte('a'+rand.IntN(26)))
	}
	return string(mark)
}

func (l *lab) Use(c adapters.Control, with rules.Input) *rules.Trial {
	given, mark, marked := map[int]string{}, "", 0
	maps.Copy(given, with.Values)
	for _, field := range l.screen.Controls {
		if _, set := given[field.Ref]; with.Marked && !set && mark == "" && freeText(field) && (field.Ref == c.Ref || slices.Contains(c.Fields, field.Ref)) {
			mark, marked = newMark(), field.Ref
			given[field.Ref] = mark
		}
	}
	probes := probesOf(c, l.screen, l.option, given)
	last := &probes[len(probes)-1]
	if last.Agrees = with.Agree; with.Twice && last.Verb == "click" {
		last.Verb = "dblclick"
	}
	t := l.take(c, probes...)
	if yes, asks := confirming(t); asks && with.Agree {
		l.agreeing = true
		answer := l.take(yes, on(yes, l.screen, "click", ""))
		l.agreeing = false
		t.After, t.Faulty = answer.After, t.Faulty || answer.Faulty
		t.Requests, t.Writes, t.Said = append(t.Requests, answer.Requests...), append(t.Writes, answer.Writes...), append(t.Said, answer.Said...)
	}
	t.Mark, t.Marked = mark, marked
	return t
}

// confirming returns the button that goes ahead, if a trial has brought up a dialog with one, a way out, and no field.
func confirming(t *rules.Trial) (yes adapters.Control, asks bool) {
	all := t.After.Controls
	going := slices.DeleteFunc(slices.Clone(all), func(c adapters.Control) bool { return c.Role != "button" || c.Name == "" || dismisses(c) })
	if t.Before.Modal != 0 || t.After.Modal == 0 || len(going) != 1 || len(all) < 2 || slices.ContainsFunc(all, func(c adapters.Control) bool { return c.Editable }) {
		return yes, false
	}
	return going[0], true
}

func (l *lab) On(c adapters.Control, verb, value string) *rules.Trial {
	return l.take(c, on(c, l.screen, verb, value))
}

func (l *lab) Do(step steps.Step) *rules.Trial {
	if step.Verb == "mock" && l.oracle != "" {
		l.s.guard.stage(true)
	}
	if step.Verb == "press" {
		return l.take(l.control, Probe{Step: step, MadeUp: true})
	}
	return l.take(adapters.Control{}, Probe{Step: step})
}

// take takes some probes that work one control, or none.
func (l *lab) take(c adapters.Control, probes ...Probe) *rules.Trial {
	before := l.screen
	var results []Probed
	for _, p := range probes {
		if c.Confirms = c.Confirms && !l.agreeing; l.failed == nil && p.Target != nil && c.Ref == 0 {
			l.failed = errNotReached
		} else if why := whyNot(l.s, c, false); l.failed == nil && c.Ref != 0 && why != "" {
			l.failed = errors.New(why)
		}
		if l.failed != nil {
			break
		}
		p.Credentials = p.Credentials || c.Ref != 0 && nearCredentials(l.s, c, before)
		p.routine = l.routine
		result := l.s.try(p)
		p.Ref, p.routine = 0, false
		results, l.history, l.others, l.untouched = append(results, result), append(l.history, p), append(l.others, result.Suspects...), false
		l.failed = result.Err
	}
	if l.failed == nil && probes[0].Verb != "mock" {
		l.screen, l.failed = l.s.peek()
	}
	t := l.s.trial(c, before, l.screen, probes, results)
	t.Faulty = t.Faulty || slices.ContainsFunc(l.s.Ledger.Excused(), func(f finding.Finding) bool {
		return f.Clues.Excuse == afterStaged || f.Clues.Excuse == finding.AfterHeldWrite
	})
	return t
}

func (l *lab) Locator(ref int) *steps.Locator {
	if n := l.s.identify(adapters.Node{Ref: ref}); n.Selector != "" {
		return &steps.Locator{CSS: n.Selector}
	}
	l.failed = cmp.Or(l.failed, errors.New("what it found is no longer on the page"))
	return &steps.Locator{Ref: ref}
}

func (l *lab) Kept(r *rules.Rule) {
	if l.failed == nil {
		l.kept[r.Name] = true
	}
}

// Broken takes the breach's check as a step. Only if that fails is there a sighting, whose repro ends in it.
func (l *lab) Broken(r *rules.Rule, b rules.Breach) {
	if l.failed == nil && b.Expect.Target != nil && b.Expect.Target.Ref != 0 {
		b.Expect.Target = l.Locator(b.Expect.Target.Ref)
	}
	if l.failed != nil {
		return
	}
	_ = l.s.Exclusively(func(ctx context.Context) error {
		l.broken = append(l.broken, l.s.Ledger.Trial(func() {
			m := Probe{Step: steps.Step{Verb: "expect", Cond: &b.Expect}}.Move(l.s.Tab, author)
			if err := m.Take(ctx); err == nil || session.IsSlip(err) {
				l.s.Log("%s is not reported, as its check did not fail: %s", r.Name, b.What)
				return
			}
			f := r.Broke(l.key, l.subject, b)
			now := l.s.Ledger.Now()
			if f.Clues.Stack = l.stack; l.subject == nil && l.stack == nil {
				f.Clues.Nowhere = "it is the server that should refuse"
			}
			f.URL, f.Step, f.Repro, f.Evidence = now.URL, now.Step, append(slices.Clip(now.Repro), m.Caption()), m.Caption()+": "+m.Note
			l.s.Ledger.Add(f)
			l.s.Explain(ctx)
		})...)
		return nil
	})
	for _, f := range l.broken {
		if f.Recheck != nil && f.Rule == r.Name {
			f.Recheck.Oracle, f.Recheck.Way, f.Recheck.Option, f.Recheck.Wrote = l.oracle, l.way, l.option, false
		}
	}
}
