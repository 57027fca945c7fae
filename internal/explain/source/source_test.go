package source

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// loaded is what a browser has, by address.
type loaded map[string]string

func (l loaded) Scripts() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(l)), func(address string) bool { return !strings.HasSuffix(address, ".js") })
}

func (l loaded) Text(_ context.Context, address string) (string, bool) {
	return l[address], l[address] != ""
}

func told(found *finding.Source, err error) string {
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(found, " ", found.Certainty)
}

func TestStacks(t *testing.T) {
	site := fixture.NewSite(t, nil)
	project := fixture.Project(t, "")
	outside := filepath.Join(t.TempDir(), "secret.js")
	for path, text := range map[string]string{
		filepath.Join(project, "web", "plain.js"): "a()\nfail()\n", filepath.Join(project, "web", "edited.js"): "new()\na()\nfail()\n", outside: "a()\nfail()\n",
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal(path, err)
		}
	}
	if err := os.Symlink(outside, filepath.Join(project, "linked.js")); err != nil {
		t.Fatal(err)
	}
	mapOf := func(source, mappings string) string {
		return fmt.Sprintf(`{"version":3,"sources":[%q],"sourcesContent":["\n\n  fail()"],"names":[],"mappings":%q}`, source, mappings)
	}
	for name, text := range map[string]string{
		"good": mapOf("../src/cart.ts", ";AAEE"), "gap": mapOf("../src/cart.ts", "AAEE;;AAAA"), "library": mapOf("../node_modules/x/x.js", ";AAEE"),
		"index": mapOf("../src/cart.ts", ";AoBEE"), "beyond": mapOf("../src/cart.ts", ";AAoBE"), "text": "<!doctype html>", "escape": mapOf("../../../../etc/passwd", ";AAEE"),
		"huge": strings.Repeat(" ", maxFetched+1),
	} {
		site.Mux.HandleFunc("/maps/"+name, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(text)) })
	}
	for _, c := range []struct{ script, reference, want string }{
		{"app.js", "/maps/good", "^src/cart.ts:3:3 symbolicated"},
		{"app.js", "/maps/gap", "does not cover line 2"},
		{"app.js", "/maps/library", "third-party"},
		{"app.js", "/maps/index", "is broken"},
		{"app.js", "/maps/beyond", "is broken"},
		{"app.js", "/maps/text", "is broken"},
		{"app.js", "/maps/huge", "over 32 MB"},
		{"app.js", "/maps/missing", "answers 404"},
		{"app.js", "/maps/escape", "^etc/passwd:3:3"},
		{"app.js", site.Other + "/maps/good?foreign", "not on the app's own origins"},
		{"app.js", "/redirect?to=" + site.Other + "/maps/good", "answers 302"},
		{"app.js", "file://" + outside, "not in the project"},
		{"static/plain.js", "", "^web/plain.js:2:1 exact"},
		{"edited.js", "", "^web/edited.js:3:1 heuristic"},
		{"linked.js", "", "^linked.js:2:1 heuristic"},
		{"jquery.min.js", "", "third-party"},
	} {
		address, text := site.URL+"/"+c.script, "a()\nfail()\n"
		if c.reference != "" {
			text += "//# sourceMappingURL=" + c.reference
		}
		r := &Resolver{App: loaded{address: text}, Project: project, Owns: func(a string) bool { return strings.HasPrefix(a, site.URL+"/") }}
		fixture.Match(t, told(r.Stack(t.Context(), []adapters.Location{{URL: site.URL + "/node_modules/.vite/deps/react.js"}, {URL: address, Line: 2, Column: 1}})), c.want)
	}
	if sent := site.Requests(strings.TrimPrefix(site.Other, "http://") + "/maps"); len(slices.DeleteFunc(sent, func(s string) bool { return strings.Contains(s, "redirect") })) > 0 {
		t.Errorf("it fetched %q", sent)
	}
}

func button(text string, twin, twins int, attributes ...string) *adapters.Identity {
	el := &adapters.Identity{Tag: "button", Twin: twin, Twins: twins, Attributes: map[string]string{}, Origin: &adapters.Origin{Text: text, Page: "http://app/"}}
	for pair := range slices.Chunk(attributes, 2) {
		el.Attributes[pair[0]] = pair[1]
	}
	return el
}

func beside(el *adapters.Identity, near string) *adapters.Identity {
	el.Near = near
	return el
}

func TestTags(t *testing.T) {
	for _, c := range []struct {
		app  loaded
		el   *adapters.Identity
		want string
	}{
		{loaded{"http://app/": "<button>Add</button>\n<button>Add</button>"}, button("Add", 1, 2), "^index.html:2:1 heuristic"},
		{loaded{"http://app/": "Zed <button>Add</button>\nAmy <button>Add</button>"}, beside(button("Add", 1, 2), "Amy"), "^index.html:2:5 "},
		{loaded{"http://app/": "Zed <button>Add</button>\nAmy <button>Add</button>"}, beside(button("Add", 1, 2), "Zed"), "^index.html heuristic"},
		{loaded{"http://app/": "<button hidden>Add</button>"}, button("Add", 1, 2), "several places"},
		{loaded{"http://app/": "<template><button>Add</button></template>"}, button("Add", 1, 2), "^index.html:1:11 "},
		{loaded{"http://app/": "<!-- <button id=pay> -->\n<b>é</b><button id=pay>"}, button("", 0, 1, "id", "pay"), "^index.html:2:9 "},
		{loaded{"http://app/": "<button id=other>Pay</button>"}, button("Pay", 0, 1), "no markup"},
		{loaded{"http://app/a.js": "x=`<button class=\"row ${k}\">Open ${n}</button>`"}, button("Open 3", 0, 1, "class", "row odd"), "^a.js:1:4 "},
		{loaded{"http://app/a.js": "`<button>Go</button>`", "http://app/b.js": "`<button>Go</button>`"}, button("Go", 0, 1), "several places"},
		{loaded{"http://app/a.js": "`<button>Go</button>`\n`<button>Go</button>`"}, button("Go", 0, 1), "^a.js heuristic"},
	} {
		r := &Resolver{App: c.app, Owns: func(string) bool { return true }}
		fixture.Match(t, told(r.Element(t.Context(), c.el)), c.want)
	}
}

func TestDeclarationsAreFoundWhereverTheyAreNested(t *testing.T) {
	fixture.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		names := rapid.SliceOfNDistinct(rapid.StringMatching(`[a-r]{3,6}`), 1, 4, rapid.ID).Draw(t, "names")
		noise := rapid.SampledFrom([]string{"", "/* color: red; } */\n", "// color: blue;\n", ".zz { color: #ccc; }\n", "margin: 0;\n"})
		var scss strings.Builder
		for _, name := range names {
			scss.WriteString(noise.Draw(t, "noise") + "." + name + ", .zzz {\n")
		}
		want := strings.Count(scss.String(), "\n") + 1
		scss.WriteString("color: $pale;\n" + strings.Repeat("}", len(names)))
		found := bestDeclarations(&adapters.Declaration{Selector: "." + strings.Join(names, "[data-v-1a] ."), Property: "color", Value: "#ccc"}, []file{{"a.scss", scss.String()}})
		if len(found) != 1 {
			t.Fatalf("found %d in:\n%s", len(found), scss.String())
		}
		if line, _ := position(scss.String(), found[0].offset); line != want {
			t.Fatalf("found line %d, not %d, in:\n%s", line, want, scss.String())
		}
	})
}

func FuzzSources(f *testing.F) {
	f.Add(`<button a={{b} "c" :d='e' {...f}>g {{h}}</button><style>.a{&-b{color:red}}</style>`)
	f.Add(`{"version":3,"sources":["a"],"mappings":"AAAA;ACAA"}`)
	f.Add("Error\n    at a (http://b/c.js:1:2)\n//# sourceMappingURL=data:,x")
	f.Fuzz(func(t *testing.T, text string) {
		files := []file{{"a.vue", text}, {"a.scss", text}}
		for _, m := range append(bestTags(button("g", 0, 1), files, true), bestDeclarations(&adapters.Declaration{Selector: ".a-b", Property: "color"}, files)...) {
			if m.offset < 0 || m.offset >= len(text) {
				t.Errorf("a match at %d is outside the text", m.offset)
			}
		}
		for _, m := range bestUses(button("g", 0, 1), files) {
			line, column := position(text, m.offset)
			(&Resolver{texts: map[string]string{"a.vue": text}}).writtenAt(&finding.Source{File: "a.vue", Line: line, Column: column}).passesOn()
		}
		var m sourceMap
		m.read([]byte(text))
		if _, line, column, err := m.lookUp(1, 1); err == nil && (line < 1 || column < 1) {
			t.Errorf("mapped to %d:%d", line, column)
		}
		for _, frame := range adapters.ParseStack(text) {
			if name := nameOf(frame.URL); strings.HasPrefix(name, "../") || !strings.Contains(text, mapReference(text)) {
				t.Errorf("%q is named %q", frame.URL, name)
			}
		}
	})
}
