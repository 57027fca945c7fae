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
	Oracle string
	// Task is the index of the task that met its control, in the trial Met.
	Task int
	Met  *rules.Trial
	Key  string
	// Writes is set if it needs writes to be sent, or the app's data to stand still.
	Writes bool
	// taken is set while a tab is at it.
	taken bool
}

// isFor reports whether a tab could take it, which may be one that only reads.
func (x *experiment) isFor(readsOnly bool) bool { return !x.taken && (!readsOnly || !x.Writes) }

// experiments is those that have been called for, and what has become of them.
type experiments struct {
	Queue []*experiment
	Known map[string]bool
	// Called counts them by oracle, and Vain those that decided nothing.
	Called, Vain map[string]int
	// Left holds the controls that went unjudged, by the reason.
	Left map[string][]string
}

// consult shows a trial to each oracle. Look-alikes share their code, so one of them stands for all.
func (x *experiments) consult(a *agenda, t *task, trial *rules.Trial) {
	c := t.Control
	key := c.Role + " " + c.Kind + " " + urls.Stable(c.Name+" "+t.Option)
	// Each column sorts by code or data of its own.
	if inRecord.MatchString(c.Kind) && !c.Heads {
		key = c.Role + " " + c.Kind + " " + t.Option
	}
	if !c.Shared {
		key += " " + urls.Stable(urls.RoutePath(a.spotOf(t).Page))
	}
	for _, o := range rules.Oracles() {
		if x.Known[o.Name+key] || !o.Match(trial) {
			continue
		}
		if x.Known[o.Name+key], x.Called[o.Name] = true, x.Called[o.Name]+1; x.Called[o.Name] > mostExperiments {
			x.leave(o, t, "past the budget for telling")
		} else {
			x.Queue = append(x.Queue, &experiment{
				Oracle: o.Name, Task: slices.Index(a.Tasks, t), Met: trial, Key: key, Writes: a.spotOf(t).Wrote || o.Writes || len(trial.Writes) > 0 && !o.Mocks,
			})
		}
	}
}

func (x *experiments) leave(o *rules.Oracle, t *task, why string) {
	why += " whether " + o.Subject
	x.Left[why] = append(x.Left[why], tree.Label(t.Control.Node))
}

// isLongShot reports whether an experiment was called for only as its trial proved nothing, and another such has not either.
func (x *experiments) isLongShot(one *experiment) bool {
	return one.Met.Drifted && x.Vain[one.Oracle] > 0
}

// lines says what went unjudged.
func (x *experiments) lines() (lines []string) {
	if len(x.Queue) > 0 {
		lines = append(lines, textfmt.Count(len(x.Queue), "experiment")+" on how controls behave had not been made")
	}
	for _, why := range slices.Sorted(maps.Keys(x.Left)) {
		lines = append(lines, leftLine(why, x.Left[why]))
	}
	return lines
}

// experiment makes one, or reports that it is left to the main tab. A breach is a finding once a second run of it has shown the same.
func (e *explorer) experiment(x *experiment) (made bool) {
	agenda, oracle := &e.board().Agenda, rules.OracleOf(x.Oracle)
	t := agenda.Tasks[x.Task]
	at := agenda.spotOf(t)
	var way path
	// While the main tab changes the data, only a promise that is kept counts. All else is for that tab to find.
	beside, sent, held := mayWrite(e.s.Run) && e.s.Index > 0, e.crew.watch.sent.Load(), e.s.guard.withheld.Load()
	l := &lab{s: e.s, key: x.Key, option: t.Option, met: x.Met, arrive: func() (Screen, adapters.Control, bool) {
		e.screen = Screen{}
		c, _, ok := e.reach(t, at)
		way = e.history
		return e.screen, c, ok
	}}
	defer func() { e.screen, e.wary = Screen{}, true }()
	for _, l.routine = range []bool{true, false} {
		l.run(oracle)
		e.failed(l.failed)
		disturbed := e.s.guard.withheld.Load() != held || e.crew.watch.sent.Load() != sent && (len(l.kept) == 0 || len(l.broken)+len(l.others) > 0)
		if e.stopped == signedOut || e.stopped == outOfTime || beside && disturbed {
			return false
		}
		if len(e.raise(l.broken, true)) == 0 {
			break
		}
	}
	if len(l.kept)+len(l.broken) == 0 {
		if e.board().Experiments.Vain[x.Oracle]++; !x.Met.Drifted {
			e.board().Experiments.leave(oracle, t, "it could not be told")
		}
	}
	e.confirm(e.raise(l.others, false), slices.Concat(way, l.history))
	return true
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
