package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// This file is how the browser loses what a run has stored in it: all of it, or what came after a Keep.

const (
	// The lobby is an empty page that we serve on the app's origin. A page may write to storage as it is left, so storage
	// is put right only from there.
	LobbyPath = "/.uidebug/lobby"
	lobbyPage = `<!doctype html><link rel="icon" href="data:,">`

	blank = "about:blank"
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
	cookies []Cookie
	// seeded is what a Seed stored.
	seeded []adapters.StateOrigin
}

func isWeb(origin string) bool { return strings.HasPrefix(origin, "http") }

// enterLobby leaves the page for an origin's lobby, and returns that document.
func (a *Act) enterLobby(ctx context.Context, origin string) (*Document, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, loadLimit, errors.New("the page would not be left"))
	defer cancel()
	// An earlier lobby must not pass for this one.
	top := a.Window.Top
	before := Locked(a.browser, func() *Document { return top().Document })
	if err := a.Window.Context.Navigate(ctx, origin+LobbyPath, true); err != nil {
		return nil, err
	}
	var lobby *Document
	err := a.browser.WaitFor(ctx, func() bool {
		lobby = top().Document
		return lobby != nil && lobby != before && top().URL == origin+LobbyPath
	})
	return lobby, err
}

func (a *Act) forget(ctx context.Context) error {
	b := a.browser
	if !b.options.Own && !b.options.App {
		return errors.New("an attached browser's cookies and storage are its user's, and are never cleared")
	}
	if b.options.InterceptAll && isWeb(a.Text) {
		if _, err := a.enterLobby(ctx, a.Text); err != nil {
			return err
		}
	}
	a.Window.Context.ClearCookies()
	Locked(b, func() bool { b.storage.seeded = nil; return true })
	if top := Locked(b, func() *Document { return a.Window.Top().Document }); top != nil {
		top.Realm.Post(`() => { window.name = ''; sessionStorage.clear() }`)
	}
	origins := []string{a.Text}
	if !b.options.Lasting && !b.options.App {
		origins = append(origins, Locked(b, func() []string { return slices.Collect(maps.Keys(b.storage.origins)) })...)
	}
	return a.clear(ctx, origins, true)
}

func (a *Act) clear(ctx context.Context, origins []string, data bool) error {
	slices.Sort(origins)
	for _, origin := range slices.Compact(origins) {
		if err := a.Window.Context.ClearStorage(ctx, origin, data); err != nil {
			return err
		}
	}
	return nil
}

// keep notes what the origin of the page in hand has stored, unless that has been done since the last Revert.
func (a *Act) keep(ctx context.Context) error {
	b, d := a.browser, a.docs[0]
	first, known := false, false
	Locked(b, func() bool { first, known = len(b.storage.kept) == 0, b.storage.kept[d.Origin] != nil; return true })
	if known || !isWeb(d.Origin) {
		return nil
	}
	var k kept
	if err := d.Ask(ctx, "keepStorage", nil, &k); err != nil {
		return fmt.Errorf("the page's storage could not be copied: %w", err)
	}
	cookies := a.scriptCookies(ctx)
	b.Mu.Lock()
	defer b.Mu.Unlock()
	if b.storage.kept[d.Origin] = &k; first {
		b.storage.cookies = cookies
	}
	return nil
}

// scriptCookies lists the cookies that a script could have set. The others are the server's, which may have renewed them.
func (a *Act) scriptCookies(ctx context.Context) []Cookie {
	cookies, _ := a.Window.Context.Cookies(ctx, a.browser.options.Own)
	return slices.DeleteFunc(cookies, func(c Cookie) bool { return c.HTTPOnly })
}

// revert leaves the page, and puts back what was kept.
func (a *Act) revert(ctx context.Context) error {
	b := a.browser
	was := Locked(b, func() storage { return b.storage })
	origins := slices.Sorted(maps.Keys(was.kept))
	for _, origin := range origins {
		lobby, err := a.enterLobby(ctx, origin)
		if err == nil {
			err = lobby.Ask(ctx, "revertStorage", was.kept[origin], nil)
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
	Locked(b, func() bool { b.storage.kept = map[string]*kept{}; return true })
	// A service worker may have a write in its memory. In a browser that outlives the run, it is its user's.
	if b.options.Own && !b.options.Lasting {
		return a.clear(ctx, origins, false)
	}
	return nil
}

func (a *Act) revertCookies(ctx context.Context, was []Cookie) {
	now := a.scriptCookies(ctx)
	twin := func(c Cookie) func(Cookie) bool {
		return func(o Cookie) bool { return o.Name == c.Name && o.Domain == c.Domain && o.Path == c.Path }
	}
	var due []Cookie
	for _, c := range now {
		if !slices.ContainsFunc(was, twin(c)) {
			c.Expires = 1
			due = append(due, c)
		}
	}
	for _, c := range was {
		if i := slices.IndexFunc(now, twin(c)); i < 0 || now[i].Value != c.Value {
			due = append(due, c)
		}
	}
	for _, c := range due {
		// One that is as a server last set it may be what keeps the user signed in, and it may have been renewed.
		if i := slices.IndexFunc(now, twin(c)); !Locked(a.browser, func() bool {
			value, served := a.browser.network.served[c.Name]
			return served && (i < 0 || strings.Trim(now[i].Value, `"`) == value)
		}) {
			_ = a.Window.Context.SetCookie(ctx, c)
		}
	}
}
