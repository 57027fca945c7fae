package bidi_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/adapters/web/bidi"
	"github.com/uidebug/uidebug/internal/fixture"
)

func open(t *testing.T, o bidi.Options, address string) (*bidi.Browser, *adaptertest.Events) {
	t.Helper()
	events := &adaptertest.Events{}
	o.Headless, o.Scratch, o.Width, o.Height, o.Sink = true, fixture.Scratch(t), 800, 600, events.Sink
	b, err := bidi.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	if _, err = b.Act(t.Context(), adapters.Action{Verb: adapters.Open, Text: address}); err != nil {
		t.Fatal(err)
	}
	return b, events
}

func TestTheSharedBehaviour(t *testing.T) {
	t.Parallel()
	latest := filepath.Join(fixture.Root(), "bin", "firefox-latest")
	if _, err := os.Stat(latest); err != nil {
		t.Fatal("conda-forge's Firefox is not installed; run `scripts/provide firefox`")
	}
	for name, program := range map[string]string{"the machine's": "", "conda-forge's": latest} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, events := open(t, bidi.Options{Executable: program}, fixture.NewSite(t, map[string]string{"": adaptertest.Page}).URL)
			adaptertest.Run(t, b, events)
		})
	}
}
