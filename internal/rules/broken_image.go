package rules

import (
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// BrokenImage is a picture that does not load.
var BrokenImage = declare(Rule{
	Name: "broken-image", Kind: network, Severity: finding.Medium, Pictured: true,
	FiresOn: "A picture that does not load", NotOn: "A favicon",
	Recheck: Recheck{OnElement: true, Proof: notEmptied, Succeeds: func(_, _ finding.Finding) bool { return false }},
})

// Image is the sighting for a picture. The failed request and the element that shows it are one finding, by their URL.
func (a App) Image(image adapters.BrokenImage) finding.Finding {
	address, key := logbook.Short(image.URL, a.Origin), urls.Stable(urls.Path(image.URL))
	if strings.HasPrefix(image.URL, "data:") || strings.HasPrefix(image.URL, "blob:") {
		address, key = textfmt.Clip(address, 30), image.Selector
	}
	what := "The image " + address + " does not load"
	if image.Name != "" {
		what = "The image " + textfmt.Quote(textfmt.Clip(image.Name, 80)) + " (" + address + ") does not load"
	}
	f := BrokenImage.New(key, what, "")
	if f.Clues.Written = true; image.Selector != "" {
		f.Element = &finding.Element{Role: "img", Name: textfmt.Clip(image.Name, 120), Selector: image.Selector, Node: image.Node}
	}
	if !a.Owns(image.URL) {
		f.Severity = finding.Low
	}
	return f
}
