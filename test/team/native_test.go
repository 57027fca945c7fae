package team

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/adapters/adaptertest"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/fixture/phone"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// only returns a PATH that has no programs but these, and those that every host has.
func only(t *testing.T, programs ...string) string {
	dir := Scratch(t)
	for _, name := range append(programs, "ffmpeg", "rm", "mkdir") {
		if path, err := exec.LookPath(name); err != nil || os.Symlink(path, filepath.Join(dir, name)) != nil || os.Chmod(dir, 0o755) != nil {
			t.Fatalf("%s is missing", name)
		}
	}
	return "PATH=" + dir
}

func TestNativeRunsReachTheirHostsAndEndWithThem(t *testing.T) {
	s, app := newService(t), filepath.Join(Scratch(t), "app.py")
	if os.WriteFile(app, []byte(adaptertest.GTK), 0o644) != nil || os.Chmod(filepath.Dir(app), 0o755) != nil {
		t.Fatal("cannot write the app")
	}
	adb, otherADB := phone.NewServer(t), phone.NewServer(t)
	_, serial := adb.Plug(t, phone.Settings{Installed: true})
	otherPhone, _ := otherADB.Plug(t, phone.Settings{Installed: true})
	s.project("shop", fmt.Sprintf(`"x11": {"adapter": "desktop", "launch": %[1]q}, "wayland": {"adapter": "desktop", "server": "wayland", "launch": %[1]q},
		"android": {"adapter": "android", "adbSerial": %q, "app": %q}`, "cd / && /usr/bin/python3 "+app, serial, phone.Package))
	a := s.server().agent(t, "shop")
	s.node([]string{only(t, "adb"), otherADB.Setting()}, "worker")
	for target, lacking := range map[string]string{"x11": "X11", "wayland": "Wayland", "android": "the Android device " + serial} {
		a.Refuses("start_debug", Args{"target": target}, "no worker has "+lacking)
	}
	hosts := map[string]node{
		"x11": s.node([]string{only(t, "Xvfb", "dbus-daemon", "xkbcomp")}, "worker"), "wayland": s.node([]string{only(t, "sway", "grim", "dbus-daemon")}, "worker"),
		"android": s.node([]string{only(t, "adb"), adb.Setting()}, "worker"),
	}
	runs := map[string]Agent{}
	for target := range hosts {
		a.Start(Args{"target": target, "steps": "click \"Add\"\nexpect text \"Count: 1\""}).Verdict("")
		runs[target] = a.Start(Args{"target": target, "mode": "manual"})
		var text string
		Eventually(t, "the last run has let go of the host", func() bool {
			text, _ = runs[target].Try("act", Args{"steps": `click "Fail"`})
			return !strings.Contains(text, "waiting for a free slot")
		})
		Match(t, text, "it broke")
	}
	for _, host := range hosts {
		host.Kill()
	}
	for target, run := range runs {
		if doc := run.Verdict(finding.HostLost); Rules(doc) != "uncaught-error" {
			t.Errorf("%s kept only %s", target, doc.JSON())
		}
	}
	if otherPhone.Ran("") > 0 {
		t.Error("a run touched the wrong device")
	}
}
