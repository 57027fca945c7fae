package audit

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

const (
	onlyLogin = "only a login was seen. To audit what is behind it, describe a persona under the target's auth in the config, and add --as NAME " +
		"(over MCP, as)"
	// besideLogin is how many buttons a login may have apart from its own, for other ways to sign in.
	besideLogin = 4
)

// wall tells whether an audit has seen more than an app's login, and the small forms that go with one.
type wall struct {
	// Met is set if the first screen was a login, and Passed once any screen has had more to it.
	Met, Passed, Begun bool
}

// see takes in a screen, and the way that led to it.
func (w *wall) see(screen Screen, way path) {
	var passwords, fields, others int
	for _, c := range screen.Controls {
		switch {
		case c.Type == "password":
			passwords++
		case c.Shared || c.Type == adapters.HoverMenu || c.Role == "link" || c.Checked != "" || c.Submits:
		case c.Editable:
			fields++
		default:
			others++
		}
	}
	asks := func(purpose string) bool {
		return slices.ContainsFunc(screen.Controls, func(c adapters.Control) bool { return c.Type == "password" && strings.Contains(c.Hints, purpose) })
	}
	if !w.Begun {
		// A password with no name beside it may be one that is being changed.
		named := fields == 1 || fields == 0 && asks("current-password")
		w.Begun, w.Met = true, passwords == 1 && named && others <= besideLogin && !asks("new-password")
		return
	}
	// A link leads to a page of terms, or to a form for a new account or a lost password. A login's own button leads in.
	byLinks := !slices.ContainsFunc(way[1:], func(p Probe) bool { return p.Link == nil })
	sent := way[len(way)-1].MadeUp || way[len(way)-1].Verb == "click" && len(way) > 2
	w.Passed = w.Passed || passwords == 0 && (others > besideLogin || fields == 0 && (byLinks && others > 0 || !byLinks && sent))
}

func (w *wall) blind() string {
	if w.Met && !w.Passed {
		return onlyLogin
	}
	return ""
}
