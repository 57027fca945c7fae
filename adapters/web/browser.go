// Package web is what all browsers share: aiming, input, waiting for what an action caused, reading across frames,
// ruling on requests and putting storage back. A Delegate speaks the browser's protocol, and nothing here names one.
package web

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// Options says whose browser it is.
type Options struct {
	adapters.Options
	// Own marks a browser that we started, and Lasting one whose profile outlives the run.
	Own, Lasting bool
	// App marks an app that only embeds a browser. All its windows are the run's, and none is opened, closed or resized.
	App bool
	// LookOnly does nothing to the page, and reads no field, cookie, storage or body.
	LookOnly bool
	// Ended, if set, says why the caller has ended the connection, or returns nil.
	Ended func() error
}

// Browser is the windows of a browser that belong to the run.
type Browser struct {
	options  Options
	delegate Delegate
	// alive ends when the connection does, and its cause says why.
	alive context.Context
	end   context.CancelCauseFunc
	// veiling is held while the page hides its secrets for a picture.
	veiling sync.Mutex
	// hadSecrets says that the last picture had something to hide. It is guarded by veiling.
	hadSecrets bool
	// thaw undoes a Freeze. Only the call in progress touches it.
	thaw func()

	// Mu guards the rest, and the delegate's own state. It is held while an event is told of.
	Mu          sync.Mutex
	changed     chan struct{}
	lost        error
	closed      bool
	windows     []*Window
	current     *Window
	lastWindow  int
	nextRef     int
	nextFrame   int
	work        work
	suspects    int
	network     network
	intercepted interception
	storage     storage
	concealer   adapters.Concealer
	dialog      openDialog
	picker      Picker
	// mayStay is set during an action after which a page may ask whether to leave it.
	mayStay bool
	// endRestoring keeps a checkpoint's storage from being written again on each later page.
	endRestoring func()
}

// New returns a browser with no window yet.
func New(d Delegate, o Options) *Browser {
	b := &Browser{
		options: o, delegate: d, changed: make(chan struct{}), nextRef: max(1, o.FirstRef), dialog: noDialog(), endRestoring: func() {},
		network:     network{requests: map[string]*Request{}, downloads: map[string]*download{}, served: map[string]string{}},
		intercepted: interception{tags: map[string]string{}, parked: map[string]*parked{}},
		storage:     storage{origins: map[string]bool{}, kept: map[string]*kept{}},
	}
	b.alive, b.end = context.WithCancelCause(context.Background())
	return b
}

// Alive ends when the connection does.
func (b *Browser) Alive() context.Context { return b.alive }

// Closing tells that the run is letting go, so that no more events are passed on. The lock is held.
func (b *Browser) Closing() { b.closed = true }

// Capabilities lists the extras of a browser.
func Capabilities() []adapters.Capability {
	return []adapters.Capability{
		adapters.CanEvents, adapters.CanWindows, adapters.CanHitTest, adapters.CanStorage, adapters.CanEval,
		adapters.CanProfile, adapters.CanHTML, adapters.CanFilm, adapters.CanExamine, adapters.CanExplain, adapters.CanNetwork, adapters.CanHold,
		adapters.CanEmulate, adapters.CanDebug,
	}
}

// Capabilities lists the extras of a browser.
func (b *Browser) Capabilities() []adapters.Capability {
	if b.options.LookOnly {
		return LookOnlyCapabilities()
	}
	return Capabilities()
}

// Emit passes an event on. The lock is held, which keeps events in order.
func (b *Browser) Emit(e adapters.Event) {
	if b.options.Sink != nil && !b.closed {
		b.options.Sink(e)
	}
}

// Announce wakes whoever waits for a change of state. The lock is held.
func (b *Browser) Announce() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// Lose ends the run's hold on the browser. The lock is held.
func (b *Browser) Lose(why string) {
	if b.lost == nil {
		if ended := b.options.Ended; ended != nil && ended() != nil {
			why = ended().Error()
		}
		b.lost = fmt.Errorf("%w: %s", adapters.ErrLost, why)
		b.Emit(adapters.Lost{Why: why})
		b.end(b.lost)
		b.Announce()
	}
}

// WaitFor waits until ready, which is called with the lock held, returns true.
func (b *Browser) WaitFor(ctx context.Context, ready func() bool) error {
	for {
		b.Mu.Lock()
		done, lost, changed := ready(), b.lost, b.changed
		b.Mu.Unlock()
		if lost != nil || done {
			return lost
		}
		select {
		case <-changed:
		case <-time.After(20 * time.Millisecond): // Some conditions are about time.
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Locked runs f with the lock held.
func Locked[T any](b *Browser, f func() T) T {
	b.Mu.Lock()
	defer b.Mu.Unlock()
	return f()
}

// Contained runs work that is on no caller's stack, and whose panic would end the process.
func (b *Browser) Contained(work func()) {
	defer func() {
		if fault := recover(); fault != nil && b.options.Sink != nil {
			b.options.Sink(adapters.Panic{Fault: fmt.Sprint(fault, " ", string(debug.Stack()))})
		}
	}()
	work()
}
