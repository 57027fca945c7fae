package urls

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
)

var (
	anyOrigin = regexp.MustCompile(`\b(https?|wss?)://[^/\s"']+`)
	anyQuery  = regexp.MustCompile(`(/[^\s"'?]*)\?[^\s"']*`)
	// varying is what differs between two sightings of one fault: numbers, ids and content hashes.
	varying = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b[0-9a-f]{8,}\b|-[\w-]{8}\.(js|css)\b|\d+`)
)

// Stable reduces text or an address to what stays the same on another run, host or port.
func Stable(text string) string {
	text = anyQuery.ReplaceAllString(anyOrigin.ReplaceAllString(textfmt.Head(text, 600), ""), "$1")
	return varying.ReplaceAllString(text, "#")
}

// Path returns the path of an address.
func Path(address string) string {
	if u, err := url.Parse(address); err == nil {
		return u.Path
	}
	return address
}

// Route is the part of an address that tells one screen from another.
func Route(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	route, _, _ := strings.Cut(u.Fragment, "?")
	if !strings.HasPrefix(strings.TrimPrefix(route, "!"), "/") {
		route = ""
	}
	return strings.TrimSuffix(u.Host+strings.TrimSuffix(u.Path, "/")+route, "/")
}

// RoutePath is an address's route on any host.
func RoutePath(address string) string {
	_, path, _ := strings.Cut(Route(address), "/")
	return path
}

// Resolve returns where a link on the page at base leads.
func Resolve(base, href string) string {
	from, err := url.Parse(base)
	if err != nil {
		return href
	}
	to, err := from.Parse(href)
	if err != nil {
		return href
	}
	return to.String()
}

// SamePage reports whether two addresses differ by no more than a final slash.
func SamePage(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }
