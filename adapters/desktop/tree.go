package desktop

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
)

// treeLife is how long a tree stands while no event says otherwise. Not every change has one.
const treeLife = time.Second

const noTree = "this app shows no accessibility tree, so nothing in it can be found or checked by name; " +
	"ask look where something is, and act with at=X,Y"

var (
	controls = []string{
		"button", "checkbox", "radio", "switch", "combobox", "textbox", "spinbutton", "slider", "tab", "link", "option", "listitem", "treeitem",
		"menuitem", "menuitemcheckbox", "menuitemradio", "cell", "columnheader",
	}
	typeName = regexp.MustCompile(`^(Gtk|Adw)[A-Z]\w+$`)
	// windowButtons are the window manager's work, which a private display does not do.
	windowButtons = []string{"Minimize", "Maximize", "Restore"}
)

// reading is when a tree was read, and how many events had come by then.
type reading struct {
	at            time.Time
	events, moves int
}

// window is one of the app's windows, in both of its forms.
type window struct {
	key, title string
	number     int
	surface    surface
	// first and end are where its items are in the tree.
	first, end int
}

// Read returns the trees of all the app's windows.
func (d *Desktop) Read(ctx context.Context) (*flat.Tree, error) {
	now := d.bus.now()
	if d.tree != nil && now.events == d.read.events && now.moves == d.read.moves && time.Since(d.read.at) < treeLife {
		return d.tree, nil
	}
	d.tree, d.read = nil, now
	a := d.running()
	apps, err := d.responsive(ctx)
	if err != nil {
		return nil, err
	}
	// Of an app that we did not start, only the loss of its windows tells of a crash.
	var own []surface
	patience := time.Duration(0)
	if a.process == nil {
		patience = frozenAfter
	}
	shown, err := until(ctx, patience, func() (bool, error) {
		own, err = d.ownSurfaces()
		return len(own) > 0, err
	})
	switch {
	case err != nil:
		return nil, err
	case !shown && a.process == nil:
		d.options.Sink(adapters.Lost{Why: "the app has exited or crashed"})
		return nil, adapters.ErrLost
	case !shown:
		return nil, &adapters.NotReadyError{Why: errExited.Error()}
	}
	b := &builder{Tree: &flat.Tree{URL: d.options.Address, Document: a.started.String(), Size: d.display.size()}, surfaces: own, seen: map[object]bool{}}
	b.wayland, b.unplaced = d.options.Wayland, map[string]object{}
	reading, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for root, o := range apps {
		top := &accessible{object: root}
		w := &walk{bus: d.bus, ctx: reading, owner: o, slots: make(chan struct{}, 32)}
		if o.gtk4 {
			w.extents = 1
		}
		w.children(top, 0, false)
		if b.addApp(top, o); w.cut.Load() {
			b.Partial = "the app's tree is too large to be read whole"
		}
	}
	if err := reading.Err(); err != nil {
		return nil, fmt.Errorf("the app's tree could not be read: %w", err)
	}
	if len(b.Items) <= len(b.windows) {
		b.blind()
	}
	b.markInert()
	if d.noteWindows(b.windows); d.window() != nil {
		b.Title = d.window().title
	}
	d.tree, d.unplaced = b.Tree, b.unplaced
	return d.tree, nil
}
