package cdp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/input"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
)

type key struct {
	Type      string   `json:"type"`
	Key       string   `json:"key"`
	Code      string   `json:"code,omitempty"`
	KeyCode   int      `json:"windowsVirtualKeyCode,omitempty"`
	Text      string   `json:"text,omitempty"`
	Modifiers int      `json:"modifiers,omitempty"`
	Commands  []string `json:"commands,omitempty"`
}

var namedKeys = func() map[string]key {
	keys := map[string]key{"Space": charKey(' ')}
	for _, k := range []input.Key{
		input.Enter, input.Tab, input.Escape, input.Backspace, input.Delete, input.Insert, input.Home, input.End,
		input.PageUp, input.PageDown, input.ArrowUp, input.ArrowDown, input.ArrowLeft, input.ArrowRight, input.ContextMenu,
		input.F1, input.F2, input.F3, input.F4, input.F5, input.F6, input.F7, input.F8, input.F9, input.F10, input.F11, input.F12,
		input.ShiftLeft, input.ControlLeft, input.AltLeft, input.MetaLeft,
	} {
		info := k.Info()
		named := key{Key: info.Code, Code: info.Code, KeyCode: info.KeyCode, Modifiers: k.Modifier()}
		if named.Modifiers != 0 {
			named.Key = info.Key
		}
		if k == input.Enter {
			named.Text = "\r"
		}
		keys[named.Key] = named
	}
	return keys
}()

func charKey(r rune) key {
	k := key{Key: string(r), Text: string(r)}
	if r >= ' ' && r <= '~' {
		info := input.Key(r).Info()
		k.Code, k.KeyCode = info.Code, info.KeyCode
	}
	if r >= 'A' && r <= 'Z' || strings.ContainsRune(`~!@#$%^&*()_+{}|:"<>?`, r) {
		k.Modifiers = input.ModifierShift
	}
	return k
}

// editCommands make shortcuts work on a Mac, where the system and not the page gives them their meaning.
var editCommands = map[string]string{"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo"}

// Press sends keys. The protocol keeps no state, so each event says which modifiers are held.
func (s *session) Press(ctx context.Context, keys []web.Key) error {
	var events []key
	held := s.modifiers
	for _, pressed := range keys {
		k, named := namedKeys[pressed.Name]
		if !named {
			k = charKey([]rune(pressed.Name)[0])
		}
		own := k.Modifiers
		if pressed.Up {
			if named {
				held &^= own
			}
			k.Type, k.Text, k.Modifiers = "keyUp", "", held
			events = append(events, k)
			continue
		}
		if command := editCommands[k.Key]; command != "" && (held == input.ModifierControl || held == input.ModifierMeta) {
			k.Commands = []string{command}
		}
		if k.Type = "keyDown"; k.Text == "" || held&^input.ModifierShift != 0 {
			k.Type, k.Text = "rawKeyDown", ""
		}
		if k.Modifiers |= held; named {
			held |= own
		}
		events = append(events, k)
	}
	s.modifiers = held
	return sendAll(ctx, s, "Input.dispatchKeyEvent", events)
}

func (s *session) Insert(ctx context.Context, text string) error {
	return s.call(ctx, "Input.insertText", map[string]any{"text": text}, nil)
}

var mouseTypes = map[string]string{"move": "mouseMoved", "down": "mousePressed", "up": "mouseReleased", "wheel": "mouseWheel"}

func (s *session) Point(ctx context.Context, pointers []web.Pointer) (err error) {
	if i := slices.Index(pointers, web.Pointer{Type: "pause"}); i >= 0 {
		if err := cmp.Or(s.Point(ctx, pointers[:i]), adapters.Sleep(ctx, web.ClickGap)); err != nil {
			return err
		}
		pointers = pointers[i+1:]
	}
	if s.device().Handheld() {
		if pointers, err = s.onScreen(ctx, pointers); err != nil {
			return err
		}
		if s.modifiers == 0 && web.IsClick(pointers) {
			return s.tapAt(ctx, pointers[0].Point)
		}
	}
	var events []map[string]any
	for _, p := range pointers {
		event := map[string]any{"type": mouseTypes[p.Type], "x": p.X, "y": p.Y, "button": cmp.Or(p.Button, "none"), "clickCount": p.Clicks, "deltaX": p.Delta.X, "deltaY": p.Delta.Y, "modifiers": s.modifiers}
		if event["buttons"] = 0; p.Type != "up" {
			event["buttons"] = map[string]int{"left": 1, "right": 2}[p.Button]
		}
		if event["buttons"] != 0 {
			event["force"] = 0.5 // A mouse with a button down has this pressure.
		}
		events = append(events, event)
	}
	return sendAll(ctx, s, "Input.dispatchMouseEvent", events)
}
