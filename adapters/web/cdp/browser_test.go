package cdp_test

import (
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/fixture"
)

func TestTheSharedBehaviour(t *testing.T) {
	site, events := fixture.NewSite(t, map[string]string{"": adaptertest.Page}), &adaptertest.Events{}
	b, err := cdp.Open(t.Context(), cdp.Options{Headless: true, Options: adapters.Options{Scratch: fixture.Scratch(t), Width: 800, Height: 600, Sink: events.Sink}})
	if err == nil {
		_, err = b.Act(t.Context(), adapters.Action{Verb: adapters.Open, Text: site.URL})
	}
	if err != nil {
		t.Fatal(err)
	}
	adaptertest.Run(t, b, events)
}
