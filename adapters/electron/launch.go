package electron

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/desktop"
	"github.com/uidebug/uidebug/adapters/process"
)

// startLimit leaves time for a launch command that builds the app first.
const startLimit = 90 * time.Second

// errNotFetched is usual from Electron 42 on, and wherever install scripts are turned off.
var errNotFetched = errors.New("the project's Electron has not downloaded its binary")

// Executable finds Electron: the configured one, else ELECTRON_PATH, else the one installed for the app or the project.
func Executable(o Options) (string, error) {
	if named := cmp.Or(o.Executable, os.Getenv("ELECTRON_PATH")); named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("%s is not a program that can be run; correct `executablePath`", named)
		}
		return path, nil
	}
	for _, dir := range []string{o.App, o.Dir} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			installed := filepath.Join(dir, "node_modules", "electron")
			if _, err := os.Stat(installed); err != nil {
				continue
			}
			name, _ := os.ReadFile(filepath.Join(installed, "path.txt"))
			path, err := exec.LookPath(filepath.Join(installed, "dist", strings.TrimSpace(string(name))))
			if err != nil {
				return "", fmt.Errorf("%w; run `node %s`", errNotFetched, filepath.Join(installed, "install.js"))
			}
			return path, nil
		}
	}
	return "", errors.New("the project has no Electron; run `npm install --save-dev electron`, or set `executablePath`")
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// command gives a launch line the flags as "$@", at its end unless it has a place for them.
func (o Options) command(flags []string) (*exec.Cmd, error) {
	if line := o.Launch; line != "" {
		if !strings.Contains(line, "$@") {
			line = strings.TrimSpace(line) + strings.Repeat(" --", dashesFor(line, o.Dir, maxScripts)) + ` "$@"`
		}
		cmd := process.Shell(line)
		cmd.Args = append(append(cmd.Args, "uidebug"), flags...)
		return cmd, nil
	}
	path, err := Executable(o)
	if o.App != "" {
		flags = append(flags, o.App)
	}
	return exec.Command(path, flags...), err
}

// launch starts the app with a fresh profile, and returns the addresses of its two debugging ports.
func (e *Electron) launch(ctx context.Context) (windows, inspector string, err error) {
	if windows, err = freeAddress(); err == nil {
		inspector, err = freeAddress()
	}
	flags := []string{"--remote-debugging-port=" + strings.TrimPrefix(windows, "127.0.0.1:"), "--user-data-dir=" + filepath.Join(e.options.Scratch, "profile")}
	if e.options.InspectMain {
		flags = append(flags, "--inspect="+inspector)
	}
	if os.Geteuid() == 0 || os.Getenv("UIDEBUG_NO_SANDBOX") != "" {
		flags = append(flags, "--no-sandbox")
	}
	cmd, missing := e.options.command(flags)
	if err = errors.Join(err, missing); err != nil {
		return "", "", err
	}
	if cmd.Env = process.Environ(); runtime.GOOS == "linux" && os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "" {
		if e.place, err = desktop.NewPlace(ctx, desktop.Options{Width: 1600, Height: 900}); err != nil {
			return "", "", fmt.Errorf("there is no display, and a private one could not be started: %w", err)
		}
		cmd.Env = nil
		e.place.Command(cmd)
	}
	// An editor that is itself an Electron app passes this on to what it starts.
	cmd.Env = slices.DeleteFunc(cmd.Env, func(setting string) bool { return strings.HasPrefix(setting, "ELECTRON_RUN_AS_NODE=") })
	if _, err := os.Stat(e.options.Dir); err == nil {
		cmd.Dir = e.options.Dir
	}
	group, err := process.NewGroup("")
	if err != nil {
		return "", "", err
	}
	e.group = group
	if e.app, err = group.Start(cmd, e.printed()); err == nil {
		err = e.awaitPort(ctx, windows)
	}
	if err == nil {
		e.watched = make(chan struct{})
		go func() {
			defer close(e.watched)
			e.app.Watch(e.options.Sink, e.stopping.Load)
		}()
	}
	return windows, inspector, err
}

// printed logs the app's lines. What Chromium calls an error there is about its own plumbing, and is no finding.
func (e *Electron) printed() func(string) {
	failing := false
	return func(line string) {
		e.options.Sink(adapters.Output{Text: line})
		if failing && strings.Contains(line, "Error") {
			e.options.Sink(adapters.Console{Level: "error", Uncaught: true, Text: InMain + line})
			failing = false
		}
		failing = failing || line == "App threw an error during load"
	}
}

func (e *Electron) awaitPort(ctx context.Context, address string) (err error) {
	for deadline := time.Now().Add(startLimit); err == nil; err = adapters.Sleep(ctx, 25*time.Millisecond) {
		switch conn, err := net.Dial("tcp", address); {
		case err == nil:
			return conn.Close()
		case e.app.Ended():
			if _, missing := Executable(e.options); errors.Is(missing, errNotFetched) {
				return fmt.Errorf("%w; %w", e.app.Failure("the app"), missing)
			}
			return e.app.Failure("the app")
		case time.Now().After(deadline):
			return fmt.Errorf(`the app opened no debugging port within %s; see that launch hands "$@" on to Electron. It said: %s`, startLimit, e.app.LastWords())
		}
	}
	return err
}

// awaitExit gives an app that is dying the time to be found dead.
func (e *Electron) awaitExit() {
	select {
	case <-e.watched:
	case <-time.After(time.Second):
	}
}
