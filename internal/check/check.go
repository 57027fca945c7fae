// Package check holds the rules: each turns something that was seen into a finding, or declines to. One file to a rule.
package check

import (
	"net"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/listen"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/logbook"
	"github.com/uidebug/uidebug/internal/plain"
)

// App tells the app's own addresses from a third party's.
type App struct {
	Origin  string
	Allowed config.Origins
}

// Owns reports whether an address is the app's: on an allowed origin, on the app's site, or on this machine.
func (a App) Owns(address string) bool {
	origin := config.Origin(address)
	if strings.Contains(origin, "-extension:") {
		return false
	}
	return origin == "" || !strings.HasPrefix(origin, "http") || a.Allowed.Allows(origin) || IsLoopback(origin) || SameSite(origin, a.Origin)
}

// Serves reports whether a request is for the app's own backend. One that the app signs in to is, whoever hosts it.
func (a App) Serves(address string, headers map[string]string) bool {
	return a.Owns(address) || adapters.Header(headers, "authorization") != "" || adapters.Header(headers, "apikey") != ""
}

// IsLoopback reports whether an address is on this machine.
func IsLoopback(address string) bool {
	return listen.IsLoopback(hostOf(address))
}

// SameSite reports whether two addresses have the same registrable domain.
func SameSite(a, b string) bool {
	site := func(address string) string {
		host := hostOf(address)
		if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil && net.ParseIP(host) == nil {
			return domain
		}
		return host
	}
	return site(a) == site(b)
}

func hostOf(address string) string {
	u, err := url.Parse(config.Origin(address))
	if err != nil {
		return ""
	}
	return u.Hostname()
}

var (
	anyOrigin = regexp.MustCompile(`\b(https?|wss?)://[^/\s"']+`)
	anyQuery  = regexp.MustCompile(`(/[^\s"'?]*)\?[^\s"']*`)
	// varying is what differs between two sightings of one fault: numbers, ids and content hashes.
	varying = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{8,}\b|-[\w-]{8}\.(js|css)\b|\d+`)
)

// Stable reduces text or an address to what stays the same on another run, host or port.
func Stable(text string) string {
	text = anyQuery.ReplaceAllString(anyOrigin.ReplaceAllString(plain.Head(text, 600), ""), "$1")
	return varying.ReplaceAllString(text, "#")
}

// pathOf returns the path of an address.
func pathOf(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Path
	}
	return address
}

// ElementOf names a node in a finding.
func ElementOf(n adapters.Node) *finding.Element {
	name := n.Name
	if name == "" {
		name = n.Text
	}
	return &finding.Element{Role: n.Role, Name: plain.Clip(name, 120), Selector: n.Selector, Node: &n}
}

func (a App) trace(stack []adapters.Location) string {
	var lines []string
	for _, l := range stack[:min(len(stack), 6)] {
		lines = append(lines, "at "+logbook.Place(l, a.Origin))
	}
	return strings.Join(lines, "\n")
}
