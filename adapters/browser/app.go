package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is what differs for an app that embeds a browser.

// windowPatience is how long an app may take to load its first window. One that never does is taken as it is.
const windowPatience = 8 * time.Second

// appRefuses are the commands that Electron refuses, or that would close or resize a window.
var appRefuses = []string{"Browser.", "Target.create", "Target.close", "Target.dispose", "Page.close", "Emulation.setDeviceMetricsOverride", "Emulation.setVisibleSize"}

func isApps(t *proto.TargetTargetInfo) bool {
	return t.Type == "page" && !strings.HasPrefix(t.URL, "devtools:") && !strings.HasPrefix(t.URL, "chrome-extension:")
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
			if (late || t.URL != "" && t.URL != "about:blank") && strings.Contains(strings.ToLower(t.Title), strings.ToLower(b.options.Title)) {
				b.mu.Lock()
				defer b.mu.Unlock()
				b.wanted = t.TargetID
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

// permit says why this kind of attachment may not take an action, if it may not.
func (o Options) permit(a adapters.Action) error {
	switch {
	case o.LookOnly && a.Verb != adapters.Settle:
		return ErrLookOnly
	case o.App && (a.Verb == adapters.Resize || a.Verb == adapters.Tidy),
		o.App && a.Verb == adapters.Protocol && slices.ContainsFunc(appRefuses, func(start string) bool { return strings.HasPrefix(a.Key, start) }):
		return fmt.Errorf("an app's windows are its own, and uidebug does not open, close or resize them (%s)", strings.TrimSpace(string(a.Verb)+" "+a.Key))
	}
	return nil
}
