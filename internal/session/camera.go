package session

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/evidence"
	"github.com/uidebug/uidebug/internal/journal"
	"github.com/uidebug/uidebug/internal/plain"
)

// frameDelay is how long a step's result may take to be painted and reach us.
const frameDelay = 120 * time.Millisecond

// camera gives each step its frame, off the reply's path: a little after the step, or when the next action begins.
type camera struct {
	s    *Session
	film adapters.Film

	mu      sync.Mutex
	waiting []shot
	timer   *time.Timer
	// changed is when the app last did something that a frame should show.
	changed time.Time
	lastKey string
	lastAt  time.Time
}

// shot is a step that waits for its frame.
type shot struct {
	step    int
	caption string
	box     *adapters.Rect
	// before is set if the box is right only for the page as it was before the step.
	before bool
}

func newCamera(s *Session, film adapters.Film) *camera {
	c := &camera{s: s, film: film}
	c.timer = time.AfterFunc(time.Hour, func() { c.flush(0) })
	c.timer.Stop()
	return c
}

// queue asks for a step's frame. changed is when the step's effect was complete, or zero if it had none.
func (c *camera) queue(sh shot, changed time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting = append(c.waiting, sh); len(c.waiting) == 1 {
		c.timer.Reset(frameDelay)
	}
	if !changed.IsZero() {
		c.changed = changed
	}
}

// flush gives the waiting steps the newest frame. It waits up to patience for one that shows the last change.
func (c *camera) flush(patience time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) == 0 {
		return
	}
	c.timer.Stop()
	if c.lastKey == "" {
		patience = time.Second
	}
	ctx, cancel := context.WithDeadline(c.s.holding, c.changed.Add(patience))
	defer cancel()
	c.assign(c.film.Frame(ctx, c.changed))
}

// own gives a step a picture of its own.
func (c *camera) own(sh shot) {
	c.flush(0)
	ctx, cancel := context.WithTimeout(c.s.holding, time.Second)
	defer cancel()
	data, err := c.s.target.Screenshot(ctx, adapters.Shot{Quality: 70, MaxSide: maxImageSide})
	cancel()
	frame := c.film.Frame(ctx, time.Time{})
	if err == nil {
		frame.Data = data
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting, c.lastAt = append(c.waiting, sh), time.Time{}
	c.assign(frame)
}

func (c *camera) assign(frame adapters.Frame) {
	before := c.lastKey
	if frame.Data != nil && (c.lastAt.IsZero() || frame.At != c.lastAt) {
		first := c.waiting[0]
		key := fmt.Sprintf("%s/%03d-%s.jpg", evidence.Screenshots, first.step, plain.Slug(first.caption))
		if c.s.Folder.Put(key, frame.Data) == nil {
			c.lastKey, c.lastAt = key, frame.At
		}
	}
	for _, sh := range c.waiting {
		entry := journal.Frame{Step: sh.step, After: c.lastKey}
		if b, w := sh.box, frame.Width; b != nil && w > 0 {
			if entry.Mark = (&adapters.Rect{X: b.X / w, Y: b.Y / w, W: b.W / w, H: b.H / w}); sh.before {
				entry.Before = before
			}
		}
		c.s.journal.Add(journal.Entry{Frame: &entry})
	}
	c.waiting = nil
}
