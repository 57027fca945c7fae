package web

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/urls"
)

// Storage lists the cookies and web storage of the current page.
func (b *Browser) Storage(ctx context.Context) ([]adapters.Stored, error) {
	if b.options.LookOnly {
		return nil, adapters.ErrLookOnly
	}
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	cookies, err := b.Current().Context.Cookies(ctx, false)
	if err != nil {
		return nil, err
	}
	var all []adapters.Stored
	for _, c := range cookies {
		all = append(all, adapters.Stored{Area: "cookie", Key: c.Name, Value: c.Value})
	}
	for _, area := range []string{"local", "session"} {
		var entries [][2]string
		if err := docs[0].Ask(ctx, "webStorage", map[string]any{"area": area}, &entries); err != nil {
			return nil, err
		}
		for _, e := range entries {
			all = append(all, adapters.Stored{Area: area, Key: e[0], Value: e[1]})
		}
	}
	return all, nil
}

func (a *Act) store(ctx context.Context) error {
	a.Begin(ctx)
	a.Outcome.Effect = true
	if a.Option != "cookie" {
		return a.docs[0].Ask(ctx, "webStorage", map[string]any{"area": a.Option, "key": a.Key, "value": a.Text}, nil)
	}
	u, _ := url.Parse(urls.Origin(a.docs[0].Origin))
	cookie := Cookie{Name: a.Key, Value: a.Text, Domain: strings.TrimSuffix(u.Host, ":"+u.Port()), Path: "/", Secure: u.Scheme == "https"}
	if err := a.Window.Context.SetCookie(ctx, cookie); err != nil {
		return fmt.Errorf("the browser refused the cookie: %w", err)
	}
	return nil
}
