// Package access decides which HTTP requests reach a team's project: by Host, Origin, token, size and rate.
package access

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/time/rate"

	"github.com/uidebug/uidebug/internal/urls"
)

// MaxBody is the largest request, but for the files of a baseline.
const MaxBody = 1 << 20

// Gate is safe for concurrent use.
type Gate struct {
	// Tokens is nil on a server that only this machine can reach.
	Tokens *Tokens
	// Hosts are the names by which the server may be called, besides this machine's own. With AnyHost, all may be.
	Hosts   []string
	AnyHost bool
	// Origins are the web pages that may call it, besides its own.
	Origins urls.Origins
	// Rate is the requests a second that one project may make.
	Rate int

	limiters sync.Map
}

// IsLoopback reports whether a host, with or without a port, is this machine.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

func refuse(w http.ResponseWriter, status int, format string, args ...any) bool {
	http.Error(w, fmt.Sprintf(format, args...), status)
	return false
}

func (g *Gate) knowsHost(r *http.Request) bool {
	return IsLoopback(r.Host) || slices.ContainsFunc(g.Hosts, func(host string) bool {
		return strings.EqualFold(host, r.Host) || strings.EqualFold(host, (&url.URL{Host: r.Host}).Hostname())
	})
}

func (g *Gate) admitHost(w http.ResponseWriter, r *http.Request) bool {
	return g.AnyHost || g.knowsHost(r) || refuse(w, http.StatusForbidden, "this server does not answer to that Host; the operator can add it with --allowed-host")
}

func (g *Gate) hasToken(r *http.Request, project string) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return g.Tokens == nil || strings.EqualFold(scheme, "Bearer") && g.Tokens.Allow(project, strings.TrimSpace(token))
}

// Admit reports whether a program's request for a project may go on. If not, it has been answered.
func (g *Gate) Admit(w http.ResponseWriter, r *http.Request, project string) bool {
	origin := r.Header.Get("Origin")
	_, originHost, _ := strings.Cut(origin, "://")
	switch {
	case !g.admitHost(w, r):
		return false
	case origin != "" && !g.Origins.Allows(origin) && (!g.knowsHost(r) || originHost != r.Host):
		return refuse(w, http.StatusForbidden, "a page of that Origin may not call this server; the operator can add it with --allowed-origin")
	// An unknown project gets the same answer, so that a stranger learns no names.
	case !g.hasToken(r, project):
		w.Header().Set("WWW-Authenticate", `Bearer realm="uidebug"`)
		return refuse(w, http.StatusUnauthorized, "this needs the project's own token, sent as `Authorization: Bearer TOKEN` (UIDEBUG_TOKEN for `uidebug run`)")
	}
	return true
}

// LimitBody reports whether a request is within MaxBody, as far as it says. If not, it has been answered.
func LimitBody(w http.ResponseWriter, r *http.Request) bool {
	r.Body = http.MaxBytesReader(w, r.Body, MaxBody)
	return r.ContentLength <= MaxBody || refuse(w, http.StatusRequestEntityTooLarge, "the request is over the limit of %d MB", MaxBody>>20)
}

// Pace reports whether a project that exists is within its rate. If not, the request has been answered.
func (g *Gate) Pace(w http.ResponseWriter, project string) bool {
	limiter, _ := g.limiters.LoadOrStore(project, rate.NewLimiter(rate.Limit(g.Rate), 2*g.Rate))
	if limiter.(*rate.Limiter).Allow() {
		return true
	}
	w.Header().Set("Retry-After", "1")
	http.Error(w, fmt.Sprintf("the project is over its limit of %d requests a second; get_findings can wait, and need not be polled", g.Rate), http.StatusTooManyRequests)
	return false
}
