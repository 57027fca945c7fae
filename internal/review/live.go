package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/review/screens"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// This file is the screens along a run's steps. Up to its first write they can be come back to. From there on they are
// taken as they pass, since a write is not sent again.

// mostIdentified bounds the elements of such a screen whose sources can be found later.
const mostIdentified = 60

// watcher follows the steps of a script or a driver.
type watcher struct {
	flow []string
	// ways lead to the screens before the first write, and shots are of those after it.
	ways  [][]string
	shots []*screens.Shot
	// dropped counts the shots that turned out to show a secret.
	dropped int
	// nodes has, by their refs, what it takes to find the sources of those shots' elements. It is nil if nobody will ask.
	nodes map[int]adapters.Node

	// owed is set while the screen in hand has yet to be noted.
	owed, typing bool
	// handled is set once a step has done more than open a page.
	handled bool
	// clean is how many lines of the flow came before its first write, once there has been one.
	clean int
	heard logbook.Mark
	// leader, on the base, is the watcher of the run's own app. Both take a screen in the same way, or they could not be compared.
	leader *watcher
}

// Prepare has a run that has yet to open note its screens, if it is to be reviewed. Its driver has made its Plan.
func Prepare(r *session.Run) {
	if !r.Spec.TakesScreens() || r.Spec.Mode == run.Audit || r.Spec.Loss != nil {
		return
	}
	w, ahead, watch := &watcher{}, r.Plan.Ahead, r.Plan.Watch
	if r.Spec.Base+r.Spec.Baseline != "" {
		w.nodes = map[int]adapters.Node{}
	}
	r.Plan.Review = w
	r.Plan.Ahead = func(ctx context.Context, m *session.Move) {
		if w.ahead(ctx, m); ahead != nil {
			ahead(ctx, m)
		}
	}
	r.Plan.Watch = func(ctx context.Context, m *session.Move, err error, entry *journal.Step) {
		if watch != nil {
			watch(ctx, m, err, entry)
		}
		w.taken(m, entry.Flow, err == nil)
	}
}

func watcherOf(r *session.Run) *watcher {
	if w, ok := r.Plan.Review.(*watcher); ok {
		return w
	}
	return &watcher{}
}

func types(m *session.Move) bool { return m.Step.Verb == "fill" || m.Step.Verb == "type" }

// ahead notes the screen that a step is about to change. A form is noted once it has been filled.
func (w *watcher) ahead(ctx context.Context, m *session.Move) {
	if m.Acts() && (!w.typing || !types(m)) {
		w.note(ctx, m.Tab)
	}
}

// taken follows a step, which is a line of the flow unless that is "".
func (w *watcher) taken(m *session.Move, line string, ok bool) {
	requests, messages := m.Book.Since(w.heard)
	if w.heard = m.Book.Now(); line == "" || m.Step.Verb == "save" {
		return
	}
	// What a page sends before anyone has touched it, it sends for any visitor.
	w.handled = w.handled || m.Acts() && m.Step.Verb != "open"
	sent := slices.ContainsFunc(messages, func(x adapters.SocketMessage) bool { return x.Kind == "sent" }) || slices.ContainsFunc(requests, m.IsWrite)
	if w.clean == 0 && (sent && w.handled || audit.Unrepeatable(m.Step, m.Node)) {
		// An expect is no line of the flow, so what arrives during one is put down to the line before.
		if w.clean = len(w.flow); m.Step.Verb == "expect" {
			w.clean = max(1, w.clean-1)
		}
	}
	// A check is no part of a way, so that an edit to it does not make another screen.
	if m.Step.Verb != "expect" {
		w.flow = append(w.flow, line)
	}
	if m.Acts() {
		w.owed, w.typing = ok, types(m)
	}
}

// finish checks the last screen, whose faults must be on record before any is called fixed, and notes it.
func (w *watcher) finish(t *session.Tab) {
	_ = t.Exclusively(func(ctx context.Context) error {
		t.LastChecks(ctx)
		w.note(ctx, t)
		return nil
	})
	// A later step may have shown a text of an earlier screen to be a secret.
	taken := len(w.shots)
	w.shots = slices.DeleteFunc(w.shots, func(s *screens.Shot) bool {
		return slices.ContainsFunc(s.Features, func(f adapters.Feature) bool { return t.Secrets.Learnt(f.Text) != f.Text })
	})
	w.dropped += taken - len(w.shots)
}

// wroteWithin reports whether one of the first lines of the flow has sent a write.
func (w *watcher) wroteWithin(lines int) bool { return w.clean > 0 && lines > w.clean }

func (w *watcher) note(ctx context.Context, t *session.Tab) {
	owed := w.owed
	switch w.owed = false; {
	case !owed || !t.MayOpenAside() || len(w.ways)+len(w.shots) >= screens.MostShots:
	case !cmp.Or(w.leader, w).wroteWithin(len(w.flow)):
		w.ways = append(w.ways, slices.Clone(w.flow))
	default:
		if s, err := shoot(ctx, t, slices.Clone(w.flow), true); err == nil {
			w.shots = append(w.shots, s)
			w.identify(ctx, t, s)
		}
	}
}

func (w *watcher) identify(ctx context.Context, t *session.Tab, s *screens.Shot) {
	left := mostIdentified
	for _, f := range s.Features {
		if _, known := w.nodes[f.Ref]; w.nodes != nil && !known && left > 0 && f.Box.Intersect(s.Area) != (adapters.Rect{}) {
			w.nodes[f.Ref], left = nodeOf(ctx, t, f.Ref), left-1
		}
	}
}

func nodeOf(ctx context.Context, t *session.Tab, ref int) adapters.Node {
	if found, err := t.Target.Snapshot(ctx, adapters.Query{Find: &adapters.Find{Ref: ref}}); err == nil && len(found.Nodes) == 1 {
		return found.Nodes[0]
	}
	return adapters.Node{}
}
