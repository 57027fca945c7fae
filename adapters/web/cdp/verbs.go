package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

// Verbs are the actions that need the debugger, or that name the protocol.
func (b *Browser) Verbs() map[adapters.Verb]web.Verb {
	return map[adapters.Verb]web.Verb{
		adapters.Overhear: {Do: overhear, OffPage: true, Quiet: true},
		adapters.Divert:   {Do: divert, OffPage: true, Quiet: true},
		adapters.Protocol: {Do: command, OffPage: true},
		adapters.Pause:    {Do: hold},
		adapters.Resume:   {Do: hold},
	}
}

// ownMethods would end or unhook the run's hold on the browser.
var ownMethods = []string{
	"Browser.close", "Browser.crash", "Target.setAutoAttach", "Target.detachFromTarget",
	"Page.disable", "Runtime.disable", "Network.disable", "Debugger.disable", "Fetch.",
}

// appRefuses are the commands that Electron refuses, or that would close or resize a window.
var appRefuses = []string{"Browser.", "Target.create", "Target.close", "Target.dispose", "Page.close", "Emulation.setDeviceMetricsOverride", "Emulation.setVisibleSize"}

func command(a *web.Act, ctx context.Context) error {
	s, begins := a.Window.Context.(*session), func(start string) bool { return strings.HasPrefix(a.Key, start) }
	switch {
	case s.options.App && slices.ContainsFunc(appRefuses, begins):
		return fmt.Errorf("%w (%s %s)", web.ErrAppWindows, a.Verb, a.Key)
	case slices.ContainsFunc(ownMethods, begins):
		return fmt.Errorf("%s would break uidebug's own hold on the browser", a.Key)
	}
	a.Begin(ctx)
	var result json.RawMessage
	err := s.call(ctx, a.Key, json.RawMessage(a.Text), &result)
	a.Outcome.Result = string(result)
	return err
}

// overhear has the debugger pause at each throw. Only a browser of our own resumes from a pause that it did not ask for.
func overhear(a *web.Act, ctx context.Context) error {
	s := a.Window.Context.(*session)
	if s.process == nil {
		return nil
	}
	state := "all"
	if a.Option == "off" {
		state = "none"
	}
	return s.call(ctx, "Debugger.setPauseOnExceptions", map[string]string{"state": state}, nil)
}

// hold stops or restarts the page's scripts, for the pause and resume steps.
func hold(a *web.Act, ctx context.Context) error {
	s, held := a.Window.Context.(*session), a.Verb == adapters.Pause
	if was := locked(s.Browser, func() bool { was := s.debugger.held; s.debugger.held, a.Window.Paused = held, held; return was }); was == held {
		if held {
			return nil
		}
		return errors.New("the page is not paused")
	}
	if held {
		// A pause takes hold at the next script, so there must be one.
		s.post("Debugger.pause", nil)
		s.post("Runtime.evaluate", map[string]any{"expression": "undefined;(() => {})()"})
	} else {
		s.post("Debugger.resume", nil)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, 5*time.Second, errors.New("the page's debugger did not answer"))
	defer cancel()
	return s.WaitFor(ctx, func() bool { return s.debugger.paused == held })
}
