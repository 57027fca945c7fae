package bidi

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// namedKeys has the character by which the protocol knows each of web.KeyNames.
var namedKeys = func() map[string]rune {
	keys := map[string]rune{
		"Space": ' ', "Backspace": 0xE003, "Tab": 0xE004, "Enter": 0xE006, "Shift": 0xE008, "Control": 0xE009, "Alt": 0xE00A, "Escape": 0xE00C, "Meta": 0xE03D,
	}
	for i, name := range strings.Fields("PageUp PageDown End Home ArrowLeft ArrowUp ArrowRight ArrowDown Insert Delete") {
		keys[name] = 0xE00E + rune(i)
	}
	for i := range 12 {
		keys[fmt.Sprint("F", i+1)] = 0xE031 + rune(i)
	}
	return keys
}()

func (w *window) perform(ctx context.Context, sources ...object) error {
	return w.ask(ctx, "input.performActions", object{"context": w.id, "actions": sources}, nil)
}

func (w *window) Press(ctx context.Context, keys []web.Key) error {
	var actions []object
	for _, k := range keys {
		value := k.Name
		if code, named := namedKeys[k.Name]; named {
			value = string(code)
		} else if len([]rune(value)) > 1 {
			return cannot("press the key " + k.Name)
		}
		actions = append(actions, object{"type": map[bool]string{false: "keyDown", true: "keyUp"}[k.Up], "value": value})
	}
	return w.perform(ctx, object{"type": "key", "id": "keyboard", "actions": actions})
}

// Insert follows the focus down through the frames.
func (w *window) Insert(ctx context.Context, text string) error {
	for frame := w.id; frame != ""; {
		var answer evaluated
		if err := w.ask(ctx, "script.callFunction", calling(frame, "() => "+page.ProbeObject+".insert("+literal(text)+")"), &answer); err != nil {
			return err
		}
		var inner struct{ Context string }
		if answer.Result.Type != "window" || json.Unmarshal(answer.Result.Value, &inner) != nil {
			return answer.failure()
		}
		frame = inner.Context
	}
	return nil
}

func (w *window) Point(ctx context.Context, events []web.Pointer) error {
	kind := "mouse"
	if locked(w.Browser, func() bool { return w.around.Device.Handheld() }) && web.IsClick(events) {
		kind = "touch"
	}
	var pointer, wheel []object
	for _, e := range events {
		button := map[string]int{"right": 2}[e.Button]
		switch e.Type {
		case "move":
			pointer = append(pointer, object{"type": "pointerMove", "x": e.X, "y": e.Y})
		case "down":
			pointer = append(pointer, object{"type": "pointerDown", "button": button})
		case "up":
			pointer = append(pointer, object{"type": "pointerUp", "button": button})
		case "pause":
			pointer = append(pointer, object{"type": "pause", "duration": web.ClickGap.Milliseconds()})
		case "wheel":
			wheel = append(wheel, object{"type": "scroll", "x": int(e.X), "y": int(e.Y), "deltaX": int(e.Delta.X), "deltaY": int(e.Delta.Y)})
		}
	}
	err := w.perform(ctx, object{"type": "pointer", "id": kind, "parameters": object{"pointerType": kind}, "actions": pointer})
	if err != nil || wheel == nil {
		return err
	}
	return w.perform(ctx, object{"type": "wheel", "id": "wheel", "actions": wheel})
}
