package browser

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// This file is how the browser loses what a run has stored in it: all of it, or what came after a Keep.

const (
	// The lobby is an empty page that we serve on the app's origin. A page may write to storage as it is left, so storage
	// is put right only from there.
	lobbyPath = "/.uidebug/lobby"
	lobbyPage = `<!doctype html><link rel="icon" href="data:,">`

	// leftovers are the stores in which an app keeps nothing that it cannot fetch again.
	leftovers = "cache_storage,service_workers"
)

// kept is how an origin stood at a Keep. The page holds the rest: see page/kept.js.
type kept struct {
	Local, Session [][2]string
	Databases      bool
}

// storage is where the run may have stored something. It is guarded by the browser's lock.
type storage struct {
	origins map[string]bool
	kept    map[string]*kept
	cookies []cookie
}

type cookie map[string]any

func isWeb(origin string) bool { return strings.HasPrefix(origin, "http") }

// enterLobby leaves the page for an origin's lobby, and returns that document.
func (a *act) enterLobby(ctx context.Context, origin string) (*document, error) {
	a.session.post("Network.setBypassServiceWorker", map[string]any{"bypass": true})
	defer a.session.post("Network.setBypassServiceWorker", map[string]any{"bypass": false})
	ctx, cancel := context.WithTimeoutCause(ctx, loadLimit, errors.New("the page would not be left"))
	defer cancel()
	// An earlier lobby must not pass for this one.
	top := a.session.page.top
	before := locked(a.browser, func() *document { return top().document })
	if err := a.session.call(ctx, "Page.navigate", proto.PageNavigate{URL: origin + lobbyPath}, nil); err != nil {
		return nil, err
	}
	var lobby *document
	err := a.browser.waitFor(ctx, func() bool {
		lobby = top().document
		return lobby != nil && lobby != before && top().url == origin+lobbyPath
	})
	return lobby, err
}

func (a *act) forget(ctx context.Context) error {
	b := a.browser
	if b.process == nil && !b.options.App {
		return errors.New("an attached browser's cookies and storage are its user's, and are never cleared")
	}
	if b.options.InterceptAll && isWeb(a.Text) {
		if _, err := a.enterLobby(ctx, a.Text); err != nil {
			return err
		}
	}
	a.session.post("Network.clearBrowserCookies", nil)
	a.session.post("Runtime.evaluate", map[string]any{"expression": "name = ''; sessionStorage.clear()", "silent": true})
	origins := []string{a.Text}
	if b.options.Profile == "" && !b.options.App {
		origins = append(origins, locked(b, func() []string { return slices.Collect(maps.Keys(b.storage.origins)) })...)
	}
	return a.clear(ctx, origins, "local_storage,indexeddb,file_systems,"+leftovers)
}

func (a *act) clear(ctx context.Context, origins []string, types string) error {
	slices.Sort(origins)
	for _, origin := range slices.Compact(origins) {
		if err := a.session.call(ctx, "Storage.clearDataForOrigin", proto.StorageClearDataForOrigin{Origin: origin, StorageTypes: types}, nil); err != nil {
			return err
		}
	}
	return nil
}

// keep notes what the origin of the page in hand has stored, unless that has been done since the last Revert.
func (a *act) keep(ctx context.Context) error {
	b, d := a.browser, a.docs[0]
	first, known := false, false
	locked(b, func() bool { first, known = len(b.storage.kept) == 0, b.storage.kept[d.origin] != nil; return true })
	if known || !isWeb(d.origin) {
		return nil
	}
	var k kept
	if err := d.ask(ctx, "keepStorage", nil, &k); err != nil {
		return fmt.Errorf("the page's storage could not be copied: %w", err)
	}
	cookies := a.scriptCookies(ctx)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.storage.kept[d.origin] = &k; first {
		b.storage.cookies = cookies
	}
	return nil
}

// scriptCookies lists the cookies that a script could have set. The others are the server's, which may have renewed them.
func (a *act) scriptCookies(ctx context.Context) []cookie {
	var jar struct{ Cookies []cookie }
	if a.browser.process != nil {
		_ = a.browser.wire.call(ctx, "", "Storage.getCookies", nil, &jar)
	} else {
		_ = a.session.call(ctx, "Network.getCookies", nil, &jar)
	}
	return slices.DeleteFunc(jar.Cookies, func(c cookie) bool { return c["httpOnly"] == true })
}

// revert leaves the page, and puts back what was kept.
func (a *act) revert(ctx context.Context) error {
	b := a.browser
	was := locked(b, func() storage { return b.storage })
	origins := slices.Sorted(maps.Keys(was.kept))
	for _, origin := range origins {
		lobby, err := a.enterLobby(ctx, origin)
		if err == nil {
			err = lobby.ask(ctx, "revertStorage", was.kept[origin], nil)
		}
		if err != nil {
			return fmt.Errorf("the storage of %s could not be put back: %w", origin, err)
		}
	}
	if len(origins) == 0 {
		if !isWeb(a.Text) {
			return nil
		}
		_, err := a.enterLobby(ctx, a.Text)
		return err
	}
	a.revertCookies(ctx, was.cookies)
	locked(b, func() bool { b.storage.kept = map[string]*kept{}; return true })
	// A service worker may have a write in its memory. In a browser that outlives the run, it is its user's.
	if b.process != nil && b.options.Profile == "" {
		return a.clear(ctx, origins, leftovers)
	}
	return nil
}

func (a *act) revertCookies(ctx context.Context, was []cookie) {
	now := a.scriptCookies(ctx)
	twin := func(c cookie) func(cookie) bool {
		return func(o cookie) bool {
			return o["name"] == c["name"] && o["domain"] == c["domain"] && o["path"] == c["path"]
		}
	}
	var due []cookie
	for _, c := range now {
		if !slices.ContainsFunc(was, twin(c)) {
			c["expires"], due = 1, append(due, c)
		}
	}
	for _, c := range was {
		if i := slices.IndexFunc(now, twin(c)); i < 0 || now[i]["value"] != c["value"] {
			if due = append(due, c); c["session"] == true {
				delete(c, "expires")
			}
		}
	}
	for _, c := range due {
		// One that is as a server last set it may be what keeps the user signed in, and it may have been renewed.
		if i := slices.IndexFunc(now, twin(c)); locked(a.browser, func() bool {
			value, served := a.browser.network.served[fmt.Sprint(c["name"])]
			return served && (i < 0 || strings.Trim(fmt.Sprint(now[i]["value"]), `"`) == value)
		}) {
			continue
		}
		// A cookie of one host is set by its address, and any other by its domain.
		if domain, _ := c["domain"].(string); !strings.HasPrefix(domain, ".") {
			delete(c, "domain")
			if c["url"] = a.Text; !strings.Contains(a.Text, "//"+domain) {
				c["url"] = "https://" + domain
			}
		}
		_ = a.session.call(ctx, "Network.setCookie", c, nil)
	}
}

// tidy closes every window but the current one, and waits until they have gone, with all that they send on leaving.
func (a *act) tidy(ctx context.Context) error {
	b := a.browser
	b.mu.Lock()
	for _, p := range b.pages {
		if p != b.current {
			b.wire.post("", "Target.closeTarget", proto.TargetCloseTarget{TargetID: p.target})
		}
	}
	b.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, settleLimit)
	defer cancel()
	if err := b.waitFor(ctx, func() bool { return len(b.pages) <= 1 }); errors.Is(err, adapters.ErrLost) {
		return err
	}
	return nil
}
