package session

import (
	"net/url"
	"strings"

	"github.com/uidebug/uidebug/internal/config"
)

// address resolves what an open step names, against the app or the page in hand.
func (s *Session) address(text string) (string, error) {
	if text = strings.TrimSpace(text); s.Settings.Native() {
		if text == "/" {
			text = s.start
		}
		return text, nil
	}
	base, _ := url.Parse(s.start)
	u, err := url.Parse(text)
	if host, _, _ := strings.Cut(text, "/"); err != nil || u.Opaque != "" && u.Scheme != "about" || host == "localhost" {
		clean, err := config.CleanURL(text)
		if err != nil {
			return "", err
		}
		u, _ = url.Parse(clean)
	}
	if base != nil {
		u = base.ResolveReference(u)
	}
	// An Electron app has schemes of its own, and its adapter knows which to refuse.
	if _, err := config.CleanURL(u.String()); err != nil && u.String() != "about:blank" && s.Settings.Adapter != "electron" {
		return "", err
	}
	if login := s.Settings.DebugLogin; login != nil && s.app.Allowed.Allows(u.String()) && !u.Query().Has(login.Param) {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+url.QueryEscape(login.Param)+"=true", "&")
	}
	return u.String(), nil
}

// routeOf is the part of an address that tells one screen from another.
func routeOf(address string) string {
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

// pathOfRoute is an address's route on any host.
func pathOfRoute(address string) string {
	_, path, _ := strings.Cut(routeOf(address), "/")
	return path
}

// resolve returns where a link on the page at base leads.
func resolve(base, href string) string {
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
