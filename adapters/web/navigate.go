package web

import (
	"context"
	"errors"
	"fmt"
	"strings"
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

// LoadError says why a page did not arrive, if that is an error. text is the Failure of its request.
func LoadError(address, text string) error {
	switch {
	// An error status with an empty body is an answer, and is judged with the other requests.
	case text == "" || text == "net::ERR_HTTP_RESPONSE_CODE_FAILURE" || text == adapters.LoginAsked:
		return nil
	case text == "net::ERR_CONNECTION_REFUSED":
		return adapters.DownError(fmt.Sprintf("nothing is listening at %s; start the app, or correct its url", address))
	case text == "net::ERR_EMPTY_RESPONSE" || text == "net::ERR_CONNECTION_RESET":
		return adapters.DownError(fmt.Sprintf("cannot open %s: %s", address, text))
	case strings.HasPrefix(text, "net::ERR_CERT_"):
		return fmt.Errorf("the certificate of %s is not trusted (%s); for a self-signed one, set ignoreHTTPSErrors on the target", address, text)
	}
	return fmt.Errorf("cannot open %s: %s", address, text)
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
