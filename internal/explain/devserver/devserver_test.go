package devserver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/fixture"
)

func heard(socket string, messages ...string) string {
	var s Status
	for _, data := range messages {
		s.See(adapters.SocketMessage{URL: socket, Kind: map[bool]string{true: "closed", false: "received"}[data == ""], Data: data})
	}
	return s.Text(func(e BuildError) string { return fmt.Sprintf(" at %s:%d", e.File, e.Line) })
}

const (
	vite, connected = "ws://localhost:5173/?token=a", `{"type":"connected"}`
	viteError       = `{"type":"error","err":{"message":"/app/src/a.jsx: Unexpected token (3:4)\n\n> 3 | x","id":"/app/src/a.jsx"}}`
)

func TestWhatTheDevServerSaid(t *testing.T) {
	fixture.Match(t, heard(vite, connected, viteError), "Vite: connected", `at /app/src/a.jsx:3: Unexpected token \(3:4\)\n$`)
	fixture.Match(t, heard(vite, connected, viteError[:90]), "build error.*Unexpected token")
	fixture.Match(t, heard(vite, connected, viteError, `{"type":"update","updates":[{"path":"/src/a.jsx"}]}`, ""), "disconnected", "/src/a.jsx", "no build errors")
	fixture.Match(t, heard("ws://localhost:8080/ws", `{"type":"hot"}`, `{"type":"errors","data":[{"moduleName":"./src/b.js","loc":"7:0-9","message":"Module not found"}]}`),
		"webpack: connected", "at ./src/b.js:7: Module not found")
	fixture.Match(t, FromOverlay("Transform failed with 1 error:\n\n[PARSE_ERROR] Expected a closing tag\n  44 | x").Message, "error: .PARSE_ERROR. Expected a closing tag$")
	fixture.Match(t, heard("ws://localhost:3000/chat", connected, viteError), "^no dev server")
}

func TestWhatNextSaid(t *testing.T) {
	const socket = "ws://localhost:3000/_next/hmr?id=a"
	const turbopack = `{"type":"built","errors":[{"message":"./app/(desk)/page.jsx:14:11\nError: Unexpected token\n  12 | x"}]}`
	const webpack = `{"action":"sync","errors":[{"moduleName":"./app/page.jsx","message":"Error:   \u001b[31mx\u001b[0m Expected a tag\n    ,-[/srv/app/page.jsx:3:1]\n 1 | x"}]}`
	fixture.Match(t, heard(socket, `{"type":"turbopack-connected"}`, turbopack), "^Next.js with Turbopack: connected", `at ./app/\(desk\)/page.jsx:14: Unexpected token\n$`)
	fixture.Match(t, heard(socket, turbopack[:len(turbopack)-6]), `page.jsx:14: Unexpected token\n$`)
	fixture.Match(t, heard(socket, webpack), "^Next.js: connected", `at ./app/page.jsx:3: Expected a tag\n$`)
	fixture.Match(t, heard(socket, turbopack, `{"type":"turbopack-message","data":[{"entries":{"[project]/ui/button.jsx [app-client] (ecmascript)":{}}}]}`,
		`{"type":"serverComponentChanges"}`, `{"type":"built","errors":[]}`), "ago: ui/button.jsx\n", "no build errors")
}

func FuzzMessages(f *testing.F) {
	f.Add(viteError)
	f.Add(`{"type":"errors","data":[{"message":"ERROR in ./a.js 1:2\n\u001b[1mx"}]}`)
	f.Fuzz(func(t *testing.T, data string) {
		if text := heard(vite, connected, data); !strings.HasPrefix(text, "Vite: ") || strings.Contains(FromOverlay(data).Message, "\x1b") {
			t.Errorf("%q gave %q", data, text)
		}
	})
}
