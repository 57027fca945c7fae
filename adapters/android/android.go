// Package android drives an app on a device or an emulator, through the adb server: its tree from uiautomator, and
// its faults from logcat. Its unit is the density-independent pixel.
package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Options says which device and app to drive.
type Options struct {
	// Serial is a device to attach to. Without it AVD is booted.
	Serial, AVD, Emulator string
	EmulatorArgs          []string
	Headless              bool
	// App is a package, with or without "/activity". APK is installed first.
	App, APK string
	// Address stands for the app where a page has a URL, and Locks is a folder that this machine's runs share.
	Address, Locks string
	Sink           func(adapters.Event)
}

// Android is an open device.
type Android struct {
	flat.Target
	options Options
	device  device
	group   *process.Group
	locks   []*flock.Flock
	log     *logcat
	closing sync.Once
	closed  atomic.Bool
	// scale is the number of pixels to a unit.
	scale float64
	// activity starts the app. used is set once an action has been sent since it was started.
	activity string
	used     bool
	screens
}

// Open boots or finds the device, and installs and starts the app.
func Open(ctx context.Context, o Options) (_ *Android, err error) {
	a := &Android{options: o, screens: screens{hints: map[string]string{}}}
	a.Source = a
	defer func() {
		if err != nil {
			_ = a.Close()
		}
	}()
	if err = a.connect(ctx); err == nil {
		err = a.measure(ctx)
	}
	if err == nil && o.APK != "" {
		err = a.device.install(ctx, o.APK)
	}
	if err == nil {
		a.log, err = followLog(ctx, a.device, o.Sink)
	}
	if err == nil && o.App != "" {
		err = a.launch(ctx, o.App)
	}
	return a, err
}

// Capabilities lists the extras of an Android app.
func Capabilities() []adapters.Capability {
	return []adapters.Capability{adapters.CanEvents, adapters.CanFilm, adapters.CanExamine, adapters.CanLog, adapters.CanSeek}
}

// Capabilities lists the extras of an Android app.
func (*Android) Capabilities() []adapters.Capability { return Capabilities() }

// Close stops an emulator that we booted, and leaves any other device as it is.
func (a *Android) Close() error {
	a.closing.Do(func() {
		a.closed.Store(true)
		if a.log != nil {
			a.log.stop()
		}
		if a.group != nil {
			a.group.Close()
		}
		for _, lock := range a.locks {
			_ = lock.Unlock()
		}
	})
	return nil
}

var (
	// An override, if there is one, comes last.
	density   = regexp.MustCompile(`(?s).*density: (\d+)`)
	size      = regexp.MustCompile(`(?s).*size: (\d+)x(\d+)`)
	component = regexp.MustCompile(`^[A-Za-z]\w*(\.\w+)+(/[\w.$]+)?$`)
)

func (a *Android) measure(ctx context.Context) error {
	said, err := a.device.run(ctx, "wm size; wm density")
	dots, sides := density.FindStringSubmatch(said), size.FindStringSubmatch(said)
	if dots == nil || sides == nil || adapters.Number(dots[1]) == 0 {
		return cmp.Or(err, fmt.Errorf("the device does not give its screen's size: %s", textfmt.Line(said)))
	}
	a.scale = float64(adapters.Number(dots[1])) / 160
	a.size = adapters.Rect{W: float64(adapters.Number(sides[1])) / a.scale, H: float64(adapters.Number(sides[2])) / a.scale}
	return nil
}

// launch starts an app afresh. The first is the run's own.
func (a *Android) launch(ctx context.Context, app string) error {
	if !component.MatchString(app) {
		return fmt.Errorf("%s is no app; write its package, such as com.example.shop or com.example.shop/.MainActivity", textfmt.Quote(app))
	}
	name, _, hasActivity := strings.Cut(app, "/")
	sums, err := a.device.run(ctx, "paths=$(pm path "+quote(name)+`) && for path in $paths; do md5sum "${path#package:}"; done`)
	if err != nil && !errors.Is(err, adapters.ErrLost) {
		return fmt.Errorf("%s is not installed on the device; correct `app`, or set `apk`", name)
	}
	if err == nil && !hasActivity {
		app, err = a.launcherOf(ctx, name)
	}
	if err != nil {
		return err
	}
	if a.activity = cmp.Or(a.activity, app); a.activity == app {
		a.options.Sink(adapters.Loaded{Type: "script", URL: a.options.Address, Digest: textfmt.Digest(strings.Join(md5Sum.FindAllString(sums, -1), ""))})
	}
	a.used = a.activity != app
	a.log.adopt(ctx, name)
	return a.start(ctx, "-S -n "+quote(app))
}

// launcherOf returns the activity that an app's icon starts. A debug build may have a second, for a library's own screen.
func (a *Android) launcherOf(ctx context.Context, name string) (string, error) {
	listed, err := a.device.run(ctx, "cmd package query-activities --brief -a android.intent.action.MAIN -c android.intent.category.LAUNCHER "+quote(name))
	all := slices.DeleteFunc(strings.Fields(listed), func(word string) bool { return !strings.HasPrefix(word, name+"/") })
	if len(all) == 0 {
		return "", cmp.Or(err, fmt.Errorf("%s has no launcher activity; write `app` as %[1]s/.YourActivity", name))
	}
	return all[max(0, slices.IndexFunc(all, func(c string) bool { return strings.HasPrefix(c, name+"/.") }))], nil
}

var startError = regexp.MustCompile(`(?ms)^Error.*`)

// start starts an activity. am says that it could not, but may still exit with 0.
func (a *Android) start(ctx context.Context, intent string) error {
	a.tree, a.starts = nil, a.starts+1
	said, err := a.device.run(ctx, "am start -W "+intent+" 2>&1")
	if why := startError.FindString(said); why != "" {
		return fmt.Errorf("the activity did not start: %s", textfmt.Clip(textfmt.Line(why), 300))
	}
	return err
}

func (a *Android) app() string {
	name, _, _ := strings.Cut(a.activity, "/")
	return name
}

// open starts the app afresh, or another app, or follows a link. Only on our own copy of an AVD does the app lose its data.
func (a *Android) open(ctx context.Context, what string) error {
	switch {
	case what != a.options.Address && strings.Contains(what, ":"):
		a.used = true
		return a.start(ctx, "-a android.intent.action.VIEW -d "+quote(what))
	case what != a.options.Address:
		return a.launch(ctx, what)
	case !a.used || a.activity == "":
		return nil
	case a.group != nil:
		if _, err := a.device.run(ctx, "pm clear "+quote(a.app())); err != nil {
			return err
		}
	}
	return a.launch(ctx, a.activity)
}

// Capture returns the screen.
func (a *Android) Capture(ctx context.Context) (image.Image, error) {
	data, err := a.device.run(ctx, "screencap -p")
	if err != nil {
		return nil, err
	}
	screen, err := png.Decode(strings.NewReader(data))
	if err != nil {
		return nil, errors.New("the device gives no picture; the app may forbid them (FLAG_SECURE)")
	}
	return flat.Scale(screen, screen.Bounds(), 1/a.scale), nil
}
