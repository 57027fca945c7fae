package bidi

import (
	"context"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/awake"
)

// Firefox tells its own window, once a second, of a script that does not end. Only when the script is stopped does it say
// where that was, on its standard error.

const (
	// frozenAfter is when a script becomes a fault, and endAfter is when it is stopped.
	frozenAfter = 2 * time.Second
	endAfter    = 6 * time.Second
	// leastWork is the processor time that a script gets before it is stopped, if that takes no longer than patience.
	leastWork = time.Second
	patience  = 30 * time.Second

	stoppedAt = "Script terminated by timeout at:"
)

// watchdog is the scripts that are running long, by their process. It is guarded by the browser's lock.
type watchdog struct {
	hangs map[int]*hang
	// stack gathers that of a script that was stopped, while reading is set.
	stack   string
	reading bool
	// ownWork is when a long call of our own last ended.
	ownWork time.Time
}

type hang struct {
	since, noticed time.Time
	// before is the processor time that the process had had when this was noticed, and worked the script's estimated share.
	before, worked time.Duration
	stopped        bool
	cleared        func()
}

// weigh estimates the script's share from the processor time that its process has had by now.
func (h *hang) weigh(used time.Duration) {
	if used > h.before && h.before > 0 {
		h.worked = time.Duration(float64(used-h.before) / float64(awake.Since(h.noticed)) * float64(awake.Since(h.since)))
	}
}

func (b *Browser) onHang(e hostNews) {
	var used time.Duration
	h := b.watch.hangs[e.ID]
	b.meanwhile(func(ctx context.Context) {
		if _ = b.askHost(ctx, &used, "worked", e.ID); h == nil {
			h = &hang{since: time.Now().Add(-time.Duration(e.MS) * time.Millisecond), noticed: time.Now(), before: used, cleared: b.Suspect()}
		}
	})
	b.watch.hangs[e.ID] = h
	blocked := awake.Since(h.since)
	h.weigh(used)
	if starved := h.worked > 0 && h.worked < leastWork && blocked < patience; blocked >= endAfter-time.Second/2 && !starved && !h.stopped {
		h.stopped, b.watch.stack = true, ""
		b.tellHost("stopScript", e.ID)
	}
}

func (b *Browser) onUnhung(e hostNews) {
	h := b.watch.hangs[e.ID]
	if h == nil {
		return
	}
	delete(b.watch.hangs, e.ID)
	var used time.Duration
	b.meanwhile(func(ctx context.Context) { _ = b.askHost(ctx, &used, "worked", e.ID) })
	h.weigh(used)
	freeze := adapters.Freeze{Duration: awake.Since(h.since), Worked: h.worked, Ended: h.stopped}
	go b.Contained(func() {
		defer h.cleared()
		ctx, cancel := context.WithTimeout(b.Alive(), time.Second)
		defer cancel()
		_ = b.WaitFor(ctx, func() bool { return !h.stopped || b.watch.stack != "" && !b.watch.reading })
		// A page answers in order, so by this one it has told whether the time was ours.
		for _, r := range b.realms() {
			_ = r.Run(ctx, "")
		}
		b.CatchUp()
		b.Mu.Lock()
		defer b.Mu.Unlock()
		if h.stopped {
			freeze.Stack = parseStack(b.watch.stack)
		}
		// A stack with none of the app's frames is that of our own script.
		if freeze.Duration >= frozenAfter && (h.stopped || b.watch.ownWork.Before(h.noticed)) && (!h.stopped || b.watch.stack == "" || freeze.Stack != nil) {
			b.Emit(freeze)
		}
	})
}

// onOutput takes a line that the browser has printed.
func (b *Browser) onOutput(line string) {
	b.Mu.Lock()
	defer b.Mu.Unlock()
	if w := &b.watch; w.reading && strings.Contains(line, "@") && len(w.stack) < maxText {
		w.stack += line + "\n"
	} else {
		w.reading = strings.HasSuffix(line, stoppedAt)
	}
}
