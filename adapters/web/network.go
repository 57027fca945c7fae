package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	// MaxBody bounds a body on its way to redaction, after which it is cut much shorter.
	MaxBody = 64 << 10
	// MaxOpen bounds the requests, and the sockets, that are followed at once.
	MaxOpen = 3000
)

// network is what is in flight. It is guarded by the browser's lock.
type network struct {
	requests  map[string]*Request
	downloads map[string]*download
	count     int
	// served holds the last value that a server has given each cookie.
	served map[string]string
}

// Request is one that has not ended. The delegate fills in its Exchange as it learns more.
type Request struct {
	adapters.Exchange
	// Key is the protocol's id for it, and Navigation that of the load which brought its Frame's document.
	Key, Frame, Navigation string
	Process                any
	Mime                   string
	// StartsWorker marks one for a worker's own script, of whose end we may never hear.
	StartsWorker bool
	// Reading is set while its body is being fetched from the browser.
	Reading bool

	window   *Window
	answered time.Time
}

// Request returns the open request with a key, or nil. The lock is held.
func (b *Browser) Request(key string) *Request { return b.network.requests[key] }

// RequestSent tells of a request (network.beforeRequestSent).
func (w *Window) RequestSent(r *Request) {
	b := w.browser
	if !isWeb(r.URL) && !strings.HasPrefix(r.URL, "file:") || len(b.network.requests) >= MaxOpen || strings.HasSuffix(r.URL, LobbyPath) {
		return
	}
	b.network.count++
	r.ID, r.URL, r.RequestBody, r.window = strconv.Itoa(b.network.count), textfmt.Head(r.URL, 8<<10), readable(r.RequestBody), w
	if b.options.LookOnly {
		r.RequestBody = ""
	}
	if f := w.frames[r.Frame]; f != nil && r.Type == "document" {
		r.Top, f.awaiting = f == w.Top(), r.URL
	}
	b.network.requests[r.Key] = r
	b.Emit(r.Exchange)
}

// ResponseStarted tells that a request has its status and headers (network.responseStarted).
func (b *Browser) ResponseStarted(r *Request, statusText string) {
	r.answered, r.Duration, r.Tag = time.Now(), time.Since(r.Started), b.intercepted.tags[r.Key]
	// A body ends only once the page has read it, and ours is whole from the start.
	if statusText == ownAnswer {
		r.Tag = adapters.Header(r.ResponseHeaders, tagHeader)
		b.RequestEnded(r)
		return
	}
	b.Emit(r.Exchange)
}

var textual = regexp.MustCompile(`^text/|json|xml|javascript|urlencoded|^$`)

// WantsBody reports whether the body of a request's answer is to be read before it is told to have ended.
func (b *Browser) WantsBody(r *Request) bool {
	return (r.Type == "fetch" || r.Type == "xhr" || r.Status >= 400) && !b.options.LookOnly && textual.MatchString(r.Mime) && r.Status != 204
}

// heldBodyWait is how long the body of a page that a dialog or a breakpoint holds is waited for. Its request is untold meanwhile.
const heldBodyWait = 2 * time.Second

// EndWithBody tells of the end of a request once read has given its body. That waits for the page's own thread, so a busy
// page gets as long as a step waits for it.
func (b *Browser) EndWithBody(r *Request, read func(context.Context) string) {
	ctx, cancel := context.WithTimeout(b.alive, settleLimit)
	defer cancel()
	defer time.AfterFunc(heldBodyWait, func() {
		if Locked(b, b.isHeld) {
			cancel()
		}
	}).Stop()
	ended := time.Now()
	body := read(ctx)
	b.Mu.Lock()
	defer b.Mu.Unlock()
	r.ResponseBody = strings.Clone(readable(body))
	b.endedAt(r, ended)
	b.Announce()
}

// isHeld reports whether a dialog or a breakpoint holds any page. The lock is held.
func (b *Browser) isHeld() bool {
	return b.dialog.window != nil || slices.ContainsFunc(b.windows, func(w *Window) bool { return w.Paused })
}

// RequestEnded tells of the end of a request (network.responseCompleted).
func (b *Browser) RequestEnded(r *Request) { b.endedAt(r, time.Now()) }

func (b *Browser) endedAt(r *Request, at time.Time) {
	if b.network.requests[r.Key] == r {
		delete(b.network.requests, r.Key)
	}
	r.Done, r.Duration, r.Tag = true, at.Sub(r.Started), cmp.Or(r.Tag, b.intercepted.tags[r.Key])
	delete(b.intercepted.tags, r.Key)
	b.Emit(r.Exchange)
}

// RequestFailed tells of one that has its Failure, or was Aborted (network.fetchError).
func (b *Browser) RequestFailed(r *Request) {
	if f := r.window.frames[r.Frame]; f != nil && r.Type == "document" && f.awaiting == r.URL {
		f.awaiting = ""
	}
	if r.Aborted && r.Type == "document" && r.Status == 200 && b.options.Own {
		b.work.setAside = time.Now()
	}
	b.RequestEnded(r)
}

// ProcessGone drops the requests of a process of which no more will be heard.
func (b *Browser) ProcessGone(process any) {
	b.giveUp(func(r *Request) bool { return r.Process == process })
}

func (b *Browser) giveUp(gone func(*Request) bool) {
	for _, r := range b.network.requests {
		if gone(r) && !r.Reading {
			r.Aborted = r.Status == 0
			b.RequestEnded(r)
		}
	}
}

// readable returns a body as it is kept.
func readable(text string) string {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return fmt.Sprintf("(%d bytes that are not text)", len(text))
	}
	return textfmt.Head(text, MaxBody)
}

// HeadersSeen tells of headers as they crossed the wire, with the cookies that other events leave out.
func (b *Browser) HeadersSeen(headers map[string]string) {
	for _, name := range []string{"cookie", "set-cookie", "authorization"} {
		if value := adapters.Header(headers, name); value != "" {
			b.Emit(adapters.Carried{Name: name, Value: value})
		}
	}
	for line := range strings.Lines(adapters.Header(headers, "set-cookie")) {
		if c, err := http.ParseSetCookie(strings.TrimSpace(line)); err == nil && len(b.network.served) < MaxOpen {
			b.network.served[c.Name] = c.Value
		}
	}
}
