package browser

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/go-rod/rod/lib/proto"
)

// checkpoint is what another browser needs to show the same page to the same user.
type checkpoint struct {
	URL     string           `json:"url"`
	Cookies []map[string]any `json:"cookies"`
	Page    struct {
		Origin         string
		Width, Height  int
		Local, Session [][2]string
	} `json:"page"`
}

const (
	readPage = `({origin, width: innerWidth, height: innerHeight, local: Object.entries(localStorage), session: Object.entries(sessionStorage)})`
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
	var page struct {
		Result struct{ Value json.RawMessage }
	}
	err = docs[0].call(ctx, "Runtime.evaluate", map[string]any{"expression": readPage, "uniqueContextId": docs[0].uniqueID, "returnByValue": true, "silent": true}, &page)
	if err == nil {
		_ = json.Unmarshal(page.Result.Value, &saved.Page) // A page with no origin has no storage.
		err = b.wire.call(ctx, "", "Storage.getCookies", nil, &saved)
	}
	if err != nil {
		return nil, err
	}
	saved.URL = locked(b, func() string { return docs[0].frame.url })
	return json.Marshal(saved)
}

// Restore prepares a new browser with a checkpoint, and returns the address that must be opened next.
func (b *Browser) Restore(ctx context.Context, data []byte) (string, error) {
	var saved checkpoint
	if err := json.Unmarshal(data, &saved); err != nil {
		return "", err
	}
	for _, cookie := range saved.Cookies {
		if cookie["session"] == true {
			delete(cookie, "expires")
		}
	}
	s := b.page().main
	if len(saved.Cookies) > 0 {
		if err := b.wire.call(ctx, "", "Storage.setCookies", map[string]any{"cookies": saved.Cookies}, nil); err != nil {
			return "", err
		}
	}
	if saved.Page.Width > 0 {
		s.post("Emulation.setDeviceMetricsOverride", metrics(saved.Page.Width, saved.Page.Height))
	}
	page, _ := json.Marshal(saved.Page)
	var script proto.PageAddScriptToEvaluateOnNewDocumentResult
	err := s.call(ctx, "Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": fmt.Sprintf(writePage, page)}, &script)
	locked(b, func() bool { b.restoring = script.Identifier; return true })
	return saved.URL, err
}

// endRestoring keeps a checkpoint's storage from being written again on each later page.
func (s *session) endRestoring() {
	b := s.page.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.restoring != "" {
		s.post("Page.removeScriptToEvaluateOnNewDocument", map[string]any{"identifier": b.restoring})
		b.restoring = ""
	}
}
