// Package review holds a run against another version of its app: a base that is running, or what an earlier run kept of
// one. It sorts the findings into new, fixed and already there, and says which screens differ. It also takes a run again in
// a second browser, and says which findings only one of the two shows.
package review

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/review/screens"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Share is how much of a run's time its audit may take, so that the review has the rest.
func Share(spec run.Spec, left time.Duration) time.Duration {
	switch {
	case spec.Base != "", spec.Second != "":
		return left / 3
	case spec.Reviews():
		return left * 3 / 4
	}
	return left
}

// review is one run's.
type review struct {
	*session.Run
	record *journal.Record
	// head is the run's own app. base is nil if there is none, or it could not be had.
	head, base *version
	// frozen is the time at which each page begins.
	frozen time.Time
	result journal.Review
}

// version is one version of the app, and what is known of it.
type version struct {
	doc *finding.Document
	// app is nil for an earlier run, whose app is not there to ask.
	app *app
	// ways lead to its screens. shots has those that have been taken, and failures those that could not be, by their keys.
	ways     [][]string
	shots    map[string]*screens.Shot
	failures map[string]*failure
	loads    map[string]int
}

func newVersion(doc *finding.Document, a *app) *version {
	return &version{doc: doc, app: a, shots: map[string]*screens.Shot{}, failures: map[string]*failure{}, loads: map[string]int{}}
}

// Run reviews a run whose driver is done, within the time that is left, and puts the result on its record. What it cannot
// do is a note there, and the run stands without it.
func Run(r *session.Run, left time.Duration) error {
	ctx, cancel := context.WithTimeout(r.Context(), left-min(left/4, 6*time.Second))
	defer cancel()
	live := watcherOf(r)
	live.finish(r.Main())
	if r.Spec.Second != "" {
		inSecondBrowser(ctx, r)
	}
	record, err := journal.Read(r.Folder)
	if err != nil {
		return err
	}
	v := &review{Run: r, record: record, frozen: time.Now().Truncate(time.Minute)}
	if r.Spec.Base+r.Spec.Baseline != "" {
		v.result.Base = &finding.Base{}
	}
	defer func() {
		if fault := recover(); fault != nil {
			r.Gap("the base", fault)
		}
		r.Journal.Add(journal.Entry{Review: &v.result})
	}()
	v.head = newVersion(record.Document(r.Spec), v.appAt(ctx, "head", r.Start))
	defer v.head.app.close()
	if v.head.take(record, live); r.Spec.Base != "" {
		base := v.appAt(ctx, "base", address(r.Spec.Base, r.Start, func(asked string) int {
			status, _ := r.StatusAt(ctx, asked)
			return status
		}))
		defer base.close()
		v.base = v.runOn(ctx, base)
	} else if r.Spec.Baseline != "" {
		v.base = v.readBaseline()
	}
	if v.base != nil {
		v.sortFindings(ctx)
	}
	if v.base != nil && live.dropped > 0 {
		v.note("%s went uncompared, as a later step showed a text there to be a secret", textfmt.Count(live.dropped, "screen"))
	}
	if r.MayOpenAside() {
		v.compareScreens(ctx, live)
	} else if v.base != nil {
		v.note("No screens were compared, as that takes a browser that uidebug starts, with no profile")
	}
	return nil
}

// note says what could not be done.
func (v *review) note(format string, args ...any) {
	note := textfmt.Clip(textfmt.Line(v.Secrets.Text(fmt.Sprintf(format, args...))), 500) + "."
	if v.Log("review: %s", note); v.result.Base != nil && !slices.Contains(v.result.Base.Notes, note) {
		v.result.Base.Notes = append(v.result.Base.Notes, note)
	}
}

// take adds the screens of a run's record: an audit's, pages and dialogs first, or else those along its steps.
func (v *version) take(record *journal.Record, live *watcher) {
	for _, places := range []bool{true, false} {
		for _, way := range record.Ways {
			if way.Place == places {
				v.add(v.app.toHead(way.Steps))
			}
		}
	}
	for _, way := range live.ways {
		v.add(way)
	}
	for _, s := range live.shots {
		v.add(s.Way)
		v.shots[screens.Key(s.Way)] = s
	}
}

func (v *version) add(way []string) {
	if !slices.ContainsFunc(v.ways, func(known []string) bool { return slices.Equal(known, way) }) {
		v.ways = append(v.ways, way)
	}
}
