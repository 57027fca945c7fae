package targets

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/bridge"
	"github.com/uidebug/uidebug/adapters/listen"
	"github.com/uidebug/uidebug/adapters/tab"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/statedir"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is the kinds that connect to us.

func tabPort(t config.Target) (*tab.Port, error) {
	state, err := statedir.Dir()
	if err != nil {
		return nil, err
	}
	return tab.Listen(cmp.Or(t.Port, tab.UsualPort), tab.Pairing(state))
}

var tabKind = kind{
	capabilities: func(t config.Target) []adapters.Capability {
		if t.Control {
			return web.Capabilities()
		}
		return web.LookOnlyCapabilities()
	},
	problem: func(r Request) error {
		_, err := tabPort(r.Target)
		return err
	},
	awaited: func(r Request) error {
		port, _ := tabPort(r.Target)
		return port.Problem()
	},
	open: func(ctx context.Context, r Request) (adapters.Target, error) {
		port, _ := tabPort(r.Target)
		return opened(port.Open(ctx, cdp.Options{Options: r.Common, LookOnly: r.LooksOnly()}))
	},
}

func bridgeOptions(r Request) bridge.Options {
	return bridge.Options{
		Port: cmp.Or(r.Port, bridge.UsualPort), Session: r.Session, URL: cmp.Or(r.Common.URL, r.URL), Patience: max(r.Patience, bridge.ConnectPatience), Sink: r.Common.Sink,
	}
}

var bridgeKind = kind{
	capabilities: always(bridge.Capabilities),
	problem: func(r Request) error {
		_, err := bridge.Listen(bridgeOptions(r).Port, r.URL)
		return err
	},
	awaited: func(r Request) error {
		server, _ := bridge.Listen(bridgeOptions(r).Port)
		for _, app := range server.Apps() {
			if r.Session == "" || app.Session == r.Session {
				return nil
			}
		}
		return errors.New("no app is connected; " + bridgeOptions(r).Invitation())
	},
	open: func(ctx context.Context, r Request) (adapters.Target, error) {
		return opened(bridge.Open(ctx, bridgeOptions(r)))
	},
	found: func(context.Context) (all []run.Found) {
		for _, server := range listen.All[*bridge.Server]() {
			for _, app := range server.Apps() {
				about := textfmt.Clip(textfmt.Line(app.Name+" at "+urls.Origin(app.URL)), 200)
				all = append(all, run.Found{Name: fmt.Sprintf("bridge:%d/%s", server.Port, app.Session), About: about})
			}
		}
		return all
	},
}

// Listen opens the ports of a project's tabs and bridges, which then stay open.
func Listen(settings *config.Config) (err error) {
	for _, e := range settings.Targets {
		if k := kinds[e.Value.Adapter]; k.awaited != nil {
			err = errors.Join(err, k.problem(Request{Target: e.Value}))
		}
	}
	return err
}

// Awaited says what its user must do before a run of a target can begin, or returns "".
func Awaited(project, name, address string) string {
	settings, err := config.Load(project)
	if err != nil {
		return ""
	}
	t, _ := settings.Target(name, address)
	r, k := Request{Target: t, Common: adapters.Options{URL: address}}, kinds[t.Adapter]
	if k.awaited == nil || k.problem(r) != nil {
		return ""
	}
	if err := k.awaited(r); err != nil {
		return err.Error()
	}
	return ""
}
