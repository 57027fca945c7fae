package mcp

import (
	"log/slog"
	"net/http"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/team/access"
	"github.com/uidebug/uidebug/internal/team/metrics"
)

// Endpoint serves a team's projects over HTTP. It has no sessions, so any replica can answer any request.
type Endpoint struct {
	Team    *client.Team
	Gate    *access.Gate
	Version string
	Limit   Limit
	Log     *slog.Logger

	handlers sync.Map
}

// Mount adds the endpoint's routes.
func (e *Endpoint) Mount(mux *http.ServeMux) {
	e.route(mux, "mcp", "/mcp/{project}", e.serveMCP)
	e.route(mux, "evidence", "GET /evidence/{project}/{id}/{key...}", serveEvidence)
}

func (e *Endpoint) route(mux *http.ServeMux, label, pattern string, serve func(http.ResponseWriter, *http.Request, *client.Client)) {
	count := metrics.Requests.MustCurryWith(prometheus.Labels{"route": label})
	count.WithLabelValues("200")
	mux.Handle(pattern, promhttp.InstrumentHandlerCounter(count, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("project")
		if !e.Gate.Admit(w, r, name) {
			return
		}
		if project, ok := e.Team.Project(name); !ok {
			http.Error(w, "there is no such project; each is a NAME.json in the server's --projects folder", http.StatusNotFound)
		} else if e.Gate.Pace(w, name) {
			serve(w, r, project)
		}
	})))
}

func (e *Endpoint) serveMCP(w http.ResponseWriter, r *http.Request, project *client.Client) {
	name := r.PathValue("project")
	handler, known := e.handlers.Load(name)
	if !known {
		server := newServer(project, e.Version, e.Limit, e.Log.With("project", name))
		handler, _ = e.handlers.LoadOrStore(name, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
			// The gate has checked the Host, and knows the names of a proxy on this machine.
			Stateless: true, MaxRequestBodyBytes: access.MaxBody, DisableLocalhostProtection: true, PropagateRequestCancellation: true,
		}))
	}
	handler.(http.Handler).ServeHTTP(w, r)
}
