package devserver

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// BuildError is something that the dev server could not compile. Line and Column count from 1, and are 0 if unknown.
type BuildError struct {
	Message, File string
	Line, Column  int
}

var (
	colours     = regexp.MustCompile(`\x1b\[[\d;]*m`)
	loaderBlurb = regexp.MustCompile(`^Module build failed.*\n|^\s*Compiled with problems:\s*×?\s*`)
	filePlace   = regexp.MustCompile(`((?:\.|[A-Z]:)?[/\\][^\s:?]+\.\w+)(?:\?\S*?)?[: ](\d+):(\d+)`)
	nextLine    = regexp.MustCompile(`\n\s*`)
	linePlace   = regexp.MustCompile(`\((\d+):(\d+)\)`)
	// Next.js gives the place a line of its own, and its compiler marks the message.
	nextBlurb   = regexp.MustCompile(`^(\.{1,2}/.*\n)?(Error: +([x×] )?)?`)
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
	lines := nextLine.Split(strings.TrimSpace(leadingPath.ReplaceAllString(nextBlurb.ReplaceAllString(text, ""), "$1")), 3)
	if e.Message = lines[0]; len(lines) > 1 && (strings.HasSuffix(e.Message, ":") || strings.HasPrefix(e.Message, "ERROR")) {
		e.Message += " " + lines[1]
	}
	e.Message = textfmt.Clip(textfmt.Line(e.Message), 300)
	return e
}

var echo = regexp.MustCompile(`^\[(vite|hmr|HMR|webpack-dev-server)\]|Module (build|parse) failed|Cannot find module|dynamically imported module`)

// Echoes reports whether a console error is only the page's own word of a build error.
func (s *Status) Echoes(text string) bool {
	text = textfmt.Line(colours.ReplaceAllString(text, ""))
	return slices.ContainsFunc(s.Errors, func(e BuildError) bool {
		return echo.MatchString(text) || strings.Contains(text, textfmt.Head(e.Message, 80))
	})
}

// MayBeUnbuilt reports whether a failure is how Vite answers for a module that it cannot compile, or Next.js for a page.
func MayBeUnbuilt(x adapters.Exchange) bool {
	return x.Status == http.StatusInternalServerError && (x.Type == "script" || x.Top && strings.Contains(x.ResponseBody, "/_next/static/"))
}

// Explains reports whether a request failed only because the app does not build.
func (s *Status) Explains(x adapters.Exchange) bool {
	return len(s.Errors) > 0 && x.Status == http.StatusInternalServerError && (x.Type == "script" || nextSocket.MatchString(s.socket))
}
