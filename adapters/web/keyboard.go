package web

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/uidebug/uidebug/adapters"
)

// maxKeystrokes is the longest text that is typed key by key. A longer one goes in at once, as if pasted.
const maxKeystrokes = 200

// editorKeys are those that an editor answers with a closing bracket, a quote or an indent, or takes for markup.
const editorKeys = "([{<'\"`*_\n\t"

// KeyNames are the keys that are no character.
var KeyNames = strings.Fields(`Alt ArrowDown ArrowLeft ArrowRight ArrowUp Backspace ContextMenu Control Delete End Enter Escape
	F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12 Home Insert Meta PageDown PageUp Shift Space Tab`)

// pressChord presses a key, or a combination such as Control+Shift+K.
func (a *Act) pressChord(ctx context.Context, text string) error {
	held, last, err := adapters.ParseChord(text, KeyNames)
	switch {
	case err != nil:
		return err
	case slices.Contains(KeyNames, last):
	case slices.Contains(held, "Shift"):
		last = strings.ToUpper(last)
	case len(held) > 0:
		last = strings.ToLower(last)
	}
	var downs, ups []Key
	for _, name := range append(held, last) {
		downs, ups = append(downs, Key{Name: name}), append([]Key{{Name: name, Up: true}}, ups...)
	}
	return a.Window.Context.Press(ctx, append(downs, ups...))
}

// maxPaced is the longest text that is taken for a code or a formatted number.
const maxPaced = 24

// isMostlyDigits reports whether a text has digits, and no more letters than those.
func isMostlyDigits(text []rune) bool {
	var digits, letters int
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		} else if unicode.IsLetter(r) {
			letters++
		}
	}
	return digits > 0 && digits >= letters
}

// keystrokes types into the focus, which is in one of docs. A mask or the box of a code does its work a moment after each
// key, so keys wait for the page if careful is set, if they may be such a number, or if the first shows the need.
func (a *Act) keystrokes(ctx context.Context, text string, docs []*Document, careful bool) error {
	runes := []rune(text)
	if len(runes) == 0 || len(runes) > maxKeystrokes {
		return a.Window.Context.Insert(ctx, text)
	}
	var events []Key
	for _, r := range runes {
		name := cmp.Or(map[rune]string{'\n': "Enter", '\t': "Tab"}[r], string(r))
		events = append(events, Key{Name: name}, Key{Name: name, Up: true})
	}
	careful = careful || len(runes) <= maxPaced && isMostlyDigits(runes)
	for paced := true; paced && len(events) > 2; events = events[2:] {
		if err := a.Window.Context.Press(ctx, events[:2]); err != nil {
			return err
		}
		needed := make([]bool, len(docs))
		eachDocument(docs, func(i int, d *Document) error {
			if !a.isAtHand(d) {
				return nil
			}
			return d.Ask(ctx, "keyTaken", map[string]any{"replacing": a.Verb == adapters.Fill}, &needed[i])
		})
		careful = careful || slices.Contains(needed, true) && len(runes) <= maxPaced
		paced = careful
	}
	return a.Window.Context.Press(ctx, events)
}

func (a *Act) press(ctx context.Context) error {
	a.Begin(ctx)
	return a.pressChord(ctx, a.Text)
}

func (a *Act) typeText(ctx context.Context) error {
	if a.Mask {
		eachDocument(a.docs, func(_ int, d *Document) error { return d.Ask(ctx, "maskFocused", nil, nil) })
	}
	a.Begin(ctx)
	return a.keystrokes(ctx, a.Text, a.docs, false)
}

func (a *Act) fill(ctx context.Context) error {
	if a.Option == adapters.Slide {
		return a.slide(ctx)
	}
	target, err := a.aimAndBegin(ctx, aiming{Field: true})
	if err != nil {
		return err
	}
	d := target.document
	var ready struct {
		Before, How string
		Room        int
		Parts       []string
	}
	if err := d.Ask(ctx, "prepareField", map[string]any{"ref": a.Ref, "text": a.Text, "mask": a.Mask}, &ready); err != nil {
		return err
	}
	a.then = func(ctx context.Context) {
		field := adapters.Field{Before: ready.Before}
		// A field that submits itself takes the page with it, and cannot be read back.
		if d.Ask(ctx, "readField", map[string]any{"ref": a.Ref, "text": a.Text}, &field) == nil {
			a.Outcome.Field = &field
		}
	}
	switch ready.How {
	case "set":
		return nil
	case "parts":
		return a.fillParts(ctx, d, ready.Parts)
	}
	if d.Process != a.docs[0].Process {
		_ = d.Ask(ctx, "nextPaint", nil, nil) // The focus takes a moment to reach the frame's process.
	}
	if ready.How == "editor" {
		// An editor keeps its own idea of the selection, and learns of a change in a later task.
		if err := a.selectAll(ctx, d); err != nil {
			return err
		}
		_ = d.Ask(ctx, "nextPaint", nil, nil)
	}
	switch {
	case a.Text == "":
		return a.pressChord(ctx, "Backspace")
	case ready.How == "editor" && strings.ContainsAny(a.Text, editorKeys):
		var pasted bool
		if err := d.Ask(ctx, "pasteCode", a.Text, &pasted); pasted || err != nil {
			return err
		}
		return a.Window.Context.Insert(ctx, a.Text)
	case strings.ContainsAny(a.Text, "\n\t"):
		return a.Window.Context.Insert(ctx, a.Text) // As keys, these would submit the form or leave the field.
	}
	return a.keystrokes(ctx, a.Text, []*Document{d}, ready.Room > 0 && ready.Room < utf8.RuneCountInString(a.Text))
}

// fillParts enters each part of a date or a time. See page/segments.js.
func (a *Act) fillParts(ctx context.Context, d *Document, parts []string) error {
	for i, part := range parts {
		err := d.Ask(ctx, "focusSegment", map[string]any{"ref": a.Ref, "index": i}, nil)
		if err == nil && part == "" {
			err = a.pressChord(ctx, "Backspace")
		} else if err == nil {
			err = a.keystrokes(ctx, part, []*Document{d}, true)
		}
		if err != nil {
			return finalError{err}
		}
	}
	return nil
}

func (a *Act) selectOption(ctx context.Context) error {
	target, err := a.aimAndBegin(ctx, aiming{Field: true})
	if err != nil {
		return err
	}
	return target.document.Ask(ctx, "selectOption", map[string]any{"ref": a.Ref, "text": a.Text}, &a.Outcome.Result)
}

func (a *Act) focus(ctx context.Context) error {
	d, err := holder(ctx, a.docs, a.Ref)
	if err != nil {
		return err
	}
	a.Begin(ctx)
	return d.Ask(ctx, "tabTo", a.Ref, nil)
}
