package review

import (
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
	// nodes has, by their refs, what it takes to find the sources of those shots' elements. It is nil if nobody will ask.
	nodes map[int]adapters.Node

	// owed is set while the screen in hand has yet to be noted.
	owed, typing, wrote bool
	heard               logbook.Mark
}

// Prepare has a run that has yet to open note its screens, if it is to be reviewed. Its driver has made its Plan.
func Prepare(r *session.Run) {
	if !r.Spec.Reviews() || r.Spec.Mode == run.Audit || r.Spec.Loss != nil {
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
	// What the first page sends as it loads, it sends for any visitor.
	if len(w.flow) > 0 {
		sent := slices.ContainsFunc(messages, func(x adapters.SocketMessage) bool { return x.Kind == "sent" })
		w.wrote = w.wrote || sent || slices.ContainsFunc(requests, m.IsWrite) || audit.Unrepeatable(m.Step, m.Node)
	}
	// A check is no part of a way, so that an edit to it does not make another screen.
	if m.Step.Verb != "expect" {
		w.flow = append(w.flow, line)
	}
	if m.Acts() {
		w.owed, w.typing = ok, types(m)
	}
}

// finish notes the last screen.
func (w *watcher) finish(t *session.Tab) {
	_ = t.Exclusively(func(ctx context.Context) error {
		w.note(ctx, t)
		return nil
	})
}

func (w *watcher) note(ctx context.Context, t *session.Tab) {
	owed := w.owed
	switch w.owed = false; {
	case !owed || !t.MayOpenAside() || len(w.ways)+len(w.shots) >= screens.MostShots:
	case !w.wrote:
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
