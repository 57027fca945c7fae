package writes

import (
	"encoding/json"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/uidebug/uidebug/adapters"
)

// maxQueryTokens bounds the parsing of a GraphQL document. A longer one counts as a write.
const maxQueryTokens = 50_000

var safeMethods = []string{"GET", "HEAD", "OPTIONS"}

// Is reports whether a request may change something: any but GET, HEAD, OPTIONS and a GraphQL query.
func Is(r adapters.Request) bool {
	if !slices.Contains(safeMethods, r.Method) {
		return r.Method != "POST" || !onlyQueries(r)
	}
	// A GET may stand in for another method, or carry a mutation.
	_, rawQuery, _ := strings.Cut(r.URL, "?")
	query, _ := url.ParseQuery(rawQuery)
	for _, meant := range []string{query.Get("_method"), adapters.Header(r.Headers, "x-http-method-override")} {
		if meant != "" && !slices.Contains(safeMethods, strings.ToUpper(meant)) {
			return true
		}
	}
	reads, isGraphQL := isQuery(query.Get("query"), query.Get("operationName"))
	return isGraphQL && !reads
}

// onlyQueries reports whether a body is a GraphQL request, or a batch of them, that changes nothing.
func onlyQueries(r adapters.Request) bool {
	if strings.HasPrefix(adapters.Header(r.Headers, "content-type"), "application/graphql") && !json.Valid([]byte(r.Body)) {
		reads, _ := isQuery(r.Body, "")
		return reads
	}
	body := strings.TrimSpace(r.Body)
	if !strings.HasPrefix(body, "[") {
		body = "[" + body + "]"
	}
	var batch []map[string]any
	if json.Unmarshal([]byte(body), &batch) != nil || len(batch) == 0 {
		return false
	}
	return !slices.ContainsFunc(batch, func(request map[string]any) bool {
		// Any other key marks some other API, such as one that saves a query under a name.
		for key := range request {
			if !slices.Contains([]string{"query", "variables", "operationName", "extensions", "id"}, key) {
				return true
			}
		}
		document, _ := request["query"].(string)
		name, _ := request["operationName"].(string)
		reads, _ := isQuery(document, name)
		return !reads
	})
}

// isQuery reports whether the named operation of a GraphQL document, or else each of them, is a query.
func isQuery(document, name string) (reads, isGraphQL bool) {
	parsed, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: document}, maxQueryTokens)
	if err != nil || len(parsed.Operations) == 0 {
		return false, false
	}
	named := name != "" && parsed.Operations.ForName(name) != nil
	return !slices.ContainsFunc(parsed.Operations, func(o *ast.OperationDefinition) bool {
		return o.Operation != ast.Query && (!named || o.Name == name)
	}), true
}

// Pattern is an entry of audit.reads: an optional method, and a whole path or address in which * stands for anything.
type Pattern struct {
	method  string
	address *regexp.Regexp
	// whole is set if it has an origin, and query if it has a query.
	whole, query bool
}

var patternForm = regexp.MustCompile(`^(?:([A-Za-z]+)\s+)?((?:[/*]|(?:https?|wss?)://)\S*)$`)

// ParsePattern reads an entry of audit.reads.
func ParsePattern(text string) (Pattern, error) {
	m := patternForm.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil {
		return Pattern{}, errors.New(`write a path or an address, with a method if you like, such as "POST /api/search" or "/rpc/*.list"`)
	}
	address, err := regexp.Compile("^" + strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSuffix(m[2], "/")), `\*`, ".*") + "/?$")
	return Pattern{strings.ToUpper(m[1]), address, strings.Contains(m[2], "://"), strings.Contains(m[2], "?")}, err
}

// Matches reports whether a request is one that the pattern names.
func (p Pattern) Matches(r adapters.Request) bool {
	address := r.URL
	if !p.whole {
		address = strings.TrimPrefix(address, adapters.OriginOf(address))
	}
	if !p.query {
		address, _, _ = strings.Cut(address, "?")
	}
	return (p.method == "" || p.method == r.Method) && p.address.MatchString(address)
}

// Channel is a request without what differs from one use of its endpoint to the next.
func Channel(r adapters.Request) string {
	address, _, _ := strings.Cut(r.URL, "?")
	return r.Method + " " + address
}
