// Package cdp is the delegate for Chrome's DevTools protocol. It drives a browser that it starts, or one that is running.
//
// It uses rod's client, protocol types, key table and browser lookup, and keeps its own table of sessions, because
// rod's Page and Element do not follow out-of-process frames.
package cdp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/internal/urls"
)

const launchLimit = 30 * time.Second

// Options says which browser to drive.
type Options struct {
	adapters.Options
	// CDPURL attaches to a running browser. Without it, or a Transport, one is started.
	CDPURL     string
	Executable string
	Headless   bool
	// Profile is a folder that outlives the run. Without it the profile is a fresh one.
	Profile           string
	IgnoreHTTPSErrors bool

	// Transport attaches by a connection that the caller has made.
	Transport Transport
	// Title picks the first window of an App. The others are as in web.Options.
	Title         string
	App, LookOnly bool
	Ended         func() error
}

// Browser is a browser, with all that only this protocol can do: name a hung script, trace styles and listeners, record.
type Browser struct {
	*web.Browser
	options Options
	wire    *wire
	process *chrome
	// caughtUp is taken by the event loop between events.
	caughtUp chan struct{}
	closing  sync.Once
	// pad is the session of the page that the clipboard is pasted into, once there is one.
	pad string

	// The rest is guarded by the lock.
	settled  bool      // set once the windows that were there have been attached to
	wanted   string    // the tab to take in an attached browser
	notAfter time.Time // console lines from before this are not the run's
	sessions map[string]*session
	around   adapters.Surroundings
	// challenged holds the requests that have been given the login.
	challenged map[string]bool
	// diverted is set once a Divert has been asked for.
	diverted  bool
	sockets   map[string]string
	pageTexts []pageText
	// scriptTexts holds those that have been asked for, by hash, and digested the addresses whose content has been read.
	scriptTexts map[string]string
	scriptBytes int
	digested    map[string]bool
}

// Open starts or attaches to a browser, and returns once it has a window to drive.
func Open(ctx context.Context, o Options) (*Browser, error) {
	ctx, cancel := context.WithTimeout(ctx, launchLimit)
	defer cancel()
	b := &Browser{options: o, caughtUp: make(chan struct{}), sessions: map[string]*session{}, sockets: map[string]string{}}
	b.scriptTexts, b.digested, b.challenged, b.around = map[string]string{}, map[string]bool{}, map[string]bool{}, o.Surroundings
	t, err := o.Transport, error(nil)
	if o.CDPURL != "" {
		if t, err = Dial(ctx, o.CDPURL); err != nil {
			return nil, fmt.Errorf("cannot attach to the browser at %s: %w; start it with --remote-debugging-port and a --user-data-dir of its own", o.CDPURL, err)
		}
	} else if t == nil {
		if b.process, t, err = obtain(o); err != nil {
			return nil, err
		}
		b.options.Scratch = b.process.dir
	}
	b.Browser = web.New(b, web.Options{Options: o.Options, Own: b.process != nil, Lasting: o.Profile != "", App: o.App, LookOnly: o.LookOnly, Ended: o.Ended})
	b.wire = newWire(b.Alive(), t)
	go b.readEvents()
	if err := b.takeWindow(ctx); err != nil {
		if b.process != nil && !errors.Is(err, context.Canceled) {
			err = b.process.explain(err)
		}
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Browser) takeWindow(ctx context.Context) error {
	if b.process == nil {
		choose := b.chooseTab
		if b.options.App {
			choose = b.chooseWindow
		}
		if err := choose(ctx); err != nil {
			return err
		}
	} else {
		b.wire.post("", "Browser.setDownloadBehavior", proto.BrowserSetDownloadBehavior{
			Behavior: "allowAndName", DownloadPath: b.downloads(), EventsEnabled: true,
		})
	}
	types := []string{"page"}
	if b.intercept(""); b.process != nil {
		types = append(types, "service_worker", "shared_worker")
	} else if b.options.App {
		types = append(types, webview)
	}
	if err := b.wire.call(ctx, "", "Target.setAutoAttach", autoAttach(types...), nil); err != nil {
		return err
	}
	err := b.AwaitWindow(ctx)
	b.Mu.Lock()
	b.settled = true
	b.Mu.Unlock()
	if err == nil && b.options.App {
		b.awaitFirstPage(ctx)
	}
	if err == nil && b.process == nil {
		b.main().readResources(ctx)
	}
	return err
}

func (b *Browser) downloads() string { return filepath.Join(b.options.Scratch, "downloads") }

// autoAttach holds each new target at its start, so that nothing in it happens before we listen.
func autoAttach(types ...string) map[string]any {
	var filter []map[string]any
	for _, t := range types {
		filter = append(filter, map[string]any{"type": t})
	}
	return map[string]any{"autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter}
}

func (b *Browser) chooseTab(ctx context.Context) error {
	var listed proto.TargetGetTargetsResult
	if err := b.wire.call(ctx, "", "Target.getTargets", nil, &listed); err != nil {
		return err
	}
	want := b.options.URL
	tabs := slices.DeleteFunc(listed.TargetInfos, func(t *proto.TargetTargetInfo) bool {
		return t.Type != "page" || strings.HasPrefix(t.URL, "devtools:") || strings.HasPrefix(t.URL, "chrome") ||
			want != "" && adapters.OriginOf(t.URL) != adapters.OriginOf(want)
	})
	var id proto.TargetTargetID
	var notAfter time.Time
	switch exact := slices.IndexFunc(tabs, func(t *proto.TargetTargetInfo) bool { return urls.SamePage(t.URL, want) }); {
	case exact >= 0:
		id = tabs[exact].TargetID
	case len(tabs) > 0:
		id = tabs[0].TargetID
		if want != "" {
			notAfter = time.Now()
		}
	default:
		var created proto.TargetCreateTargetResult
		if err := b.wire.call(ctx, "", "Target.createTarget", proto.TargetCreateTarget{URL: "about:blank"}, &created); err != nil {
			return fmt.Errorf("the attached browser has no tab on the app, and would not open one: %w", err)
		}
		id = created.TargetID
	}
	b.Mu.Lock()
	defer b.Mu.Unlock()
	b.wanted, b.notAfter = string(id), notAfter
	return nil
}

// Close ends a browser that we started, and leaves an attached one as it is.
func (b *Browser) Close() error {
	b.closing.Do(func() {
		b.Mu.Lock()
		b.Closing()
		tapped := b.process == nil && b.options.InterceptAll && len(b.sessions) > 0
		if tapped {
			b.untap()
		}
		b.Mu.Unlock()
		if tapped && b.Current() != nil {
			ctx, cancel := context.WithTimeout(context.Background(), time.Second)
			defer cancel()
			_ = b.main().call(ctx, "Runtime.evaluate", map[string]any{"expression": "0"}, nil) // By its answer, the rest has arrived.
		}
		if b.process != nil && b.options.Profile != "" {
			b.wire.post("", "Browser.close", nil)
		}
		if b.process != nil {
			b.process.stop()
		}
		_ = b.wire.Close()
		b.wire.close()
		_ = os.RemoveAll(b.downloads())
	})
	return nil
}

// CatchUp returns once every event that arrived before now has been handled.
func (b *Browser) CatchUp() {
	select {
	case b.caughtUp <- struct{}{}:
	case <-b.wire.closed.Done():
	}
}

// main returns the session of the current window.
func (b *Browser) main() *session { return b.Current().Context.(*session) }

func locked[T any](b *Browser, f func() T) T { return web.Locked(b.Browser, f) }
