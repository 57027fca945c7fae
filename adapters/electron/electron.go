// Package electron drives an Electron app: its windows through the browser adapter, and its main process through
// Node's inspector.
package electron

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/desktop"
	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Options says which app to drive: the one at the browser's CDPURL, or else App or Launch, which are started in Dir.
type Options struct {
	cdp.Options
	App, Launch, Dir string
	InspectMain      bool
}

// Electron is an open app.
type Electron struct {
	*cdp.Browser
	options Options
	// group, app and place are set for an app that we started, the last only where there is no display.
	group    *process.Group
	app      *process.Process
	place    *desktop.Place
	main     cdp.Transport
	stopping atomic.Bool
	// watched closes once the end of the app has been told of.
	watched chan struct{}
	// schemes are those that the app's windows have shown.
	schemes []string
}

// Open starts or attaches to an app, and returns once it has a window.
func Open(ctx context.Context, o Options) (_ *Electron, err error) {
	e := &Electron{options: o, schemes: []string{"http", "https", "file", "app"}}
	defer func() {
		if err != nil {
			_ = e.Close()
		}
	}()
	inspector := ""
	if o.CDPURL == "" {
		o.CDPURL, inspector, err = e.launch(ctx)
	} else if o.InspectMain {
		inspector, err = inspectorOf(ctx, o.CDPURL)
	}
	if err == nil && o.InspectMain {
		e.main, err = watchMain(ctx, inspector, o.Sink)
	}
	if err != nil {
		return nil, err
	}
	o.Options.App, o.Width, o.Height, o.Sink = true, 0, 0, e.see
	if e.Browser, err = cdp.Open(ctx, o.Options); err != nil && e.app != nil {
		err = fmt.Errorf("%w; it said: %s", err, e.app.LastWords())
	}
	return e, err
}

// see passes an event on. The end of the connection may be the first that we hear of a crash.
func (e *Electron) see(event adapters.Event) {
	if _, lost := event.(adapters.Lost); lost && e.app != nil {
		e.awaitExit()
	}
	e.options.Sink(event)
}

// Capabilities lists the extras of an Electron app. Only one that we start has logs.
func Capabilities(started bool) []adapters.Capability {
	// A window writes through the main process, where nothing can be held back.
	all := slices.DeleteFunc(web.Capabilities(), func(c adapters.Capability) bool { return c == adapters.CanHold })
	if started {
		return append(all, adapters.CanLog)
	}
	return all
}

// Capabilities lists the extras of this app.
func (e *Electron) Capabilities() []adapters.Capability { return Capabilities(e.app != nil) }

// Act does one thing in the current window.
func (e *Electron) Act(ctx context.Context, action adapters.Action) (*adapters.Outcome, error) {
	switch action.Verb {
	// Closing a window may end the app.
	case adapters.Tidy:
		return &adapters.Outcome{}, nil
	case adapters.Forget:
		if e.app == nil {
			return nil, errors.New("an attached app's storage is its user's, and is never cleared")
		}
	case adapters.Open:
		if err := e.admit(ctx, action.Text); err != nil {
			return nil, err
		}
	}
	return e.Browser.Act(ctx, action)
}

// privileged are the schemes that run code or reach into Chromium, whatever a window has shown.
var privileged = []string{"javascript", "vbscript", "data", "blob", "filesystem", "about", "chrome", "chrome-error", "chrome-extension", "devtools", "view-source"}

// admit refuses any scheme that is not known to be the app's, since Electron hands those to other programs.
func (e *Electron) admit(ctx context.Context, address string) error {
	windows, err := e.Windows(ctx)
	for _, w := range windows {
		if scheme, _, _ := strings.Cut(w.URL, ":"); !slices.Contains(e.schemes, scheme) && !slices.Contains(privileged, scheme) {
			e.schemes = append(e.schemes, scheme)
		}
	}
	if u, _ := url.Parse(address); err == nil && (u == nil || !slices.Contains(e.schemes, u.Scheme) || u.Scheme == "file" && u.Host != "") {
		return fmt.Errorf("%s is refused: an app is sent only to local files, the web and its own schemes (%s)", textfmt.Quote(textfmt.Clip(address, 80)), strings.Join(e.schemes, ", "))
	}
	return err
}

// Close ends an app that we started, and only disconnects from any other.
func (e *Electron) Close() error {
	e.stopping.Store(true)
	if e.Browser != nil {
		_ = e.Browser.Close()
	}
	if e.main != nil {
		_ = e.main.Close()
	}
	if e.group != nil {
		e.group.Close()
	}
	if e.place != nil {
		e.place.Close()
	}
	return nil
}
