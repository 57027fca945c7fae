package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
)

// checkpoint is what another browser needs to show the same page to the same user.
type checkpoint struct {
	URL     string   `json:"url"`
	Cookies []Cookie `json:"cookies"`
	Page    struct {
		Origin         string
		Width, Height  int
		Local, Session [][2]string
	} `json:"page"`
}

const (
	// A phone lays a page out wider than its screen, if the page is.
	readPage = `() => ({origin, width: navigator.maxTouchPoints ? Math.min(innerWidth, screen.width) : innerWidth,
		height: navigator.maxTouchPoints ? Math.min(innerHeight, screen.height) : innerHeight, local: Object.entries(localStorage), session: Object.entries(sessionStorage)})`
	// writePage runs ahead of the app's own scripts, which may read the storage at once.
	writePage = `((saved) => { if (top === self && origin === saved.Origin) {
		for (const [key, value] of saved.Local ?? []) localStorage.setItem(key, value);
		for (const [key, value] of saved.Session ?? []) sessionStorage.setItem(key, value);
	} })(%s)`
)

// Checkpoint returns the current window's address, size and web storage, and all cookies.
func (b *Browser) Checkpoint(ctx context.Context) ([]byte, error) {
	docs, err := b.documents(ctx)
	if err != nil {
		return nil, err
	}
	var saved checkpoint
	// A page with no origin has no storage.
	if err = docs[0].Realm.Call(ctx, readPage, nil, &saved.Page); !errors.Is(err, ErrMoved) {
		saved.Cookies, err = b.Current().Context.Cookies(ctx, true)
	}
	if err != nil {
		return nil, err
	}
	saved.URL = Locked(b, func() string { return docs[0].Frame.URL })
	return json.Marshal(saved)
}

// Restore prepares a new browser with a checkpoint, and returns the address that must be opened next.
func (b *Browser) Restore(ctx context.Context, data []byte) (string, error) {
	var saved checkpoint
	if err := json.Unmarshal(data, &saved); err != nil {
		return "", err
	}
	window := b.Current().Context
	for _, cookie := range saved.Cookies {
		if err := window.SetCookie(ctx, cookie); err != nil {
			return "", err
		}
	}
	if saved.Page.Width > 0 {
		_ = window.Resize(ctx, saved.Page.Width, saved.Page.Height)
	}
	stored, _ := json.Marshal(saved.Page)
	remove, err := window.Preload(ctx, fmt.Sprintf(writePage, stored))
	if err == nil {
		b.endRestoring = sync.OnceFunc(remove)
	}
	return saved.URL, err
}
