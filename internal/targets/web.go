package targets

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/electron"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/queue"
	"github.com/uidebug/uidebug/internal/textfmt"
)

var browserKind = kind{
	capabilities: always(web.Capabilities),
	problem: func(r Request) (err error) {
		if !r.Attached() {
			_, err = cdp.Executable(r.ExecutablePath)
		}
		return err
	},
	open: func(ctx context.Context, r Request) (adapters.Target, error) {
		o := cdp.Options{Options: r.Common}
		o.CDPURL, o.Executable, o.Headless, o.IgnoreHTTPSErrors = r.CDPURL, r.ExecutablePath, r.IsHeadless(), r.IgnoreHTTPSErrors
		if o.Profile = r.Profile; r.Profile != "" && !filepath.IsAbs(r.Profile) {
			// It holds a login, and is in the project.
			o.Profile = filepath.Join(r.Kept, r.Profile)
			if err := evidence.ClaimWorkspace(o.Profile, filepath.IsLocal(r.Profile) && filepath.Clean(r.Profile) != "."); err != nil {
				return nil, fmt.Errorf("cannot create the browser profile: %w", err)
			}
		}
		return opened(cdp.Open(ctx, o))
	},
	has: func(context.Context) []queue.Need {
		if _, err := cdp.Executable(""); err != nil {
			return nil
		}
		return []queue.Need{{Capability: queue.Chrome}}
	},
}

func electronOptions(r Request) electron.Options {
	o := electron.Options{Options: cdp.Options{Options: r.Common}, App: r.path(r.App), Launch: r.Launch, Dir: r.Project, InspectMain: r.InspectMain}
	if o.CDPURL, o.Title, o.Executable = r.CDPURL, r.Window.Title, r.ExecutablePath; strings.ContainsAny(o.Executable, `/\`) {
		o.Executable = r.path(o.Executable)
	}
	return o
}

var electronKind = kind{
	capabilities: func(t config.Target) []adapters.Capability { return electron.Capabilities(!t.Attached()) },
	problem: func(r Request) (err error) {
		if r.App+r.Launch+r.CDPURL+r.ExecutablePath == "" {
			return errors.New("an electron target needs `app`, `launch` or `executablePath` to start one, or `cdpUrl` to attach")
		}
		if r.Launch+r.CDPURL == "" {
			_, err = electron.Executable(electronOptions(r))
		}
		return err
	},
	open: func(ctx context.Context, r Request) (adapters.Target, error) {
		return opened(electron.Open(ctx, electronOptions(r)))
	},
	found: func(ctx context.Context) (all []run.Found) {
		for _, app := range electron.Find(ctx) {
			all = append(all, run.Found{Name: "electron:" + app.Port, About: textfmt.Clip(textfmt.Line(app.Command), 200)})
		}
		return all
	},
}
