package mcp

import (
	"slices"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/textfmt"
)

func TestAnAgentGetsAReviewInFewBytes(t *testing.T) {
	doc, _ := fixture.Review(t)
	doc.Bugs = append(slices.Repeat(doc.Bugs[:1], listCap), doc.Bugs[1])
	doc.Changes[0].Elements = slices.Repeat(doc.Changes[0].Elements, 9)
	truncated := map[string]any{}
	briefReview(doc, truncated)
	text, _ := textfmt.JSON([]any{doc.Bugs[:2], doc.Changes[:1], briefDiff(doc.Diff), truncated})
	fixture.Match(t, text, `^\[\[\{"id":"f-new".*"excerpt".*"f-old".*"known":true`, `!click button \\"Help`, "!clips/", "!1-before", "1-diff.png", `moved 40 px down.*"line":100`,
		`"lines":52.*"ran":41`, "!missed", "no source map", `"changes.0.elements":\{"returned":5,"total":9\}`)
}
