// Package desktop drives a Linux app: its tree from AT-SPI, and real input and pictures from X11 or Wayland.
package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/adapters/process"
)

// Options says which app to drive.
type Options struct {
	// Launch is a shell's command line, which is run in Dir. Without it the app is one that runs on Display.
	Launch, Dir string
	// Display is one that exists. Without it a private one is started, of this Width and Height.
	Display       string
	Wayland       bool
	Width, Height int
	// Title and Class pick a window.
	Title, Class string
	// Address stands for the app where a page has a URL.
	Address string
	Sink    func(adapters.Event)
}

// display is a window system.
type display interface {
	// surfaces lists the windows that are shown, topmost last.
	surfaces() ([]surface, error)
	// focus brings a window to the front, and gives it the keyboard.
	focus(surface) error
	move(adapters.Point) error
	// button presses or releases one of X11's buttons, of which 4 to 7 are the wheel.
	button(number int, down bool) error
	// keys types strokes. If it must change the keymap between them, it first calls drain.
	keys(strokes []stroke, drain func()) error
	capture(context.Context) (*image.RGBA, error)
	size() adapters.Rect
	close()
}

// surface is a window as the window system knows it.
type surface struct {
	id, pid      int
	title, class string
	box          adapters.Rect
	// popup marks a menu or a tooltip.
	popup bool
}

// Desktop is an open app.
type Desktop struct {
	flat.Target
	options Options
	place   *Place
	display display
	bus     *bus

	// mu guards app against Close.
	mu     sync.Mutex
	app    *app
	closed bool

	tree     *flat.Tree
	read     reading
	unplaced map[string]object
	windows  []window
	current  int
	// numbers gives each window its number, by its key.
	numbers map[string]int
	// touched holds what the pointer and the focus were last on, whose look changes when they leave, and
	// the texts that last changed, which may not have been drawn yet.
	touched []adapters.Rect
}

// Open starts the app, or finds it, and returns once it shows a window.
func Open(ctx context.Context, o Options) (_ *Desktop, err error) {
	d := &Desktop{options: o}
	d.Source = d
	if d.place, err = NewPlace(ctx, o); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = d.Close()
		}
	}()
	if d.display, err = d.place.connect(); err != nil {
		return nil, err
	}
	if d.bus, err = connectBus(ctx, d.place.bus); err != nil {
		return nil, err
	}
	return d, d.start(ctx)
}

// Capabilities lists the extras of a desktop app.
func Capabilities() []adapters.Capability {
	return []adapters.Capability{adapters.CanEvents, adapters.CanWindows, adapters.CanFilm, adapters.CanExamine, adapters.CanLog}
}

// Capabilities lists the extras of a desktop app.
func (*Desktop) Capabilities() []adapters.Capability { return Capabilities() }

// Close ends what was started for the run, and leaves the rest as it is.
func (d *Desktop) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil
	}
	d.closed = true
	d.app.stop()
	if d.bus != nil {
		d.bus.close()
	}
	if d.display != nil {
		d.display.close()
	}
	d.place.Close()
	return nil
}

// Capture returns the screen. Of a display that is someone's own, only the app's windows are shown.
func (d *Desktop) Capture(ctx context.Context) (image.Image, error) {
	// An app tells of a change before it draws it.
	_, changed := d.bus.news()
	drawn := quiet
	if d.options.Wayland {
		drawn = 3 * swayFrame
	}
	if err := adapters.Sleep(ctx, drawn-time.Since(changed)); err != nil {
		return nil, err
	}
	screen, err := d.display.capture(ctx)
	if err != nil || d.options.Display == "" {
		return screen, err
	}
	own, err := d.ownSurfaces()
	only := image.NewRGBA(screen.Rect)
	for _, s := range own {
		area := flat.Pixels(s.box).Intersect(screen.Rect)
		for y := area.Min.Y; y < area.Max.Y; y++ {
			from, to := screen.PixOffset(area.Min.X, y), screen.PixOffset(area.Max.X, y)
			copy(only.Pix[from:to], screen.Pix[from:to])
		}
	}
	return only, err
}

func (d *Desktop) running() *app {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.app
}

// ownSurfaces lists the app's windows. On a private display all are.
func (d *Desktop) ownSurfaces() ([]surface, error) {
	all, err := d.display.surfaces()
	if err != nil {
		why := fmt.Sprint("the display has gone: ", err)
		d.options.Sink(adapters.Lost{Why: why})
		return nil, fmt.Errorf("%w: %s", adapters.ErrLost, why)
	}
	app := d.running()
	return slices.DeleteFunc(all, func(s surface) bool {
		return d.options.Display != "" && !app.owns(s.pid) && (s.id != app.surface || s.id == 0)
	}), nil
}

// Windows lists the app's windows and dialogs.
func (d *Desktop) Windows(ctx context.Context) (all []adapters.Window, err error) {
	_, err = d.Tree(ctx)
	for _, w := range d.windows {
		all = append(all, adapters.Window{Number: w.number, Title: w.title, URL: d.options.Address, Current: w.number == d.current})
	}
	return all, err
}

// noteWindows numbers the windows, tells of those that have opened and closed, and makes a new one the current one.
func (d *Desktop) noteWindows(now []window) {
	for i := range now {
		w := &now[i]
		if d.numbers[w.key] == 0 {
			d.numbers[w.key] = len(d.numbers) + 1
		}
		if w.number = d.numbers[w.key]; d.windows != nil && !slices.ContainsFunc(d.windows, func(was window) bool { return was.key == w.key }) {
			d.current = w.number
			d.options.Sink(adapters.WindowChange{Number: w.number, Title: cmp.Or(w.title, "untitled")})
		}
	}
	for _, was := range d.windows {
		if !slices.ContainsFunc(now, func(w window) bool { return w.key == was.key }) {
			d.options.Sink(adapters.WindowChange{Number: was.number, Closed: true})
		}
	}
	if d.windows = now; d.window() == nil && len(now) > 0 {
		picked := slices.IndexFunc(now, func(w window) bool { return d.options.Title != "" && d.options.picks(w.surface) })
		if d.current = now[len(now)-1].number; picked >= 0 {
			d.current = now[picked].number
		}
	}
}

// window returns the current window, or nil.
func (d *Desktop) window() *window {
	if i := slices.IndexFunc(d.windows, func(w window) bool { return w.number == d.current }); i >= 0 {
		return &d.windows[i]
	}
	return nil
}

// Missing names what this machine lacks for a target, with its package.
func Missing(o Options) error {
	programs := [][2]string{{"Xvfb", "xvfb"}}
	if o.Wayland {
		programs = [][2]string{{"sway", "sway"}}
	}
	if programs = append(programs, [2]string{"dbus-daemon", "dbus"}); o.Display != "" {
		programs = nil
	}
	if o.Wayland {
		programs = append(programs, [2]string{"grim", "grim"})
	}
	var errs []error
	for _, p := range programs {
		_, err := process.Find(p[0], p[1])
		errs = append(errs, err)
	}
	if o.Display == "" && accessibilityService() == "" {
		errs = append(errs, errors.New("the accessibility bus is not installed (Debian: apt install at-spi2-core)"))
	}
	return errors.Join(errs...)
}

// until calls done every few milliseconds, until it is true or fails, or the limit has passed.
func until(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	for deadline := time.Now().Add(limit); ; {
		if ok, err := done(); ok || err != nil || time.Now().After(deadline) {
			return ok, err
		}
		if err := adapters.Sleep(ctx, 10*time.Millisecond); err != nil {
			return false, err
		}
	}
}
