package cdp_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/fixture"
)

func open(t *testing.T, o cdp.Options, address string) (*cdp.Browser, *adaptertest.Events) {
	t.Helper()
	events := &adaptertest.Events{}
	o.Sink = events.Sink
	b, err := cdp.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	if _, err = b.Act(t.Context(), adapters.Action{Verb: adapters.Open, Text: address}); err != nil {
		t.Fatal(err)
	}
	return b, events
}

func usual(t *testing.T) cdp.Options {
	return cdp.Options{Headless: true, Options: adapters.Options{Scratch: fixture.Scratch(t), Width: 800, Height: 600}}
}

func TestTheSharedBehaviour(t *testing.T) {
	b, events := open(t, usual(t), fixture.NewSite(t, map[string]string{"": adaptertest.Page}).URL)
	adaptertest.Run(t, b, events)
}

func TestALinkLooksTheSameOnceFollowed(t *testing.T) {
	site := fixture.NewSite(t, map[string]string{"": `<style>:visited{color:red}</style><a href=/next>Next</a>`, "next": "Here"})
	b, _ := open(t, usual(t), site.URL)
	before, err := b.Likeness(t.Context(), adapters.Pose{})
	for _, action := range []adapters.Action{{Verb: adapters.Eval, Text: "document.links[0].click()"}, {Verb: adapters.Open, Text: site.URL}} {
		if err == nil {
			_, err = b.Act(t.Context(), action)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	if after, err := b.Likeness(t.Context(), adapters.Pose{}); err != nil || !bytes.Equal(before.Picture, after.Picture) {
		t.Errorf("the page looks different (%v)", err)
	}
}

func TestABrowserThatWasStartedAheadIsTakenOrEnded(t *testing.T) {
	site := fixture.NewSite(t, map[string]string{"": "Hi"})
	chrome, _ := cdp.Executable("")
	for name, c := range map[string]struct{ width, starts, left int }{"as foreseen": {800, 1, 1}, "otherwise": {900, 2, 1}, "never": {0, 1, 0}} {
		t.Run(name, func(t *testing.T) {
			o, dir := usual(t), t.TempDir()
			o.Executable = filepath.Join(dir, "chrome")
			if err := os.WriteFile(o.Executable, fmt.Appendf(nil, "#!/bin/sh\necho $$ >>%q\nexec %q \"$@\"\n", dir+"/pids", chrome), 0o700); err != nil {
				t.Fatal(err)
			}
			pids := func() []string { data, _ := os.ReadFile(dir + "/pids"); return strings.Fields(string(data)) }
			drop := cdp.Ahead(o)
			fixture.Eventually(t, "the browser's start", func() bool { return len(pids()) == 1 })
			if o.Width = c.width; c.width > 0 {
				open(t, o, site.URL)
			}
			drop()
			left := slices.DeleteFunc(pids(), func(pid string) bool { _, err := os.Stat("/proc/" + pid); return err != nil })
			if len(pids()) != c.starts || len(left) != c.left {
				t.Errorf("of %v, %v are left", pids(), left)
			}
		})
	}
}
