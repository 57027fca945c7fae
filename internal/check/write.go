package check

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	graphQLQuery  = regexp.MustCompile(`^(\s|#.*)*(query\b|fragment\b|\{)`)
	graphQLChange = regexp.MustCompile(`\b(mutation|subscription)\b`)
)

// IsWrite reports whether a request may change something: any but GET, HEAD, OPTIONS and a GraphQL query.
func IsWrite(method, body string) bool {
	if slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, method) {
		return false
	}
	type operation struct{ Query string }
	var batch []operation
	if body = strings.TrimSpace(body); !strings.HasPrefix(body, "[") {
		body = "[" + body + "]"
	}
	return method != "POST" || json.Unmarshal([]byte(body), &batch) != nil || len(batch) == 0 || slices.ContainsFunc(batch, func(o operation) bool {
		return !graphQLQuery.MatchString(o.Query) || graphQLChange.MatchString(o.Query)
	})
}
