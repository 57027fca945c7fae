package mcp

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/internal/client"
	"github.com/uidebug/uidebug/internal/team/access"
	"github.com/uidebug/uidebug/internal/team/runpage"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is what a person's browser asks for. All of a project's is under /runs/<project>/, which its cookie goes to.

const runsOnAPage = 50

func (e *Endpoint) mountPages(mux *http.ServeMux) {
	const root = "/runs/{project}"
	e.route(mux, "runs", "GET "+root+"/{$}", e.admitPerson, e.serveList)
	e.route(mux, "runs", "GET "+root+"/{id}/{key...}", e.admitPerson, serveEvidence)
	// These answer alike for a project that does not exist, so that a stranger learns no names.
	for pattern, serve := range map[string]http.HandlerFunc{
		"GET " + root: func(w http.ResponseWriter, r *http.Request) {
			seeOther(w, "./"+url.PathEscape(r.PathValue("project"))+"/"+queryOf(r))
		},
		"GET " + root + "/sign-in": func(w http.ResponseWriter, r *http.Request) {
			runpage.SignIn{Project: projectName(r), Next: r.FormValue("next")}.Write(w, http.StatusOK)
		},
		"POST " + root + "/sign-in": e.signIn,
		"POST " + root + "/sign-out": func(w http.ResponseWriter, r *http.Request) {
			access.SignOut(w, r)
			seeOther(w, "sign-in")
		},
	} {
		mux.Handle(pattern, counted("runs", func(w http.ResponseWriter, r *http.Request) {
			if e.Gate.AdmitBrowser(w, r) {
				serve(w, r)
			}
		}))
	}
}

func projectName(r *http.Request) string { return textfmt.Clip(r.PathValue("project"), 80) }

func queryOf(r *http.Request) string { return strings.TrimSuffix("?"+r.URL.RawQuery, "?") }

// seeOther keeps an address relative, which http.Redirect does not.
func seeOther(w http.ResponseWriter, address string) {
	w.Header().Set("Location", address)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusSeeOther)
}

// admitPerson sends a browser that is not signed in to the form, from which it comes back.
func (e *Endpoint) admitPerson(w http.ResponseWriter, r *http.Request, project string) bool {
	if !e.Gate.AdmitBrowser(w, r) {
		return false
	}
	if e.Gate.SignedIn(r, project) {
		return true
	}
	below := strings.SplitN(r.URL.EscapedPath(), "/", 4)[3]
	form := strings.Repeat("../", strings.Count(below, "/")) + "sign-in"
	if next := below + queryOf(r); next != "" {
		form += "?" + url.Values{"next": {next}}.Encode()
	}
	seeOther(w, form)
	return false
}

// ownPage matches the list and a run's files, and nothing that leads out of the project.
var ownPage = regexp.MustCompile(`^([\d_-]+(/\w[\w.-]*)+)?(\?[\w.%&=/-]*)?$`)

func (e *Endpoint) signIn(w http.ResponseWriter, r *http.Request) {
	// Only the body is read, so that nobody comes to put a token in an address.
	_ = r.ParseForm()
	next := r.PostForm.Get("next")
	if !ownPage.MatchString(next) {
		next = ""
	}
	if e.Gate.SignIn(w, r, r.PathValue("project"), r.PostForm.Get("token")) {
		seeOther(w, "./"+next)
	} else {
		runpage.SignIn{Project: projectName(r), Next: next, Refused: true}.Write(w, http.StatusForbidden)
	}
}

func (e *Endpoint) serveList(w http.ResponseWriter, r *http.Request, _ *client.Client) {
	list := runpage.List{
		Project: r.PathValue("project"), Lane: textfmt.Clip(r.FormValue("lane"), 100), Before: r.FormValue("before"),
		SignOut: e.Gate.Tokens != nil, Days: int(e.Team.Store.Keep.Hours() / 24),
	}
	ctx, cancel := context.WithTimeout(r.Context(), e.Limit.patience())
	defer cancel()
	var err error
	status := http.StatusOK
	if list.Runs, list.More, err = e.Team.List(ctx, list.Project, list.Lane, list.Before, runsOnAPage); err != nil {
		list.Problem, status = err.Error(), http.StatusServiceUnavailable
	}
	list.Write(w, status)
}
