package web

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

func (a *Act) open(ctx context.Context) error {
	b := a.browser
	first := Locked(b, func() bool { return a.Window.Top().URL == blank })
	a.Begin(ctx)
	loading, cancel := context.WithTimeoutCause(ctx, loadLimit, fmt.Errorf("%s did not answer within %s", a.Text, loadLimit))
	defer cancel()
	err := a.Window.Context.Navigate(loading, a.Text, false)
	b.delegate.CatchUp()
	if refused := Locked(b, func() string { return b.work.refused }); refused != "" {
		return fmt.Errorf("it leads to %s, which is outside the allowed origins", refused)
	}
	if a.Outcome.Effect = err == nil; err == nil && first {
		// Without this, `back` would lead out of the app to the blank page that the browser started with.
		a.then = func(ctx context.Context) {
			b.endRestoring()
			a.Window.Context.ForgetHistory(ctx)
		}
	}
	return err
}

// travel goes back, forward, or to the same page again.
func (a *Act) travel(ctx context.Context) (err error) {
	asked := func(at time.Time) {
		a.browser.Mu.Lock()
		defer a.browser.Mu.Unlock()
		a.Window.Top().asked = at
	}
	a.Begin(ctx)
	asked(time.Now())
	if a.Outcome.Effect = true; a.Verb == adapters.Reload {
		return a.Window.Context.Reload(ctx)
	}
	if err = a.Window.Context.Traverse(ctx, map[adapters.Verb]int{adapters.Back: -1, adapters.Forward: 1}[a.Verb]); errors.Is(err, ErrNoEntry) {
		asked(time.Time{})
		return fmt.Errorf("there is no page to go %s to", a.Verb)
	}
	return err
}

// ErrNoEntry means that a window's history ends in that direction.
var ErrNoEntry = errors.New("no such history entry")

func (a *Act) resize(ctx context.Context) error {
	a.Begin(ctx)
	a.needsPaint, a.Outcome.Effect = true, true
	return a.Window.Context.Resize(ctx, a.Width, a.Height)
}
