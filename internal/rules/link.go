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

// DanglingLink is broken-link for a link to "#", or to a part of its page that is not there, which no script takes up.
func DanglingLink(link adapters.Node, page string) finding.Finding {
	what := fmt.Sprintf("%s points at %s, which is not on the page", tree.Label(link), textfmt.Clip(textfmt.Line(link.Href), 120))
	if link.Href == "#" {
		what = tree.Label(link) + ` points at "#", and leads nowhere`
	}
	f := finding.New(finding.BrokenLink, urls.Stable(strings.TrimSuffix(urls.Path(page), "index.html"))+link.Href, what, "")
	f.Element = ElementOf(link)
	return f
}

// BrokenLink is the rule broken-link, for the page that a click on link asked for.
func (a App) BrokenLink(link adapters.Node, x adapters.Exchange) (finding.Finding, bool) {
	if !x.Top || x.Method != "GET" || x.Status != 404 && x.Status != 410 {
		return finding.Finding{}, false
	}
	what := fmt.Sprintf("%s leads to %s, which answers %d", tree.Label(link), logbook.Short(x.URL, a.Origin), x.Status)
	f := finding.New(finding.BrokenLink, urls.Stable(urls.Path(x.URL)), what, logbook.Outline(x, ""))
	f.Clues.Request(x)
	if f.Element = ElementOf(link); !a.Owns(x.URL) {
		f.Severity = finding.Low
	}
	return f, true
}
