// Package runpage draws the pages of a team's server: a project's runs, and the form that signs in to them. They have no
// script, and each address in them is relative, so they work under any path that a proxy gives them.
package runpage

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/team/catalog"
)

var (
	//go:embed page.html
	source string
	//go:embed page.css
	style string
)

var pages = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"style": func() template.CSS { return template.CSS(style) }, "state": stateOf,
	}).Parse(source))
})

// List is one page of a project's runs.
type List struct {
	Project string
	// Lane and Before are what the list was narrowed by.
	Lane, Before string
	Runs         []catalog.Run
	// More is set if there are older runs, and SignOut if the server has tokens.
	More, SignOut bool
	Days          int
	// Problem says why there is no list.
	Problem string
}

// Older is the address of the next page.
func (l List) Older() string { return address(l.Lane, l.Runs[len(l.Runs)-1].ID) }

// Newest is the address of the first page.
func (l List) Newest() string { return address(l.Lane, "") }

func address(lane, before string) string {
	query := url.Values{}
	for name, value := range map[string]string{"lane": lane, "before": before} {
		if value != "" {
			query.Set(name, value)
		}
	}
	return strings.TrimSuffix("./?"+query.Encode(), "?")
}

// Write answers with the page.
func (l List) Write(w http.ResponseWriter, status int) { write(w, status, "list", l) }

// SignIn is the form that asks for a project's token.
type SignIn struct {
	Project string
	// Next is where the browser was going.
	Next    string
	Refused bool
}

// Write answers with the page.
func (s SignIn) Write(w http.ResponseWriter, status int) { write(w, status, "sign-in", s) }

func write(w http.ResponseWriter, status int, name string, data any) {
	var page bytes.Buffer
	if err := pages().ExecuteTemplate(&page, name, data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	hash, header := sha256.Sum256([]byte(style)), w.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; img-src data:; style-src 'sha256-"+base64.StdEncoding.EncodeToString(hash[:])+
		"'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "private, no-store")
	// With no referrer at all, a form's Origin would be withheld too.
	header.Set("Referrer-Policy", "same-origin")
	w.WriteHeader(status)
	_, _ = page.WriteTo(w)
}

// state is how a run stands: in a word or two, as a class of the style sheet, and in a sentence.
type state struct{ Name, Tone, Detail string }

var unreported = map[catalog.Stage]state{
	catalog.Queued:  {"Waiting", "open", "It waits for a free slot on a worker."},
	catalog.Running: {"Running", "open", ""},
	catalog.Lost:    {"No verdict", "none", "It ended without a report; its worker's log says why."},
	catalog.Unknown: {"Unknown", "none", "It has no report yet, and Temporal does not answer."},
}

func stateOf(r catalog.Run) (s state) {
	switch {
	case r.Status == "":
		return unreported[r.Stage]
	case r.Status == finding.Passed:
		s = state{Name: "Passed", Tone: "passed"}
	case r.Reason.AppFault():
		s = state{Name: "Failed", Tone: "failed"}
	default:
		s = state{Name: "No verdict", Tone: "none"}
	}
	s.Detail = strings.TrimPrefix(r.Summary, s.Name+": ")
	return s
}
