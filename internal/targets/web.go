package targets

import (
	"context"
	"path/filepath"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/browser"
	"github.com/uidebug/uidebug/internal/queue"
)

var browserKind = kind{
	capabilities: browser.Capabilities,
	problem: func(r Request) (err error) {
		if !r.Attached() {
			_, err = browser.Executable(r.ExecutablePath)
		}
		return err
	},
	open: func(ctx context.Context, r Request) (adapters.Target, error) {
		o := r.Common
		o.CDPURL, o.Executable, o.Headless, o.IgnoreHTTPSErrors = r.CDPURL, r.ExecutablePath, r.IsHeadless(), r.IgnoreHTTPSErrors
		if o.Profile = r.Profile; r.Profile != "" && !filepath.IsAbs(r.Profile) {
			o.Profile = filepath.Join(r.Kept, r.Profile)
		}
		return opened(browser.Open(ctx, o))
	},
	has: func(context.Context) []queue.Need {
		if _, err := browser.Executable(""); err != nil {
			return nil
		}
		return []queue.Need{{Capability: queue.Chrome}}
	},
}
