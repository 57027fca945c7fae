package rules

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/logbook"
)

// MadeUp is the excuse of a request for which AnswersMadeUp holds.
const MadeUp = "it refused input that the audit made up"

// AnswersMadeUp reports whether a failure is only the due of input that the audit invented. submitted says that the
// step in hand sends such input.
func AnswersMadeUp(x adapters.Exchange, invented []string, submitted bool) bool {
	status := x.Status
	if refusal := refusalIn(x); refusal != nil {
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
