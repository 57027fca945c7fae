package check

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/logbook"
)

// NeverAnswers is how long a request that an action sent may go unanswered before that is a fault.
const NeverAnswers = 10 * time.Second

var (
	favicon = regexp.MustCompile(`(?i)/(favicon|apple-touch-icon)[^/]*$`)
	whoAmI  = regexp.MustCompile(`(?i)/(me|self|who-?am-?i|user|user-?info|current[-_]?user|current|viewer|profile|account|identity|` +
		`session|get-session|auth|authenticated|auth[-_/](status|check|verify|state)|check[-_]?(auth|session)|refresh([-_]?token)?)(\.json|\.php)?/?$`)
	longPoll = regexp.MustCompile(`(?i)poll|stream|events|subscribe|watch|socket|sockjs|comet|listen|signalr|hmr|[?&](wait|timeout)=`)
)

// Request is the rule failed-request. A picture that fails is a broken-image instead.
func (a App) Request(x adapters.Exchange) (finding.Finding, bool) {
	path := pathOf(x.URL)
	probe := x.Status == 401 && whoAmI.MatchString(path) && (x.Method == "GET" || strings.Contains(path, "refresh"))
	// The browser fetches a page's icon itself, under whatever name the page gave.
	icon := favicon.MatchString(path) || x.Type == "other" && x.Method == "GET" && iconFile.MatchString(path)
	if !logbook.Failed(x) || probe || icon || x.Type == "preflight" {
		return finding.Finding{}, false
	}
	if x.Type == "image" {
		f := a.Image(adapters.BrokenImage{URL: x.URL})
		f.Evidence, f.Clues.Stack = logbook.Outline(x, a.Origin), x.Initiator
		f.Clues.Request(x)
		return f, true
	}
	what := fmt.Sprintf("%s %s answered %d", x.Method, logbook.Short(x.URL, a.Origin), x.Status)
	if x.Status < 400 {
		what = fmt.Sprintf("%s %s failed: %s", x.Method, logbook.Short(x.URL, a.Origin), x.Failure)
	}
	if reason := logbook.ServerReason(x); reason != "" {
		what += ": " + reason
	}
	return a.requestFinding(x, fmt.Sprint(x.Status), what), true
}

var iconFile = regexp.MustCompile(`(?i)\.(ico|png|svg|gif)$`)

// Unanswered is failed-request for a request that an action sent and that has had no answer for NeverAnswers.
func (a App) Unanswered(x adapters.Exchange) (finding.Finding, bool) {
	if x.Status != 0 || x.Done || IsLongPoll(x) {
		return finding.Finding{}, false
	}
	what := fmt.Sprintf("%s %s had no answer after %.0f s", x.Method, logbook.Short(x.URL, a.Origin), NeverAnswers.Seconds())
	return a.requestFinding(x, "unanswered", what), true
}

// IsLongPoll reports whether a request is meant to stay open.
func IsLongPoll(x adapters.Exchange) bool {
	return longPoll.MatchString(strings.TrimPrefix(x.URL, anyOrigin.FindString(x.URL))) || adapters.Header(x.RequestHeaders, "accept") == "text/event-stream"
}

func (a App) requestFinding(x adapters.Exchange, fate, what string) finding.Finding {
	evidence := logbook.Outline(x, "")
	if x.RequestBody != "" {
		evidence += "\nsent: " + x.RequestBody
	}
	if x.ResponseBody != "" {
		evidence += "\nreceived: " + x.ResponseBody
	}
	f := finding.New(finding.FailedRequest, x.Method+" "+Stable(pathOf(x.URL))+" "+fate, what, evidence)
	f.Clues.Stack = x.Initiator
	f.Clues.Request(x)
	switch {
	case !a.Serves(x.URL, x.RequestHeaders) || slices.Contains([]string{"ping", "prefetch", "manifest", "cspviolationreport"}, x.Type):
		f.Severity = finding.Low
	case x.Type == "font":
		f.Severity = finding.Medium
	}
	return f
}

// AnswersMadeUp reports whether a failure is only the due of input that the audit invented. submitted says that the
// step in hand sends such input.
func AnswersMadeUp(x adapters.Exchange, invented []string, submitted bool) bool {
	refused := x.Status >= 400 && x.Status < 500
	address, _ := url.QueryUnescape(strings.TrimPrefix(x.URL, anyOrigin.FindString(x.URL)))
	body, _ := url.QueryUnescape(x.RequestBody)
	return refused && submitted && x.Method != "GET" || slices.ContainsFunc(invented, func(text string) bool {
		// A text as short as "2" is in many addresses by chance, so it counts only as the start of a value.
		pattern := regexp.QuoteMeta(strings.ToValidUTF8(text, ""))
		if len(text) < 3 {
			pattern = `[=:]\s*"?` + pattern + `\b`
		}
		return strings.HasPrefix(x.URL, text) || refused && regexp.MustCompile(pattern).MatchString(address+" "+body+" "+x.RequestBody)
	})
}
