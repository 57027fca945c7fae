package audit

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// mostPlaces bounds the map.
const mostPlaces = 200

// atlas is the pages and dialogs that have been reached.
type atlas struct {
	Places []finding.Place
	Keys   []string
	// Stays holds, by step, where a tab stood after it, and Last where each tab stands, from 1.
	Stays map[int]int
	Last  [session.MostTabs]int
}

// dialogOf names the dialog that a screen shows by its first heading or text, or returns "".
func dialogOf(screen Screen) string {
	if screen.Modal == 0 || len(screen.Texts) == 0 {
		return ""
	}
	return textfmt.Clip(screen.Texts[max(0, slices.IndexFunc(screen.Texts, func(t adapters.Text) bool { return t.Heading }))].Text, 60)
}

// placeOf is the same for a page whatever its record, and whatever its query unless that picks a view.
func placeOf(screen Screen) string {
	place := urls.Stable(urls.RoutePath(screen.URL)) + "\x00" + urls.Stable(dialogOf(screen))
	if i := slices.IndexFunc(screen.Texts, func(t adapters.Text) bool { return t.Heading }); i >= 0 && strings.Contains(screen.URL, "?") && screen.Modal == 0 {
		_, query, _ := strings.Cut(screen.URL, "?")
		if heading := urls.Stable(screen.Texts[i].Text); locate.Contains(query, heading) {
			place += heading
		}
	}
	return place
}

// see notes where the audit stands, and reports whether it has not been there before.
func (a *atlas) see(s tab, screen Screen, way path) (first bool) {
	at := slices.Index(a.Keys, placeOf(screen))
	if first = at < 0 && len(a.Keys) < mostPlaces; first {
		place := finding.Place{URL: s.Secrets.Text(screen.URL), Dialog: dialogOf(screen), Step: s.LastStep(), From: a.Last[s.Index]}
		if len(way) > 1 {
			place.Via = textfmt.Clip(s.Secrets.Known(way[len(way)-1].String()), 120)
		}
		at, a.Keys, a.Places = len(a.Keys), append(a.Keys, placeOf(screen)), append(a.Places, place)
	}
	a.Last[s.Index], a.Stays[s.LastStep()] = at+1, at+1
	return first
}

// draw completes the map with what was tried, left and found at each place.
func (a *atlas) draw(s tab, agenda *agenda) []finding.Place {
	for i := range a.Places {
		c := coverageOf(slices.DeleteFunc(slices.Clone(agenda.Tasks), func(t *task) bool { return agenda.spotOf(t).Place != a.Keys[i] }))
		a.Places[i].Tested, a.Places[i].Untested, a.Places[i].Left = c.Tested, c.Untested, s.fit(c.Left)
	}
	for _, f := range s.Ledger.All() {
		onPage := func(p finding.Place) bool {
			return urls.Stable(urls.RoutePath(p.URL)) == urls.Stable(urls.RoutePath(f.URL))
		}
		at := a.Stays[f.Step] - 1
		if at < 0 || !onPage(a.Places[at]) {
			at = slices.IndexFunc(a.Places, onPage)
		}
		if at >= 0 {
			a.Places[at].Findings = append(a.Places[at].Findings, f.ID)
		}
	}
	return a.Places
}
