package bidi

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters/web"
)

func (w *window) Cookies(ctx context.Context, all bool) (cookies []web.Cookie, err error) {
	var jar struct {
		Cookies []struct {
			Name, Domain, Path, SameSite string
			Value                        bytesValue
			HTTPOnly, Secure             bool
			Expiry                       float64
		}
	}
	err = w.wire.call(ctx, "storage.getCookies", object{}, &jar)
	page, _ := url.Parse(locked(w.Browser, func() string {
		if in := w.Window(w.id); in != nil {
			return in.Top().URL
		}
		return ""
	}))
	for _, c := range jar.Cookies {
		if all || page != nil && goesTo(c.Domain, c.Path, page) {
			cookies = append(cookies, web.Cookie{
				Name: c.Name, Value: c.Value.text(), Domain: c.Domain, Path: c.Path, Expires: c.Expiry, HTTPOnly: c.HTTPOnly, Secure: c.Secure,
				SameSite: map[string]string{"strict": "Strict", "lax": "Lax", "none": "None"}[c.SameSite],
			})
		}
	}
	return cookies, err
}

// goesTo reports whether a cookie is sent to a page. A domain that begins with a dot covers those under it.
func goesTo(domain, path string, page *url.URL) bool {
	host := page.Hostname()
	return (host == domain || strings.HasPrefix(domain, ".") && strings.HasSuffix("."+host, domain)) && strings.HasPrefix(page.Path+"/", strings.TrimSuffix(path, "/")+"/")
}

func (w *window) SetCookie(ctx context.Context, c web.Cookie) error {
	cookie := object{"name": c.Name, "domain": c.Domain, "path": c.Path}
	if c.Expires > 0 && c.Expires < float64(time.Now().Unix()) {
		return w.wire.call(ctx, "storage.deleteCookies", object{"filter": cookie}, nil)
	}
	cookie["value"], cookie["sameSite"] = textValue(c.Value), cmp.Or(strings.ToLower(c.SameSite), "default")
	if cookie["httpOnly"], cookie["secure"] = c.HTTPOnly, c.Secure; c.Expires > 0 {
		cookie["expiry"] = int64(c.Expires)
	}
	return w.wire.call(ctx, "storage.setCookie", object{"cookie": cookie}, nil)
}

func (w *window) ClearCookies() { w.tellHost("clearCookies") }

func (w *window) ClearStorage(ctx context.Context, origin string, data bool) error {
	if !strings.HasPrefix(origin, "http") {
		return nil
	}
	return w.askHost(ctx, nil, "clearStorage", origin, data)
}
