package rules

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// OpenPage is a persona's data that needs no login.
var OpenPage = declare(Rule{
	Name: "open-page", Kind: flow, Severity: finding.High,
	FiresOn: "With a persona, a page that still shows its email address, or its name in a field, once its session is gone, though other pages then ask for a login",
	NotOn:   "A page that a visitor is given a link to, such as a public profile",
	Recheck: Recheck{MayLeave: true, MayRefuse: true, Proof: func(t *Retrial) *finding.Result {
		if s := t.Scene(); s == nil || Exposed(s) != 0 {
			return finding.NotFixed("the page still says who the persona is")
		}
		return finding.Fixed("a visitor is no longer shown the persona's data")
	}},
})

// Exposed returns the element that says who the persona is, or 0.
func Exposed(s *Scene) int {
	if i := slices.IndexFunc(s.Texts, func(text adapters.Text) bool { return text.Own }); i >= 0 && !AsksLogin(s) {
		return s.Texts[i].Ref
	}
	return 0
}

// AsksLogin reports whether a screen is a login.
func AsksLogin(s *Scene) bool {
	passwords := slices.DeleteFunc(slices.Clone(s.Controls), func(c adapters.Control) bool { return c.Type != "password" })
	return len(passwords) == 1 && !strings.Contains(passwords[0].Hints, "new-password")
}

// Opened is the breach of a page that has shown a visitor what Exposed found.
func Opened(s *Scene) Breach {
	return Breach{
		What:   urls.Path(s.URL) + " shows the persona's own data with nobody signed in",
		Expect: steps.Cond{Kind: "hidden", Target: &steps.Locator{Ref: Exposed(s)}},
	}
}
