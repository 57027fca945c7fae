package rules

import (
	"encoding/json"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// GraphQL has one address for everything, and answers 200 whatever went wrong.

// A body may have been cut, so it is not parsed.
var (
	operationName = regexp.MustCompile(`"operationName"\s*:\s*"(\w{1,80})"|[?&]operationName=(\w{1,80})`)
	operationText = regexp.MustCompile(`"query"\s*:\s*"(?:\s|\\n)*(?:(?:query|mutation)\s+(\w{1,80})|(?:query|mutation)?[^{"]*\{(?:\s|\\n)*(\w{1,80}))`)
)

// operationOf returns the name of a GraphQL request's operation, or else that of its first field. Any other request has "".
func operationOf(x adapters.Exchange) string {
	for _, pattern := range []*regexp.Regexp{operationName, operationText} {
		if m := pattern.FindStringSubmatch(x.URL + " " + x.RequestBody); m != nil {
			return m[1] + m[2]
		}
	}
	return ""
}

// refusal is the errors in an answer whose status is 200.
type refusal struct {
	message string
	// status is the one that the first error's code stands for. partial is set if some data came all the same.
	status  int
	partial bool
}

var statusOfCode = map[string]int{
	"UNAUTHENTICATED": http.StatusUnauthorized, "FORBIDDEN": http.StatusForbidden, "BAD_USER_INPUT": http.StatusBadRequest, "": http.StatusBadRequest,
}

func graphQLFailure(x adapters.Exchange) *refusal {
	if x.Status != http.StatusOK || x.Tag != "" || !strings.Contains(x.ResponseBody, `"errors"`) || operationOf(x) == "" {
		return nil
	}
	var answer struct {
		Data   map[string]any
		Errors []struct {
			Message    string
			Extensions struct{ Code string }
		}
	}
	// A client that meets the last sends the query again, in full.
	if json.Unmarshal([]byte(x.ResponseBody), &answer) != nil || len(answer.Errors) == 0 || answer.Errors[0].Message == "PersistedQueryNotFound" {
		return nil
	}
	first := answer.Errors[0]
	return &refusal{
		message: textfmt.Clip(textfmt.Line(first.Message), 300), status: statusOfCode[first.Extensions.Code],
		partial: slices.ContainsFunc(slices.Collect(maps.Values(answer.Data)), func(v any) bool { return v != nil }),
	}
}
