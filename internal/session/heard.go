package session

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
	"github.com/uidebug/uidebug/internal/session/monitor"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// heard is what a tab's steps need of its events. It is safe for concurrent use.
type heard struct {
	// askedToStay is set once a page has asked whether to leave it.
	askedToStay atomic.Bool

	mu sync.Mutex
	// downloads names the files that have been saved since the last action began, and refused those that were too large.
	downloads, refused []string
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
		t.heard.mu.Lock()
		defer t.heard.mu.Unlock()
		add := func(names []string) []string {
			return append(names[max(0, len(names)-maxDownloads):], textfmt.Clip(t.Secrets.Known(e.Name), 300))
		}
		if e.TooLarge {
			t.heard.refused = add(t.heard.refused)
		} else if e.Path != "" {
			t.heard.downloads = add(t.heard.downloads)
		}
	}
}

const maxDownloads = 50

func (h *heard) downloaded() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.downloads)
}

// refusal says why the file with that in its name was not saved, if that was our own doing.
func (h *heard) refusal(name string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i := slices.IndexFunc(h.refused, func(refused string) bool { return locate.Contains(refused, name) }); i >= 0 {
		return monitor.TooLarge(h.refused[i])
	}
	return nil
}

func (h *heard) forgetDownloads() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.downloads, h.refused = nil, nil
}
