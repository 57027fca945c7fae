package targets

import (
	"context"
	"errors"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/android"
	"github.com/uidebug/uidebug/adapters/desktop"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/statedir"
	"github.com/uidebug/uidebug/internal/team/queue"
)

func desktopOptions(r Request) desktop.Options {
	return desktop.Options{
		Launch: r.Launch, Dir: r.Project, Display: r.Display, Title: r.Window.Title, Class: r.Window.Class, Wayland: r.IsWayland(),
		Width: r.Common.Width, Height: r.Common.Height, Address: r.Common.URL, Sink: r.Common.Sink,
	}
}

var desktopKind = kind{
	capabilities: always(desktop.Capabilities),
	problem: func(r Request) error {
		if r.Launch == "" && (r.Display == "" || r.Window.Title+r.Window.Class == "") {
			return errors.New("a desktop target needs `launch`, or else `display` and a `window` that is open on it")
		}
		return desktop.Missing(desktopOptions(r))
	},
	open: func(ctx context.Context, r Request) (adapters.Target, error) {
		return opened(desktop.Open(ctx, desktopOptions(r)))
	},
	has: func(context.Context) (has []queue.Need) {
		for _, server := range []string{queue.X11, queue.Wayland} {
			if desktop.Missing(desktop.Options{Wayland: server == queue.Wayland}) == nil {
				has = append(has, queue.Need{Capability: server})
			}
		}
		return has
	},
}

var androidKind = kind{
	capabilities: always(android.Capabilities),
	problem: func(r Request) error {
		_, err := android.ADB()
		switch {
		case r.AVD == "" && r.ADBSerial == "":
			return errors.New("an android target needs `avd`, to boot an emulator, or `adbSerial`, to attach to a device")
		case r.APK != "" && r.App == "":
			return errors.New("`apk` needs `app`, the package to start")
		case r.ADBSerial == "":
			_, missing := android.Emulator(r.EmulatorPath)
			return errors.Join(err, missing)
		}
		return err
	},
	open: func(ctx context.Context, r Request) (adapters.Target, error) {
		state, err := statedir.Dir()
		if err != nil {
			return nil, err
		}
		return opened(android.Open(ctx, android.Options{
			Serial: r.ADBSerial, AVD: r.AVD, Emulator: r.EmulatorPath, EmulatorArgs: r.EmulatorArgs, Headless: r.IsHeadless(),
			App: r.App, APK: r.path(r.APK), Address: r.Common.URL, Locks: state, Sink: r.Common.Sink,
		}))
	},
	found: func(ctx context.Context) (all []run.Found) {
		devices, _ := android.Devices(ctx)
		for _, d := range devices {
			f := run.Found{Name: "android:" + d.Serial, About: d.Model}
			if err := d.Problem(); err != nil {
				f.Problem = err.Error()
			}
			all = append(all, f)
		}
		return all
	},
	has: func(ctx context.Context) (has []queue.Need) {
		devices, _ := android.Devices(ctx)
		for _, d := range devices {
			has = append(has, queue.Need{Capability: queue.Android, Device: d.Serial})
		}
		if _, err := android.Emulator(""); err == nil {
			has = append(has, queue.Need{Capability: queue.Emulator})
		}
		return has
	},
}

// Extra is a kind of target that needs programs of its own.
type Extra struct {
	Name    string
	Missing error
}

// Optional says what this machine lacks for each.
func Optional() []Extra {
	_, adb := android.ADB()
	_, emulator := android.Emulator("")
	return []Extra{
		{queue.X11, desktop.Missing(desktop.Options{})}, {queue.Wayland, desktop.Missing(desktop.Options{Wayland: true})},
		{queue.Android, adb}, {queue.Emulator, emulator},
	}
}
