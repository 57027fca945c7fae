package web

import "context"

// onApple is how editors decide which keys mean what. An emulated device, or a browser on another machine, may differ from us.
const onApple = `() => /^(Mac|iP)/.test(navigator.platform)`

// selectAll presses the keys that the page takes for that. On Apple's systems, Control+A goes to the start of the line.
func (a *Act) selectAll(ctx context.Context, d *Document) error {
	var apple bool
	if err := d.Realm.Call(ctx, onApple, nil, &apple); err != nil {
		return err
	}
	if apple {
		return a.pressChord(ctx, "Meta+A")
	}
	return a.pressChord(ctx, "Control+A")
}
