package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	commandLimit = 45 * time.Second
	bootLimit    = 4 * time.Minute
)

// sdkProgram finds a program in the Android SDK, or else on the PATH.
func sdkProgram(folder, name string) (string, error) {
	home, _ := os.UserHomeDir()
	for _, sdk := range []string{os.Getenv("ANDROID_HOME"), os.Getenv("ANDROID_SDK_ROOT"), home + "/Android/Sdk", home + "/Library/Android/sdk"} {
		if path, err := exec.LookPath(filepath.Join(sdk, folder, name)); sdk != "" && err == nil {
			return path, nil
		}
	}
	return process.Find(name, name)
}

// ADB returns the path of adb.
func ADB() (string, error) { return sdkProgram("platform-tools", "adb") }

// Emulator returns the path of the emulator, which is configured if that is set.
func Emulator(configured string) (string, error) {
	path, err := exec.LookPath(configured)
	if configured == "" {
		path, err = sdkProgram("emulator", "emulator")
	}
	if err != nil {
		return "", fmt.Errorf("%s is not installed (Android SDK: sdkmanager emulator, and set ANDROID_HOME or `emulatorPath`)", cmp.Or(configured, "the emulator"))
	}
	return path, nil
}

// startServer starts adb's server if none runs. It is every Android tool's, so it is left running.
func startServer(ctx context.Context) error {
	if _, err := Devices(ctx); !errors.Is(err, errNoServer) {
		return err
	}
	adb, err := ADB()
	if err != nil {
		return err
	}
	start := exec.CommandContext(ctx, adb, "start-server")
	start.Env, start.WaitDelay = process.Environ(), time.Second
	if said, err := start.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("the adb server did not start: %s", textfmt.Line(string(said)))
	}
	return nil
}

// claim keeps this machine's other runs from a device until Close.
func (a *Android) claim(name string) bool {
	lock := flock.New(filepath.Join(a.options.Locks, "android-"+textfmt.Slug(name)+".lock"))
	if held, _ := lock.TryLock(); !held {
		return false
	}
	a.locks = append(a.locks, lock)
	return true
}

func (a *Android) connect(ctx context.Context) error {
	name := cmp.Or(a.options.Serial, a.options.AVD)
	if err := errors.Join(os.MkdirAll(a.options.Locks, 0o700), startServer(ctx)); err != nil {
		return err
	}
	if !a.claim(name) {
		return fmt.Errorf("another run is using the device %s; end that one first", name)
	}
	if a.device = device(a.options.Serial); a.device == "" {
		return a.boot(ctx)
	}
	if _, _, err := net.SplitHostPort(name); err == nil && a.device.problem(ctx) != nil {
		_, _ = query(ctx, "host:connect:"+name)
	}
	return a.device.problem(ctx)
}

// freePort returns an emulator's console port, which has its adb port after it.
func (a *Android) freePort() (int, error) {
	free := func(port int) bool {
		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		return err == nil && listener.Close() == nil
	}
	for port := 5554; port <= 5682; port += 2 {
		if free(port) && free(port+1) && a.claim(fmt.Sprint("emulator-", port)) {
			return port, nil
		}
	}
	return 0, errors.New("all the ports that an emulator may use are taken")
}

func (a *Android) boot(ctx context.Context) error {
	path, err := Emulator(a.options.Emulator)
	if err != nil {
		return err
	}
	port, err := a.freePort()
	if err != nil {
		return err
	}
	// With -read-only the emulator works on a copy, so nothing that a run installs, sets or clears reaches the user's AVD.
	arguments := []string{"-avd", a.options.AVD, "-port", strconv.Itoa(port), "-read-only", "-no-snapshot-save", "-no-boot-anim"}
	if a.options.Headless {
		// -no-window alone still asks the host for a GL context.
		arguments = append(arguments, "-no-window", "-gpu", "swiftshader_indirect", "-no-audio")
	}
	if a.group, err = process.NewGroup(""); err != nil {
		a.group = nil
		return err
	}
	emulator, err := a.group.Start(exec.Command(path, append(arguments, a.options.EmulatorArgs...)...), nil)
	a.device = device(fmt.Sprint("emulator-", port))
	for deadline := time.Now().Add(bootLimit); err == nil; err = adapters.Sleep(ctx, 200*time.Millisecond) {
		switch booted, _ := a.device.run(ctx, "getprop sys.boot_completed"); {
		case emulator.Ended():
			if open := runningAs(ctx, a.options.AVD); open != "" {
				return fmt.Errorf("the AVD %s is open as %s, and cannot be booted twice; close it, or set `adbSerial` to %[2]s in place of `avd` "+
					"to drive it with its own data (%w)", a.options.AVD, open, emulator.Failure("the emulator"))
			}
			return fmt.Errorf("%w; `emulator -list-avds` lists the names that `avd` takes", emulator.Failure("the emulator"))
		case strings.TrimSpace(booted) == "1":
			_, err = a.device.run(ctx, "wm dismiss-keyguard; for s in window_animation transition_animation animator_duration; do settings put global ${s}_scale 0; done")
			return err
		case time.Now().After(deadline):
			return fmt.Errorf("the emulator did not boot within %s; without /dev/kvm it may never: %s", bootLimit, emulator.LastWords())
		}
	}
	return err
}

// runningAs returns the emulator that has an AVD open, or "". It is never taken in place of a copy, as its data is its user's.
func runningAs(ctx context.Context, avd string) device {
	all, _ := Devices(ctx)
	for _, d := range all {
		if !strings.HasPrefix(d.Serial, "emulator-") {
			continue
		}
		// Which of the two is set depends on the version of Android.
		names, _ := device(d.Serial).run(ctx, "getprop ro.boot.qemu.avd_name; getprop ro.kernel.qemu.avd_name")
		if slices.Contains(strings.Fields(names), avd) {
			return device(d.Serial)
		}
	}
	return ""
}
