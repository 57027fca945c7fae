package changed

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
)

type checkout struct {
	*testing.T
	dir string
}

func (c checkout) git(arguments ...string) {
	command := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.test"}, arguments...)...)
	command.Dir = c.dir
	if out, err := command.CombinedOutput(); err != nil {
		c.Fatalf("git %v: %s", arguments, out)
	}
}

// write takes names and texts in turn.
func (c checkout) write(files ...string) {
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(c.dir, pair[0])
		if _ = os.MkdirAll(filepath.Dir(path), 0o755); os.WriteFile(path, []byte(pair[1]), 0o644) != nil {
			c.Fatal("cannot write", path)
		}
	}
}

func (c checkout) commit(files ...string) {
	c.write(files...)
	c.git("add", ".")
	c.git("commit", "-qm", "Edit")
}

func newCheckout(t *testing.T) checkout {
	c := checkout{t, t.TempDir()}
	c.git("init", "-q", "-b", "main")
	c.commit(
		"web/src/App.tsx", "import Basket from '@/views/Basket'\nimport { Other } from './Other'\nconst routes = [\n{ path: '/other', element: <Other/> },\n\n\n\n{\n path: '/shop/cart/:id',\n element: <Basket />,\n}]\n",
		"web/src/views/Basket.tsx", "import { Total } from '../parts/Total'\nimport look from './Basket.module.css'\n",
		"web/src/views/Basket.module.css", ".a {}\n", "web/src/Other.tsx", "one\n", "web/src/site.css", "a {}\n",
		"web/src/parts/Total/index.tsx", "one\ntwo\nthree\n", "ui/Büt ton.tsx", "one\n", "README.md", "one\n",
	)
	c.git("checkout", "-qb", "work")
	return c
}

func (c checkout) read(folder, ref string) string {
	s := Read(c.Context(), filepath.Join(c.dir, folder), ref)
	var lines []string
	for _, f := range s.Files {
		lines = append(lines, fmt.Sprint(f.Name, f.Lines, f.Importers))
	}
	return fmt.Sprintf("%s\nwhole=%t hints=%v %v", strings.Join(lines, "\n"), s.Whole, s.Hints, s.Notes)
}

func TestTheDiffIsOfTheWorkSinceTheFork(t *testing.T) {
	c := newCheckout(t)
	// A user's own settings change nothing.
	for _, setting := range [][]string{{"diff.noprefix", "true"}, {"color.ui", "always"}, {"diff.relative", "true"}, {"diff.interHunkContext", "9"}} {
		c.git("config", setting[0], setting[1])
	}
	c.commit("web/src/parts/Total/index.tsx", "one\n// why\n++ b/new\n}\ntwo\n3\n", "README.md", "two\n")
	c.git("checkout", "-q", "main")
	c.commit("web/src/Other.tsx", "the main branch has moved on\n")
	c.git("checkout", "-q", "work")
	c.write("ui/Büt ton.tsx", "one\ntwo", "web/src/New.vue", "one\r\n\r\ntwo\r\n", "web/out/report.html", "<p>", "web/out/findings.json", "{}", "web/notes.log", "one")
	Match(t, c.read("web", "main"), `(?m)^\.\./ui/Büt ton.tsx\[2\] \[\]$`, `(?m)^src/parts/Total/index.tsx\[3 6\] \[src/views/Basket.tsx\]$`, `(?m)^src/New.vue\[1 3\]`,
		`whole=false hints=\[.*basket .*cart .*shop .*\] \[\]`, "!Other|other|report|README")
}

func TestAChangeThatMayShowAnywhereLeavesNothingOut(t *testing.T) {
	c := newCheckout(t)
	Match(t, c.read("web", "main"), "whole=true.*None of the app's code differs from main")
	c.write("web/src/views/Basket.module.css", ".b {}\n")
	Match(t, c.read("web", "main"), `^src/views/Basket.tsx\[\]`, "whole=false")
	c.write("web/src/site.css", "b {}\n")
	Match(t, c.read("web", "main"), "whole=true.*a change to src/site.css")
	c.write("web/src/Other.tsx", strings.Repeat("one more\n", 40_000))
	Match(t, c.read("web", "main"), "whole=true.*too large to follow")
}

func TestWhatKeepsGitFromADiffIsSaid(t *testing.T) {
	c := newCheckout(t)
	c.commit("web/src/Other.tsx", "two\n")
	Match(t, c.read("", "trunk"), `whole=true.*no commit "trunk"`)
	Match(t, c.read("", "--output=x"), `no commit "--output=x"`)
	Match(t, checkout{t, t.TempDir()}.read("", "main"), "not in a git repository")

	shallow := checkout{t, t.TempDir()}
	shallow.git("clone", "-q", "--depth=1", "file://"+c.dir, ".")
	Match(t, shallow.read("", "main"), `shallow clone does not have "main".*fetch-depth: 0`)
	shallow.git("fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
	Match(t, shallow.read("", "main"), `^web/src/Other.tsx\[1\]`, "whole=false.*this clone is shallow")

	t.Setenv("PATH", "")
	Match(t, c.read("", "main"), "git is not installed")
}

func FuzzAnyTextHasItsRoutesAndWords(f *testing.F) {
	f.Add("import A from './a'\n<Route path=\"/a/:id\" element={<A/>}>", "A")
	f.Fuzz(func(t *testing.T, text, name string) {
		for _, word := range append(routesOf(text, []string{name}), Words(text)...) {
			if word == "" || strings.ContainsAny(word, "/. ") {
				t.Errorf("%q is no word", word)
			}
		}
	})
}
