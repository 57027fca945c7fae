// Package urls says what addresses have in common: an origin, a site or a route.
package urls

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/uidebug/uidebug/internal/textfmt"
)

var (
	hasScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:([^0-9]|$)`)
	// A browser would take a bare number for an IP address.
	onlyPort = regexp.MustCompile(`^:?(\d+([/?#]|$))`)
	// A bare word is more often a slip than a host. One that is a host is written with its scheme or port.
	onlyWord = regexp.MustCompile(`^[\w-]+(/|$)`)
)

// Clean returns the address of an app as a person may write it, with the scheme filled in.
func Clean(text string) (string, error) {
	full := onlyPort.ReplaceAllString(strings.TrimSpace(text), "localhost:$1")
	word := strings.TrimSuffix(onlyWord.FindString(full), "/")
	if !hasScheme.MatchString(full) {
		full = "http://" + full
	}
	u, err := url.Parse(full)
	if err != nil || word != "" && !strings.EqualFold(word, "localhost") || u.Scheme != "file" && (u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https") {
		return "", fmt.Errorf("%s is not a URL such as http://localhost:3000", textfmt.Quote(textfmt.Clip(text, 80)))
	}
	return u.String(), nil
}

// Origin returns the scheme, host and port of an address, as a browser writes them, or "" if it has none.
func Origin(address string) string {
	// Browsers let through characters in a path that Go's parser refuses, and the origin does not depend on them.
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, `/?#\`); end >= 0 {
		rest = rest[:end]
	}
	u, err := url.Parse(scheme + "://" + rest)
	if err != nil || u.Host == "" && u.Scheme != "file" {
		return ""
	}
	host := strings.ToLower(u.Host)
	if u.Scheme == "http" && u.Port() == "80" || u.Scheme == "https" && u.Port() == "443" {
		host = strings.TrimSuffix(host, ":"+u.Port())
	}
	return u.Scheme + "://" + host
}

// Origins is a list of origins, in which * stands for one label of a host name, or for a port.
type Origins []string

// Allows reports whether address is on one of the origins.
func (o Origins) Allows(address string) bool {
	origin := Origin(address)
	for _, allowed := range o {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(allowed), `\*`, `[a-z0-9-]+`)
		if origin == allowed || strings.Contains(allowed, "*") && regexp.MustCompile("^"+pattern+"$").MatchString(origin) {
			return origin != ""
		}
	}
	return false
}

var originPattern = regexp.MustCompile(`^https?://([a-z0-9*._-]+|\[[0-9a-f:]+\])(:(\d+|\*))?$`)

// CleanOrigin returns an entry of allowedOrigins in its usual form.
func CleanOrigin(text string) (string, error) {
	origin := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(text)), "/")
	if !originPattern.MatchString(origin) {
		return "", fmt.Errorf("%s is not an origin such as https://app.example.test or https://*.example.test", textfmt.Quote(textfmt.Clip(text, 80)))
	}
	if !strings.Contains(origin, "*") {
		origin = Origin(origin)
	}
	return origin, nil
}

// IsLoopback reports whether an address is on this machine.
func IsLoopback(address string) bool {
	return IsLoopbackHost(hostOf(address))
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
	u, err := url.Parse(Origin(address))
	if err != nil {
		return ""
	}
	return u.Hostname()
}

// IsLoopbackHost reports whether a host's name is this machine's own.
func IsLoopbackHost(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host).IsLoopback()
}
