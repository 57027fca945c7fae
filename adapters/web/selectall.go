package web

import "context"

// onApple is how editors decide which keys mean what. An emulated device, or a browser on another machine, may differ from us.
const onApple = `() => /^(Mac|iP)/.test(navigator.platform)`

// selectIfNone is for an editor that leaves Meta+A to a browser that only poses as Apple's, and so ignores it.
const selectIfNone = `() => { if (document.activeElement?.isContentEditable && getSelection().isCollapsed) document.execCommand('selectAll') }`

// selectAll presses the keys that the page takes for that. On Apple's systems, Control+A goes to the start of the line.
func (a *Act) selectAll(ctx context.Context, d *Document) error {
	var apple bool
	if err := d.Realm.Call(ctx, onApple, nil, &apple); err != nil {
		return err
	}
	if !apple {
		return a.pressChord(ctx, "Control+A")
	}
	if err := a.pressChord(ctx, "Meta+A"); err != nil {
		return err
	}
	return d.Realm.Call(ctx, selectIfNone, nil, nil)
}
