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
	e.route(mux, "mcp", "/mcp/{project}", e.Gate.Admit, e.serveMCP)
	e.route(mux, "evidence", "GET /evidence/{project}/{id}/{key...}", e.Gate.Admit, serveEvidence)
	e.route(mux, "baselines", "PUT /baselines/{project}/{name}/{file}", e.Gate.Admit, e.receiveBaseline)
	e.mountPages(mux)
}

func counted(label string, serve http.HandlerFunc) http.Handler {
	count := metrics.Requests.MustCurryWith(prometheus.Labels{"route": label})
	count.WithLabelValues("200")
	return promhttp.InstrumentHandlerCounter(count, serve)
}

type (
	admission      func(w http.ResponseWriter, r *http.Request, project string) bool
	projectHandler func(http.ResponseWriter, *http.Request, *client.Client)
)

func (e *Endpoint) route(mux *http.ServeMux, label, pattern string, admit admission, serve projectHandler) {
	mux.Handle(pattern, counted(label, func(w http.ResponseWriter, r *http.Request) {
		name := r.PathValue("project")
		if !admit(w, r, name) {
			return
		}
		if project, ok := e.Team.Project(name); !ok {
			http.Error(w, "there is no such project; each is a NAME.json in the server's --projects folder", http.StatusNotFound)
		} else if e.Gate.Pace(w, name) {
			serve(w, r, project)
		}
	}))
}

func (e *Endpoint) serveMCP(w http.ResponseWriter, r *http.Request, project *client.Client) {
	if !access.LimitBody(w, r) {
		return
	}
	name := r.PathValue("project")
	handler, known := e.handlers.Load(name)
	if !known {
		server := newServer(project, e.Version, e.Limit, e.Log.With("project", name))
		handler, _ = e.handlers.LoadOrStore(name, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
			// The gate has checked the Host, and knows the names of a proxy on this machine.
			Stateless: true, MaxRequestBodyBytes: access.MaxBody, DisableLocalhostProtection: true, PropagateRequestCancellation: true,
		}))
	}
	handler.(http.Handler).ServeHTTP(w, withAnswer(r))
}
