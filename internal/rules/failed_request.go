package rules

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/explain/thrown"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/logbook"
	"github.com/uidebug/uidebug/internal/urls"
)

// FailedRequest is a request that did not get its answer.
var FailedRequest = declare(Rule{
	Name: "failed-request", Kind: network, Severity: finding.High,
	FiresOn: "A 4xx, a 5xx, a network failure, 10 s with no answer, a page where the app reads JSON, an error in a SvelteKit page's data, or GraphQL errors (low if data came too). Low for a 401 from an address such as `/me`",
	NotOn:   "A favicon, an aborted request, a stream or long poll, a 401 on the way to a login or to a visitor who asks who is signed in, a refusal of input that the audit made up. A 405, or a 404 with no reason of its own, is no refusal",
	// A 500 is the server's own word that it has failed, and the first try may have changed its data so that no later one can.
	Certain: func(f finding.Finding) bool { return f.Clues.Request.Status == http.StatusInternalServerError },
	Recheck: Recheck{MayComeLater: true, Same: isSameRequest, Proof: isAnswered},
})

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

// Failed reports whether a request failed, by its status or by what a GraphQL server or a router says in its place.
func Failed(x adapters.Exchange) bool { return logbook.Failed(x) || refusalIn(x) != nil }

// Request is the sighting for a request that failed. A picture that fails is a broken-image instead. visiting says that the page asked
// as it loaded, with nobody known to be signed in.
func (a App) Request(x adapters.Exchange, visiting bool) (finding.Finding, bool) {
	path := urls.Path(x.URL)
	// The browser fetches a page's icon itself, under whatever name the page gave.
	icon := favicon.MatchString(path) || x.Type == "other" && x.Method == "GET" && iconFile.MatchString(path)
	if !Failed(x) || x.Type == "preflight" {
		return finding.Finding{}, false
	}
	if x.Type == "image" && !icon {
		f := a.Image(adapters.BrokenImage{URL: x.URL})
		f.Evidence, f.Clues.Stack = logbook.Outline(x, a.Origin), x.Initiator
		f.Clues.Request = &x
		return f, true
	}
	what, reason := fmt.Sprintf("%s answered %d", a.name(x), x.Status), logbook.ServerReason(x)
	refusal := refusalIn(x)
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
	f.Clues.FromServer = x.Status >= http.StatusInternalServerError || refusal != nil && refusal.status != http.StatusBadRequest
	if isRouted(x) {
		f.Clues.Excuse = "the router then has the browser load the page, which is judged in its place"
	}
	if refusal != nil && refusal.partial {
		f.Severity = finding.Low
	}
	asksWho := (x.Method == "GET" || strings.Contains(path, "refresh")) && (whoAmI.MatchString(path) || visiting && ownRecord.MatchString(path))
	if x.Status == http.StatusUnauthorized && asksWho || visiting && refusal != nil && refusal.status == http.StatusUnauthorized {
		if f.Severity = finding.Low; visiting && adapters.Header(x.RequestHeaders, "authorization") == "" {
			f.Clues.Excuse = "nobody was signed in, and the request carried no token"
		}
	}
	if icon {
		f.Clues.Excuse = "it is only the page's icon"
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
	if x.ResponseBody != "" && !isAction(x) && thrown.InBody(x.ResponseBody).Stack == nil {
		evidence += "\nreceived: " + x.ResponseBody
	}
	f := FailedRequest.New(x.Method+" "+urls.Stable(urls.Path(x.URL))+" "+fate+operationOf(x), what, evidence)
	f.Clues.Stack = x.Initiator
	f.Clues.Request = &x
	switch {
	case !a.Serves(x.URL, x.RequestHeaders) && !a.relies(x) || slices.Contains([]string{"ping", "prefetch", "manifest", "cspviolationreport"}, x.Type):
		f.Severity = finding.Low
	case x.Type == "font":
		f.Severity = finding.Medium
	}
	return f
}

// relies reports whether a request to another domain is the app's own all the same: its own code sent it, and a server
// failed it or kept it from being read. A bundled counter of clicks that merely cannot be reached is not.
func (a App) relies(x adapters.Exchange) bool {
	sent := isForData(x) && len(x.Initiator) > 0 && x.Initiator[0].URL != "" && a.Wrote(x.Initiator[0])
	return sent && (x.Status >= http.StatusInternalServerError || x.Method == "GET" && (x.Status != 0 || strings.Contains(x.Failure, "CORS")) ||
		x.Status == http.StatusNotFound || x.Status == http.StatusMethodNotAllowed)
}

// IsUnauthorized reports whether a request was refused for want of a login.
func IsUnauthorized(x adapters.Exchange) bool {
	refusal := refusalIn(x)
	return x.Status == http.StatusUnauthorized || refusal != nil && refusal.status == http.StatusUnauthorized
}

var requestOf = regexp.MustCompile(`^(\S+ [^\s?]+)\S*( \(\w+\))?.*`)

// isSameRequest reports whether the same request fails in another way. A finding that names no operation stands for any.
func isSameRequest(was, now finding.Finding) bool {
	a, b := requestOf.FindStringSubmatch(was.Detail), requestOf.FindStringSubmatch(now.Detail)
	return now.Rule == was.Rule && a != nil && b != nil && a[1] == b[1] && (a[2] == "" || a[2] == b[2])
}

func isAnswered(t *Retrial) *finding.Result {
	// A request that goes elsewhere and is refused there has not been seen to work.
	if i := slices.IndexFunc(t.Excused, func(f finding.Finding) bool { return f.Clues.Excuse == MadeUp }); i >= 0 {
		return finding.Unproven("an excuse is no fix (%s): %s", MadeUp, t.Excused[i].What())
	}
	reads := strings.HasPrefix(t.Was.Detail, "GET ")
	if t.Was.Recheck.Acted && t.Was.Severity != finding.Low && !slices.ContainsFunc(t.Requests, func(x adapters.Exchange) bool {
		return x.Status != 0 && x.Tag == "" && !Failed(x) && (reads || x.Method != "GET")
	}) {
		return finding.Unproven("no request succeeds in its place; dropping it is no fix")
	}
	return nil
}
