package writes

import (
	"cmp"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// This file is what a held write excuses.

// Noticed is told that the app has read the answer to a held write.
func (g *Guard) Noticed() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.upset, g.unmoved, g.past = g.upset || len(g.held) > 0, false, false
}

// Unmoved is told that the step in hand had an effect without its writes, and that their failure changed nothing on the
// screen. If other actions write to the same channels, those only count clicks, and excuse no error in later steps.
func (g *Guard) Unmoved() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.unmoved = !g.unanswered && !slices.ContainsFunc(g.held, func(h Held) bool { return h.Matters && g.writers[h.Channel] != "" })
}

// Excuses reports whether a fault that is seen now may follow from a held write.
func (g *Guard) Excuses(f finding.Finding) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	x := cmp.Or(f.Clues.Request, &adapters.Exchange{})
	began, refused := x.Started, x.Status >= http.StatusBadRequest && x.Status < http.StatusInternalServerError
	waited := g.answerStep == g.now.Step && !g.lastAnswer.IsZero() && began.After(g.lastAnswer)
	switch {
	case f.Visual():
		return false
	// The app asks for what it believes that it has made, and all that follows from that is excused too.
	case refused && slices.ContainsFunc(g.held, func(h Held) bool { return h.Matters && (waited || h.wouldHaveMade(x.URL)) }):
		g.upset, g.unmoved, g.past = true, false, false
	// What the page shows may be left from the step before.
	case g.past && f.Clues.Flaw == nil:
		return false
	// A request that was out before any answer owes nothing to one.
	case !began.IsZero() && (g.firstAnswer.IsZero() || began.Before(g.firstAnswer)):
		return false
	}
	return g.upset
}

// wouldHaveMade reports whether an address is at or under the write's own, or has an id in it that the write has too.
func (h Held) wouldHaveMade(address string) bool {
	asked, err := url.Parse(address)
	written, _ := url.Parse(h.request.URL)
	if err != nil || written == nil {
		return false
	}
	if strings.HasPrefix(asked.Path+"/", strings.TrimSuffix(written.Path, "/")+"/") && len(written.Path) > 1 {
		return true
	}
	isGap := func(r rune) bool { return strings.ContainsRune("/?&=,:\"' {}[]", r) }
	sent := strings.FieldsFunc(written.RequestURI()+" "+h.request.Body, isGap)
	return slices.ContainsFunc(strings.FieldsFunc(path.Base(asked.Path)+" "+asked.RawQuery, isGap), func(id string) bool {
		return strings.ContainsAny(id, "0123456789") && slices.Contains(sent, id)
	})
}
