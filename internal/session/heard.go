package session

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// heard is what a tab's steps need of its events. It is safe for concurrent use.
type heard struct {
	// askedToStay is set once a page has asked whether to leave it.
	askedToStay atomic.Bool

	mu sync.Mutex
	// downloads names the files that have been saved since the last action began.
	downloads []string
}

// see takes one of the app's events, from any goroutine.
func (t *Tab) see(event adapters.Event) {
	if x, ok := event.(adapters.Exchange); ok && !x.Top && x.Tag == "" && t.around.failed(x) {
		x.Tag = adapters.TagOffline
		event = x
	}
	t.Monitor.See(event)
	switch e := event.(type) {
	case adapters.Dialog:
		if e.Kind == adapters.LeaveDialog {
			t.heard.askedToStay.Store(true)
		}
	case adapters.Download:
		if e.Path != "" {
			t.heard.mu.Lock()
			defer t.heard.mu.Unlock()
			t.heard.downloads = append(t.heard.downloads[max(0, len(t.heard.downloads)-maxDownloads):], textfmt.Clip(t.Secrets.Known(e.Name), 300))
		}
	}
}

const maxDownloads = 50

func (h *heard) downloaded() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.downloads)
}

func (h *heard) forgetDownloads() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.downloads = nil
}
