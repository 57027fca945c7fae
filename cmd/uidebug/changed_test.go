package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

var rooms = strings.Fields("attic cellar garden hall kitchen lounge porch study")

const counterSource = `export function Tally(into) {
  const button = document.createElement('button');
  button.textContent = 'Count';
  button.onclick = () => {
    button.after('Counted');
  };
  into.append(button);
}
`

// house is a repository with a bundled app of some routes, of which only the porch has the component Tally.
type house struct {
	*testing.T
	dir, url string
}

func newHouse(t *testing.T) house {
	h := house{T: t, dir: Project(t, "")}
	main := ""
	for _, room := range rooms {
		use := ""
		if room == "porch" {
			use = "Tally(into);"
		}
		h.write("src/"+room+".js", fmt.Sprintf("%sexport function %s(into) {\n  into.innerHTML = '<h1>%[2]s</h1><button onclick=\"this.after(1)\">Light</button>';\n  %s\n}\n",
			map[bool]string{true: "import { Tally } from './parts/Tally.js';\n"}[use != ""], room, use))
		main += fmt.Sprintf("import { %s } from './%[1]s.js';\n", room)
	}
	h.write("src/parts/Tally.js", counterSource)
	h.write("src/main.js", main+"const routes = {"+strings.Join(rooms, ", ")+`};
document.querySelector('nav').innerHTML = Object.keys(routes).map((name) => '<a href="#/' + name + '">' + name + '</a>').join(' ');
(onhashchange = () => routes[location.hash.slice(2)]?.(document.querySelector('main')))();`)
	h.write(".gitignore", "dist\ntmp\n")
	h.write("dist/index.html", `<!doctype html><html lang=en><title>House</title><meta name=viewport content="width=device-width"><link rel=icon href=data:,><nav></nav><main>Pick a room</main><script src=main.js></script>`)
	h.do("git", "init", "-q", "-b", "main")
	h.do("git", "add", ".")
	h.do("git", "-c", "user.name=test", "-c", "user.email=test@example.test", "commit", "-qm", "Build the house")
	server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(h.dir, "dist"))))
	t.Cleanup(server.Close)
	h.url = server.URL
	return h
}

func (h house) write(name, text string) {
	path := filepath.Join(h.dir, name)
	if _ = os.MkdirAll(filepath.Dir(path), 0o755); os.WriteFile(path, []byte(text), 0o644) != nil {
		h.Fatal("cannot write", path)
	}
}

func (h house) do(name string, arguments ...string) {
	command := exec.Command(name, arguments...)
	command.Dir = h.dir
	if out, err := command.CombinedOutput(); err != nil {
		h.Fatalf("%s: %v: %s", name, err, out)
	}
}

func (h house) build(flags ...string) {
	h.do(filepath.Join(Root(), "node_modules/.bin/esbuild"), append(flags, "src/main.js", "--bundle", "--minify", "--outdir=dist", "--log-level=error")...)
}

func TestAnAuditKeepsToItsDiff(t *testing.T) {
	t.Parallel()
	h := newHouse(t)
	h.write("src/parts/Tally.js", strings.Replace(counterSource, "    button.after('Counted');\n", `    // It is kept for later.
    if (localStorage.kept) {
      button.after('Kept');
      button.after(localStorage.kept);
    }
    window.tallies.push(1);
`, 1))
	h.build("--sourcemap")
	s := Serve(t, h.dir)
	doc := s.Start(Args{"url": h.url, "changed": "HEAD"}).Verdict(finding.BugsFound, `2 of 4 changed lines ran; not: src/parts/Tally.js:7-8\.`)
	Match(t, fmt.Sprint(Rules(doc), " ", doc.Bugs[0].Source, doc.Coverage.Left), "^uncaught-error src/parts/Tally.js:10", "pages that the diff does not touch")
	if doc.Coverage.Tested > len(rooms)+3 {
		t.Errorf("it tried %d controls", doc.Coverage.Tested)
	}

	const steps = "click \"porch\"\nexpect button \"Count\" visible"
	s.Start(Args{"url": h.url, "changed": "main", "steps": steps}).Verdict("", "0 of 4 changed lines ran")
	s.Start(Args{"url": h.url, "changed": "trunk", "steps": steps}).Verdict("", `2 steps succeeded.*git knows no commit "trunk"`)
	h.write("src/parts/Tally.js", counterSource+"window.tallies = [];\n")
	s.Start(Args{"url": h.url, "changed": "HEAD", "steps": steps}).Verdict("", "serves another version of src/parts/Tally.js")
	h.build("--line-limit=0", "--banner:js=/*"+strings.Repeat("-", 2000)+"*/")
	s.Start(Args{"url": h.url, "changed": "HEAD", "steps": steps}).Verdict("", "main.js is a bundle with no source map; serve source maps")
}

func TestTheLinesOfAPagesOwnScriptAreCounted(t *testing.T) {
	t.Parallel()
	h := newHouse(t)
	const page = "<!doctype html><html lang=en><title>Ünï 🙂</title><link rel=icon href=data:,>\n<button id=go>Go</button><button id=stay>Stay</button>\n<script>\n// 🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂🙂\ngo.onclick = () => {\n  location = '/';\n};\nstay.onclick = () => stay.after('Stayed');\n</script>"
	h.write("dist/door.html", page)
	h.write("door.html", "\ufeff"+strings.ReplaceAll(page, "\n", "\r\n"))
	h.build()
	Serve(t, h.dir).Start(Args{"url": h.url + "/door.html", "changed": "HEAD", "steps": `click "Go"`}).Verdict("", `2 of 3 changed lines ran; not: door.html:8\.`)
}
