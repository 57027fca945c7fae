package rules

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/urls"
)

// NeverAnswers is how long a request that an action sent may go unanswered before that is a fault.
const NeverAnswers = 10 * time.Second

var (
	favicon = regexp.MustCompile(`(?i)/(favicon|apple-touch-icon)[^/]*$`)
	whoAmI  = regexp.MustCompile(`(?i)/(me|self|who-?am-?i|user-?info|current[-_]?user|session|get-session|auth|authenticated|` +
		`auth[-_/](status|check|verify|state)|check[-_]?(auth|session)|refresh([-_]?token)?)(\.json|\.php)?/?$`)
	// ownRecord is what an app may ask for to learn who is signed in, and also to show it.
	ownRecord = regexp.MustCompile(`(?i)/(user|current|viewer|profile|account|identity)(\.json|\.php)?/?$`)
	// longPoll is how a request says that it may stay open: by a parameter, or by the protocol that it speaks.
	longPoll = regexp.MustCompile(`(?i)[?&]((wait|timeout)=|watch=(true|1)|transport=\w*(poll|SentEvents))|/xhr(_streaming)?(\?|$)|/cometd\b|webpack_hmr`)
	mayPoll  = regexp.MustCompile(`(?i)(\b|_)((long.?)?poll(ing)?|stream|watch|listen|comet)(\b|_)`)
)

// Failed reports whether a request failed, by its status or by what a GraphQL server says in its place.
func Failed(x adapters.Exchange) bool { return logbook.Failed(x) || graphQLFailure(x) != nil }

// Request is the rule failed-request. A picture that fails is a broken-image instead. visiting says that the page asked
// as it loaded, with nobody known to be signed in.
func (a App) Request(x adapters.Exchange, visiting bool) (finding.Finding, bool) {
	path := urls.Path(x.URL)
	// The browser fetches a page's icon itself, under whatever name the page gave.
	icon := favicon.MatchString(path) || x.Type == "other" && x.Method == "GET" && iconFile.MatchString(path)
	if !Failed(x) || icon || x.Type == "preflight" {
		return finding.Finding{}, false
	}
	if x.Type == "image" {
		f := a.Image(adapters.BrokenImage{URL: x.URL})
		f.Evidence, f.Clues.Stack = logbook.Outline(x, a.Origin), x.Initiator
		f.Clues.Request(x)
		return f, true
	}
	what, reason := fmt.Sprintf("%s answered %d", a.name(x), x.Status), logbook.ServerReason(x)
	refusal := graphQLFailure(x)
	switch {
	case refusal != nil:
		what, reason = a.name(x)+" answered with errors", refusal.message
	case x.Status < 400:
		what = fmt.Sprintf("%s failed: %s", a.name(x), x.Failure)
	}
	if reason != "" {
		what += ": " + reason
	}
	f := a.requestFinding(x, fmt.Sprint(x.Status), what)
	if refusal != nil && refusal.partial {
		f.Severity = finding.Low
	}
	asksWho := (x.Method == "GET" || strings.Contains(path, "refresh")) && (whoAmI.MatchString(path) || visiting && ownRecord.MatchString(path))
	if x.Status == http.StatusUnauthorized && asksWho || visiting && refusal != nil && refusal.status == http.StatusUnauthorized {
		f.Clues.Excuse = "it asks who is signed in, and nobody is"
	}
	return f, true
}

// GotPage is failed-request for a request for data that was answered with a page, as a server answers any unknown path
// with the app's index.
func (a App) GotPage(x adapters.Exchange) finding.Finding {
	x.ResponseBody = ""
	return a.requestFinding(x, "page", a.name(x)+" was answered with a page, and the app expected JSON")
}

func (a App) name(x adapters.Exchange) string {
	name := x.Method + " " + logbook.Short(x.URL, a.Origin)
	if operation := operationOf(x); operation != "" {
		name += " (" + operation + ")"
	}
	return name
}

var iconFile = regexp.MustCompile(`(?i)\.(ico|png|svg|gif)$`)

// Unanswered is failed-request for a request that an action sent and that has had no answer for NeverAnswers.
func (a App) Unanswered(x adapters.Exchange) (finding.Finding, bool) {
	if x.Status != 0 || x.Done || isLongPoll(x) {
		return finding.Finding{}, false
	}
	f := a.requestFinding(x, "unanswered", fmt.Sprintf("%s had no answer after %.0f s", a.name(x), NeverAnswers.Seconds()))
	if MayStayOpen(x) {
		f.Severity = finding.Low
	}
	return f, true
}

func isLongPoll(x adapters.Exchange) bool {
	return longPoll.MatchString(x.URL) || adapters.Header(x.RequestHeaders, "accept") == "text/event-stream"
}

// MayStayOpen reports whether a request is a long poll, or is named like one.
func MayStayOpen(x adapters.Exchange) bool {
	return isLongPoll(x) || mayPoll.MatchString(urls.Path(x.URL))
}

func (a App) requestFinding(x adapters.Exchange, fate, what string) finding.Finding {
	evidence := logbook.Outline(x, "")
	if x.RequestBody != "" {
		evidence += "\nsent: " + x.RequestBody
	}
	if x.ResponseBody != "" {
		evidence += "\nreceived: " + x.ResponseBody
	}
	f := finding.New(finding.FailedRequest, x.Method+" "+urls.Stable(urls.Path(x.URL))+" "+fate+operationOf(x), what, evidence)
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

// MadeUp is the excuse of a request for which AnswersMadeUp holds.
const MadeUp = "it refused input that the audit made up"

// AnswersMadeUp reports whether a failure is only the due of input that the audit invented. submitted says that the
// step in hand sends such input.
func AnswersMadeUp(x adapters.Exchange, invented []string, submitted bool) bool {
	status := x.Status
	if refusal := graphQLFailure(x); refusal != nil {
		status = refusal.status
	}
	u, err := url.Parse(x.URL)
	if err != nil {
		return false
	}
	query, _ := url.QueryUnescape(u.RawQuery)
	body, _ := url.QueryUnescape(x.RequestBody)
	var inAddress, inBody bool
	for _, text := range invented {
		if strings.HasPrefix(x.URL, text) {
			return true
		}
		// A text such as "an" or "2" is part of many an address by chance, so it counts only as a whole word of a value.
		word := regexp.MustCompile(`[=:]([^&=]*[^\pL\pN&=])?` + regexp.QuoteMeta(strings.ToValidUTF8(text, "")) + `($|[^\pL\pN])`)
		inAddress = inAddress || word.MatchString(query) || strings.Contains(strings.ToLower(u.Path)+"/", "/"+strings.ToLower(text)+"/")
		inBody = inBody || word.MatchString(body) || word.MatchString(x.RequestBody)
	}
	switch {
	case status < http.StatusBadRequest || status >= http.StatusInternalServerError || status == http.StatusMethodNotAllowed:
		return false
	// A route that is not there has nothing to say of what was sent to it.
	case status == http.StatusNotFound && !inAddress && !givesOwnReason(x, u.Path):
		return false
	}
	return inAddress || inBody || submitted && x.Method != "GET"
}

// givesOwnReason reports whether a 404 says more than a server's stock answer, which is a page, the status's name, or the path.
func givesOwnReason(x adapters.Exchange, path string) bool {
	reason := strings.ToLower(logbook.ServerReason(x))
	stock := regexp.MustCompile(`"\w+"\s*:|not.?found|page|[^\pL]`).ReplaceAllString(reason, "")
	return stock != "" && !strings.Contains(reason, strings.ToLower(path)) && !strings.HasPrefix(strings.TrimSpace(x.ResponseBody), "<")
}
