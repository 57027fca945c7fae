package config

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/internal/team/queue"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is what follows from a target's kind.

// Native reports whether the target is an app with no addresses.
func (t Target) Native() bool { return t.Adapter == "desktop" || t.Adapter == "android" }

// AppAddress stands for a native app where a page has its URL.
func (t Target) AppAddress() string { return "app://" + textfmt.Slug(t.Name) + "/" }

// Attached reports whether the target is someone's own, which uidebug neither starts nor ends.
func (t Target) Attached() bool {
	return t.CDPURL != "" || t.ADBSerial != "" || t.Adapter == "tab" || t.Adapter == "bridge" || t.Adapter == "desktop" && t.Launch == ""
}

// Restartable reports whether a run can start the app afresh. On an attached device it can, if it knows the app.
func (t Target) Restartable() bool { return !t.Attached() || t.Adapter == "android" && t.App != "" }

// Exclusive reports whether only one run at a time can have the target.
func (t Target) Exclusive() bool {
	return t.Profile != "" || t.Display != "" || t.Adapter == "android" || t.Adapter == "tab"
}

// LooksOnly reports whether the target is a tab that must not be touched.
func (t Target) LooksOnly() bool { return t.Adapter == "tab" && !t.Control }

// IsHeadless reports whether a browser or an emulator starts with no window.
func (t Target) IsHeadless() bool { return t.Headless == nil || *t.Headless }

// IsWayland reports whether a desktop app runs on Wayland. Unless `server` says, a display's name does.
func (t Target) IsWayland() bool {
	return t.Server == "wayland" || t.Server == "" && strings.Contains(t.Display, "wayland")
}

// UsualViewport is the size of a window or a display that uidebug starts, or "" where the target has its own.
func (t Target) UsualViewport() string {
	switch {
	case t.Device != "":
		return cmp.Or(t.Viewport, DeviceViewport(t.Device))
	case t.Attached() || t.Display != "" || t.Adapter != "browser" && t.Adapter != "desktop":
		return t.Viewport
	case t.Adapter == "desktop":
		return cmp.Or(t.Viewport, "1600x900")
	}
	return cmp.Or(t.Viewport, DefaultViewport)
}

// discovered returns the target for one of the names that describe gives to what it finds running.
func discovered(name string) (Target, bool) {
	adapter, where, _ := strings.Cut(name, ":")
	t := Target{Name: name, Adapter: adapter}
	switch adapter {
	case "android":
		t.ADBSerial = where
	case "electron":
		t.CDPURL = "http://127.0.0.1:" + where
		return t, where != "" && strings.Trim(where, "0123456789") == ""
	case "bridge":
		port, session, _ := strings.Cut(where, "/")
		t.Port, _ = strconv.Atoi(port)
		t.Session = session
		return t, t.Port > 0
	default:
		return t, false
	}
	return t, where != ""
}

// Need is what a run of the target needs of a team's worker.
func (t Target) Need() (queue.Need, error) {
	need := queue.Need{Capability: queue.Chrome, Label: t.Host, Device: t.ADBSerial}
	switch {
	case t.Adapter == "tab" || t.Adapter == "bridge":
		return need, fmt.Errorf("target %q is a %s on a developer's own machine, which a team's worker cannot reach; use `uidebug mcp` there", t.Name, t.Adapter)
	case t.Adapter == "desktop" || t.Adapter == "electron" && !t.Attached():
		if need.Capability = queue.X11; t.IsWayland() {
			need.Capability = queue.Wayland
		}
	case t.IsFirefox():
		need.Capability = queue.Firefox
	case t.Adapter == "android" && t.Attached():
		need.Capability = queue.Android
	case t.Adapter == "android":
		need.Capability = queue.Emulator
	}
	return need, nil
}

// Movable reports whether another host could go on with a run of the target.
func (t Target) Movable() bool { return t.Adapter == "browser" && !t.Attached() && t.Profile == "" }

// IsBrowser reports whether the target is a whole browser, which goes where it is sent.
func (t Target) IsBrowser() bool { return t.Adapter == "browser" }

// KnowsItsAddress reports whether the target is a window that says where it is.
func (t Target) KnowsItsAddress() bool { return t.Adapter == "electron" || t.Adapter == "tab" }
