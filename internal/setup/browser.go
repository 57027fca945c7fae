package setup

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/statedir"
	"github.com/uidebug/uidebug/internal/targets"
)

// startBrowsers starts the browser in each way that a run of the project would.
func startBrowsers(ctx context.Context, settings *config.Config, project string) (string, error) {
	var ways []config.Target
	for _, e := range settings.Targets {
		t := e.Value
		same := func(w config.Target) bool {
			return w.IsFirefox() == t.IsFirefox() && w.ExecutablePath == t.ExecutablePath && w.Profile == t.Profile && w.IsHeadless() == t.IsHeadless()
		}
		if t.IsBrowser() && !t.Attached() && !slices.ContainsFunc(ways, same) {
			// The rest of a target is about its app, which has a check of its own.
			ways = append(ways, config.Target{Name: e.Name, Adapter: t.Adapter, Browser: t.Browser, ExecutablePath: t.ExecutablePath, Profile: t.Profile, Headless: t.Headless})
		}
	}
	if len(ways) == 0 {
		ways = []config.Target{{Adapter: "browser"}}
	}
	var started []string
	for _, t := range ways {
		path, err := targets.BrowserProgram(t)
		if err != nil {
			return "", err
		}
		if err = startBrowser(ctx, targets.Request{Target: t, Project: project, Kept: settings.ProjectDir(project)}); err != nil {
			if t.Name != "" {
				err = fmt.Errorf("for the target %q, %w", t.Name, err)
			}
			return "", err
		}
		started = append(started, path+" starts")
	}
	return strings.Join(slices.Compact(started), ", and "), nil
}

// startFirefox says whether a run with --browser firefox could start. A machine need not have one, unless one is named.
func startFirefox(ctx context.Context) (state, detail string) {
	t := config.Target{Adapter: "browser", Browser: config.Firefox}
	path, err := targets.BrowserProgram(t)
	if err != nil && os.Getenv("UIDEBUG_FIREFOX") == "" {
		return "note", "for --browser firefox, " + err.Error()
	}
	if err == nil {
		err = startBrowser(ctx, targets.Request{Target: t})
	}
	if err != nil {
		return "warn", err.Error()
	}
	return "ok", path + " starts"
}

// startBrowser has its scratch folder where a run's is, since a confined browser may reach one place and not another.
func startBrowser(ctx context.Context, r targets.Request) error {
	state, err := statedir.Dir()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(state, "doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	r.Common = adapters.Options{Scratch: scratch, Width: 800, Height: 600}
	browser, err := targets.Open(ctx, r)
	if err != nil {
		return err
	}
	return browser.Close()
}
