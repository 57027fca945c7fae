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
	c.change(func(now int) int { return min(now, out-ticks) + ticks })
}

// await returns the tab's time, once it has the turn.
func (c clock) await() int {
	r := c.relay
	r.mu.Lock()
	defer r.mu.Unlock()
	for slices.Index(r.clocks[:], slices.Min(r.clocks[:])) != c.index {
		r.moved.Wait()
	}
	return r.clocks[c.index]
}
