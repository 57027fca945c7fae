package bidi

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

// This file talks to host.js, which runs in Firefox's own window.

//go:embed host.js
var hostScript string

// linkLocal matches the hosts at which clouds serve a machine's credentials.
const linkLocal = `^(169\.254\.|fe80:|::ffff:a9fe:|fd00:ec2::254$|metadata\.google\.internal)`

func (b *Browser) installHost(ctx context.Context) error {
	var tree struct{ Contexts []struct{ Context string } }
	if err := b.wire.call(ctx, "browsingContext.getTree", object{"moz:scope": "chrome", "maxDepth": 0}, &tree); err != nil {
		return err
	}
	if len(tree.Contexts) == 0 {
		return errors.New("it has no window")
	}
	barred := ""
	if b.host = tree.Contexts[0].Context; b.options.NoLinkLocal {
		barred = linkLocal
	}
	function := fmt.Sprintf("(channel) => { %s\ninstallHost(channel, %s, %s, %d) }", hostScript, literal(barred), literal(web.LobbyPath), adapters.MaxDownload)
	var answer evaluated
	err := b.wire.call(ctx, "script.callFunction", calling(b.host, function, channel(hostChannel)), &answer)
	return errors.Join(err, answer.failure())
}

func (b *Browser) callingHost(method string, arguments []any) object {
	return calling(b.host, fmt.Sprintf("async () => JSON.stringify(await uidebug.%s(...%s))", method, literal(append([]any{}, arguments...))))
}

// askHost calls one of the host's methods, which no page can hold up.
func (b *Browser) askHost(ctx context.Context, out any, method string, arguments ...any) error {
	var answer evaluated
	if err := b.wire.call(ctx, "script.callFunction", b.callingHost(method, arguments), &answer); err != nil {
		return err
	}
	return answer.unpack(out)
}

// tellHost is askHost that waits for nothing.
func (b *Browser) tellHost(method string, arguments ...any) {
	b.wire.post("script.callFunction", b.callingHost(method, arguments))
}

// hostNews is something that the host tells.
type hostNews struct {
	Kind, URL, Text  string
	ID, Line, Column int
	MS               float64
	Size             int64
}

func (b *Browser) onHostNews(e hostNews) {
	switch e.Kind {
	case "request":
		b.onGate(e)
	case "socket":
		b.onWorkerSocket(e)
	case "hang":
		b.onHang(e)
	case "unhung":
		b.onUnhung(e)
	case "error":
		b.onWorkerError(e)
	case "thrown":
		b.Emit(adapters.Thrown{Text: e.Text})
	case "large":
		b.onLargeDownload(e)
	case "crash":
		b.Lose("the page's process crashed")
	}
}

// Titles returns the title of each window by its id.
func (b *Browser) Titles(ctx context.Context) (titles map[string]string, err error) {
	err = b.askHost(ctx, &titles, "titles")
	return titles, err
}

// Clipboard returns the text on the clipboard.
func (b *Browser) Clipboard(ctx context.Context) (text string, err error) {
	err = b.askHost(ctx, &text, "clipboard")
	return text, err
}

// EmptyClipboard empties the clipboard of a headless browser, which is its own.
func (b *Browser) EmptyClipboard(ctx context.Context) error {
	if !b.options.Headless {
		return nil
	}
	return b.askHost(ctx, nil, "emptyClipboard")
}
