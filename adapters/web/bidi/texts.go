package bidi

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is the app's code as the browser has it: its text, and a digest of each part.

const (
	// maxDigested is the largest picture whose content is read. Of a larger one, its size is the digest.
	maxDigested = 512 << 10
	// keptText bounds the texts that are kept, in bytes.
	keptText = 64 << 20
)

// texts is guarded by the browser's lock.
type texts struct {
	byAddress map[string]*text
	size      int
}

type text struct {
	kind, content string
	// realm is the document of the window that last asked for it.
	realm *realm
	// read closes once the browser has given it.
	read chan struct{}
}

func newTexts() texts { return texts{byAddress: map[string]*text{}} }

// digest tells of a page, script, style sheet or picture that has loaded, off the path of the step that loaded it.
func (b *Browser) digest(r *web.Request, cached bool, size int) {
	if !slices.Contains([]string{"document", "script", "stylesheet", "image"}, r.Type) || r.Status >= 400 {
		return
	}
	t, known := &text{kind: r.Type, read: make(chan struct{})}, b.texts.byAddress[r.URL]
	if top := b.frames[r.Process.(*frame).window.ID]; top != nil {
		t.realm = top.realm
	}
	// What the cache gives is what has been read before.
	if known != nil && (cached || r.Status == 304) {
		known.realm = t.realm
		return
	}
	if r.Type == "image" && size > maxDigested {
		b.Emit(adapters.Loaded{Type: r.Type, URL: r.URL, Digest: textfmt.Digest(fmt.Sprint(size))})
		return
	}
	if known != nil {
		b.texts.size -= len(known.content)
	}
	if b.texts.size > keptText || len(b.texts.byAddress) > 20000 {
		b.texts = newTexts()
	}
	b.texts.byAddress[r.URL] = t
	go func() {
		defer close(t.read)
		ctx, cancel := context.WithTimeout(b.Alive(), 5*time.Second)
		defer cancel()
		content := b.body(ctx, "response", r.Key)
		b.Mu.Lock()
		defer b.Mu.Unlock()
		if r.Type != "image" || r.Mime == "image/svg+xml" {
			t.content, b.texts.size = content, b.texts.size+len(content)
		}
		if content != "" {
			b.Emit(adapters.Loaded{Type: r.Type, URL: r.URL, Digest: textfmt.Digest(content)})
		}
	}()
}

// loaded lists what the current window's page has loaded of one kind.
func (b *Browser) loaded(kind string) (all []string) {
	current := b.Current()
	b.Mu.Lock()
	defer b.Mu.Unlock()
	for address, t := range b.texts.byAddress {
		if top := b.frames[current.ID]; t.kind == kind && top != nil && t.realm == top.realm {
			all = append(all, address)
		}
	}
	slices.Sort(all)
	return all
}

// Scripts lists the scripts of the current window.
func (b *Browser) Scripts() []string { return b.loaded("script") }

// Text returns a script or a page as it was served. The server may by now have another.
func (b *Browser) Text(ctx context.Context, address string) (string, bool) {
	t := locked(b, func() *text { return b.texts.byAddress[withoutFragment(address)] })
	if t == nil {
		return "", false
	}
	select {
	case <-t.read:
		return t.content, t.content != ""
	case <-ctx.Done():
		return "", false
	}
}
