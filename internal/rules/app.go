package rules

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/urls"
)

// App tells the app's own addresses from a third party's.
type App struct {
	Origin  string
	Allowed urls.Origins
	// Scripts are other origins that have been seen to serve the app's own code.
	Scripts urls.Origins
}

// Owns reports whether an address is the app's: on an allowed origin, on the app's site, or on this machine.
func (a App) Owns(address string) bool {
	origin := urls.Origin(address)
	if strings.Contains(origin, "-extension:") {
		return false
	}
	return origin == "" || !strings.HasPrefix(origin, "http") || a.Allowed.Allows(origin) || urls.IsLoopback(origin) || urls.SameSite(origin, a.Origin)
}

// Serves reports whether a request is for the app's own backend. One that the app signs in to is, whoever hosts it.
func (a App) Serves(address string, headers map[string]string) bool {
	return a.Owns(address) || adapters.Header(headers, "authorization") != "" || adapters.Header(headers, "apikey") != ""
}

func (a App) trace(stack []adapters.Location) string {
	var lines []string
	for _, l := range stack[:min(len(stack), 6)] {
		lines = append(lines, "at "+logbook.Place(l, a.Origin))
	}
	return strings.Join(lines, "\n")
}

// Wrote reports whether a frame of a stack is in the app's own code, wherever that is served from.
func (a App) Wrote(at adapters.Location) bool { return a.Owns(at.URL) || a.Scripts.Allows(at.URL) }

// Adopt notes that the script at a place is the app's, and reports whether that is news.
func (a *App) Adopt(at adapters.Location) bool {
	news := strings.HasPrefix(at.URL, "http") && !a.Wrote(at)
	if news {
		a.Scripts = append(slices.Clip(a.Scripts), urls.Origin(at.URL))
	}
	return news
}
