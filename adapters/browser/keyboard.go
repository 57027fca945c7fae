package browser

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-rod/rod/lib/input"

	"github.com/uidebug/uidebug/adapters"
)

// maxKeystrokes is the longest text that is typed key by key. A longer one goes in at once, as if pasted.
const maxKeystrokes = 200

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

func (k key) down() key {
	if k.Type = "keyDown"; k.Text == "" {
		k.Type = "rawKeyDown"
	}
	return k
}

func (k key) up() key {
	k.Type, k.Text, k.Commands = "keyUp", "", nil
	return k
}

// editCommands make shortcuts work on a Mac, where the system and not the page gives them their meaning.
var editCommands = map[string]string{"a": "selectAll", "c": "copy", "x": "cut", "v": "paste", "z": "undo"}

// chord returns the events of a key or combination such as Control+Shift+K.
func chord(text string) ([]key, error) {
	held, last, err := adapters.ParseChord(text, slices.Sorted(maps.Keys(namedKeys)))
	if err != nil {
		return nil, err
	}
	var downs, ups []key
	modifiers := 0
	for _, name := range append(held, last) {
		k, named := namedKeys[name]
		switch {
		case named:
		case modifiers&input.ModifierShift != 0:
			k = charKey([]rune(strings.ToUpper(name))[0])
		case modifiers != 0:
			k = charKey([]rune(strings.ToLower(name))[0])
		default:
			k = charKey([]rune(name)[0])
		}
		if modifiers&^input.ModifierShift != 0 {
			k.Text = ""
		}
		if command := editCommands[k.Key]; command != "" && (modifiers == input.ModifierControl || modifiers == input.ModifierMeta) {
			k.Commands = []string{command}
		}
		released := k.up()
		released.Modifiers = modifiers
		modifiers |= k.Modifiers
		k.Modifiers = modifiers
		downs, ups = append(downs, k.down()), append([]key{released}, ups...)
	}
	return append(downs, ups...), nil
}

func (a *act) keys(ctx context.Context, events ...key) error {
	return sendAll(ctx, a.session, "Input.dispatchKeyEvent", events...)
}

func (a *act) pressChord(ctx context.Context, text string) error {
	events, err := chord(text)
	if err != nil {
		return err
	}
	return a.keys(ctx, events...)
}

func (a *act) press(ctx context.Context) error {
	a.begin(ctx)
	return a.pressChord(ctx, a.Text)
}

func (a *act) insert(ctx context.Context, text string) error {
	return a.session.call(ctx, "Input.insertText", map[string]any{"text": text}, nil)
}

func (a *act) keystrokes(ctx context.Context, text string) error {
	if text == "" || utf8.RuneCountInString(text) > maxKeystrokes {
		return a.insert(ctx, text)
	}
	var events []key
	for _, r := range text {
		k := charKey(r)
		if name, ok := map[rune]string{'\n': "Enter", '\t': "Tab"}[r]; ok {
			k = namedKeys[name]
		}
		events = append(events, k.down(), k.up())
	}
	return a.keys(ctx, events...)
}

func (a *act) typeText(ctx context.Context) error {
	if a.Mask {
		eachDocument(a.docs, func(_ int, d *document) error { return d.ask(ctx, "maskFocused", nil, nil) })
	}
	a.begin(ctx)
	return a.keystrokes(ctx, a.Text)
}

func (a *act) fill(ctx context.Context) error {
	target, err := a.aimAndBegin(ctx, aiming{Field: true})
	if err != nil {
		return err
	}
	d := target.document
	var ready struct{ Before, How string }
	if err := d.ask(ctx, "prepareField", map[string]any{"ref": a.Ref, "text": a.Text, "mask": a.Mask}, &ready); err != nil {
		return err
	}
	a.then = func(ctx context.Context) {
		field := adapters.Field{Before: ready.Before}
		// A field that submits itself takes the page with it, and cannot be read back.
		if d.ask(ctx, "readField", map[string]any{"ref": a.Ref}, &field) == nil {
			a.outcome.Field = &field
		}
	}
	if ready.How == "set" {
		return nil
	}
	if d.session != a.session {
		_ = d.ask(ctx, "nextPaint", nil, nil) // The focus takes a moment to reach the frame's process.
	}
	if ready.How == "editor" {
		// An editor keeps its own idea of the selection, and learns of a change in a later task.
		if err := a.pressChord(ctx, "Control+A"); err != nil {
			return err
		}
		_ = d.ask(ctx, "nextPaint", nil, nil)
	}
	switch {
	case a.Text == "":
		return a.pressChord(ctx, "Backspace")
	case strings.ContainsAny(a.Text, "\n\t"):
		return a.insert(ctx, a.Text) // As keys, these would submit the form or leave the field.
	}
	return a.keystrokes(ctx, a.Text)
}

func (a *act) selectOption(ctx context.Context) error {
	target, err := a.aimAndBegin(ctx, aiming{Field: true})
	if err != nil {
		return err
	}
	return target.document.ask(ctx, "selectOption", map[string]any{"ref": a.Ref, "text": a.Text}, &a.outcome.Result)
}
