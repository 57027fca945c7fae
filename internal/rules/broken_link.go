package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// BrokenLink is a link that leads nowhere.
var BrokenLink = declare(Rule{
	Name: "broken-link", Kind: network, Severity: finding.Medium,
	FiresOn: "A link to a 404, to `#`, or to a part of the page that is not there. In an audit, also to such a part of another page; low if that page listens for its fragment",
	NotOn:   "A link to `#` or to a fragment that a script takes up, or to a part that is drawn late",
	Recheck: Recheck{MayLeave: true, Proof: func(t *Retrial) *finding.Result {
		if e := t.Element; e != nil && (!e.Node.Control || e.Node.Role == "link" && e.Node.Href == "") {
			return finding.Unproven("the %s now leads nowhere; emptying it is no fix", t.Was.Subject())
		}
		return nil
	}},
})

// DanglingLink is the sighting for a link to "#", or to a part of its page that is not there, which no script takes up.
func DanglingLink(link adapters.Node, page string) finding.Finding {
	what := fmt.Sprintf("%s points at %s, which is not on the page", tree.Label(link), textfmt.Clip(textfmt.Line(link.Href), 120))
	if link.Href == "#" {
		what = tree.Label(link) + ` points at "#", and leads nowhere`
	}
	f := BrokenLink.New(urls.Stable(strings.TrimSuffix(urls.Path(page), "index.html"))+link.Href, what, "")
	f.Element, f.Clues.Written, f.Clues.Acted = ElementOf(link), true, true
	return f
}

// Link is the sighting for the page that a click on link asked for, if that is missing.
func (a App) Link(link adapters.Node, x adapters.Exchange) (finding.Finding, bool) {
	if !x.Top || x.Method != "GET" || x.Status != 404 && x.Status != 410 {
		return finding.Finding{}, false
	}
	what := fmt.Sprintf("%s leads to %s, which answers %d", tree.Label(link), logbook.Short(x.URL, a.Origin), x.Status)
	f := BrokenLink.New(urls.Stable(urls.Path(x.URL)), what, logbook.Outline(x, ""))
	f.Clues.Request, f.Clues.Written, f.Clues.Acted = &x, true, true
	if f.Element = ElementOf(link); !a.Owns(x.URL) {
		f.Severity = finding.Low
	}
	return f, true
}

var _ = declareOracle(Oracle{Name: "fragment", Subject: "the link leads to the part of the page that it names", Match: landsNowhere, Test: testFragment})

// arrived reports whether a link led to another page, the one that it names.
func arrived(t *Trial) bool {
	return !t.Faulty && t.Control.Address != "" && urls.Route(t.After.URL) == urls.Route(t.Control.Address) && urls.Route(t.After.URL) != urls.Route(t.Before.URL)
}

func landsNowhere(t *Trial) bool {
	return t.After.Fragment != nil && strings.Contains(t.Control.Address, "#") && arrived(t)
}

// testFragment tells a place that is missing from a fragment that a script reads: without the first, the page is the same.
func testFragment(lab Lab, link adapters.Control) {
	t, bare := lab.Use(link, Input{}), Scene{}
	if landsNowhere(t) {
		page, _, _ := strings.Cut(t.After.URL, "#")
		lab.Do(steps.Step{Verb: "open", Value: steps.Literal(page)})
		bare = *lab.Do(allowLate).After
		t = across(lab.Use(lab.Afresh(), Input{}), lab.Do(allowLate))
	}
	if !landsNowhere(t) {
		if arrived(t) {
			lab.Kept(BrokenLink)
		}
		return
	}
	if bare.URL = t.After.URL; bare.look() != t.After.look() || bare.Content() != t.After.Content() {
		return
	}
	// A router that moves within one document gives no element the state of being the target.
	place := "[id=" + strconv.Quote(t.After.Fragment.Lacks) + "]"
	if slices.ContainsFunc(t.Requests, func(x adapters.Exchange) bool { return x.Top }) {
		place = ":target"
	}
	lab.Broken(BrokenLink, Breach{
		What:   fmt.Sprintf("%s leads to %s, which has no part %s", t.label(), urls.Path(t.After.URL), quoted("#"+t.After.Fragment.Lacks)),
		Expect: steps.Cond{Kind: steps.CondCount, Target: &steps.Locator{CSS: place}, Number: 1},
		Mild:   t.After.Fragment.Heeded, Written: true,
	})
}
