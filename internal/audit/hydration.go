package audit

import (
	"regexp"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/urls"
)

// A framework that renders on the server runs other code when a page is loaded than when its router goes there, and only
// then can hydration fail.

// hydrating matches the scripts of Next.js, Nuxt, SvelteKit and React Router's framework.
var hydrating = regexp.MustCompile(`/_next/static/|/_nuxt/|/_app/immutable/|/\.svelte-kit/|/entry\.client`)

// loads is the routes that are owed a load of their own.
type loads struct {
	Queue []string
	Known map[string]bool
}

func loadKey(address string) string { return urls.Stable(urls.RoutePath(address)) }

// noteUnloaded puts down a route that only the app's router has led to.
func (e *explorer) noteUnloaded(way path) {
	app, explains := e.s.Target.(adapters.Explainer)
	address, l := pageOf(e.screen.URL), &e.board().Loads
	if route := loadKey(address); explains && !l.Known[route] && way[len(way)-1].Led != "" {
		if l.Known[route] = true; e.s.Secrets.Text(address) == address && slices.ContainsFunc(app.Scripts(), hydrating.MatchString) {
			l.Queue = append(l.Queue, address)
		}
	}
}

// load returns the job of loading the next such route, or nil.
func (l *loads) load(e *explorer) func() {
	l.Queue = slices.DeleteFunc(l.Queue, func(address string) bool { return e.crew.board.Loaded[address] != "" })
	if len(l.Queue) == 0 {
		return nil
	}
	way := path{opening(l.Queue[0])}
	l.Queue = l.Queue[1:]
	return func() {
		e.guarded("a page's own load", func() {
			result, _ := e.follow(way)
			e.confirm(e.raise(result.Suspects, true), way)
		})
		e.afterOutage()
	}
}
