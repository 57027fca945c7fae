// Package awake counts time as the app had it. A wait that a sleeping laptop or a stopped process ran out says nothing
// about the app.
package awake

import (
	"sync"
	"time"
)

const (
	tick = 250 * time.Millisecond
	// leastSleep is longer than a busy machine keeps a ticker waiting.
	leastSleep = 1500 * time.Millisecond
)

type sleep struct {
	ended  time.Time
	length time.Duration
}

var (
	mu       sync.Mutex
	lastSeen = time.Now()
	sleeps   []sleep
)

func init() {
	go func() {
		for range time.Tick(tick) {
			Since(time.Now())
		}
	}()
}

// Since is time.Since, less the time for which this process did not run.
func Since(t time.Time) time.Duration {
	mu.Lock()
	defer mu.Unlock()
	now := time.Now()
	if gap := now.Sub(lastSeen); gap > leastSleep {
		sleeps = append(sleeps[max(0, len(sleeps)-100):], sleep{now, gap})
	}
	lastSeen = now
	passed := now.Sub(t)
	for _, s := range sleeps {
		passed -= max(0, min(s.length, s.ended.Sub(t)))
	}
	return passed
}
