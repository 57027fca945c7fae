package audit

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/uidebug/uidebug/internal/session"
)

// A tab's clock counts ticks for what it does, and not the time that it took.
const (
	// tick is about what one stands for.
	tick = 100 * time.Millisecond

	readTicks   = 1
	stepTicks   = 2
	varyTicks   = 4
	openTicks   = 6
	launchTicks = 8
	// out is the clock of a tab that is not at work.
	out = math.MaxInt
)

// relay gives tabs that work at once their turns at the board: the turn is always that of the tab whose clock is the
// earliest. So the tabs come in the same order on every run, however fast each browser is.
type relay struct {
	mu     sync.Mutex
	moved  sync.Cond
	clocks [session.MostTabs]int
	// waits is set for each tab that is waiting for its turn.
	waits [session.MostTabs]bool
}

func newRelay() *relay {
	r := &relay{}
	r.moved.L = &r.mu
	for i := range r.clocks {
		r.clocks[i] = out
	}
	return r
}

// clock is one tab's part in a relay. The zero value is that of a tab that works alone.
type clock struct {
	relay *relay
	index int
	still bool
}

func (c clock) change(to func(now int) int) {
	if r := c.relay; r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.clocks[c.index] = to(r.clocks[c.index])
		r.moved.Broadcast()
	}
}

func (c clock) set(ticks int) { c.change(func(int) int { return ticks }) }

// spend gives up the turn, for work that is about to begin.
func (c clock) spend(ticks int) {
	if !c.still {
		c.change(func(now int) int { return min(now, out-ticks) + ticks })
	}
}

// await returns the tab's time, once it has the turn.
func (c clock) await() int {
	r := c.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	for slices.Index(r.clocks[:], slices.Min(r.clocks[:])) != c.index {
		if !r.waits[c.index] {
			r.waits[c.index] = true
			r.moved.Broadcast()
		}
		r.moved.Wait()
	}
	r.waits[c.index] = false
	return r.clocks[c.index]
}

// alone waits for the turn, and then until no other tab is at work. The clock that it returns stands still, and so keeps them waiting.
func (c clock) alone() clock {
	c.await()
	r := c.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.clocks {
		for i != c.index && r.clocks[i] != out && !r.waits[i] {
			r.moved.Wait()
		}
	}
	c.still = true
	return c
}
