package cdp

import (
	"context"
	"errors"

	"github.com/go-rod/rod/lib/proto"
)

// This file reads the clipboard by pasting into a hidden page of our own. The app's page would need a permission that it
// could see, and an address that is secure.

const pad = `document.onpaste = (e) => { globalThis.pasted = e.clipboardData.getData('text/plain') };
	document.oncopy = (e) => { e.clipboardData.setData('text/plain', ''); e.preventDefault() };
	document.body.innerHTML = '<textarea>x</textarea>'; document.body.firstChild.select(); globalThis.pasted = ''`

// Clipboard returns the text on the clipboard.
func (b *Browser) Clipboard(ctx context.Context) (string, error) { return b.edit(ctx, "paste") }

// EmptyClipboard empties the clipboard of a headless browser, which is its own.
func (b *Browser) EmptyClipboard(ctx context.Context) (err error) {
	if b.process != nil && b.options.Headless {
		_, err = b.edit(ctx, "copy")
	}
	return err
}

// edit gives the pad an editor's command, and returns what that pasted.
func (b *Browser) edit(ctx context.Context, command string) (string, error) {
	if b.process == nil {
		return "", errors.New("the clipboard of an attached target is its user's, and is not read")
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	if b.pad == "" {
		var made proto.TargetCreateTargetResult
		var attached proto.TargetAttachToTargetResult
		err := b.wire.call(ctx, "", "Target.createTarget", map[string]any{"url": "about:blank", "hidden": true, "background": true}, &made)
		if err == nil {
			err = b.wire.call(ctx, "", "Target.attachToTarget", proto.TargetAttachToTarget{TargetID: made.TargetID, Flatten: true}, &attached)
		}
		if err != nil {
			return "", err
		}
		b.pad = string(attached.SessionID)
	}
	var answer struct{ Result struct{ Value string } }
	for _, o := range []order{
		{method: "Emulation.setFocusEmulationEnabled", params: map[string]any{"enabled": true}},
		{method: "Runtime.evaluate", params: map[string]any{"expression": pad}},
		{method: "Input.dispatchKeyEvent", params: key{Type: "rawKeyDown", Commands: []string{command}}},
		{method: "Runtime.evaluate", params: map[string]any{"expression": "pasted"}},
	} {
		if err := b.wire.call(ctx, b.pad, o.method, o.params, &answer); err != nil {
			return "", err
		}
	}
	return answer.Result.Value, nil
}
