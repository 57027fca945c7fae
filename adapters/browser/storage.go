package browser

import (
	"context"
	"fmt"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// Storage lists the cookies and web storage of the current page.
func (b *Browser) Storage(ctx context.Context) ([]adapters.Stored, error) {
	if b.options.LookOnly {
		return nil, ErrLookOnly
	}
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	var jar struct {
		Cookies []struct{ Name, Value string }
	}
	if err := docs[0].call(ctx, "Network.getCookies", nil, &jar); err != nil {
		return nil, err
	}
	var all []adapters.Stored
	for _, c := range jar.Cookies {
		all = append(all, adapters.Stored{Area: "cookie", Key: c.Name, Value: c.Value})
	}
	for _, area := range []string{"local", "session"} {
		var entries [][2]string
		if err := docs[0].ask(ctx, "webStorage", map[string]any{"area": area}, &entries); err != nil {
			return nil, err
		}
		for _, e := range entries {
			all = append(all, adapters.Stored{Area: area, Key: e[0], Value: e[1]})
		}
	}
	return all, nil
}

func (a *act) store(ctx context.Context) error {
	a.begin(ctx)
	a.outcome.Effect = true
	if a.Option != "cookie" {
		return a.docs[0].ask(ctx, "webStorage", map[string]any{"area": a.Option, "key": a.Key, "value": a.Text}, nil)
	}
	cookie := proto.NetworkSetCookie{Name: a.Key, Value: a.Text, URL: a.docs[0].origin, Path: "/"}
	if err := a.session.call(ctx, "Network.setCookie", cookie, nil); err != nil {
		return fmt.Errorf("the browser refused the cookie: %w", err)
	}
	return nil
}

func (s *session) onStored(e *struct{ Key, NewValue string }) {
	s.page.browser.emit(adapters.Carried{Name: e.Key, Value: textfmt.Head(e.NewValue, maxBody)})
}
