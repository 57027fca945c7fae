package cdp

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/snap"
	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// usualPlaces are those of macOS and Linux. rod's launcher has such a list, and would link megabytes of other programs.
var usualPlaces = []string{
	"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium",
	"/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge", "/Applications/Google Chrome Canary.app/Contents/MacOS/Google Chrome Canary",
	"chrome", "google-chrome", "/usr/bin/google-chrome", "microsoft-edge", "/usr/bin/microsoft-edge", "chromium", "chromium-browser",
	"/usr/bin/google-chrome-stable", "/usr/bin/chromium", "/usr/bin/chromium-browser", "/snap/bin/chromium",
}

// Executable finds Chrome.
var Executable = web.Program{Name: "Chrome or Chromium", Variable: "UIDEBUG_CHROME", Install: "Debian: apt install chromium", Places: usualPlaces}.Find

// chrome is a browser that we started.
type chrome struct {
	cmd    *exec.Cmd
	exited chan struct{}
	// dir is where it may write: the run's scratch folder, or one that snap guards.
	dir, log, profile string
	snap              *snap.Folder
	// inUse is held for a persistent profile.
	inUse *flock.Flock
}

// OwnPages are the features by which Chrome draws parts of its own window as web pages, even when headless. They take
// over half of the processor time of a start.
const OwnPages = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIReloadButton,InitialWebUI,PreloadTopChromeWebUI"

func flags(o Options, profile string) []string {
	args := []string{
		"--remote-debugging-pipe", "--user-data-dir=" + profile, fmt.Sprintf("--window-size=%d,%d", o.Width, o.Height),
		"--no-first-run", "--no-default-browser-check", "--password-store=basic", "--use-mock-keychain", "--mute-audio",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-default-apps",
		"--disable-domain-reliability", "--disable-client-side-phishing-detection", "--disable-breakpad", "--no-pings",
		"--disable-component-extensions-with-background-pages", "--disable-field-trial-config", "--metrics-recording-only",
		"--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding",
		"--disable-ipc-flooding-protection", "--disable-hang-monitor", "--disable-prompt-on-repost", "--disable-dev-shm-usage",
		"--disable-back-forward-cache", "--disable-smooth-scrolling", "--force-color-profile=srgb", "--hide-crash-restore-bubble",
		"--allow-pre-commit-input", // Chrome otherwise drops the input that comes before a page's first frame.
		"--disable-features=Translate,OptimizationHints,MediaRouter,AutofillServerCommunication,NetworkTimeServiceQuerying," +
			"HttpsUpgrades,RenderDocument,PaintHolding,Prerender2,DeferRendererTasksAfterInput,PasswordLeakDetection," + OwnPages +
			// On a Mac, Chrome clones its whole bundle as it starts, and one that is killed leaves the clone behind.
			",MacAppCodeSignClone",
	}
	// No switch turns these services off, so they are given an address that Chrome refuses.
	for _, service := range []string{"component-updater=url-source", "gaia-url", "lso-url", "gcm-checkin-url", "gcm-registration-url", "gcm-mcs-endpoint"} {
		args = append(args, "--"+service+"="+nowhere)
	}
	if o.Headless {
		args = append(args, "--headless", "--disable-gpu", "--hide-scrollbars", "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4")
	}
	if o.Profile == "" {
		args = append(args, "--disable-extensions")
	}
	if o.Cover {
		args = append(args, "--v8-cache-options=none")
	}
	if o.NoLinkLocal {
		args = append(args, "--host-resolver-rules=MAP 169.254.* ~NOTFOUND, MAP fe80:* ~NOTFOUND, MAP ::ffff:a9fe:* ~NOTFOUND, "+
			"MAP fd00:ec2::254 ~NOTFOUND, MAP metadata.google.internal* ~NOTFOUND")
	}
	if o.IgnoreHTTPSErrors {
		args = append(args, "--ignore-certificate-errors")
	}
	// Chrome refuses to start as root with its sandbox on.
	if os.Geteuid() == 0 || os.Getenv("UIDEBUG_NO_SANDBOX") != "" {
		args = append(args, "--no-sandbox")
	}
	return append(args, "about:blank")
}

func launch(o Options) (*chrome, Transport, error) {
	path, err := Executable(o.Executable)
	if err != nil {
		return nil, nil, err
	}
	p := &chrome{exited: make(chan struct{}), dir: o.Scratch, profile: o.Profile}
	if p.snap, err = snap.FolderFor(path); err != nil {
		return nil, nil, err
	} else if p.snap != nil {
		p.dir = p.snap.Dir
	}
	if p.log = filepath.Join(p.dir, "chrome.log"); p.profile == "" {
		p.profile = filepath.Join(p.dir, "profile")
	} else if p.inUse, err = claimProfile(p.profile, p.snap != nil); err != nil {
		p.release()
		return nil, nil, err
	}
	quieten(p.profile, o.Profile == "")
	t, err := p.start(path, flags(o, p.profile))
	if err != nil {
		p.release()
		return nil, nil, fmt.Errorf("cannot start %s: %w", path, err)
	}
	return p, t, nil
}

// quieten turns off the services that only a profile's preferences control, and that would call the browser's maker.
// A fresh profile keeps no history either, so that a link looks the same whether or not the run has followed it. Nor does
// it keep what was typed, for which Chrome would draw a list of suggestions at each field.
func quieten(profile string, fresh bool) {
	path, preferences := filepath.Join(profile, "Default", "Preferences"), map[string]any{}
	if data, err := os.ReadFile(path); err == nil && (json.Unmarshal(data, &preferences) != nil || preferences == nil) {
		return // It is Chrome's to mend.
	}
	for _, name := range [][2]string{{"browser", "enable_spellchecking"}, {"safebrowsing", "enabled"}, {"search", "suggest_enabled"}, {"signin", "allowed_on_next_startup"}} {
		group, _ := preferences[name[0]].(map[string]any)
		if group == nil {
			group = map[string]any{}
		}
		group[name[1]], preferences[name[0]] = false, group
	}
	preferences["spellcheck"] = map[string]any{"dictionaries": []string{}, "dictionary": ""}
	if fresh {
		preferences["history"] = map[string]any{"saving_disabled": true}
		preferences["autofill"] = map[string]any{"profile_enabled": false, "credit_card_enabled": false}
		preferences["credentials_enable_service"] = false
	}
	data, _ := json.Marshal(preferences)
	_ = atomicfile.Write(path, data, 0o600) // A profile that cannot be written fails the launch, which says so.
}

// claimProfile keeps a second run off a persistent profile, and clears the locks that a killed browser left in it.
func claimProfile(dir string, confined bool) (*flock.Flock, error) {
	lock, err := web.ClaimProfile(dir)
	if err != nil {
		return nil, err
	}
	// A snap's socket is in a /tmp that we cannot see, so its absence says nothing.
	if _, err := os.Stat(filepath.Join(dir, "SingletonSocket")); err != nil && !confined {
		_ = os.Remove(filepath.Join(dir, "SingletonLock"))
	}
	return lock, nil
}

func (p *chrome) start(path string, args []string) (Transport, error) {
	log, err := os.Create(p.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	theirIn, ourOut, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirIn.Close()
	ourIn, theirOut, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, ourOut.Close())
	}
	defer theirOut.Close()
	t := &pipe{in: ourIn, out: ourOut, reader: bufio.NewReaderSize(ourIn, 1<<16)}

	p.cmd = exec.Command(path, args...)
	p.cmd.Stdout, p.cmd.Stderr, p.cmd.ExtraFiles = log, log, []*os.File{theirIn, theirOut}
	// A group of its own keeps the terminal's Ctrl-C from reaching the browser before the run has made its report.
	p.cmd.Env, p.cmd.SysProcAttr = process.Environ(), &syscall.SysProcAttr{Setpgid: true}
	if err := p.cmd.Start(); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	go func() {
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	return t, nil
}

// explain turns a launch that failed into words, from what the browser printed.
func (p *chrome) explain(cause error) error {
	select {
	case <-p.exited:
		cause = errors.New(p.cmd.ProcessState.String())
	case <-time.After(time.Second):
	}
	data, _ := os.ReadFile(p.log)
	output := strings.TrimSpace(string(data))
	hint := "run `uidebug doctor`"
	switch {
	case p.snap != nil && p.inUse != nil && strings.Contains(output, "Permission denied"):
		hint = p.snap.Hint(p.profile)
	case strings.Contains(output, "sandbox"):
		hint = "this machine gives Chrome no sandbox; if you trust the app, set UIDEBUG_NO_SANDBOX=1"
	case strings.Contains(output, "X server") || strings.Contains(output, "$DISPLAY"):
		hint = "there is no display; set `headless` to true"
	case strings.Contains(output, "Singleton") || strings.Contains(output, "existing browser session"):
		hint = "another browser has the profile " + p.profile + " open; close it"
	}
	lines := strings.Split(output, "\n")
	said := textfmt.Clip(textfmt.Line(strings.Join(lines[max(0, len(lines)-3):], " | ")), 600)
	return fmt.Errorf("the browser %s did not start (%w): %s; %s", p.cmd.Path, cause, said, hint)
}

// stop ends the browser and its helpers. One with a persistent profile is first given time to save it.
func (p *chrome) stop() {
	if p.inUse != nil {
		select {
		case <-p.exited:
		case <-time.After(3 * time.Second):
		}
	}
	_ = syscall.Kill(-p.cmd.Process.Pid, syscall.SIGKILL)
	<-p.exited
	// Only an orderly exit removes the folder that holds this socket.
	if socket, err := os.Readlink(filepath.Join(p.profile, "SingletonSocket")); err == nil && p.inUse == nil {
		_ = os.Remove(socket)
		_ = os.Remove(filepath.Join(filepath.Dir(socket), "SingletonCookie"))
		_ = os.Remove(filepath.Dir(socket))
	}
	p.release()
}

func (p *chrome) release() {
	if p.inUse != nil {
		_ = p.inUse.Close()
	}
	p.snap.Remove()
}

// readable returns a path at which the browser can read a file or a folder.
func (b *Browser) readable(path string) (string, error) {
	if b.process == nil {
		return path, nil
	}
	return b.process.snap.Readable(path)
}
