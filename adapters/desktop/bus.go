package desktop

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"
)

const (
	atspi        = "org.a11y.atspi."
	registryName = atspi + "Registry"
	rootPath     = "/org/a11y/atspi/accessible/root"
)

// object names an accessible.
type object struct {
	Owner string
	Path  dbus.ObjectPath
}

func (o object) key() string { return o.Owner + string(o.Path) }

// bus is our connection to the accessibility bus.
type bus struct {
	conn *dbus.Conn

	mu sync.Mutex
	// events counts those of the app, and heard is when the last came.
	events int
	heard  time.Time
	// moves counts the changes of a box, which outdate a tree but are no reason to wait.
	moves  int
	owners map[string]owner
	// kinds holds what does not change about an accessible.
	kinds map[object]kind
}

// owner is a program on the bus.
type owner struct {
	pid  int
	ours bool
	gtk4 bool
	// qt gives the path of an accessible that has gone to the next one.
	qt bool
}

func connectBus(ctx context.Context, session string) (*bus, error) {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	b := &bus{owners: map[string]owner{}, kinds: map[object]kind{}}
	address, err := busAddress(ctx, session)
	if err == nil {
		b.conn, err = dbus.Connect(address, dbus.WithSignalHandler(b))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach the accessibility bus (%w); on a display of your own, run uidebug in that desktop's session, or drop `display`", err)
	}
	// A toolkit sends only the events that someone has asked for.
	for _, event := range []string{"object:", "window:"} {
		_ = b.conn.Object(registryName, "/org/a11y/atspi/registry").CallWithContext(ctx, registryName+".RegisterEvent", 0, event, []string{}, "")
	}
	for _, events := range []string{"Event.Object", "Event.Window"} {
		if err := b.conn.AddMatchSignalContext(ctx, dbus.WithMatchInterface(atspi+events)); err != nil {
			b.close()
			return nil, err
		}
	}
	return b, nil
}

// busAddress asks the session bus for the accessibility bus, which starts it.
func busAddress(ctx context.Context, session string) (address string, err error) {
	var conn *dbus.Conn
	if session != "" {
		conn, err = dbus.Connect(session)
	} else if conn, err = dbus.SessionBusPrivateNoAutoStartup(); err == nil {
		if err = conn.Auth(nil); err == nil {
			err = conn.Hello()
		}
	}
	if err != nil {
		return "", err
	}
	defer conn.Close()
	err = conn.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&address)
	return address, err
}

func (b *bus) close() { _ = b.conn.Close() }

// DeliverSignal notes an event. What moves by itself, such as a progress bar, is no reason to wait.
func (b *bus) DeliverSignal(_, name string, signal *dbus.Signal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	role := b.kinds[object{signal.Sender, signal.Path}].role
	switch {
	case !b.owners[signal.Sender].ours || role == "progressbar" || role == "meter":
	case name == "BoundsChanged":
		b.moves++
	default:
		b.events, b.heard = b.events+1, time.Now()
	}
}

func (b *bus) now() reading {
	b.mu.Lock()
	defer b.mu.Unlock()
	return reading{time.Now(), b.events, b.moves}
}

func (b *bus) news() (events int, heard time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.events, b.heard
}

func (b *bus) call(ctx context.Context, o object, method string, arguments ...any) *dbus.Call {
	return b.conn.Object(o.Owner, o.Path).CallWithContext(ctx, atspi+method, dbus.FlagNoAutoStart, arguments...)
}

func property[T any](ctx context.Context, b *bus, o object, face, name string) (value T) {
	_ = b.conn.Object(o.Owner, o.Path).CallWithContext(ctx, "org.freedesktop.DBus.Properties.Get", 0, atspi+face, name).Store(&value)
	return value
}

// apps lists the programs on the bus that own says are the target's.
func (b *bus) apps(ctx context.Context, own func(pid int) bool) (apps map[object]owner, err error) {
	var all []object
	if err := b.conn.Object(registryName, rootPath).CallWithContext(ctx, atspi+"Accessible.GetChildren", 0).Store(&all); err != nil {
		return nil, err
	}
	apps = map[object]owner{}
	for _, root := range all {
		b.mu.Lock()
		o, known := b.owners[root.Owner]
		b.mu.Unlock()
		if !known {
			var pid uint32
			if b.conn.BusObject().CallWithContext(ctx, "org.freedesktop.DBus.GetConnectionUnixProcessID", 0, root.Owner).Store(&pid) != nil {
				continue
			}
			if o.pid, o.ours = int(pid), own(int(pid)); o.ours {
				toolkit := property[string](ctx, b, root, "Application", "ToolkitName")
				o.gtk4, o.qt = toolkit == "GTK", toolkit == "Qt"
			}
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			b.mu.Lock()
			b.owners[root.Owner] = o
			b.mu.Unlock()
		}
		if o.ours {
			apps[root] = o
		}
	}
	return apps, nil
}
