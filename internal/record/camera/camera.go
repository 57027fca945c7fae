// Package camera takes the pictures of a run's steps.
package camera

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

// Camera gives each step its frame, off the reply's path. Steps in quick succession share one.
type Camera struct {
	ctx     context.Context
	film    adapters.Target
	store   func(key string, picture []byte) error
	journal *journal.Writer

	mu      sync.Mutex
	waiting []Shot
	since   time.Time
	timer   *time.Timer

	// taking is held while a frame is taken, and guards what follows.
	taking  sync.Mutex
	last    adapters.Frame
	lastKey string
}

// Shot is a step that waits for its frame.
type Shot struct {
	Step int
	// Name goes into the picture's file name.
	Name string
	Box  *adapters.Rect
	// Before is set if the box is right only for the page as it was before the step.
	Before bool
	// Changed is set if the step had an effect, and Displaced if that moved what earlier steps acted on.
	Changed, Displaced bool
}

// New returns a camera that works until ctx ends. contain is deferred by work whose panic would end the process.
func New(ctx context.Context, film adapters.Target, store func(key string, picture []byte) error, w *journal.Writer, contain func(what string)) *Camera {
	c := &Camera{ctx: ctx, film: film, store: store, journal: w}
	c.timer = time.AfterFunc(time.Hour, func() {
		defer contain("one picture")
		c.Flush()
	})
	c.timer.Stop()
	return c
}

// Queue asks for a step's frame.
func (c *Camera) Queue(sh Shot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) == 0 {
		c.since = time.Now()
	}
	for i := range c.waiting {
		if sh.Displaced && !c.waiting[i].Before {
			c.waiting[i].Box = nil
		}
		if c.waiting[i].Displaced && sh.Before {
			sh.Box = nil
		}
	}
	c.waiting = append(c.waiting, sh)
	c.timer.Reset(min(frameDelay, mostDelay-time.Since(c.since)))
}

// Hold puts the next frame off while a step is under way, since that step will want one too.
func (c *Camera) Hold() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) > 0 {
		c.timer.Reset(min(4*frameDelay, mostDelay-time.Since(c.since)))
	}
}

// Hurry has the waiting steps' frame taken now, and does not wait for it.
func (c *Camera) Hurry() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.waiting) > 0 {
		c.timer.Reset(0)
	}
}

// Flush gives the waiting steps their frame now.
func (c *Camera) Flush() {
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
	if c.lastKey == "" || slices.ContainsFunc(shots, func(sh Shot) bool { return sh.Changed }) {
		ctx, cancel := context.WithTimeout(c.ctx, frameLimit)
		defer cancel()
		// With no new picture, the last one stands in, and it does not show what these steps acted on.
		if frame = c.film.Frame(ctx); len(frame.Data) == 0 && slices.ContainsFunc(shots, func(sh Shot) bool { return sh.Displaced }) {
			for i := range shots {
				if !shots[i].Before {
					shots[i].Box = nil
				}
			}
		}
	}
	if bytes.Equal(frame.Data, c.last.Data) {
		frame.Data = nil
	}
	c.assign(shots, frame)
}

// Own gives a step a picture of its own.
func (c *Camera) Own(sh Shot) {
	c.Flush()
	c.taking.Lock()
	defer c.taking.Unlock()
	ctx, cancel := context.WithTimeout(c.ctx, frameLimit)
	defer cancel()
	c.assign([]Shot{sh}, c.film.Frame(ctx))
}

func (c *Camera) assign(shots []Shot, frame adapters.Frame) {
	before := c.lastKey
	key := fmt.Sprintf("%s/%03d-%s.jpg", evidence.Screenshots, shots[0].Step, textfmt.Slug(shots[0].Name))
	if len(frame.Data) > 0 && c.store(key, frame.Data) == nil {
		c.last, c.lastKey = frame, key
	}
	for _, sh := range shots {
		entry := journal.Frame{Step: sh.Step, After: c.lastKey}
		if b, w := sh.Box, c.last.Width; b != nil && w > 0 {
			if entry.Mark = (&adapters.Rect{X: b.X / w, Y: b.Y / w, W: b.W / w, H: b.H / w}); sh.Before {
				entry.Before = before
			}
		}
		c.journal.Add(journal.Entry{Frame: &entry})
	}
}
