package cdp

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// This file is the app's code as the browser has it: its text, and a digest of each part.

const (
	// maxDigested is the largest page, style sheet or picture whose content is read. Of a larger one, its size is the digest.
	maxDigested = 512 << 10
	keptPages   = 8
	maxScripts  = 20000
	// keptText bounds the scripts whose text is kept, in bytes.
	keptText = 32 << 20
	// readLimit is how long a busy page may take to give what it has loaded.
	readLimit = 5 * time.Second
)

// pageText is the markup of a document as it was served.
type pageText struct{ url, text string }

type script struct {
	id   proto.RuntimeScriptID
	hash string
}

type scriptParsed struct {
	ScriptID               proto.RuntimeScriptID
	URL, Hash              string
	StartLine, StartColumn int
}

func (s *session) onScriptParsed(e *scriptParsed) {
	if s.debugger.scripts == nil {
		s.debugger.scripts, s.debugger.latest = map[proto.RuntimeScriptID]string{}, map[string]script{}
	}
	if e.URL == "" || len(e.URL) >= 2000 || len(s.debugger.scripts) >= maxScripts {
		return
	}
	s.noteForCoverage(e)
	// A script that begins further in is part of a page.
	if s.debugger.scripts[e.ScriptID] = e.URL; e.StartLine+e.StartColumn == 0 && e.URL != page.URL {
		s.debugger.latest[e.URL] = script{e.ScriptID, e.Hash}
		s.Emit(adapters.Loaded{Type: "script", URL: e.URL, Digest: textfmt.Digest(e.Hash)})
	}
}

// body is a response or a resource, in the protocol's two spellings.
type body struct {
	Body, Content string
	Base64Encoded bool
}

func (b body) text() string {
	text := b.Body + b.Content
	if b.Base64Encoded {
		decoded, _ := base64.StdEncoding.DecodeString(text)
		return string(decoded)
	}
	return text
}

// digest tells of a page, style sheet or picture that has loaded, off the path of the step that loaded it.
func (s *session) digest(r *web.Request, size float64) {
	b := s.Browser
	if r.Type != "document" && r.Type != "stylesheet" && r.Type != "image" || r.Status >= 400 {
		return
	}
	// What the cache gives is what has been read before.
	if s.digested[r.URL] && size == 0 && r.Type != "document" {
		return
	}
	if len(s.digested) < maxScripts {
		s.digested[r.URL] = true
	}
	if size > maxDigested {
		b.Emit(adapters.Loaded{Type: r.Type, URL: r.URL, Digest: textfmt.Digest(fmt.Sprint(size))})
		return
	}
	go s.readLoaded(s.alive, r.Type, r.URL, "Network.getResponseBody", map[string]any{"requestId": r.Key})
}

func (s *session) readLoaded(ctx context.Context, kind, address, method string, params any) {
	b := s.Browser
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	var got body
	if b.wire.call(ctx, s.id, method, params, &got) != nil || got.Body+got.Content == "" {
		return
	}
	text := got.text()
	b.Mu.Lock()
	defer b.Mu.Unlock()
	if kind == "document" {
		b.pageTexts = append(b.pageTexts[max(0, len(b.pageTexts)-keptPages):], pageText{address, text})
	}
	b.Emit(adapters.Loaded{Type: kind, URL: address, Digest: textfmt.Digest(text)})
}

// readResources tells of the page and the style sheets that had loaded before we attached.
func (s *session) readResources(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, readLimit)
	defer cancel()
	var result struct {
		FrameTree struct {
			Frame     struct{ ID, URL string }
			Resources []struct{ URL, Type string }
		}
	}
	if s.call(ctx, "Page.getResourceTree", nil, &result) != nil || !strings.HasPrefix(result.FrameTree.Frame.URL, "http") {
		return
	}
	top := result.FrameTree
	for _, r := range append(top.Resources, struct{ URL, Type string }{top.Frame.URL, "Document"}) {
		if r.Type == "Document" || r.Type == "Stylesheet" {
			s.readLoaded(ctx, strings.ToLower(r.Type), r.URL, "Page.getResourceContent", map[string]any{"frameId": top.Frame.ID, "url": r.URL})
		}
	}
}

// Scripts lists the scripts of the current window.
func (b *Browser) Scripts() []string {
	b.Mu.Lock()
	defer b.Mu.Unlock()
	var all []string
	for _, s := range b.sessions {
		if s.window.IsCurrent() {
			all = slices.AppendSeq(all, maps.Keys(s.debugger.latest))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Text returns a script as it ran, or a page as it was served. The server may by now have another.
func (b *Browser) Text(ctx context.Context, address string) (string, bool) {
	address, _, _ = strings.Cut(address, "#")
	var text string
	var owner *session
	var latest script
	b.Mu.Lock()
	for _, p := range b.pageTexts {
		if p.url == address {
			text = p.text
		}
	}
	for _, s := range b.sessions {
		if found, ok := s.debugger.latest[address]; ok && (owner == nil || s.window.IsCurrent()) {
			owner, latest = s, found
		}
	}
	text = cmp.Or(text, b.scriptTexts[latest.hash])
	b.Mu.Unlock()
	if text != "" || owner == nil {
		return text, text != ""
	}
	var got struct{ ScriptSource string }
	_ = owner.call(ctx, "Debugger.getScriptSource", map[string]any{"scriptId": latest.id}, &got)
	b.Mu.Lock()
	defer b.Mu.Unlock()
	if b.scriptBytes += len(got.ScriptSource); b.scriptBytes < keptText && latest.hash != "" {
		b.scriptTexts[latest.hash] = got.ScriptSource
	}
	return got.ScriptSource, got.ScriptSource != ""
}
