package bidi

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/snap"
)

// Executable finds Firefox.
var Executable = web.Program{
	Name: "Firefox", Variable: "UIDEBUG_FIREFOX", Install: "Debian: apt install firefox-esr; macOS: brew install firefox",
	Places: []string{"firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"},
}.Find

// firefox is a browser that we started.
type firefox struct {
	*process.Process
	// group is killed outright. A Firefox that quits in order sends the requests that it was holding back.
	group *process.Group
	// dir is where it may write: the run's scratch folder, or one that snap guards.
	dir, profile string
	snap         *snap.Folder
	// inUse is held for a persistent profile.
	inUse *flock.Flock
	// address receives that of its debugging port, which is on loopback and takes one session.
	address chan string
}

var listening = regexp.MustCompile(`^WebDriver BiDi listening on (ws://\S+)`)

// launch calls said with each line that the browser prints.
func launch(o Options, said func(line string)) (_ *firefox, err error) {
	path, err := Executable(o.Executable)
	if err != nil {
		return nil, err
	}
	p := &firefox{dir: o.Scratch, address: make(chan string, 1)}
	defer func() {
		if err != nil {
			p.stop()
		}
	}()
	if p.snap, err = snap.FolderFor(path); err != nil {
		return nil, err
	} else if p.snap != nil {
		p.dir = p.snap.Dir
	}
	if p.profile = filepath.Join(p.dir, "profile"); o.Profile != "" {
		// The folder may hold Chrome's profile too.
		p.profile = filepath.Join(o.Profile, "firefox")
		if p.inUse, err = web.ClaimProfile(p.profile); err != nil {
			return nil, err
		}
	}
	if err := writePreferences(p.profile, preferences(o, p.dir)); err != nil {
		return nil, fmt.Errorf("cannot create the browser profile: %w", err)
	}
	if p.group, err = process.NewAbruptGroup(); err != nil {
		return nil, err
	}
	cmd := exec.Command(path, "--no-remote", "--profile", p.profile, "--remote-debugging-port", "0", "--remote-allow-system-access", "about:blank")
	if o.Headless {
		cmd.Args = slices.Insert(cmd.Args, 1, "--headless")
	}
	// Without the last of these, it ignores where its preferences say to fetch settings from.
	cmd.Env = process.Environ("MOZ_CRASHREPORTER_DISABLE=1", "MOZ_DISABLE_AUTO_SAFE_MODE=1", "MOZ_REMOTE_SETTINGS_DEVTOOLS=1")
	p.Process, err = p.group.Start(cmd, func(line string) {
		if m := listening.FindStringSubmatch(line); m != nil && len(p.address) == 0 {
			p.address <- m[1]
		}
		said(line)
	})
	return p, err
}

func writePreferences(profile string, all object) error {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(&text, "user_pref(%q, %s);\n", name, literal(all[name]))
	}
	if err := os.MkdirAll(profile, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(profile, "user.js"), []byte(text.String()), 0o600)
}

func (p *firefox) awaitAddress(ctx context.Context) (string, error) {
	select {
	case address := <-p.address:
		return address + "/session", nil
	case <-p.Exited:
		return "", errors.New(p.ProcessState.String())
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

// explain turns a launch that failed into words, from what the browser printed.
func (p *firefox) explain(cause error, lasting bool) error {
	said, hint := p.LastWords(), fmt.Sprintf("it must be Firefox %d or later; run `uidebug doctor`", oldestVersion)
	switch {
	case strings.Contains(said, "DISPLAY") || strings.Contains(said, "cannot open display"):
		hint = "there is no display; set `headless` to true"
	case p.snap != nil && lasting:
		hint = p.snap.Hint(p.profile)
	case strings.Contains(said, "already running"):
		hint = "another browser has the profile " + p.profile + " open; close it"
	}
	return fmt.Errorf("the browser %s did not start (%w): %s; %s", p.Path, cause, said, hint)
}

// awaitExit gives the browser time to save its profile.
func (p *firefox) awaitExit() {
	select {
	case <-p.Exited:
	case <-time.After(10 * time.Second):
	}
}

// stop ends the browser and its helpers.
func (p *firefox) stop() {
	if p.group != nil {
		p.group.Close()
	}
	if p.inUse != nil {
		_ = p.inUse.Close()
	}
	p.snap.Remove()
}
