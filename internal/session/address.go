package session

import (
	"net/url"
	"strings"

	"github.com/uidebug/uidebug/internal/urls"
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
		clean, err := urls.Clean(text)
		if err != nil {
			return "", err
		}
		u, _ = url.Parse(clean)
	}
	if base != nil {
		u = base.ResolveReference(u)
	}
	// An Electron app has schemes of its own, and its adapter knows which to refuse.
	if _, err := urls.Clean(u.String()); err != nil && u.String() != "about:blank" && s.Settings.Adapter != "electron" {
		return "", err
	}
	if login := s.Settings.DebugLogin; login != nil && s.app.Allowed.Allows(u.String()) && !u.Query().Has(login.Param) {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+url.QueryEscape(login.Param)+"=true", "&")
	}
	return u.String(), nil
}
