package cdp

import (
	"context"
	"errors"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

// This file is a page's own session as a web.Context.

func (s *session) Navigate(ctx context.Context, address string, direct bool) error {
	if direct {
		s.post("Network.setBypassServiceWorker", map[string]any{"bypass": true})
		defer s.post("Network.setBypassServiceWorker", map[string]any{"bypass": false})
	}
	var result struct {
		ErrorText  string
		IsDownload bool
	}
	err := s.call(ctx, "Page.navigate", proto.PageNavigate{URL: address}, &result)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		s.post("Page.stopLoading", nil)
	}
	if err != nil || result.IsDownload {
		return err
	}
	return web.LoadError(address, result.ErrorText)
}

func (s *session) Traverse(ctx context.Context, delta int) error {
	var history proto.PageGetNavigationHistoryResult
	if err := s.call(ctx, "Page.getNavigationHistory", nil, &history); err != nil {
		return err
	}
	to := history.CurrentIndex + delta
	if to < 0 || to >= len(history.Entries) {
		return web.ErrNoEntry
	}
	return s.call(ctx, "Page.navigateToHistoryEntry", proto.PageNavigateToHistoryEntry{EntryID: history.Entries[to].ID}, nil)
}

func (s *session) Reload(ctx context.Context) error { return s.call(ctx, "Page.reload", nil, nil) }

func (s *session) ForgetHistory(ctx context.Context) {
	_ = s.call(ctx, "Page.resetNavigationHistory", nil, nil)
}

func (s *session) BypassCache(ctx context.Context, on bool) error {
	return s.call(ctx, "Network.setCacheDisabled", proto.NetworkSetCacheDisabled{CacheDisabled: on}, nil)
}

func (s *session) Resize(ctx context.Context, width, height int) error {
	return s.call(ctx, "Emulation.setDeviceMetricsOverride", metrics(width, height, s.device()), nil)
}

func (b *Browser) device() adapters.Device {
	return locked(b, func() adapters.Device { return b.around.Device })
}

func (s *session) Activate(ctx context.Context) error {
	return s.call(ctx, "Page.bringToFront", nil, nil)
}

func (s *session) Close() {
	s.wire.post("", "Target.closeTarget", map[string]any{"targetId": s.window.ID})
}

func (s *session) Preload(ctx context.Context, source string) (remove func(), err error) {
	var script proto.PageAddScriptToEvaluateOnNewDocumentResult
	err = s.call(ctx, "Page.addScriptToEvaluateOnNewDocument", map[string]any{"source": source}, &script)
	return func() { s.post("Page.removeScriptToEvaluateOnNewDocument", script) }, err
}

func (s *session) Cookies(ctx context.Context, all bool) (_ []web.Cookie, err error) {
	var jar struct{ Cookies []web.Cookie }
	if all {
		err = s.wire.call(ctx, "", "Storage.getCookies", nil, &jar)
	} else {
		err = s.call(ctx, "Network.getCookies", nil, &jar)
	}
	return jar.Cookies, err
}

func (s *session) SetCookie(ctx context.Context, c web.Cookie) error {
	cookie := struct {
		web.Cookie
		URL string `json:"url,omitempty"`
	}{Cookie: c}
	// A cookie of one host is set by its address, and any other by its domain.
	if cookie.Expires = max(0, c.Expires); !strings.HasPrefix(c.Domain, ".") {
		cookie.URL, cookie.Domain = map[bool]string{true: "https://", false: "http://"}[c.Secure]+c.Domain, ""
	}
	return s.call(ctx, "Network.setCookie", cookie, nil)
}

func (s *session) ClearCookies() { s.post("Network.clearBrowserCookies", nil) }

func (s *session) ClearStorage(ctx context.Context, origin string, data bool) error {
	types := "cache_storage,service_workers"
	if data {
		types += ",local_storage,indexeddb,file_systems"
	}
	return s.call(ctx, "Storage.clearDataForOrigin", proto.StorageClearDataForOrigin{Origin: origin, StorageTypes: types}, nil)
}
