package audit

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

const (
	usualPages   = 25
	usualActions = 300
	// batchTicks is the length of a batch: some twenty seconds.
	batchTicks = 200

	stoppedEarly = "it stopped early: "
	ranOutOfTime = "it ran out of time (timeout)"
)

// crew is an audit on one worker: its tabs, and the board that they work.
type crew struct {
	run    *session.Run
	watch  *watch
	board  *board
	relay  *relay
	budget time.Duration
	// No job begins after the deadline, and no way is gone on with after the last call.
	deadline, lastCall time.Time
	// cap is the run's time limit, and slowest the longest that a step has taken.
	cap     time.Time
	slowest atomic.Int64
	working sync.WaitGroup
	// login signs a further tab in, and firstScreen is what it should then show.
	login       []byte
	firstScreen string
	// further gives each of those tabs, and starts it if that has not been done.
	further [session.MostTabs]func() (*explorer, error)

	// The rest goes with the turn at the board.
	explorers []*explorer
	// hired counts the tabs that have been started, and full is set once no more may be.
	hired int
	full  bool
	// more is set if a batch has ended before the work did, and ending once the audit is over.
	more   bool
	ending *run.Ending
}

// Batch explores the run's app for a while, and returns the ending once there is no more to do within the time that is
// left. Running out of budget is a natural end.
func Batch(r *session.Run, left time.Duration) *run.Ending {
	c := r.Plan.Driver.(*crew)
	if c.board == nil {
		c.begin(left)
	}
	c.more = false
	team := slices.Clone(c.explorers)
	for _, e := range team {
		e.s.clock.set(0)
	}
	for _, e := range team {
		c.working.Go(func() { c.work(e) })
	}
	if c.working.Wait(); c.ending != nil || !c.more {
		return c.end()
	}
	c.save()
	return nil
}

// save stores the board for the next worker, if the run could move to one. The jobs in hand are on it as not begun.
func (c *crew) save() {
	r := c.run
	if r.Tether == nil || r.Context().Err() != nil {
		return
	}
	c.board.Input = c.watch.seen()
	if data, err := c.board.encode(); err == nil {
		r.Tether.Save(r.Steps(), data)
	} else {
		r.Log("the agenda could not be saved: %v", err)
	}
}

func (c *crew) explorer(t *session.Tab) *explorer {
	e := &explorer{s: newTab(t), crew: c}
	e.s.clock = clock{relay: c.relay, index: t.Index}
	return e
}

// begin takes the board as an earlier worker left it, if there was one, and looks at the first screen.
func (c *crew) begin(left time.Duration) {
	r := c.run
	c.budget = left - min(left/4, 10*time.Second+left/30, 25*time.Second)
	c.board, c.relay, c.deadline = newBoard(), newRelay(), time.Now().Add(c.budget)
	c.lastCall, c.cap = c.deadline.Add((left-c.budget)/3), time.Now().Add(left)
	if r.Tether != nil && r.Tether.Checkpoint() != nil {
		if saved, err := decodeBoard(r.Tether.Checkpoint()); err == nil {
			c.board = saved
			c.watch.restore(saved.Input)
		} else {
			r.Log("the audit begins again, since its agenda could not be read: %v", err)
		}
	}
	e := c.explorer(r.Main())
	c.explorers, c.hired, c.full = []*explorer{e}, 1, !r.MayOpenTabs()
	if !c.full {
		e.guarded("the first screen", func() { c.prepareTabs(e.s) })
	}
	e.s.clock.set(0)
	e.history = path{opening(e.s.Start)}
	e.guarded("the first screen", func() { e.survey(e.history) })
	// A page that was open before we came has sockets and workers that we do not see.
	e.wary, c.ending = e.s.Attached() && e.s.holds(), e.stopped
}

// end makes the second looks at the app's pages, and draws the map.
func (c *crew) end() *run.Ending {
	e := c.explorers[0]
	for _, other := range c.explorers[1:] {
		c.working.Go(other.s.Dismiss)
	}
	c.working.Wait()
	e.s.clock.set(0)
	e.s.clock = e.s.clock.alone()
	if e.stopped == nil && c.ending != nil && c.ending.Reason != "" {
		e.stopped = c.ending
	}
	e.guarded("the pages with their reads failed", e.injectFaults)
	e.guarded("the pages with nobody signed in", e.revisitSignedOut)
	c.focus().close(&c.board.Agenda)
	c.board.cover(e.s, c.board.Atlas.draw(e.s, &c.board.Agenda)...)
	return new(*cmp.Or(e.stopped, &run.Ending{}))
}

// work has a tab take jobs until the batch is over.
func (c *crew) work(e *explorer) {
	defer e.s.clock.set(out)
	defer func() {
		if fault := recover(); fault != nil {
			e.s.Gap("the rest of the app", fault)
			e.board()
			c.ending = cmp.Or(c.ending, &run.Ending{})
		}
	}()
	for {
		now := e.s.clock.await()
		if e.stopped == signedOut {
			c.explorers, c.full = slices.DeleteFunc(c.explorers, func(other *explorer) bool { return other == e }), true
			c.more = true
			c.working.Go(e.s.Dismiss)
			return
		}
		if e.stopped == outOfTime {
			c.board.note(stoppedEarly + ranOutOfTime)
		}
		if c.ending = cmp.Or(c.ending, e.stopped); c.ending != nil {
			return
		}
		if now >= batchTicks {
			c.more = true
			return
		}
		job := c.assign(e)
		if e.busy = job != nil; !slices.ContainsFunc(c.explorers, func(other *explorer) bool { return other.busy }) {
			return
		}
		if job == nil {
			e.s.clock.spend(stepTicks)
			continue
		}
		c.hire(now)
		sent := c.watch.sent.Load()
		job()
		e.guarded("a page that was slow", e.confirmAlone)
		b := e.board()
		b.Doubts.settle(e.s)
		if b.cover(e.s); e.s.Index == 0 && c.watch.sent.Load() != sent && e.stopped == nil {
			c.save()
		}
	}
}

// assign gives a tab its next job, or nil. With writes, the further tabs make only the experiments that need none.
func (c *crew) assign(e *explorer) func() {
	b, readsOnly := c.board, mayWrite(c.run) && e.s.Index > 0
	focus := c.focus()
	focus.widen(&b.Agenda)
	b.Agenda.prune(cmp.Or(c.run.Settings.Audit.MaxPages, focus.pages()))
	var occupied []string
	for _, other := range c.explorers {
		if other != e {
			occupied = append(occupied, other.at)
		}
	}
	var next *task
	var atHand bool
	if !readsOnly {
		next, atHand = b.Agenda.next(e.screen, e.wary || len(e.history) > maxHistory, occupied, focus)
	}
	// While there are controls to try, one experiment is made at a time.
	busy := slices.ContainsFunc(b.Experiments.Queue, func(x *experiment) bool { return x.taken })
	i := slices.IndexFunc(b.Experiments.Queue, func(x *experiment) bool {
		return x.isFor(readsOnly) && (next == nil || !b.Experiments.isLongShot(x) && (!busy || mayWrite(c.run)))
	})
	if e.at = ""; next == nil && i < 0 && len(b.Loads.Queue) == 0 {
		return nil
	}
	if why := c.spent(); why != "" {
		b.note(stoppedEarly + why)
		c.ending = &run.Ending{}
		return nil
	}
	// An experiment begins with a fresh start, so it comes before all else that leaves the page.
	if i >= 0 && !atHand {
		x := b.Experiments.Queue[i]
		x.taken = true
		return func() {
			again := false
			e.guarded("an experiment", func() { again = !e.experiment(x) })
			e.afterOutage()
			queue := &e.board().Experiments.Queue
			x.taken, x.Writes = false, true
			*queue = slices.DeleteFunc(*queue, func(other *experiment) bool { return other == x && !again })
		}
	}
	if next == nil {
		return b.Loads.load(e)
	}
	if next.taken, e.at = true, pageOf(b.Agenda.spotOf(next).Page); b.Agenda.rank(next) == leaves {
		e.at = pageOf(next.Control.Address)
		// It counts against the budget from now, so that several tabs do not overrun that.
		b.Agenda.Pages[e.at] = true
	}
	b.Actions++
	b.Agenda.Kinds[next.Control.Kind]++
	return func() { e.attend(next) }
}

// keptBack is the time that is left for the second looks, which a large app would otherwise never get.
func (c *crew) keptBack() time.Duration {
	var perPage time.Duration
	if injectsFaults(c.run) {
		perPage += 12 * time.Second
	}
	if slices.ContainsFunc(c.board.Visits, func(v visit) bool { return v.Own }) {
		perPage += time.Second
	}
	return min(c.budget/3, perPage*time.Duration(len(c.board.Visits)))
}

func (c *crew) spent() string {
	if most := cmp.Or(c.run.Settings.Audit.MaxActions, usualActions); c.board.Actions >= most {
		return fmt.Sprintf("it used its %d actions (audit.maxActions)", most)
	}
	if time.Until(c.deadline) < c.keptBack() || c.mayOverrun() {
		return ranOutOfTime
	}
	return ""
}

// mayOverrun reports whether one more slow step could cost the run its verdict. One that hung is no measure.
func (c *crew) mayOverrun() bool {
	return time.Until(c.cap) < min(2*time.Duration(c.slowest.Load()), c.budget/2)+2*time.Second
}
