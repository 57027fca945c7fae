package rules

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is how the routers of Next.js and SvelteKit ask for a page's data, and tell of a failure.

func onServer(at adapters.Location) bool { return adapters.OnReactServer(at.URL) != "" }

// isAction reports whether a request calls a server action.
func isAction(x adapters.Exchange) bool {
	return adapters.Header(x.RequestHeaders, "next-action") != ""
}

// IsPrefetch reports whether a router asked for a page before anybody had chosen it.
func IsPrefetch(x adapters.Exchange) bool {
	return adapters.Header(x.RequestHeaders, "next-router-prefetch")+adapters.Header(x.RequestHeaders, "x-middleware-prefetch") != "" ||
		adapters.Header(x.RequestHeaders, "purpose") == "prefetch"
}

// isRouted reports whether a router asked for a page's data, and on a failure will have the browser load the page.
func isRouted(x adapters.Exchange) bool {
	return x.Method == http.MethodGet && adapters.Header(x.RequestHeaders, "rsc") != ""
}

// loadFailure is the error in SvelteKit's data for a page, which comes with the status 200.
func loadFailure(x adapters.Exchange) *refusal {
	if x.Status != http.StatusOK || x.Tag != "" || !strings.HasSuffix(urls.Path(x.URL), "__data.json") {
		return nil
	}
	var answer struct {
		Nodes []struct {
			Type   string
			Status int
			Error  struct {
				Status  int
				Message string
			}
		}
	}
	_ = json.NewDecoder(strings.NewReader(x.ResponseBody)).Decode(&answer)
	for _, node := range answer.Nodes {
		if node.Type == "error" {
			return &refusal{message: textfmt.Clip(textfmt.Line(node.Error.Message), 300), status: cmp.Or(node.Status, node.Error.Status, http.StatusInternalServerError)}
		}
	}
	return nil
}

// refusalIn returns the failure that an answer with the status 200 carries, or nil.
func refusalIn(x adapters.Exchange) *refusal { return cmp.Or(graphQLFailure(x), loadFailure(x)) }
