package rules

import (
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// BrokenLink is a link that leads nowhere.
var BrokenLink = declare(Rule{
	Name: "broken-link", Kind: network, Severity: finding.Medium,
	FiresOn: "A link to a 404, to `#`, or to a part of the page that is not there", NotOn: "A link to `#` that a script takes up",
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
