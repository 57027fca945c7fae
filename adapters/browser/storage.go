package browser

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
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

func (a *act) forget(ctx context.Context) error {
	if a.browser.process == nil && !a.browser.options.App {
		return errors.New("an attached browser's cookies and storage are its user's, and are never cleared")
	}
	a.session.post("Network.clearBrowserCookies", nil)
	a.session.post("Runtime.evaluate", map[string]any{"expression": "sessionStorage.clear()", "silent": true})
	return a.session.call(ctx, "Storage.clearDataForOrigin", proto.StorageClearDataForOrigin{
		Origin: a.Text, StorageTypes: "local_storage,indexeddb,cache_storage,service_workers",
	}, nil)
}
