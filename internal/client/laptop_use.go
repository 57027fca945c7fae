package client

import (
	"sync"
	"time"
)

// usesPerTimeout is how often a manual run's workflow may be told of reads within the time that the run may lie idle.
const usesPerTimeout = 20

// use tells a workflow of the reads that go past it, so that it does not end the run as unused. Any number of them in one
// period are told at once, and none goes untold.
type use struct {
	mu    sync.Mutex
	timer *time.Timer
	// told is when the workflow last heard.
	told time.Time
}

func (u *use) note(period time.Duration, tell func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.timer != nil {
		return
	}
	u.timer = time.AfterFunc(period-time.Since(u.told), func() {
		u.mu.Lock()
		u.timer, u.told = nil, time.Now()
		u.mu.Unlock()
		tell()
	})
}
