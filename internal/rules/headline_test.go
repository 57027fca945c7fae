package rules

import (
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/record/finding"
)

const hydrationPreamble = "Error: Hydration failed because the server rendered text didn't match the client. As a result this tree will be regenerated on the client. " +
	"This can happen if a SSR-ed Client Component used:\n\n- A server/client branch.\n\nhttps://react.dev/link/hydration-mismatch\n\n  ...\n"

func TestHeadlines(t *testing.T) {
	for text, want := range map[string]string{
		"TypeError: no name\n\nThe above error occurred in the <Row> component.": "TypeError: no name",
		"Payment failed. The card was declined.":                                 "Payment failed. The card was declined.",
		"Invalid config:\n  port is missing":                                     "Invalid config: port is missing",
		"Error: Minified React error #441; visit https://react.dev/errors/441":   "Error: the server failed as it rendered the page",
		hydrationPreamble: "Error: Hydration failed because the server rendered text didn't match the client.",
		hydrationPreamble + "    <Shift>\n      <section>\n        <h2>\n        <p>\n+         5\n-         4\n      ...": `Error: hydration failed, as <p> in <Shift> has "4" on the server and "5" in the browser`,
	} {
		if got := Headline(text); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

func TestTheElementThatDidNotHydrate(t *testing.T) {
	for tree, want := range map[string]finding.Mismatch{
		hydrationPreamble + "    <Team>\n      <h1>\n      <Shift>\n        <section>\n          <h2>\n          <p>\n+           5\n-           4\n":            {Selector: "section > p", Component: "Shift", Text: "5"},
		hydrationPreamble + "    <Root>\n      <html\n        lang=\"en\"\n-       className=\"dark\"\n      >\n        <body>\n":                                {Selector: "html", Component: "Root"},
		hydrationPreamble + "    <Bar>\n      <nav>\n+       <button>\n-       <a>\n":                                                                            {Selector: "nav", Component: "Bar"},
		"In HTML, <div> cannot be a descendant of <p>.\nThis will cause a hydration error.\n\n    <Note>\n>     <p>\n        <b>\n>         <div>\n      <hr>\n": {Selector: "p > b > div", Component: "Note"},
	} {
		if got := readMismatch(tree); got == nil || got.Mismatch != want {
			t.Errorf("%q gave %+v", tree, got)
		}
	}
}

func FuzzHeadline(f *testing.F) {
	f.Add(hydrationPreamble + "  <A>\n>   <p>\n+    x")
	f.Fuzz(func(t *testing.T, text string) {
		if got := Headline(text); strings.Contains(got, "\n") {
			t.Errorf("%q gave %q", text, got)
		}
	})
}
