package session

import (
	"fmt"

	"github.com/uidebug/uidebug/adapters/browser"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/run"
)

// Offers says what this machine can do for each target of the project in dir.
func Offers(dir string) map[string]run.Offer {
	settings, err := config.Load(dir)
	if err != nil {
		return nil
	}
	offers := map[string]run.Offer{}
	for _, e := range settings.Targets {
		var offer run.Offer
		if err := operational(e.Value); err != nil {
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

// operational says why a run of the target could not start on this machine, if it could not.
func operational(t config.Target) (err error) {
	switch {
	case t.Adapter != "browser":
		return fmt.Errorf("target %q needs the %s adapter, and this uidebug drives only browser targets", t.Name, t.Adapter)
	case t.Unset != nil || t.CDPURL != "":
		return t.Unset
	}
	_, err = browser.Executable(t.ExecutablePath)
	return err
}
