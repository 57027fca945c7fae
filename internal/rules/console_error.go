package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// ConsoleError is an error that the app logged.
var ConsoleError = declare(Rule{
	Name: "console-error", Kind: console, Severity: finding.Medium,
	FiresOn: "`console.error`; a script or style that the browser refuses. Low if it reads like the echo of a failed request",
	NotOn:   "A warning, or a line that names a request that has just failed",
	Recheck: Recheck{MayComeLater: true},
})

// abortedRequest is how browsers and axios name a request that was given up.
var abortedRequest = regexp.MustCompile(`\b(AbortError|CanceledError)\b|(?i)the (operation was aborted|user aborted a request)|signal is aborted|AxiosError: Request aborted`)

// Console is the sighting for an error that was logged, or not caught.
func (a App) Console(c adapters.Console) (finding.Finding, bool) {
	if c.Level != "error" || c.FromBrowser && !isBrokenScript(c.Text) {
		return finding.Finding{}, false
	}
	rule, what := ConsoleError, "The app logged an error: "
	if c.Uncaught {
		rule, what = UncaughtError, "Uncaught "
	}
	// React hands an error that the server threw to a boundary, which logs it. What the server only logs has its frames too.
	if serverRender.MatchString(c.Text) || slices.ContainsFunc(c.Thrown, onServer) && !slices.ContainsFunc(c.Stack, onServer) {
		rule, what = UncaughtError, "Uncaught "
	}
	where := ""
	if len(c.Stack) > 0 && c.Uncaught {
		where = c.Stack[0].Function + urls.Stable(urls.Path(c.Stack[0].URL))
	}
	f := rule.New(urls.Stable(cmp.Or(c.Alike, c.Text))+where, what+Headline(c.Text), a.trace(c.Stack))
	f.Clues.FromServer = serverRender.MatchString(c.Text)
	if d := readMismatch(c.Text); d != nil {
		f.Clues.Mismatch, f.Evidence = &d.Mismatch, ""
	}
	// An error that is logged was made where it was thrown, and the logging may be a framework's.
	if f.Clues.Stack = slices.Concat(c.Thrown, c.Stack); c.FromBrowser {
		f.Detail = textfmt.Clip(textfmt.Line(c.Text), 400)
	}
	// An app may load its framework from elsewhere, so one frame of its own anywhere makes the error its own.
	if len(c.Stack) > 0 && !slices.ContainsFunc(c.Stack, a.Wrote) {
		f.Severity = finding.Low
	}
	if abortedRequest.MatchString(c.Text) {
		f.Clues.Excuse = "the app itself gave up the request"
	}
	if restated.MatchString(c.Text) {
		f.Clues.Excuse = "it only says where React met an error that has its own finding"
	}
	if c.OurDoing {
		f.Clues.Excuse = "the toolkit logged it as we read its tree"
	}
	return f, true
}

var restated = regexp.MustCompile(`^The above error occurred in `)

var refusedByPolicy = regexp.MustCompile(`(?i)Content-Security-Policy: .*blocked an (inline script|inline style|event handler)|inline (script|style|event handler).*Content Security Policy`)

var markupAsJSON = regexp.MustCompile(`Unexpected token '<'.*not valid JSON|JSON\.parse: unexpected character at line \d+ column 1 `)

// IsMarkupAsJSON reports whether an error is that of reading markup as JSON.
func IsMarkupAsJSON(text string) bool { return markupAsJSON.MatchString(text) }

// BlamePage ties the error of reading markup as JSON, which has no stack, to the last request that got a page, as from
// a dev server that answers every unknown path with its index.
func (a App) BlamePage(f *finding.Finding, c adapters.Console, sent func() []adapters.Exchange) {
	if len(f.Clues.Stack) > 0 || !markupAsJSON.MatchString(c.Text) {
		return
	}
	for _, x := range slices.Backward(sent()) {
		if x.Type == "fetch" && strings.Contains(adapters.Header(x.ResponseHeaders, "content-type"), "html") {
			f.Evidence, f.Clues.Stack = fmt.Sprintf("%s %s was answered with a page", x.Method, logbook.Short(x.URL, a.Origin)), x.Initiator
			return
		}
	}
}

// isBrokenScript spots the browser refusing a script or stylesheet that came with a 200, as when a dev server answers a
// wrong path with its index page, or when the page's own policy forbids it. Nothing else tells of that.
func isBrokenScript(text string) bool {
	return strings.Contains(text, "MIME type") || refusedByPolicy.MatchString(text) && !strings.Contains(strings.ToLower(text), "report")
}

var (
	aboutRequests = regexp.MustCompile(`(?i)\b(fetch\w*|network\w*|request|http\w*|status (code|\d)|response|axios\w*|xhr)|(failed|unable|not) (to )?(load|save|send)`)
	noAnswer      = regexp.MustCompile(`Failed to fetch|Network ?Error`)
)

// Echoed is the excuse of an error for which Echoes holds.
const Echoed = "it only repeats the failure of a request"

// Echoes reports whether a console entry names a request that has just failed, its status or its error.
func Echoes(c adapters.Console, x adapters.Exchange) bool {
	if isAction(x) && (serverRender.MatchString(c.Text) || slices.ContainsFunc(slices.Concat(c.Thrown, c.Stack), onServer)) {
		return true
	}
	// An answer that the app then chokes on is a second fault.
	if lost := x.Failure != "" && noAnswer.MatchString(c.Text); lost || c.Uncaught {
		return lost
	}
	asked := urls.Path(x.URL)
	return len(asked) > 1 && strings.Contains(c.Text, asked) || isForData(x) && x.Status != 0 && strings.Contains(c.Text, fmt.Sprint(x.Status))
}

// MayEcho reports whether it only reads as if it did.
func MayEcho(c adapters.Console, x adapters.Exchange) bool {
	return !c.Uncaught && isForData(x) && aboutRequests.MatchString(c.Text)
}

func isForData(x adapters.Exchange) bool { return x.Type == "fetch" || x.Type == "xhr" }
