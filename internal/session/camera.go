package session

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// A frame is taken once steps have paused for frameDelay, and in any case within mostDelay of a step.
	frameDelay = 50 * time.Millisecond
	mostDelay  = 500 * time.Millisecond
	frameLimit = time.Second
)

// camera gives each step its frame, off the reply's path. Steps in quick succession share one.
type camera struct {
	s    *Session
	film adapters.Target

	mu      sync.Mutex
	waiting []shot
	since   time.Time
	timer   *time.Timer

	// taking is held while a frame is taken, and guards what follows.
	taking  sync.Mutex
	last    adapters.Frame
	lastKey string
}

// shot is a step that waits for its frame.
type shot struct {
	step int
	// name goes into the picture's file name.
	name string
	box  *adapters.Rect
	// before is set if the box is right only for the page as it was before the step.
	before bool
	// changed is set if the step had an effect, and displaced if that moved what earlier steps acted on.
	changed, displaced bool
}

func newCamera(s *Session, film adapters.Target) *camera {
	c := &camera{s: s, film: film}
	c.timer = time.AfterFunc(time.Hour, func() {
		defer s.contain("one picture")
		c.flush()
	})
	c.timer.Stop()
	return c
}

// queue asks for a step's frame.
func (c *camera) queue(sh shot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) == 0 {
		c.since = time.Now()
	}
	for i := range c.waiting {
		if sh.displaced && !c.waiting[i].before {
			c.waiting[i].box = nil
		}
		if c.waiting[i].displaced && sh.before {
			sh.box = nil
		}
	}
	c.waiting = append(c.waiting, sh)
	c.timer.Reset(min(frameDelay, mostDelay-time.Since(c.since)))
}

// hold puts the next frame off while a step is under way, since that step will want one too.
func (c *camera) hold() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) > 0 {
		c.timer.Reset(min(4*frameDelay, mostDelay-time.Since(c.since)))
	}
}

// flush gives the waiting steps their frame now.
func (c *camera) flush() {
	c.taking.Lock()
	defer c.taking.Unlock()
	c.mu.Lock()
	shots := c.waiting
	c.waiting = nil
	c.mu.Unlock()
	if len(shots) == 0 {
		return
	}
	var frame adapters.Frame
	if c.lastKey == "" || slices.ContainsFunc(shots, func(sh shot) bool { return sh.changed }) {
		ctx, cancel := context.WithTimeout(c.s.holding, frameLimit)
		defer cancel()
		// With no new picture, the last one stands in, and it does not show what these steps acted on.
		if frame = c.film.Frame(ctx); len(frame.Data) == 0 && slices.ContainsFunc(shots, func(sh shot) bool { return sh.displaced }) {
			for i := range shots {
				if !shots[i].before {
					shots[i].box = nil
				}
			}
		}
	}
	if bytes.Equal(frame.Data, c.last.Data) {
		frame.Data = nil
	}
	c.assign(shots, frame)
}

// own gives a step a picture of its own.
func (c *camera) own(sh shot) {
	c.flush()
	c.taking.Lock()
	defer c.taking.Unlock()
	ctx, cancel := context.WithTimeout(c.s.holding, frameLimit)
	defer cancel()
	frame := c.film.Frame(ctx)
	if len(frame.Data) == 0 {
		frame = c.last
	}
	c.assign([]shot{sh}, frame)
}

func (c *camera) assign(shots []shot, frame adapters.Frame) {
	before := c.lastKey
	key := fmt.Sprintf("%s/%03d-%s.jpg", evidence.Screenshots, shots[0].step, textfmt.Slug(shots[0].name))
	if len(frame.Data) > 0 && c.s.Folder.Put(key, frame.Data) == nil {
		c.last, c.lastKey = frame, key
	}
	for _, sh := range shots {
		entry := journal.Frame{Step: sh.step, After: c.lastKey}
		if b, w := sh.box, c.last.Width; b != nil && w > 0 {
			if entry.Mark = (&adapters.Rect{X: b.X / w, Y: b.Y / w, W: b.W / w, H: b.H / w}); sh.before {
				entry.Before = before
			}
		}
		c.s.journal.Add(journal.Entry{Frame: &entry})
	}
}
