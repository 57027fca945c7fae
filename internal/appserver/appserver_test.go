package appserver_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/uidebug/uidebug/internal/appserver"
	"github.com/uidebug/uidebug/internal/fixture"
)

// serves is a shell's command that serves one body on a free port, and then runs some code that knows the port.
func serves(kind, then string) string {
	return fmt.Sprintf(`node -e "const s = require('http').createServer((q, r) => r.setHeader('content-type', '%s').end('hello')).listen(0, '127.0.0.1', () => {
		const { port } = s.address(); require('fs').writeFileSync('%s', '' + port); %s })"`, kind, filepath.Base(kind), then)
}

func start(t *testing.T, command, dir string) *appserver.Server {
	s, err := appserver.Start(command, dir, func(line string) string { return line })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestTheAppsAddressIsFound(t *testing.T) {
	stranger := fixture.NewSite(t, map[string]string{"": "Another's"})
	for name, c := range map[string]struct{ command, want string }{
		"printed in colour, with a path": {serves("text/html", `console.log('Local: \x1b[36mhttp://localhost:\x1b[1m' + port + '\x1b[22m/shop/\x1b[39m')`), "http://localhost:PORT/shop/"},
		"beside a port for its own worker": {
			serves("text/html", `console.log('http://localhost:' + port); 
				setImmediate(() => require('net').createServer(() => process.exit(1)).listen(0, '127.0.0.1'))`), "http://localhost:PORT",
		},
		"not printed, in a group of its own": {"node -e \"require('child_process').spawn('sh', ['serve'], { detached: true })\"", "http://localhost:PORT"},
		"after another's, and after its API": {
			"echo " + stranger.URL + " is taken; " + serves("application/json", `console.log('http://localhost:' + port)`) + " & until [ -f json ]; do sleep 0.05; done; " +
				serves("text/html", `console.log('at http://0.0.0.0:' + port + '.')`), "http://localhost:PORT",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.WriteFile(filepath.Join(dir, "serve"), []byte(serves("text/html", "")), 0o644); err != nil {
				t.Fatal(err)
			}
			s := start(t, c.command, dir)
			got, err := s.Await(t.Context(), "", time.Minute)
			port, _ := os.ReadFile(filepath.Join(dir, "html"))
			if want := strings.Replace(c.want, "PORT", string(port), 1); got != want {
				t.Fatalf("want %s, got %q, %v", want, got, err)
			}
			if !appserver.Listens(t.Context(), got) {
				t.Error("the search has ended it")
			}
			s.Close()
			fixture.Eventually(t, "the server has ended", func() bool { return !appserver.Listens(context.Background(), got) })
			if asked := stranger.Requests(""); len(asked) > 0 {
				t.Errorf("another program's port was asked: %q", asked)
			}
		})
	}
}

func TestACommandThatBringsNothingUpGivesItsLastLines(t *testing.T) {
	for command, want := range map[string]string{
		`printf 'building 1%%\rbuilding 99%%\n'; echo no such module >&2; exit 3`: `ended \(exit status 3\).*lines:\nbuilding 99%\nno such module$`,
		"true": `ended \(exit status 0\).*printed nothing`,
	} {
		_, err := start(t, command, t.TempDir()).Await(t.Context(), "", time.Minute)
		fixture.Match(t, fmt.Sprint(err), want)
	}
	s := start(t, "echo watching; cat", t.TempDir())
	fixture.Eventually(t, "it has printed", func() bool { lines, _ := s.Since(time.Time{}); return len(lines) > 0 })
	_, err := s.Await(t.Context(), "", time.Millisecond)
	fixture.Match(t, fmt.Sprint(err), "listened on no port.*watching")
}

func TestOnlyAProjectsOwnServerIsFound(t *testing.T) {
	project, _ := filepath.EvalSymlinks(t.TempDir())
	for name, text := range map[string]string{"package.json": `{"scripts": {"start": "a", "dev": "b"}}`, "pnpm-lock.yaml": ""} {
		if err := os.WriteFile(filepath.Join(project, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	up := func(dir string) string {
		address, err := start(t, serves("text/html", "console.log('http://localhost:' + port)"), dir).Await(t.Context(), "", time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		return address
	}
	if other := up(t.TempDir()); appserver.Stranger(t.Context(), project, other) == "" {
		t.Error("another project's server was taken for this one's")
	}
	_, err := appserver.Find(t.Context(), project)
	fixture.Match(t, fmt.Sprint(err), `--start "pnpm run dev"`)
	own := up(project)
	if got, err := appserver.Find(t.Context(), project); got != own || appserver.Stranger(t.Context(), project, own) != "" {
		t.Errorf("want %s, got %q, %v", own, got, err)
	}
	second := up(project)
	_, err = appserver.Find(t.Context(), project)
	fixture.Match(t, fmt.Sprint(err), "several", own, second)
}
