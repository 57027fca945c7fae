// Package queue names a team's task queues, which is how a run reaches a host that has what it needs.
package queue

import "strings"

// Shared is polled by every worker, for workflows and for the reports of runs whose hosts are gone.
const Shared = "uidebug"

// What a host may have.
const (
	Chrome  = "chrome"
	Firefox = "firefox"
	X11     = "x11"
	Wayland = "wayland"
	Android = "android"
	// Browsers is a host that has both Chrome and Firefox.
	Browsers = "chrome-firefox"
	// Emulator is a host that can boot an Android device of its own.
	Emulator = "emulator"
)

// Need is what a run needs of its host. Label and Device are optional.
type Need struct {
	Capability string `json:"capability"`
	Label      string `json:"label,omitempty"`
	Device     string `json:"device,omitempty"`
}

// Claims is polled by the workers that meet the need, while they have a slot free.
func (n Need) Claims() string {
	name := Shared + "/" + n.Capability
	if n.Device != "" {
		name += "#" + n.Device
	}
	if n.Label != "" {
		name += "@" + n.Label
	}
	return name
}

// Presence is polled by the same workers even when they are full, which tells a wait from a hopeless one.
func (n Need) Presence() string { return n.Claims() + "/presence" }

// Unmet says that no worker meets the need, and what to do about it.
func (n Need) Unmet() string {
	what := map[string]string{
		Chrome: "Chrome", Firefox: "Firefox", Browsers: "both Chrome and Firefox", X11: "X11 (Xvfb, D-Bus and AT-SPI)", Wayland: "Wayland (sway, grim, D-Bus and AT-SPI)",
		Android: "adb", Emulator: "an Android emulator",
	}[n.Capability]
	command := "uidebug worker"
	if n.Device != "" {
		what = "the Android device " + n.Device
	}
	if n.Label != "" {
		what, command = what+" and the label "+n.Label, command+" --label "+n.Label
	}
	return "no worker has " + what + "; start `" + command + "` on a host that does"
}

const hostPrefix = Shared + "/host/"

// Host is the queue that only one worker process polls.
func Host(id string) string { return hostPrefix + id }

// Kind is a queue's name without what sets one process or device apart. Other text is returned as it is.
func Kind(name string) string {
	if strings.HasPrefix(name, hostPrefix) {
		return Shared + "/host"
	}
	name, _, _ = strings.Cut(name, "#")
	return name
}
