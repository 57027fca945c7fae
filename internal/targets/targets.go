// Package targets is the registry of adapters: what this machine can drive, and how a configured target is opened.
package targets

import (
	"context"
	"fmt"

	"github.com/uidebug/uidebug/adapters/browser"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/queue"
	"github.com/uidebug/uidebug/internal/run"
)

// Offers says what this machine can do for each of a project's targets.
func Offers(settings *config.Config) map[string]run.Offer {
	offers := map[string]run.Offer{}
	for _, e := range settings.Targets {
		var offer run.Offer
		if err := Operational(e.Value); err != nil {
			offer.Problem = err.Error()
		}
		for _, capability := range browser.Capabilities() {
			if e.Value.Adapter == "browser" {
				offer.Capabilities = append(offer.Capabilities, string(capability))
			}
		}
		offers[e.Name] = offer
	}
	return offers
}

// Operational says why a run of the target could not start on this machine, if it could not.
func Operational(t config.Target) (err error) {
	switch {
	case t.Adapter != "browser":
		return fmt.Errorf("target %q needs the %s adapter, and this uidebug drives only browser targets", t.Name, t.Adapter)
	case t.Unset != nil || t.CDPURL != "":
		return t.Unset
	}
	_, err = browser.Executable(t.ExecutablePath)
	return err
}

// Capabilities lists what this machine has for a team's runs.
func Capabilities(context.Context) (has []queue.Need) {
	if _, err := browser.Executable(""); err == nil {
		has = append(has, queue.Need{Capability: queue.Chrome})
	}
	return has
}
