package targets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/electron"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/bidi"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/team/queue"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// BrowserProgram finds the program of a browser target that is not attached.
func BrowserProgram(t config.Target) (string, error) {
	if t.IsFirefox() {
		return bidi.Executable(t.ExecutablePath)
	}
	return cdp.Executable(t.ExecutablePath)
}

var browserKind = kind{
	capabilities: func(t config.Target) []adapters.Capability {
		if t.IsFirefox() {
			return bidi.Capabilities()
		}
		return web.Capabilities()
	},
	problem: func(r Request) (err error) {
		if _, err = r.Browsers(r.Browser); err == nil && !r.Attached() {
			_, err = BrowserProgram(r.Target)
		}
		return err
	},
	open: func(ctx context.Context, r Request) (adapters.Target, error) {
		profile := r.Profile
		if profile != "" && !filepath.IsAbs(profile) {
			// It holds a login, and is in the project.
			profile = filepath.Join(r.Kept, r.Profile)
			if err := evidence.ClaimWorkspace(profile, filepath.IsLocal(r.Profile) && filepath.Clean(r.Profile) != "."); err != nil {
				return nil, fmt.Errorf("cannot create the browser profile: %w", err)
			}
		}
		if r.IsFirefox() {
			return opened(bidi.Open(ctx, bidi.Options{
				Options: r.Common, Executable: r.ExecutablePath, Headless: r.IsHeadless(), Profile: profile, IgnoreHTTPSErrors: r.IgnoreHTTPSErrors,
			}))
		}
		return opened(cdp.Open(ctx, chromeOptions(r, profile)))
	},
	has: func(context.Context) (has []queue.Need) {
		if _, err := cdp.Executable(""); err == nil {
			has = append(has, queue.Need{Capability: queue.Chrome})
		}
		if _, err := bidi.Executable(""); err == nil {
			has = append(has, queue.Need{Capability: queue.Firefox})
		}
		if len(has) == 2 {
			has = append(has, queue.Need{Capability: queue.Browsers})
		}
		return has
	},
}

func chromeOptions(r Request, profile string) cdp.Options {
	return cdp.Options{
		Options: r.Common, CDPURL: r.CDPURL, Executable: r.ExecutablePath, Headless: r.IsHeadless(), Profile: profile, IgnoreHTTPSErrors: r.IgnoreHTTPSErrors,
	}
}

// Ahead starts a run's Chrome while its workflow is still being started. The run may yet be refused its lane, so that is
// done only for a browser with no window and no profile. The function that it returns ends one that the run never took.
func Ahead(spec run.Spec, settings *config.Config) (drop func()) {
	t, err := settings.Target(spec.Target, spec.URL)
	if t = t.In(spec.Browser); err != nil || !t.IsBrowser() || t.IsFirefox() || t.Attached() || t.Profile != "" || !t.IsHeadless() {
		return func() {}
	}
	r := Request{Target: t, Common: adapters.Options{Scratch: spec.Scratch, Cover: spec.Changed != ""}}
	r.Common.Width, r.Common.Height, _ = steps.ParseViewport(cmp.Or(spec.Viewport, t.UsualViewport()))
	return cdp.Ahead(chromeOptions(r, ""))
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
