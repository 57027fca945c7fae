package review

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/urls"
)

// app is one running version. Steps are kept in the head's terms, and put into an app's own as they are taken.
type app struct {
	name, start string
	// headStart is where the run itself began.
	headStart string
	// aside makes a run on it.
	aside func(name string, mode run.Mode) *session.Run

	// bench is the run in which findings are replayed and screens are taken, once that has been opened or has failed to.
	bench  *session.Run
	failed error
	// at is the way that the bench has come since its last fresh start.
	at []string
}

func (v *review) appAt(ctx context.Context, name, start string) *app {
	return &app{name: name, start: start, headStart: v.Start, aside: func(use string, mode run.Mode) *session.Run {
		return v.Aside(ctx, name+"-"+use, start, mode, v.record)
	}}
}

// tab returns the bench's tab, in which no write is sent.
func (a *app) tab() (*session.Tab, error) {
	if a.bench != nil && a.failed == nil && a.bench.Main().Lost() && a.bench.Context().Err() == nil {
		a.close()
	}
	if a.bench == nil {
		a.bench, a.at = a.aside("bench", run.Audit), nil
		audit.Prepare(a.bench, true)
		if ending := a.bench.Open(); ending != nil {
			a.failed = errors.New(ending.Why)
		}
	}
	return a.bench.Main(), a.failed
}

func (a *app) close() {
	if a.bench != nil {
		_ = a.bench.Close() // A browser that we started is killed.
		a.bench = nil
	}
}

// address is where the base begins. One that is given without a path begins on the same page as the head, unless the head's
// path is the folder that its version is served from. Many a page's ends in a slash too, so the servers' statuses decide.
func address(base, head string, status func(address string) int) string {
	b, err := url.Parse(base)
	h, headErr := url.Parse(head)
	if err != nil || headErr != nil || strings.Trim(b.Path, "/")+b.RawQuery+b.Fragment != "" {
		return base
	}
	h.Scheme, h.User, h.Host = b.Scheme, b.User, b.Host
	page := h.String()
	if !strings.HasSuffix(h.Path, "/") || h.Path == "/" {
		return page
	}
	isEmpty := func(address string) bool {
		return slices.Contains([]int{http.StatusForbidden, http.StatusNotFound}, status(address))
	}
	if urls.Origin(base) == urls.Origin(head) || !isEmpty(base) && (isEmpty(urls.Origin(head)) || b.Path == "/" && isEmpty(page)) {
		return base
	}
	return page
}

// roots returns the folders that two versions are served from, which is what is left of their addresses without the end
// that they share.
func roots(a, b string) (string, string) {
	from, to := strings.TrimSuffix(urls.Path(a), "/"), strings.TrimSuffix(urls.Path(b), "/")
	for from != "" && to != "" && path.Base(from) == path.Base(to) {
		from, to = strings.TrimSuffix(path.Dir(from), "/"), strings.TrimSuffix(path.Dir(to), "/")
	}
	return from, to
}

// moved returns an address of the version that begins at from as the same one of the version that begins at to.
func moved(address, from, to string) string {
	origin, local := "", address
	if rest, own := strings.CutPrefix(address, urls.Origin(from)); own && (rest == "" || strings.ContainsRune("/?#", rune(rest[0]))) {
		local = "/" + strings.TrimPrefix(rest, "/")
		// A step's address has its origin only if that is no server's.
		if !strings.HasPrefix(to, "http") {
			origin = urls.Origin(to)
		}
	}
	fromRoot, toRoot := roots(from, to)
	rest, inside := strings.CutPrefix(local, fromRoot)
	if !inside || !strings.HasPrefix(local, "/") || rest != "" && !strings.ContainsRune("/?#", rune(rest[0])) {
		return origin + local
	}
	if path.Ext(toRoot) != "" && rest == "/" {
		rest = ""
	}
	return origin + "/" + strings.TrimPrefix(toRoot+rest, "/")
}

// carried returns steps for the version at from as steps for the version at to.
func carried(lines []string, from, to string) (all []string) {
	for _, line := range lines {
		if parsed, err := steps.Parse(line, 1); err == nil && parsed[0].Verb == "open" && !parsed[0].Value[0].Secret {
			parsed[0].Value[0].Text = moved(parsed[0].Value[0].Text, from, to)
			line = parsed[0].String()
		}
		all = append(all, line)
	}
	return all
}

func (a *app) toHead(lines []string) []string   { return carried(lines, a.start, a.headStart) }
func (a *app) fromHead(lines []string) []string { return carried(lines, a.headStart, a.start) }
