package web

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// Window is a window or tab. Its fields are guarded by the browser's lock.
type Window struct {
	// ID is also that of its top frame.
	ID      string
	Context Context
	// Paused is set while the pause step has its scripts stopped.
	Paused bool

	browser *Browser
	number  int
	frames  map[string]*Frame
}

// Top returns the window's own frame. The lock is held.
func (w *Window) Top() *Frame { return w.frame(w.ID) }

// Current returns the window that actions go to.
func (b *Browser) Current() *Window { return Locked(b, func() *Window { return b.current }) }

// IsCurrent reports whether actions go to the window. The lock is held.
func (w *Window) IsCurrent() bool { return w != nil && w == w.browser.current }

// Window returns the window with an id, or nil. The lock is held.
func (b *Browser) Window(id string) *Window {
	if i := slices.IndexFunc(b.windows, func(w *Window) bool { return w.ID == id }); i >= 0 {
		return b.windows[i]
	}
	return nil
}

// WindowFound tells of a window that was there from the start. The first, or else the chosen one, becomes the current.
func (b *Browser) WindowFound(id, address string, c Context, chosen bool) *Window {
	b.lastWindow++
	w := &Window{ID: id, Context: c, browser: b, number: b.lastWindow, frames: map[string]*Frame{}}
	w.Top().URL = address
	if b.windows = append(b.windows, w); b.current == nil || chosen {
		b.current = w
	}
	return w
}

// WindowOpened tells of a window that the app has opened (browsingContext.contextCreated).
func (b *Browser) WindowOpened(id, address string, c Context) *Window {
	w := b.WindowFound(id, address, c, false)
	b.work.effect, b.work.popupAsked, w.Top().asked = true, time.Time{}, time.Now()
	b.Emit(adapters.WindowChange{Number: w.number, URL: b.work.popupURL})
	return w
}

// WindowAsked tells that the app has asked for a new window.
func (b *Browser) WindowAsked(address string) {
	b.work.effect, b.work.popupAsked, b.work.popupURL = true, time.Now(), address
}

// Closed tells that the window has gone (browsingContext.contextDestroyed).
func (w *Window) Closed() {
	b := w.browser
	b.windows = slices.DeleteFunc(b.windows, func(other *Window) bool { return other == w })
	if w.DialogClosed(); len(b.windows) == 0 {
		b.Lose("the browser's last window was closed")
		return
	}
	if b.current == w {
		b.current = b.windows[len(b.windows)-1]
	}
	b.work.effect = true
	b.Emit(adapters.WindowChange{Number: w.number, URL: w.Top().URL, Closed: true})
}

// AwaitWindow waits until the current window has a document.
func (b *Browser) AwaitWindow(ctx context.Context) error {
	b.delegate.CatchUp()
	return b.WaitFor(ctx, func() bool { return b.current != nil && b.current.Top().Document != nil })
}

// Windows lists the run's windows.
func (b *Browser) Windows(ctx context.Context) (windows []adapters.Window, err error) {
	titles, err := b.delegate.Titles(ctx)
	if err != nil {
		return nil, err
	}
	b.Mu.Lock()
	defer b.Mu.Unlock()
	for _, w := range b.windows {
		windows = append(windows, adapters.Window{Number: w.number, Title: titles[w.ID], URL: w.Top().URL, Current: w == b.current})
	}
	return windows, nil
}

func (a *Act) switchWindow(ctx context.Context) error {
	b := a.browser
	to := Locked(b, func() *Window {
		i := slices.IndexFunc(b.windows, func(w *Window) bool { return w.number == a.Number })
		if i < 0 {
			return nil
		}
		b.current = b.windows[i]
		return b.current
	})
	if to == nil {
		return errors.New("that window has closed")
	}
	return to.Context.Activate(ctx)
}

// tidy closes every window but the current one, and waits until they have gone, with all that they send on leaving.
func (a *Act) tidy(ctx context.Context) error {
	b := a.browser
	b.Mu.Lock()
	for _, p := range b.windows {
		if p != b.current {
			p.Context.Close()
		}
	}
	b.Mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	if err := b.WaitFor(ctx, func() bool { return len(b.windows) <= 1 }); errors.Is(err, adapters.ErrLost) {
		return err
	}
	return nil
}
