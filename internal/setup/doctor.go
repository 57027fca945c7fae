package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/appserver"
	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/replay"
	"github.com/uidebug/uidebug/internal/targets"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// Doctor checks what runs need, and reports whether nothing that they all need is missing.
func Doctor(ctx context.Context, project *client.Laptop, out io.Writer) (healthy bool) {
	healthy = true
	check := func(name string, essential bool, try func() (string, error)) {
		state := "ok"
		detail, err := try()
		if err != nil {
			if state, detail = "warn", err.Error(); essential {
				state, healthy = "FAIL", false
			}
		}
		_, _ = fmt.Fprintf(out, "%-5s %-10s %s\n", state, textfmt.Line(name), textfmt.Line(detail))
	}
	settings := config.Defaults()
	check("config", true, func() (string, error) {
		loaded, err := config.Load(project.Dir)
		settings = cmp.Or(loaded, settings)
		return cmp.Or(settings.Notice, settings.File, "none; a URL needs none, and `uidebug init` writes one"), err
	})
	check("workspace", true, func() (string, error) { return writable(settings.WorkspaceDir(project.Dir)) })
	check("engine", true, func() (string, error) { return "it answers", project.Warm(ctx) })
	isBrowser := func(name string) bool { t, _ := settings.Targets.Get(name); return t.Adapter == "browser" }
	check("browser", len(settings.Targets) == 0 || slices.ContainsFunc(settings.Targets.Names(), isBrowser), func() (string, error) { return startBrowsers(ctx, settings, project.Dir) })
	state, detail := startFirefox(ctx)
	_, _ = fmt.Fprintf(out, "%-5s %-10s %s\n", state, "firefox", textfmt.Line(detail))
	check("ffmpeg", false, func() (string, error) { return encoder(ctx) })
	check("model", false, func() (string, error) { return tryModel(ctx, settings.Models) })
	for _, kind := range targets.Optional() {
		state, detail := "ok", "its programs are installed"
		if kind.Missing != nil {
			state, detail = "note", "for such a target, "+kind.Missing.Error()
		}
		_, _ = fmt.Fprintf(out, "%-5s %-10s %s\n", state, kind.Name, textfmt.Line(detail))
	}
	offers := targets.Offers(settings, project.Dir)
	for _, e := range settings.Targets {
		check(e.Name, false, func() (string, error) {
			if problem := offers[e.Name].Problem; problem != "" {
				return "", errors.New(problem)
			}
			return listening(ctx, e.Value)
		})
	}
	return healthy
}

// writable checks a folder, or the nearest one above it that exists, without leaving anything behind.
func writable(dir string) (string, error) {
	existing := dir
	for _, err := os.Stat(existing); errors.Is(err, os.ErrNotExist); _, err = os.Stat(existing) {
		existing = filepath.Dir(existing)
	}
	if err := atomicfile.Probe(existing); err != nil {
		return "", fmt.Errorf("cannot write in %s: %w; make room, or set `workspace` in the config to a writable folder", existing, cmp.Or(errors.Unwrap(err), err))
	}
	return dir, nil
}

func encoder(ctx context.Context) (string, error) {
	path, err := replay.Encoder()
	if err != nil {
		return "", fmt.Errorf("%w, so runs have no replay; install it (Debian: apt install ffmpeg; macOS: brew install ffmpeg)", err)
	}
	if listed, _ := exec.CommandContext(ctx, path, "-hide_banner", "-encoders").Output(); !strings.Contains(string(listed), "libx264") {
		return "", fmt.Errorf("%s has no libx264, so runs have no replay; install a build that has it", path)
	}
	return path, nil
}

func listening(ctx context.Context, t config.Target) (string, error) {
	switch origin := urls.Origin(t.URL); {
	case strings.HasPrefix(origin, "http") && appserver.Listens(ctx, origin):
		return origin + " is listening", nil
	case t.Start != "":
		return "each run starts its server", nil
	case strings.HasPrefix(origin, "http"):
		return "", fmt.Errorf("nothing is listening at %s; start the app, or correct its url", origin)
	}
	return "it has no address to check", nil
}
