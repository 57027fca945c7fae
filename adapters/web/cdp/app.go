package cdp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	rod "github.com/go-rod/rod/lib/cdp"
	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is what differs for an app that embeds a browser.

// windowPatience is how long an app may take to load its first window. One that never does is taken as it is.
const windowPatience = 8 * time.Second

// webview is the type of a <webview>'s page. It is no frame of the page that holds it, so it counts as a window.
const webview = "webview"

func isApps(t *proto.TargetTargetInfo) bool {
	return (t.Type == "page" || t.Type == webview) && !strings.HasPrefix(t.URL, "devtools:") && !strings.HasPrefix(t.URL, "chrome-extension:")
}

func (b *Browser) chooseWindow(ctx context.Context) error {
	for deadline := time.Now().Add(windowPatience); ; {
		var listed proto.TargetGetTargetsResult
		if err := b.wire.call(ctx, "", "Target.getTargets", nil, &listed); err != nil {
			return err
		}
		var titles []string
		late := time.Now().After(deadline)
		for _, t := range listed.TargetInfos {
			if !isApps(t) {
				continue
			}
			titles = append(titles, textfmt.Quote(textfmt.Clip(t.Title, 60)))
			if t.Type == webview && b.options.Title == "" {
				continue
			}
			if (late || !isBlank(t.URL)) && strings.Contains(strings.ToLower(t.Title), strings.ToLower(b.options.Title)) {
				b.Mu.Lock()
				defer b.Mu.Unlock()
				b.wanted = string(t.TargetID)
				return nil
			}
		}
		if late {
			return fmt.Errorf("the app has no window whose title has %q; its windows are: [%s]", b.options.Title, strings.Join(titles, ", "))
		}
		if err := adapters.Sleep(ctx, 50*time.Millisecond); err != nil {
			return err
		}
	}
}

// awaitFirstPage waits until the window's page has been parsed. A window is listed with an address before its page has come.
func (b *Browser) awaitFirstPage(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, windowPatience)
	defer cancel()
	s := b.main()
	var listed proto.TargetGetTargetInfoResult
	if s.call(ctx, "Target.getTargetInfo", nil, &listed) != nil || isBlank(listed.TargetInfo.URL) {
		return
	}
	for {
		var parsed proto.RuntimeEvaluateResult
		err := s.call(ctx, "Runtime.evaluate", map[string]any{"expression": `document.URL !== 'about:blank' && document.readyState !== 'loading'`}, &parsed)
		// The question is refused while one document gives way to the next.
		coming := errors.As(err, new(*rod.Error)) || err == nil && !parsed.Result.Value.Bool()
		if !coming || adapters.Sleep(ctx, 20*time.Millisecond) != nil {
			return
		}
	}
}

func isBlank(address string) bool { return address == "" || address == "about:blank" }
