package cdp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/fixture"
)

func TestASnapIsGivenOnlyPathsThatItCanReach(t *testing.T) {
	site := fixture.NewSite(t, map[string]string{"": `<input type=file id=f aria-label=File>
		<button onclick="f.files[0].text().then((text) => Object.assign(document.createElement('a'), {href: 'data:,' + text, download: f.files[0].name}).click())">Save</button>`})
	home, events := fixture.Snap(t), &adaptertest.Events{}
	common, upload := filepath.Join(home, "snap/chromium/common"), filepath.Join(t.TempDir(), "note.txt")
	o := cdp.Options{Headless: true, Options: adapters.Options{Scratch: fixture.Scratch(t), Width: 800, Height: 600, Sink: events.Sink}}
	b, err := cdp.Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	act := func(action adapters.Action, css string) {
		t.Helper()
		if css != "" {
			found, err := b.Snapshot(t.Context(), adapters.Query{Find: &adapters.Find{CSS: css}})
			if err != nil || len(found.Nodes) != 1 {
				t.Fatalf("%s is %+v: %v", css, found, err)
			}
			action.Ref = found.Nodes[0].Ref
		}
		if _, err := b.Act(t.Context(), action); err != nil {
			t.Fatal(err)
		}
	}
	_ = os.WriteFile(upload, []byte("hello"), 0o600)
	act(adapters.Action{Verb: adapters.Open, Text: site.URL}, "")
	act(adapters.Action{Verb: adapters.Upload, Text: upload}, "input")
	_ = os.Remove(upload) // The snap would never have seen it there.
	act(adapters.Action{Verb: adapters.Click}, "button")
	fixture.Eventually(t, "it is saved in the snap's folder", func() bool { return strings.Contains(events.String(), "Name:note.txt URL:data:,hello Path:"+common) })

	own, _ := filepath.Glob(filepath.Join(common, "*"))
	if info, err := os.Stat(own[0]); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("its folder is %v: %v", info, err)
	}
	flags, _ := os.ReadFile(filepath.Join(home, "flags"))
	fixture.Match(t, string(flags), `--disable-features=\S*,MacAppCodeSignClone`, "!--disable-features=.*--disable-features=")
	_ = b.Close()

	o.Profile = filepath.Join(home, ".kept")
	_, err = cdp.Open(t.Context(), o)
	fixture.Match(t, fmt.Sprint(err), "it is a snap, which cannot write in .*set `profile` to a folder in "+common, "!another browser")
	if left, _ := os.ReadDir(common); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
