// Package bidi is the delegate for WebDriver BiDi. It starts and drives a stock Firefox.
//
// What the protocol lacks is made up for by two scripts: page/probe.js in each page, and host.js in Firefox's own window.
package bidi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

const (
	launchLimit   = 60 * time.Second
	oldestVersion = 153
)

// Options says which browser to start.
type Options struct {
	adapters.Options
	Executable string
	Headless   bool
	// Profile is a folder that outlives the run. Without it the profile is a fresh one.
	Profile           string
	IgnoreHTTPSErrors bool
}

// Browser is a Firefox that we started.
type Browser struct {
	*web.Browser
	options Options
	wire    *wire
	process *firefox
	// host is the context of Firefox's own window.
	host    string
	closing sync.Once
	// clock is the id of the script that sets the clock. Only the call in progress touches it.
	clock string

	// The rest is guarded by the lock.
	settled bool // set once the first window has been found
	frames  map[string]*frame
	around  adapters.Surroundings
	gate    gate
	traffic traffic
	texts   texts
	saving  downloads
	watch   watchdog
	// rejections holds, by their texts, the stacks of rejected promises. The protocol tells of those without any.
	rejections map[string][]adapters.Location
}

// Open starts a browser, and returns once it has a window to drive.
func Open(ctx context.Context, o Options) (*Browser, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, launchLimit, fmt.Errorf("it did not answer within %s", launchLimit))
	defer cancel()
	b := &Browser{options: o, frames: map[string]*frame{}, gate: newGate(), traffic: newTraffic(), texts: newTexts(), watch: watchdog{hangs: map[int]*hang{}}}
	b.saving = downloads{ids: map[string]string{}, refused: map[string]int64{}}
	b.rejections = map[string][]adapters.Location{}
	b.Browser = web.New(b, web.Options{Options: o.Options, Own: true, Lasting: o.Profile != ""})
	var err error
	if b.process, err = launch(o, b.onOutput); err != nil {
		return nil, err
	}
	if err := b.connect(ctx); err != nil {
		b.options.Profile = "" // There is nothing to save.
		if !errors.Is(err, context.Canceled) {
			err = b.process.explain(err, o.Profile != "")
		}
		return nil, errors.Join(err, b.Close())
	}
	if err := b.Surround(ctx, o.Surroundings); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Browser) connect(ctx context.Context) error {
	address, err := b.process.awaitAddress(ctx)
	if err == nil {
		b.wire, err = dial(ctx, b.Alive(), address)
	}
	if err != nil {
		return err
	}
	go b.readEvents()
	var session struct {
		Capabilities struct{ BrowserVersion string }
	}
	if err := b.wire.call(ctx, "session.new", object{"capabilities": object{"alwaysMatch": object{
		"acceptInsecureCerts":     b.options.IgnoreHTTPSErrors,
		"unhandledPromptBehavior": object{"default": "ignore", "beforeUnload": "ignore", "file": "dismiss"},
	}}}, &session); err != nil {
		return err
	}
	if major, _, _ := strings.Cut(session.Capabilities.BrowserVersion, "."); adapters.Number(major) < oldestVersion {
		return fmt.Errorf("its version is %s", session.Capabilities.BrowserVersion)
	}
	if err := b.installHost(ctx); err != nil {
		return err
	}
	if err := b.give(ctx, b.firstOrders()); err != nil {
		return err
	}
	if o := b.options; o.Credentials.Given() || o.Intercept != nil && !o.InterceptLater {
		if err := b.intercept(ctx, o.InterceptAll); err != nil {
			return err
		}
	}
	return cmp.Or(b.takeWindow(ctx), b.askHost(ctx, nil, "focus"))
}

// takeWindow takes on the page that Firefox starts with, of whose realm no event tells.
func (b *Browser) takeWindow(ctx context.Context) error {
	var listed struct{ Realms []frameEvent }
	if err := b.wire.call(ctx, "script.getRealms", object{"type": "window"}, &listed); err != nil {
		return err
	}
	b.CatchUp()
	b.Mu.Lock()
	for _, r := range listed.Realms {
		if f := b.frames[r.Context]; f != nil && f.realm == nil {
			b.onRealmCreated(f, &r)
		}
	}
	b.settled = true
	b.Mu.Unlock()
	return b.AwaitWindow(ctx)
}

// order is one command of the protocol.
type order struct {
	method string
	params object
}

func (b *Browser) give(ctx context.Context, orders []order) error {
	for _, o := range orders {
		if err := b.wire.call(ctx, o.method, o.params, nil); err != nil {
			return err
		}
	}
	return nil
}

// The channels on which scripts tell us things.
const (
	hostChannel  = "host"
	probeChannel = "probe"
	tapChannel   = "tap"
	tapBinding   = "__uidebugTap"
)

func (b *Browser) firstOrders() []order {
	// The probe is innermost, so that it tells of a socket's message only once the tap has let it go.
	script := fmt.Sprintf("(tell, tap) => {\n%s\n%s\n", page.Probe("tell"), page.Agent)
	if tap := b.Tap(tapBinding); tap != "" {
		script += fmt.Sprintf("if (!%s) globalThis.%s = tap;\n%s\n", page.TapObject, tapBinding, tap)
	}
	return []order{
		{"script.addPreloadScript", object{"functionDeclaration": script + "}", "arguments": []any{channel(probeChannel), channel(tapChannel)}}},
		{"network.addDataCollector", object{"dataTypes": []string{"request", "response"}, "maxEncodedDataSize": maxCollected}},
		{"network.addIntercept", object{"phases": []string{"authRequired"}}},
		{"browser.setDownloadBehavior", object{"downloadBehavior": object{"type": "allowed", "destinationFolder": b.downloads()}}},
		b.sizing(adapters.Device{}),
		{"session.subscribe", object{"events": []string{"browsingContext", "script", "network", "log", "input"}}},
	}
}

func (b *Browser) downloads() string { return filepath.Join(b.process.dir, "downloads") }

// Close ends the browser.
func (b *Browser) Close() error {
	b.closing.Do(func() {
		locked(b, func() bool { b.Closing(); return true })
		if b.options.Profile != "" {
			b.quit()
		}
		b.process.stop()
		if b.wire != nil {
			b.wire.close()
			_ = b.wire.socket.CloseNow()
		}
		_ = os.RemoveAll(b.downloads())
	})
	return nil
}

// quit has the browser save its profile. It lets go of each request as it does, so none may be left to send.
func (b *Browser) quit() {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	if b.shutGate(ctx) == nil {
		b.wire.post("browser.close", object{})
		b.process.awaitExit()
	}
}

// CatchUp returns once every event that arrived before now has been handled.
func (b *Browser) CatchUp() {
	passed := make(chan struct{})
	b.wire.enqueue(message{passed: passed})
	select {
	case <-passed:
	case <-b.wire.closed.Done():
	}
}

// Capabilities lists the extras of Firefox.
func Capabilities() []adapters.Capability {
	return slices.DeleteFunc(web.Capabilities(), func(c adapters.Capability) bool { return c == adapters.CanProfile || c == adapters.CanDebug })
}

// Capabilities lists the extras of Firefox.
func (b *Browser) Capabilities() []adapters.Capability { return Capabilities() }

// cannot is the error for what only Chrome's protocol gives.
func cannot(what string) error {
	return fmt.Errorf("Firefox cannot %s; use --browser chromium for that", what) //nolint:staticcheck // It begins with a name.
}

// Verbs are the actions that each protocol does in its own way, or not at all.
func (b *Browser) Verbs() map[adapters.Verb]web.Verb {
	refuse := func(what string) web.Verb {
		return web.Verb{OffPage: true, Do: func(*web.Act, context.Context) error { return cannot(what) }}
	}
	return map[adapters.Verb]web.Verb{
		adapters.Divert:   {OffPage: true, Quiet: true, Do: func(_ *web.Act, ctx context.Context) error { return b.intercept(ctx, true) }},
		adapters.Overhear: {OffPage: true, Quiet: true, Do: func(a *web.Act, ctx context.Context) error { return b.askHost(ctx, nil, "overhear", a.Option != "off") }},
		adapters.Protocol: refuse("take a command of Chrome's protocol"),
		adapters.Pause:    refuse("pause a page's scripts"),
		adapters.Resume:   refuse("pause a page's scripts"),
	}
}

// Record is refused.
func (b *Browser) Record(_ context.Context, kind string) (func(context.Context) ([]byte, error), error) {
	return nil, cannot("record a " + kind)
}

// Vitals is refused, since a page that shifts or blocks would seem not to.
func (b *Browser) Vitals(context.Context) (*adapters.Vitals, error) {
	return nil, cannot("measure layout shifts or long tasks")
}

func locked[T any](b *Browser, f func() T) T { return web.Locked(b.Browser, f) }
