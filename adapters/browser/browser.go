// Package browser drives Chrome over the DevTools protocol, either one that it starts or one that is already running.
//
// It uses rod's client, protocol types, key table and browser lookup, and keeps its own table of sessions, because
// rod's Page and Element do not follow out-of-process frames.
package browser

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
)

const launchLimit = 30 * time.Second

// Options says which browser to drive.
type Options struct {
	// CDPURL attaches to a running browser. Without it one is started.
	CDPURL string
	// URL picks the tab of an attached browser: one on the same origin, or else a new one. Open does not navigate.
	URL        string
	Executable string
	Headless   bool
	// Profile is a folder that outlives the run. Without it the profile is a fresh one.
	Profile string
	// Scratch is a folder for the browser's files, which the caller removes.
	Scratch string
	// Width and Height are the viewport. An attached browser keeps its own when they are 0.
	Width, Height     int
	IgnoreHTTPSErrors bool
	// Sink receives the app's events.
	Sink func(adapters.Event)
	// Intercept, if set, rules on each navigation. With InterceptAll it rules on all that scripts send too.
	Intercept    adapters.Interceptor
	InterceptAll bool
	// NoLinkLocal keeps a browser that we start from the addresses at which clouds serve a machine's credentials.
	NoLinkLocal bool
	// FirstRef is where refs begin.
	FirstRef int
	// Transport attaches by a connection that the caller has made.
	Transport Transport
	// Ended, if set, says why the caller has ended that connection, or returns nil.
	Ended func() error
	// App marks an app that only embeds a browser. All its windows are the run's, and none is opened, closed or resized.
	// Title picks the first.
	App   bool
	Title string
	// LookOnly does nothing to the page, and reads no field, cookie, storage or body.
	LookOnly bool
}

// Browser is a connection to a browser, and the windows in it that belong to the run.
type Browser struct {
	options Options
	wire    *wire
	process *chrome
	// caughtUp is taken by the event loop between events.
	caughtUp chan struct{}
	closing  sync.Once
	// veiling is held while the page hides its secrets for a picture.
	veiling sync.Mutex

	mu          sync.Mutex
	changed     chan struct{}
	lost        error
	closed      bool
	settled     bool                 // set once the windows that were there have been attached to
	wanted      proto.TargetTargetID // the tab to take in an attached browser
	notAfter    time.Time            // console lines from before this are not the run's
	sessions    map[string]*session
	pages       []*page
	current     *page
	windows     int
	nextRef     int
	nextFrame   int
	work        work
	network     network
	intercepted interception
	storage     storage
	concealer   adapters.Concealer
	dialog      openDialog
	chooser     *fileChooser
	pageTexts   []pageText
	restoring   proto.PageScriptIdentifier
}

// Open starts or attaches to a browser, and returns once it has a window to drive.
func Open(ctx context.Context, o Options) (*Browser, error) {
	ctx, cancel := context.WithTimeout(ctx, launchLimit)
	defer cancel()
	b := &Browser{
		options: o, caughtUp: make(chan struct{}), changed: make(chan struct{}),
		sessions: map[string]*session{}, nextRef: max(1, o.FirstRef), network: newNetwork(), dialog: noDialog(),
		intercepted: interception{tags: map[string]string{}, parked: map[string]*parked{}},
		storage:     storage{origins: map[string]bool{}, kept: map[string]*kept{}},
	}
	t, err := o.Transport, error(nil)
	if o.CDPURL != "" {
		if t, err = Dial(ctx, o.CDPURL); err != nil {
			return nil, fmt.Errorf("cannot attach to the browser at %s: %w; start it with --remote-debugging-port and a --user-data-dir of its own", o.CDPURL, err)
		}
	} else if t == nil {
		if b.process, t, err = launch(o); err != nil {
			return nil, err
		}
	}
	b.wire = newWire(t)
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
	if b.intercept(""); b.process != nil && b.options.InterceptAll {
		types = append(types, "service_worker", "shared_worker")
	}
	if err := b.wire.call(ctx, "", "Target.setAutoAttach", autoAttach(types...), nil); err != nil {
		return err
	}
	b.catchUp()
	err := b.waitFor(ctx, func() bool {
		b.settled = b.current != nil && b.current.top().document != nil
		return b.settled
	})
	if err == nil && b.process == nil {
		b.page().main.readResources(ctx)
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
	switch exact := slices.IndexFunc(tabs, func(t *proto.TargetTargetInfo) bool { return SamePage(t.URL, want) }); {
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
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wanted, b.notAfter = id, notAfter
	return nil
}

// SamePage reports whether two addresses differ by no more than a final slash.
func SamePage(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// Capabilities lists the extras of a browser.
func Capabilities() []adapters.Capability {
	return []adapters.Capability{
		adapters.CanEvents, adapters.CanWindows, adapters.CanHitTest, adapters.CanStorage, adapters.CanEval,
		adapters.CanProfile, adapters.CanHTML, adapters.CanFilm, adapters.CanExamine, adapters.CanExplain, adapters.CanNetwork, adapters.CanHold,
	}
}

// Capabilities lists the extras of a browser.
func (b *Browser) Capabilities() []adapters.Capability {
	if b.options.LookOnly {
		return LookOnlyCapabilities()
	}
	return Capabilities()
}

// Close ends a browser that we started, and leaves an attached one as it is.
func (b *Browser) Close() error {
	b.closing.Do(func() {
		b.mu.Lock()
		b.closed = true
		tapped := b.process == nil && b.options.InterceptAll && b.current != nil
		if tapped {
			b.untap()
		}
		b.mu.Unlock()
		if tapped {
			ctx, cancel := context.WithTimeout(context.Background(), time.Second)
			defer cancel()
			_ = b.page().main.call(ctx, "Runtime.evaluate", map[string]any{"expression": "0"}, nil) // By its answer, the rest has arrived.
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

// emit passes an event on. The lock is held, which keeps events in order.
func (b *Browser) emit(e adapters.Event) {
	if b.options.Sink != nil && !b.closed {
		b.options.Sink(e)
	}
}

// announce wakes whoever waits for a change of state. The lock is held.
func (b *Browser) announce() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// lose ends the run's hold on the browser. The lock is held.
func (b *Browser) lose(why string) {
	if b.lost == nil {
		if ended := b.options.Ended; ended != nil && ended() != nil {
			why = ended().Error()
		}
		b.lost = fmt.Errorf("%w: %s", adapters.ErrLost, why)
		b.emit(adapters.Lost{Why: why})
		b.wire.close()
		b.announce()
	}
}

// waitFor waits until ready, which is called with the lock held, returns true.
func (b *Browser) waitFor(ctx context.Context, ready func() bool) error {
	for {
		b.mu.Lock()
		done, lost, changed := ready(), b.lost, b.changed
		b.mu.Unlock()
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

// catchUp returns once every event that arrived before now has been handled.
func (b *Browser) catchUp() {
	select {
	case b.caughtUp <- struct{}{}:
	case <-b.wire.closed.Done():
	}
}

// locked runs f with the lock held.
func locked[T any](b *Browser, f func() T) T {
	b.mu.Lock()
	defer b.mu.Unlock()
	return f()
}

func (b *Browser) page() *page { return locked(b, func() *page { return b.current }) }
