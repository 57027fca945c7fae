// Package devserver follows the hot updates of Vite and webpack, from the messages on the dev server's socket.
package devserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// BuildError is something that the dev server could not compile. Line and Column count from 1, and are 0 if unknown.
type BuildError struct {
	Message, File string
	Line, Column  int
}

// Status is what the dev server has said. The zero value has heard nothing.
type Status struct {
	tool, socket string
	connected    bool
	update       string
	updated      time.Time
	hash         string
	// Errors are those of the last build.
	Errors []BuildError
}

type message struct {
	Type    string
	Updates []struct{ Path string }
	Data    json.RawMessage
	Err     struct {
		Message, ID string
		Loc         struct {
			File         string
			Line, Column int
		}
	}
}

// cutError reads the start of a Vite error that was too long to be kept whole.
var cutError = regexp.MustCompile(`^\{"type":"error","err":\{"message":("(?:[^"\\]|\\.)*")`)

// See takes a message from any socket, and reports whether it brings build errors.
func (s *Status) See(e adapters.SocketMessage) bool {
	if e.Kind == "closed" && e.URL == s.socket {
		s.connected = false
	}
	if e.Kind != "received" || !strings.HasPrefix(e.Data, `{"type":"`) {
		return false
	}
	var m message
	if json.Unmarshal([]byte(e.Data), &m) != nil {
		_ = json.Unmarshal([]byte(cutError.FindString(e.Data)+"}}"), &m)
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
		var all []struct{ Message, ModuleName, Loc string }
		_ = json.Unmarshal(m.Data, &all)
		s.Errors = nil
		for _, w := range all[:min(len(all), 10)] {
			e := BuildError{Message: w.Message, File: w.ModuleName[strings.LastIndex(w.ModuleName, "!")+1:]}
			_, _ = fmt.Sscanf(w.Loc, "%d:%d", &e.Line, &e.Column)
			e.Column++
			s.Errors = append(s.Errors, e.tidy())
		}
		return len(s.Errors) > 0
	}
	return false
}

var (
	colours     = regexp.MustCompile(`\x1b\[[\d;]*m`)
	loaderBlurb = regexp.MustCompile(`^Module build failed.*\n|^\s*Compiled with problems:\s*×?\s*`)
	filePlace   = regexp.MustCompile(`((?:\.|[A-Z]:)?[/\\][^\s:?]+\.\w+)(?:\?\S*?)?[: ](\d+):(\d+)`)
	nextLine    = regexp.MustCompile(`\n\s*`)
	linePlace   = regexp.MustCompile(`\((\d+):(\d+)\)`)
	leadingPath = regexp.MustCompile(`(?m)(^|: )(/|[A-Z]:)[^\n:]*\.\w+(:\d+:\d+)?:?\s+`)
)

// FromOverlay reads the text of an error overlay, for when its message was not heard.
func FromOverlay(text string) BuildError { return BuildError{Message: text}.tidy() }

// tidy reduces the message to its first words, and takes from it what else was not given.
func (e BuildError) tidy() BuildError {
	text := loaderBlurb.ReplaceAllString(colours.ReplaceAllString(e.Message, ""), "")
	place := linePlace.FindStringSubmatch(text)
	if named := filePlace.FindStringSubmatch(text); named != nil && (e.File == "" || place == nil) {
		e.File, place = cmp.Or(e.File, named[1]), named[1:]
	}
	if e.Line == 0 && place != nil {
		e.Line, _ = strconv.Atoi(place[1])
		e.Column, _ = strconv.Atoi(place[2])
		e.Column++
	}
	lines := nextLine.Split(strings.TrimSpace(leadingPath.ReplaceAllString(text, "$1")), 3)
	if e.Message = lines[0]; len(lines) > 1 && (strings.HasSuffix(e.Message, ":") || strings.HasPrefix(e.Message, "ERROR")) {
		e.Message += " " + lines[1]
	}
	e.Message = textfmt.Clip(textfmt.Line(e.Message), 300)
	return e
}

var echo = regexp.MustCompile(`^\[(vite|hmr|HMR|webpack-dev-server)\]|Module (build|parse) failed|Cannot find module|dynamically imported module`)

// Echoes reports whether a console error is only the page's own word of a build error.
func Echoes(text string) bool { return echo.MatchString(text) }

// Text says how things stand. place names where an error is.
func (s *Status) Text(place func(BuildError) string) string {
	if s.tool == "" {
		return "no dev server of Vite or webpack has connected to this page during the run\n"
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

// Listens reports whether an address is that of the dev server's socket.
func (s *Status) Listens(address string) bool { return address == s.socket }

var toolingPath = regexp.MustCompile(`^\w+://[^/]+/(_next/(webpack-hmr|hmr)\b|__nextjs_original-stack-frame)`)

// IsTooling reports whether a request is a dev server's client talking to its server, which changes none of the app's data.
func IsTooling(r adapters.Request) bool {
	return strings.HasPrefix(adapters.Header(r.Headers, "sec-websocket-protocol"), "vite-") || toolingPath.MatchString(r.URL)
}
