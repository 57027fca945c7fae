// Package devserver follows the hot updates of Vite, webpack and Next.js, from the messages on the dev server's socket.
package devserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Status is what the dev server has said. The zero value has heard nothing.
type Status struct {
	tool, socket string
	connected    bool
	update       string
	updated      time.Time
	hash         string
	// Greeted is when Next.js last told a new page how things stand.
	Greeted time.Time
	// Errors are those of the last build.
	Errors []BuildError
}

type message struct {
	// Before version 16, Next.js had Action in place of Type.
	Type, Action string
	Errors       json.RawMessage
	Updates      []struct{ Path string }
	Data         json.RawMessage
	Err          struct {
		Message, ID string
		Loc         struct {
			File         string
			Line, Column int
		}
	}
}

// cutError finds the first error in a message that was too long to be kept whole.
var cutError = regexp.MustCompile(`^\{"(?:type|action)":"(error|errors|built|sync)".*?"message":"((?:[^"\\]|\\u\w{4}|\\[^u])*)`)

func parse(data string) (m message) {
	if json.Unmarshal([]byte(data), &m) == nil {
		m.Type = cmp.Or(m.Type, m.Action)
	} else if cut := cutError.FindStringSubmatch(data); cut != nil {
		m = message{Type: "error"}
		_ = json.Unmarshal([]byte(`"`+cut[2]+`"`), &m.Err.Message)
	}
	return m
}

var (
	nextSocket = regexp.MustCompile(`/_next/(webpack-|turbopack-)?hmr\b`)
	viteSocket = regexp.MustCompile(`/\?token=[\w-]{12}$`)
)

// See takes a message from any socket, and reports whether it brings build errors.
func (s *Status) See(e adapters.SocketMessage) bool {
	if e.Kind == "closed" && e.URL == s.socket {
		s.connected = false
	}
	if e.Kind != "received" || !strings.HasPrefix(e.Data, `{"type":"`) && !strings.HasPrefix(e.Data, `{"action":"`) {
		return false
	}
	m := parse(e.Data)
	if nextSocket.MatchString(e.URL) {
		if s.socket, s.connected = e.URL, true; m.Type == "turbopack-connected" {
			s.tool = "Next.js with Turbopack"
		}
		s.tool = cmp.Or(s.tool, "Next.js")
	}
	switch {
	// An app's own socket may say the same, but not at the root, where only Vite listens.
	case e.Data == `{"type":"connected"}` && (strings.Contains(e.URL, "?token=") || strings.HasSuffix(e.URL, "/")):
		s.tool, s.socket, s.connected = "Vite", e.URL, true
	case (m.Type == "hot" || m.Type == "liveReload" || m.Type == "overlay") && (strings.HasSuffix(e.URL, "/ws") || strings.Contains(e.URL, "sockjs")):
		s.tool, s.socket, s.connected = "webpack", e.URL, true
	case e.URL == s.socket:
		return s.take(m)
	}
	return false
}

// SeeErrorPage takes what Vite answers for a module that it cannot compile, and reports whether it was that.
func (s *Status) SeeErrorPage(page string) bool {
	_, data, _ := strings.Cut(page, "const error = ")
	m := message{Type: "error"}
	return json.NewDecoder(strings.NewReader(data)).Decode(&m.Err) == nil && m.Err.Message != "" && s.take(m)
}

func (s *Status) take(m message) bool {
	switch m.Type {
	case "update", "full-reload":
		var paths []string
		for _, u := range m.Updates {
			paths = append(paths, u.Path)
		}
		s.update, s.updated, s.Errors = cmp.Or(strings.Join(paths, ", "), "a full reload"), time.Now(), nil
	case "hash":
		if hash := strings.Trim(string(m.Data), `"`); hash != s.hash {
			if s.hash != "" {
				s.update, s.updated = "build "+hash, time.Now()
			}
			s.hash = hash
		}
	case "ok", "still-ok":
		s.Errors = nil
	case "error":
		e := BuildError{Message: m.Err.Message, File: cmp.Or(m.Err.Loc.File, m.Err.ID), Line: m.Err.Loc.Line, Column: m.Err.Loc.Column + 1}
		s.Errors = []BuildError{e.tidy()}
		return true
	case "errors":
		return s.fail(m.Data, 1)
	case "sync", "built":
		if m.Type == "sync" {
			s.Greeted = time.Now()
		}
		return s.fail(m.Errors, 0)
	case "serverComponentChanges", "serverOnlyChanges", "reloadPage", "turbopack-message":
		var modules []string
		for _, named := range turbopackModule.FindAllSubmatch(m.Data, 10) {
			modules = append(modules, string(named[1]))
		}
		// A change to a client's module is followed by word of the server's.
		if len(modules) > 0 || time.Since(s.updated) > time.Second {
			s.update, s.updated = cmp.Or(strings.Join(modules, ", "), "the server's code"), time.Now()
		}
	}
	return false
}

var turbopackModule = regexp.MustCompile(`"\[project\]/([^"]+?) \[[\w-]+\][^"\\]*":\{`)

// fail takes a list of errors in webpack's form, and reports whether it has any. The columns in their texts are short by this much.
func (s *Status) fail(list json.RawMessage, short int) bool {
	var all []struct{ Message, ModuleName, Loc string }
	_ = json.Unmarshal(list, &all)
	s.Errors = nil
	for _, w := range all[:min(len(all), 10)] {
		e := BuildError{Message: w.Message, File: w.ModuleName[strings.LastIndex(w.ModuleName, "!")+1:]}
		_, _ = fmt.Sscanf(w.Loc, "%d:%d", &e.Line, &e.Column)
		e.Column++
		if e = e.tidy(); w.Loc == "" && e.Line > 0 {
			e.Column += short - 1
		}
		s.Errors = append(s.Errors, e)
	}
	return len(s.Errors) > 0
}

// Text says how things stand. place names where an error is.
func (s *Status) Text(place func(BuildError) string) string {
	if s.tool == "" {
		return "no dev server of Vite, webpack or Next.js has connected to this page during the run\n"
	}
	state := ": disconnected\n"
	if s.connected {
		state = ": connected\n"
	}
	text := s.tool + state
	if s.update == "" {
		text += "no update yet\n"
	} else {
		text += fmt.Sprintf("last update, %s ago: %s\n", time.Since(s.updated).Round(100*time.Millisecond), textfmt.Clip(textfmt.Line(s.update), 400))
	}
	for _, e := range s.Errors {
		text += "build error" + place(e) + ": " + e.Message + "\n"
	}
	if len(s.Errors) == 0 {
		text += "no build errors\n"
	}
	return text
}

// Listens reports whether an address is that of a dev server's socket.
func (s *Status) Listens(address string) bool {
	return address == s.socket || viteSocket.MatchString(address) || toolingPath.MatchString(address)
}

// toolingPath has its twin in adapters/web/page/tooling.js.
var toolingPath = regexp.MustCompile(`^\w+://[^/?#]+(/[^/?#]+)?/(_next/(webpack-|turbopack-)?hmr\b|_next/static/development/|__nextjs_|__nuxt_(dev__|devtools__|error)|__devtools/)`)

// IsTooling reports whether a request is a dev server's client talking to its server, which changes none of the app's data.
func IsTooling(r adapters.Request) bool {
	return strings.HasPrefix(adapters.Header(r.Headers, "sec-websocket-protocol"), "vite-") || toolingPath.MatchString(r.URL)
}
