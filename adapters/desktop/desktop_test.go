package desktop

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/internal/fixture"
)

func sample(t testing.TB, wayland bool, sink func(adapters.Event)) Options {
	dir := fixture.Scratch(t)
	if os.Chmod(dir, 0o755) != nil || os.WriteFile(filepath.Join(dir, "app.py"), []byte(adaptertest.GTK), 0o644) != nil {
		t.Fatal("cannot write the app")
	}
	return Options{Launch: "/usr/bin/python3 app.py", Dir: dir, Wayland: wayland, Width: 1000, Height: 800, Address: "app://a/", Sink: sink}
}

func TestTheSharedBehaviour(t *testing.T) {
	for name, wayland := range map[string]bool{"X11": false, "Wayland": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			events := &adaptertest.Events{}
			d, err := Open(t.Context(), sample(t, wayland, events.Sink))
			if err != nil {
				t.Fatal(err)
			}
			adaptertest.Run(t, d, events)
		})
	}
}

func TestAnAttachedAppIsPickedByItsWindowAndLeftRunning(t *testing.T) {
	events := &adaptertest.Events{}
	owner, err := Open(t.Context(), sample(t, false, func(adapters.Event) {}))
	if err != nil {
		t.Fatal(err)
	}
	defer owner.Close()
	t.Setenv("XAUTHORITY", owner.place.path("Xauthority"))
	t.Setenv("DBUS_SESSION_BUS_ADDRESS", owner.place.bus)
	o := Options{Display: owner.place.screen, Title: "other", Address: "app://a/", Sink: events.Sink}
	if _, err = Open(t.Context(), o); err == nil {
		t.Fatal("it attached to a window of another title")
	}
	fixture.Match(t, err.Error(), `no window on :\d+ has that title and class; the windows are: "Sample" \(app.py App.py\)`)
	o.Title, o.Class = "sample", "app.py"
	d, err := Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	tree, err := d.Tree(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := d.Act(t.Context(), adapters.Action{Verb: adapters.Click, Ref: tree.Items[3].Ref}); err != nil {
		t.Fatal(err)
	}
	if _, err := d.Act(t.Context(), adapters.Action{Verb: adapters.Click, At: &adapters.Point{X: 990, Y: 10}}); err == nil {
		t.Error("a click went outside the app's windows")
	}
	_ = d.Close()
	if tree, err = owner.Tree(t.Context()); err != nil || tree.Items[2].Text != "Count: 1" {
		t.Errorf("afterwards the app is %+v: %v", tree, err)
	}
}

func TestWaylandTakesInputAfterALongPause(t *testing.T) {
	t.Parallel()
	place, err := NewPlace(t.Context(), sample(t, true, nil))
	if err != nil {
		t.Fatal(err)
	}
	defer place.Close()
	screen, err := place.connect()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.close()
	// A pause outlasts the deadline of the last request.
	_ = screen.(*wayland).conn.SetDeadline(time.Now())
	if err := screen.move(adapters.Point{X: 5, Y: 5}); err != nil {
		t.Error(err)
	}
}

func TestACompositorWithoutTheProtocolsPointsToTheManagedDisplay(t *testing.T) {
	path := filepath.Join(fixture.Scratch(t), "wayland-0")
	listener, err := net.Listen("unix", path)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			// No globals, and then the answer to the first sync.
			_ = binary.Write(conn, binary.NativeEndian, []uint32{3, 12 << 16, 0})
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	_, err = Open(t.Context(), Options{Display: path, Wayland: true, Title: "x"})
	fixture.Match(t, fmt.Sprint(err), "lacks .*zwlr_virtual_pointer_manager_v1.*drop `display`")
}

func TestAMissingProgramIsNamedWithItsPackage(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	fixture.Match(t, fmt.Sprint(Missing(Options{})), `Xvfb is not installed \(Debian: apt install xvfb\)`)
	fixture.Match(t, fmt.Sprint(Missing(Options{Wayland: true})), "apt install sway", "apt install grim", "apt install dbus")
}
