package audit

import (
	"context"
	"maps"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// mostExperiments bounds those of one oracle.
const mostExperiments = 30

// experiment is one that an oracle has called for.
type experiment struct {
	oracle *rules.Oracle
	task   *task
	met    *rules.Trial
	key    string
}

// experiments is those that have been called for, and what has become of them.
type experiments struct {
	queue  []experiment
	known  map[string]bool
	called map[*rules.Oracle]int
	// left holds the controls that went unjudged, by the reason.
	left map[string][]string
}

func newExperiments() experiments {
	return experiments{known: map[string]bool{}, called: map[*rules.Oracle]int{}, left: map[string][]string{}}
}

// consult shows a trial to each oracle. Look-alikes share their code, so one of them stands for all.
func (x *experiments) consult(t *task, trial *rules.Trial) {
	c := t.control
	key := c.Role + " " + c.Kind + " " + urls.Stable(c.Name+" "+t.option)
	if inRecord.MatchString(c.Kind) {
		key = c.Role + " " + c.Kind + " " + t.option
	}
	if !c.Shared {
		key += " " + urls.Stable(urls.RoutePath(t.page))
	}
	for _, o := range rules.Oracles() {
		if x.known[o.Name+key] || !o.Match(trial) {
			continue
		}
		if x.known[o.Name+key], x.called[o] = true, x.called[o]+1; x.called[o] > mostExperiments {
			x.leave(o, t, "past the budget for telling")
		} else {
			x.queue = append(x.queue, experiment{o, t, trial, key})
		}
	}
}

func (x *experiments) leave(o *rules.Oracle, t *task, why string) {
	why += " whether " + o.Subject
	x.left[why] = append(x.left[why], tree.Label(t.control.Node))
}

// lines says what went unjudged.
func (x *experiments) lines() (lines []string) {
	if len(x.queue) > 0 {
		lines = append(lines, textfmt.Count(len(x.queue), "experiment")+" on how controls behave had not been made")
	}
	for _, why := range slices.Sorted(maps.Keys(x.left)) {
		lines = append(lines, leftLine(why, x.left[why]))
	}
	return lines
}

// experiment makes the next one. A breach is a finding once a second run of it has shown the same.
func (e *explorer) experiment() {
	x := e.experiments.queue[0]
	e.experiments.queue = e.experiments.queue[1:]
	var way path
	l := &lab{s: e.s, key: x.key, option: x.task.option, met: x.met, arrive: func() (Screen, adapters.Control, bool) {
		e.screen = Screen{}
		c, ok := e.reach(x.task)
		way = e.history
		return e.screen, c, ok
	}}
	for range 2 {
		l.run(x.oracle)
		e.failed(l.failed)
		if len(e.doubts.raise(e.s, l.broken, true)) == 0 {
			break
		}
	}
	if len(l.kept)+len(l.broken) == 0 && !x.met.Drifted {
		e.experiments.leave(x.oracle, x.task, "it could not be told")
	}
	e.screen, e.wary = Screen{}, true
	e.confirm(e.doubts.raise(e.s, l.others, false), slices.Concat(way, l.history))
}

// Retest makes the experiment that found f again, in a tab that a verification holds. way is the steps that lead to its control.
// It returns the result, and the sighting if the fault is still there. The faults of other rules are left in the ledger.
func Retest(t *session.Tab, f finding.Finding, way []Probe) (*finding.Result, *finding.Finding) {
	o := rules.OracleOf(f.Recheck.Oracle)
	if _, audited := t.Guard.(*Guard); o == nil || !audited || f.Recheck.Element == nil || len(way) == 0 {
		return finding.Unproven("this version cannot repeat the experiment that found it; run the audit again"), nil
	}
	s := newTab(t)
	var lost *finding.Result
	l := &lab{s: s, option: f.Recheck.Option, arrive: func() (screen Screen, c adapters.Control, ok bool) {
		err := s.Restart(way[0].Value.Text())
		for i := 0; i < len(way) && err == nil; i++ {
			if way[i].Verb != "dialog" {
				err = s.try(way[i]).Err
			}
		}
		if err == nil {
			screen, err = s.survey()
		}
		if err != nil {
			lost = finding.Unproven("the way to the %s could not be taken: %v", f.Subject(), err)
		} else if c, ok = s.controlFor(*f.Recheck.Element, screen); !ok {
			lost = finding.Gone(f)
		}
		return screen, c, ok
	}}
	l.run(o)
	for _, other := range l.others {
		t.Ledger.Enter(other)
	}
	same := slices.IndexFunc(l.broken, func(g finding.Finding) bool { return g.Rule == f.Rule })
	switch {
	case same >= 0:
		return finding.NotFixed("it still shows: %s", l.broken[same].What()), &l.broken[same]
	case lost != nil:
		return lost, nil
	case len(l.broken) > 0 && !l.kept[f.Rule]:
		return finding.NotFixed("another fault has taken its place: %s", l.broken[0].What()), nil
	case l.kept[f.Rule]:
		return finding.Fixed("the same experiment now shows that %s", o.Subject), nil
	case l.failed != nil:
		return finding.Unproven("the experiment could not be finished: %v", l.failed), nil
	}
	return finding.Unproven("the experiment no longer shows the fault, and does not show that %s", o.Subject), nil
}

// controlFor finds an element of an earlier run among a screen's controls.
func (t tab) controlFor(was adapters.Identity, screen Screen) (c adapters.Control, ok bool) {
	_ = t.Exclusively(func(ctx context.Context) error {
		target, err := t.Inspector()
		if err != nil {
			return err
		}
		found, err := target.Reacquire(ctx, was)
		if i := slices.IndexFunc(screen.Controls, func(c adapters.Control) bool { return found != nil && c.Ref == found.Node.Ref }); i >= 0 {
			c, ok = screen.Controls[i], true
		}
		return err
	})
	return c, ok
}
