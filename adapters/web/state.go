package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/uidebug/uidebug/adapters"
)

// This file is a login that comes from a file, and goes to one.

const (
	readLocal  = `() => Object.keys(localStorage).sort().map((name) => ({name, value: localStorage.getItem(name)}))`
	writeLocal = `(entries) => { for (const {name, value} of entries ?? []) localStorage.setItem(name, value) }`
)

// seed writes each origin's storage from its lobby, so that no script of the app has run by then, and no server has heard.
func (a *Act) seed(ctx context.Context) error {
	b := a.browser
	if !b.options.Own {
		return errors.New("an attached browser's cookies and storage are its user's, and are never replaced")
	}
	for _, c := range a.State.Cookies {
		cookie := Cookie{Name: c.Name, Value: c.Value, Domain: c.Domain, Path: cmp.Or(c.Path, "/"), Expires: c.Expires, HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: c.SameSite}
		// Other browsers write None where no rule was given, and Chrome takes that only of a secure cookie.
		if c.SameSite == "None" && !c.Secure {
			cookie.SameSite = ""
		}
		if err := a.Window.Context.SetCookie(ctx, cookie); err != nil {
			return fmt.Errorf("the browser refused the cookie %q: %w", c.Name, err)
		}
	}
	for _, o := range a.State.Origins {
		lobby, err := a.enterLobby(ctx, o.Origin)
		if err == nil {
			err = lobby.Realm.Call(ctx, writeLocal, []any{o.LocalStorage}, nil)
		}
		if err != nil {
			return fmt.Errorf("the storage of %s could not be written: %w", o.Origin, err)
		}
	}
	Locked(b, func() bool { b.storage.seeded = a.State.Origins; return true })
	if len(a.State.Origins) == 0 {
		return nil
	}
	if err := a.Window.Context.Navigate(ctx, blank, false); err != nil {
		return err
	}
	return b.WaitFor(ctx, func() bool { return a.Window.Top().URL == blank && a.Window.Top().Document != nil })
}

// State returns the cookies, and the local storage of the origins that are open or were seeded. Of someone's own browser
// it takes only what belongs to the page in hand.
func (b *Browser) State(ctx context.Context) (*adapters.State, error) {
	if b.options.LookOnly {
		return nil, adapters.ErrLookOnly
	}
	cookies, err := b.Current().Context.Cookies(ctx, b.options.Own)
	if err != nil {
		return nil, err
	}
	state := &adapters.State{Cookies: []adapters.StateCookie{}, Origins: []adapters.StateOrigin{}}
	for _, c := range cookies {
		// Without its partition, such a cookie would go to its site from under any other.
		if c.Partition == nil {
			state.Cookies = append(state.Cookies, adapters.StateCookie{
				Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: cmp.Or(c.Expires, -1), HTTPOnly: c.HTTPOnly, Secure: c.Secure, SameSite: cmp.Or(c.SameSite, "Lax"),
			})
		}
	}
	stored := map[string][]adapters.StateEntry{}
	for _, o := range Locked(b, func() []adapters.StateOrigin { return b.storage.seeded }) {
		stored[o.Origin] = o.LocalStorage
	}
	for _, d := range b.allDocuments() {
		// What a frame of another site stores is kept apart from what that site has as a page.
		if !isWeb(d.Origin) || Locked(b, func() bool { return d.Frame.parent != "" }) {
			continue
		}
		var entries []adapters.StateEntry
		if err := d.Realm.Call(ctx, readLocal, nil, &entries); err != nil {
			return nil, fmt.Errorf("the storage of %s could not be read: %w", d.Origin, err)
		}
		stored[d.Origin] = entries
	}
	for _, origin := range slices.Sorted(maps.Keys(stored)) {
		if len(stored[origin]) > 0 {
			state.Origins = append(state.Origins, adapters.StateOrigin{Origin: origin, LocalStorage: stored[origin]})
		}
	}
	return state, nil
}
