package bridge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/PuerkitoBio/goquery"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// treeLife is how long a tree stands while the app tells of no change. It tells of none in a field's value.
const treeLife = 100 * time.Millisecond

// markHidden is the page's markup, with `hidden` on what its styles hide.
const markHidden = `{
  const root = document.documentElement;
  const copy = document.implementation.createHTMLDocument().importNode(root, true);
  const copies = copy.querySelectorAll('*');
  root.querySelectorAll('*').forEach((el, i) => {
    const style = getComputedStyle(el);
    copies[i].toggleAttribute('hidden', style.display === 'none' || style.visibility !== 'visible');
  });
  copy.outerHTML;
}`

// Read returns the page's tree: its text from the markup, and the state of its controls from the SDK's list.
func (b *Bridge) Read(ctx context.Context) (*flat.Tree, error) {
	now := locked(b, func() page { return b.page })
	if s := b.screen; s != nil && s.signs == now.signs && time.Since(s.at) < treeLife {
		return s.Tree, nil
	}
	s, err := b.read(ctx)
	for try := 0; errors.Is(err, errMoved) && try < 3; try++ {
		s, err = b.read(ctx)
	}
	if err != nil {
		return nil, err
	}
	b.screen = s
	return s.Tree, nil
}

func (b *Bridge) read(ctx context.Context) (*screen, error) {
	listed, err := b.ask(ctx, "request_ui_tree", nil)
	if err != nil {
		return nil, err
	}
	now, markup, exact := locked(b, func() page { return b.page }), "", b.has("eval")
	// A page's policy may forbid what its SDK allows.
	if exact {
		result, err := b.eval(ctx, markHidden)
		exact = err == nil && json.Unmarshal([]byte(result), &markup) == nil
	}
	if !exact {
		snapshot, err := b.ask(ctx, "request_dom_snapshot", nil)
		if err != nil {
			return nil, err
		}
		markup = snapshot.HTML
	}
	document, err := goquery.NewDocumentFromReader(strings.NewReader(markup))
	if err != nil {
		return nil, err
	}
	if b.screen == nil || b.screen.Document != strconv.Itoa(now.loads) {
		b.fetchParts(ctx, now.url, document)
	}
	var explained map[string]bool
	if !exact {
		explained = hide(document, now.app.hello.Viewport.Width, func(href string) string { return b.sheets[resolve(now.url, href)] })
	}
	s := newScreen(document, listed.Items, now.loads)
	if explained != nil {
		s.doubt(explained)
	}
	for i := range s.Items {
		it := &s.Items[i]
		it.Focused = b.focus != nil && it.Control && s.targets[it.Key].selector == b.focus.selector
	}
	s.URL, s.signs, s.at = now.url, now.signs, time.Now()
	return s, nil
}

// fetchParts reads a new page's styles, and tells of its code, by which a verification knows that the app has changed.
// Only an app on this machine is asked, and only for its own files.
func (b *Bridge) fetchParts(ctx context.Context, address string, document *goquery.Document) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	b.sheets = map[string]string{}
	base, _ := url.Parse(address)
	parts := document.Find("script[src], link[rel~=stylesheet][href]")
	for _, part := range parts.Slice(0, min(parts.Length(), 30)).EachIter() {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, resolve(address, part.AttrOr("src", part.AttrOr("href", ""))), nil)
		if err != nil || base == nil || request.URL.Host != base.Host || !urls.IsLoopbackHost(base.Hostname()) {
			continue
		}
		kind, accept := "script", "*/*"
		if part.Is("link") {
			kind, accept = "stylesheet", "text/css"
		}
		request.Header.Set("Accept", accept)
		if response, err := client.Do(request); err == nil {
			text, _ := io.ReadAll(io.LimitReader(response.Body, maxMessage))
			if _ = response.Body.Close(); kind == "stylesheet" {
				b.sheets[request.URL.String()] = string(text)
			}
			b.options.Sink(adapters.Loaded{Type: kind, URL: request.URL.String(), Digest: textfmt.Digest(string(text))})
		}
	}
	handlers := document.Find("[onclick]").Map(func(_ int, el *goquery.Selection) string { return el.AttrOr("onclick", "") })
	b.options.Sink(adapters.Loaded{Type: "document", URL: address, Digest: textfmt.Digest(document.Find("script, style").Text() + strings.Join(slices.Compact(handlers), ""))})
}

// eval returns a script's value as JSON. The SDK runs a script that throws a second time, so none may.
func (b *Bridge) eval(ctx context.Context, script string) (string, error) {
	if !b.has("eval") {
		return "", errors.New("this needs scripts, which the app has not allowed; give createDebugBridge the option enableEval: true")
	}
	quoted, _ := json.Marshal(script)
	m, err := b.ask(ctx, "evaluate", map[string]any{"code": `(() => { try { return { value: JSON.stringify((0, eval)(` + string(quoted) +
		`)) ?? 'undefined' } } catch (e) { return { thrown: String(e) } } })()`})
	if err != nil {
		return "", err
	}
	var result struct{ Value, Thrown string }
	if _ = json.Unmarshal(m.Result, &result); result.Thrown != "" {
		return "", fmt.Errorf("the script threw %s", result.Thrown)
	}
	return result.Value, nil
}

// Capture has the SDK draw the page, which only approaches what its user sees.
func (b *Bridge) Capture(ctx context.Context) (image.Image, error) {
	m, err := b.ask(ctx, "request_screenshot", nil)
	if err != nil {
		return nil, err
	}
	data, _ := base64.StdEncoding.DecodeString(m.Data[strings.LastIndex(m.Data, ",")+1:])
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err != nil || size.Width*size.Height > 50<<20 {
		return nil, errors.New("the app's picture is empty, or too large")
	}
	return png.Decode(bytes.NewReader(data))
}

// HTML returns the markup of the page, or of an element.
func (b *Bridge) HTML(ctx context.Context, ref int) (string, error) {
	tree, err := b.Tree(ctx)
	if err != nil {
		return "", err
	}
	part := b.screen.document.Selection
	if ref != 0 {
		it, err := tree.Find(ref)
		if err != nil {
			return "", err
		}
		part = part.FindNodes(b.screen.targets[it.Key].node)
	}
	part.Find("input[type=password]").AddBack().Filter("input[type=password]").RemoveAttr("value")
	return goquery.OuterHtml(part)
}

var areas = map[string]string{"cookies": "cookie", "localStorage": "local", "sessionStorage": "session"}

// scopes returns each scope of the app's state. Its messages have no id, so a second command's answer marks their end.
func (b *Bridge) scopes(ctx context.Context) (map[string]json.RawMessage, error) {
	app, err := b.connected(ctx)
	if err == nil {
		b.post(app, "request_state", ownID, nil, nil)
		_, err = b.ask(ctx, "request_ui_tree", nil)
	}
	return locked(b, func() map[string]json.RawMessage { return maps.Clone(b.state) }), err
}

// Storage lists the cookies that a script can read, web storage, and in the area "state" what the app has added.
func (b *Bridge) Storage(ctx context.Context) (all []adapters.Stored, err error) {
	scopes, err := b.scopes(ctx)
	for _, scope := range slices.Sorted(maps.Keys(scopes)) {
		var entries map[string]string
		if _ = json.Unmarshal(scopes[scope], &entries); areas[scope] != "" {
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				all = append(all, adapters.Stored{Area: areas[scope], Key: key, Value: entries[key]})
			}
		} else if !slices.Contains([]string{"location", "navigator", "screen", "viewport"}, scope) {
			all = append(all, adapters.Stored{Area: "state", Key: scope, Value: cmp.Or(string(scopes[scope]), "null")})
		}
	}
	return all, err
}
