package cdp

import (
	"context"
	"fmt"
	"strings"
	"time"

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
			if (late || t.URL != "" && t.URL != "about:blank") && strings.Contains(strings.ToLower(t.Title), strings.ToLower(b.options.Title)) {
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
