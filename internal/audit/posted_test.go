package audit_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
)

// postedApp is a list of shelves with a form to add one and a form to rename the first, all drawn by the server.
func postedApp(t *testing.T, broken bool) *fixture.Site {
	site := fixture.NewSite(t, nil)
	var mu sync.Mutex
	shelves := []string{"Top shelf", "Corner shelf"}
	const form = `<h1>%s</h1><form method=post novalidate><label>Name <input name=name required value="%s"></label> <button>Keep</button></form>`
	serve := func(path string, body func(r *http.Request) (html string)) {
		site.Mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			if html := body(r); html != "" {
				_, _ = io.WriteString(w, `<!doctype html><html lang=en><title>Shelves</title>`+html)
			} else {
				http.Redirect(w, r, "/home?done", http.StatusSeeOther)
			}
		})
	}
	serve("/home", func(r *http.Request) (html string) {
		if r.URL.Query().Has("done") {
			html = `<p style="color:#060">Fertig</p>`
		}
		return html + `<h2><a href=/new>New</a></h2><h2><a href=/first>First</a></h2><ul><li>No. ` + strings.Join(shelves, "<li>No. ") + `</ul>`
	})
	serve("/new", func(r *http.Request) string {
		if r.Method == http.MethodGet || r.FormValue("name") == "" && !broken {
			return fmt.Sprintf(form, "A new shelf", "")
		}
		shelves = append(shelves, r.FormValue("name"))
		return ""
	})
	serve("/first", func(r *http.Request) string {
		if r.Method == http.MethodGet || r.FormValue("name") == "" {
			return fmt.Sprintf(form, shelves[0], shelves[0])
		}
		if !broken {
			shelves[0] = r.FormValue("name")
		}
		return ""
	})
	return site
}

func TestFormsThatPostAndMoveOnAreJudged(t *testing.T) {
	t.Parallel()
	fixture.Match(t, auditOf(t, postedApp(t, true), "", run.Spec{Writes: true}).found,
		`lost-write .*POST /first is gone when its form is opened again`, `invalid-accepted .*takes nothing in textbox "Name" <open /new.*expect url "/new">`)
	fixture.Match(t, auditOf(t, postedApp(t, false), "", run.Spec{Writes: true}).found, `!lost-write|invalid-accepted`)
}
