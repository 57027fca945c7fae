package desktop

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"html"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters/process"
)

const (
	startLimit = 30 * time.Second
	// swayHertz is low, since an app that animates would otherwise be too busy drawing to answer.
	swayHertz = 15
	swayFrame = time.Second / swayHertz
)

// Place is where an app runs: a private display, bus and home, or else someone's own.
type Place struct {
	options Options
	group   *process.Group
	dir     string
	// env is what an app needs to run there, and demote makes it run as the place's user.
	env    []string
	demote func(*exec.Cmd)
	// screen and bus are addresses, and cookie lets a client onto a private X server.
	screen, bus string
	cookie      []byte
}

// toolkits has GTK and Qt show their trees, and Qt mark its criticals as GLib does.
var toolkits = []string{
	"NO_AT_BRIDGE=0", "GTK_A11Y=atspi", "QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1", "ACCESSIBILITY_ENABLED=1", "PYTHONUNBUFFERED=1",
	"QT_MESSAGE_PATTERN=%{if-critical}Qt-CRITICAL **: %{endif}%{if-fatal}Qt-ERROR **: %{endif}%{message}",
}

// NewPlace starts a private display and bus, unless the options name a display.
func NewPlace(ctx context.Context, o Options) (p *Place, err error) {
	if err := Missing(o); err != nil {
		return nil, err
	}
	p = &Place{options: o, screen: o.Display, demote: func(*exec.Cmd) {}, env: toolkits}
	if o.Display == "" {
		if err := p.build(ctx); err != nil {
			p.Close()
			return nil, err
		}
	}
	if o.Wayland {
		p.env = append(p.env, "WAYLAND_DISPLAY="+p.screen, "GDK_BACKEND=wayland", "QT_QPA_PLATFORM=wayland", "XDG_SESSION_TYPE=wayland")
	} else {
		p.env = append(p.env, "DISPLAY="+p.screen, "GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb", "XDG_SESSION_TYPE=x11")
	}
	return p, nil
}

func (p *Place) path(name string) string { return filepath.Join(p.dir, name) }

func (p *Place) build(ctx context.Context) (err error) {
	// A socket's path is short, so the run's own folder may be too deep.
	if p.dir, err = os.MkdirTemp("/tmp", "uidebug-"); err != nil {
		return err
	}
	if p.group, err = process.NewGroup(p.dir); err != nil {
		p.group = nil
		return errors.Join(err, os.Remove(p.dir))
	}
	if p.options.Wayland && os.Geteuid() == 0 {
		if p.demote, err = process.Unprivileged(p.dir); err != nil {
			return fmt.Errorf("sway does not run as root, and there is no user nobody to run it as: %w", err)
		}
	}
	p.bus = "unix:path=" + p.path("bus")
	p.env = append([]string{
		"HOME=" + p.path("home"), "XDG_RUNTIME_DIR=" + p.dir, "DBUS_SESSION_BUS_ADDRESS=" + p.bus, "XAUTHORITY=" + p.path("Xauthority"),
		"LANG=C.UTF-8", "LC_ALL=C.UTF-8", "GSETTINGS_BACKEND=memory", "GTK_USE_PORTAL=0", "GIO_USE_VFS=local", "GSK_RENDERER=cairo",
		"XDG_CONFIG_HOME=" + p.path("home/.config"), "XDG_DATA_HOME=" + p.path("home/.local/share"), "XDG_CACHE_HOME=" + p.path("cache"),
		"XDG_STATE_HOME=" + p.path("home/.local/state"), "GDK_SCALE=1", "QT_SCALE_FACTOR=1", "GTK_IM_MODULE=simple", "QT_IM_MODULE=compose",
	}, p.env...)
	if err := p.freshHome(); err != nil {
		return err
	}
	if p.options.Wayland {
		err = p.startSway(ctx)
	} else if err = p.startXvfb(); err == nil {
		// Qt, when it runs as root, finds the accessibility bus only by a note that the bus leaves on the display.
		p.env = append(p.env, "DISPLAY="+p.screen)
	}
	if err != nil {
		return err
	}
	return p.startBus(ctx)
}

// freshHome empties the app's home. Animations are off, since nothing tells of their end.
func (p *Place) freshHome() error {
	if p.dir == "" {
		return nil
	}
	cmd := process.Shell(`rm -rf home && for v in 3 4; do mkdir -p home/.config/gtk-$v.0 &&
		printf '[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\n' >home/.config/gtk-$v.0/settings.ini; done`)
	cmd.Dir = p.dir
	p.demote(cmd)
	return cmd.Run()
}

// Command returns a command that runs in the place.
func (p *Place) Command(cmd *exec.Cmd, more ...string) *exec.Cmd {
	for _, setting := range process.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		if p.dir == "" || !strings.Contains(" DISPLAY WAYLAND_DISPLAY SWAYSOCK AT_SPI_BUS_ADDRESS SESSION_MANAGER ", " "+name+" ") {
			cmd.Env = append(cmd.Env, setting)
		}
	}
	cmd.Env = append(append(cmd.Env, p.env...), more...)
	p.demote(cmd)
	return cmd
}

func accessibilityService() string {
	for _, dir := range filepath.SplitList(cmp.Or(os.Getenv("XDG_DATA_DIRS"), "/usr/local/share") + ":/usr/share") {
		if path := filepath.Join(dir, "dbus-1/services/org.a11y.Bus.service"); exists(path) {
			return path
		}
	}
	return ""
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// startBus starts a session bus that can start the accessibility bus and no other service.
func (p *Place) startBus(ctx context.Context) error {
	settings := `<busconfig><type>session</type><listen>` + html.EscapeString(p.bus) + `</listen><servicedir>` + html.EscapeString(p.dir) + `</servicedir>
		<auth>EXTERNAL</auth><policy context="default"><allow user="root"/><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy></busconfig>`
	if err := errors.Join(os.WriteFile(p.path("bus.conf"), []byte(settings), 0o644), os.Symlink(accessibilityService(), p.path("org.a11y.Bus.service"))); err != nil {
		return err
	}
	return p.serve(ctx, p.Command(exec.Command("dbus-daemon", "--nofork", "--config-file="+p.path("bus.conf"))), "bus")
}

// serve starts a server, and waits for the socket that it makes.
func (p *Place) serve(ctx context.Context, cmd *exec.Cmd, socket string) error {
	cmd.Dir = p.dir
	server, err := p.group.Start(cmd, nil)
	if err != nil {
		return err
	}
	ok, err := until(ctx, startLimit, func() (bool, error) {
		if server.Ended() {
			return false, server.Failure(cmd.Args[0])
		}
		// The socket is there a moment before anything listens on it.
		conn, err := net.Dial("unix", p.path(socket))
		if err == nil {
			_ = conn.Close()
		}
		return err == nil, nil
	})
	if !ok && err == nil {
		err = fmt.Errorf("%s did not start within %s: %s", cmd.Args[0], startLimit, server.LastWords())
	}
	return err
}

func (p *Place) startSway(ctx context.Context) error {
	settings := fmt.Sprintf("output * mode --custom %dx%d@%dHz\nxwayland disable\ndefault_border none\ndefault_floating_border none\nswaybg_command -\n"+
		"swaynag_command -\nfocus_follows_mouse no\nmouse_warping none\ninput * repeat_delay 60000\n", p.options.Width, p.options.Height, swayHertz)
	if err := os.WriteFile(p.path("sway.conf"), []byte(settings), 0o644); err != nil {
		return err
	}
	p.screen = p.path("wayland-1")
	return p.serve(ctx, p.Command(exec.Command("sway", "--config", p.path("sway.conf")),
		"WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1", "SWAYSOCK="+p.path("sway-ipc.sock")), "sway-ipc.sock")
}

func (p *Place) startXvfb() error {
	// The entry is for any host and display, and keeps this machine's other users out.
	p.cookie = []byte(rand.Text()[:16])
	if err := os.WriteFile(p.path("Xauthority"), append([]byte("\xff\xff\x00\x00\x00\x00\x00\x12MIT-MAGIC-COOKIE-1\x00\x10"), p.cookie...), 0o600); err != nil {
		return err
	}
	chosen, theirs, err := os.Pipe()
	if err != nil {
		return err
	}
	defer chosen.Close()
	cmd := exec.Command("Xvfb", "-displayfd", "3", "-noreset", "-nolisten", "tcp", "-auth", p.path("Xauthority"), "-r",
		"-screen", "0", fmt.Sprintf("%dx%dx24", p.options.Width, p.options.Height), "-dpi", "96")
	cmd.ExtraFiles = []*os.File{theirs}
	server, err := p.group.Start(p.Command(cmd), nil)
	if _ = theirs.Close(); err != nil {
		return err
	}
	_ = chosen.SetReadDeadline(time.Now().Add(startLimit))
	number, err := bufio.NewReader(chosen).ReadString('\n')
	if p.screen = ":" + strings.TrimSpace(number); err != nil {
		return fmt.Errorf("the display did not start: %s", server.LastWords())
	}
	return nil
}

func (p *Place) connect() (display, error) {
	if p.options.Wayland {
		return connectWayland(p.screen)
	}
	return connectX11(p.screen, p.cookie)
}

// Close ends a private display and bus, and removes their files.
func (p *Place) Close() {
	if p.group != nil {
		p.group.Close()
	}
}
