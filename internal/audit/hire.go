package audit

import (
	"errors"
	"fmt"
	"sync"

	"github.com/uidebug/uidebug/internal/session"
)

// This file is when an audit takes on more tabs.

// worthATab is how much work must be waiting, in tasks, for one more browser to be started. A link or a load counts for two,
// and an experiment for four.
const worthATab = 12

// prepareTabs notes what further tabs need, while the main one is untouched. If its screen has work for them, they start
// while that is checked.
func (c *crew) prepareTabs(main tab) {
	c.full = true
	screen, err := main.peek()
	if err == nil {
		c.login, err = main.Login()
	}
	c.firstScreen, c.full = screenID(screen), err != nil
	for i := 1; i < session.MostTabs && !c.full; i++ {
		c.further[i] = sync.OnceValues(func() (*explorer, error) { return c.start(i) })
		if !mayWrite(c.run) && c.run.Covered == nil && len(screen.Controls) > 2*i*worthATab {
			go c.further[i]() //nolint:errcheck // Its hiring hears of a failure.
		}
	}
}

// waiting weighs the work that a further tab could take.
func (c *crew) waiting() (weight int) {
	focus := c.focus()
	if focus.follows(&c.board.Agenda) {
		return 0
	}
	weight = 2 * len(c.board.Loads.Queue)
	for _, x := range c.board.Experiments.Queue {
		if x.isFor(mayWrite(c.run)) {
			weight += 4
		}
	}
	if mayWrite(c.run) {
		// With one experiment to make, the main tab is done before another has started.
		return weight * 3 / 2
	}
	for _, t := range c.board.Agenda.Tasks {
		if t.open() && focus.tier(&c.board.Agenda, t) != outOfScope {
			weight += 1 + c.board.Agenda.rank(t)/leaves
		}
	}
	return weight
}

// hire starts one more tab if there is work enough for it.
func (c *crew) hire(now int) {
	if c.full || c.hired == session.MostTabs || c.waiting() < c.hired*worthATab {
		return
	}
	own := clock{relay: c.relay, index: c.hired}
	c.hired++
	ticks := launchTicks
	if c.login != nil {
		ticks += openTicks
	}
	own.set(now + ticks)
	c.working.Go(func() {
		defer own.set(out)
		e, err := c.further[own.index]()
		if own.await(); err != nil {
			c.run.Log("the audit goes on without another tab: %v", err)
			c.full = true
			return
		}
		c.explorers = append(c.explorers, e)
		c.work(e)
	})
}

// start opens a further tab. A login that is kept where it cannot be copied from shows as another first screen.
func (c *crew) start(index int) (e *explorer, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("panic: %v", fault)
		}
	}()
	t, err := c.run.OpenTab(index, c.login)
	if err != nil {
		return nil, err
	}
	if e = c.explorer(t); c.login == nil {
		return e, nil
	}
	screen, err := e.s.peek()
	if err == nil && screenID(screen) != c.firstScreen {
		err = errors.New("the persona's login did not carry over")
	}
	if err != nil {
		t.Dismiss()
	}
	return e, err
}
