package desktop

import (
	"fmt"
	"maps"
	"slices"
	"unicode"

	"github.com/uidebug/uidebug/adapters"
)

// Modifiers, as X11 and XKB number them.
const (
	shift   = 1
	control = 4
	alt     = 8
	meta    = 64
)

// stroke is one key, by its keysym, with the modifiers that are held.
type stroke struct{ symbol, modifiers uint32 }

var (
	modifiers = map[string]uint32{"Shift": shift, "Control": control, "Alt": alt, "Meta": meta}
	namedKeys = func() map[string]uint32 {
		keys := map[string]uint32{
			"Enter": 0xff0d, "Tab": 0xff09, "Escape": 0xff1b, "Backspace": 0xff08, "Delete": 0xffff, "Insert": 0xff63, "Home": 0xff50, "End": 0xff57,
			"PageUp": 0xff55, "PageDown": 0xff56, "ArrowLeft": 0xff51, "ArrowUp": 0xff52, "ArrowRight": 0xff53, "ArrowDown": 0xff54,
			"ContextMenu": 0xff67, "Space": ' ', "Shift": 0xffe1, "Control": 0xffe3, "Alt": 0xffe9, "Meta": 0xffeb,
		}
		for i := range uint32(12) {
			keys[fmt.Sprint("F", i+1)] = 0xffbe + i
		}
		return keys
	}()
)

func symbolOf(r rune) uint32 {
	switch {
	case r == '\n':
		return namedKeys["Enter"]
	case r == '\t':
		return namedKeys["Tab"]
	case r < 0x100:
		return uint32(r)
	}
	return 0x1000000 + uint32(r)
}

func typing(text string) (strokes []stroke) {
	for _, r := range text {
		strokes = append(strokes, stroke{symbol: symbolOf(r)})
	}
	return strokes
}

// chord reads a key or a combination such as Control+Shift+K.
func chord(text string) (key stroke, err error) {
	held, last, err := adapters.ParseChord(text, slices.Sorted(maps.Keys(namedKeys)))
	for _, name := range held {
		key.modifiers |= modifiers[name]
	}
	if key.symbol = namedKeys[last]; key.symbol == 0 && err == nil {
		r := []rune(last)[0]
		if key.modifiers&shift != 0 {
			r = unicode.ToUpper(r)
		} else if key.modifiers != 0 {
			r = unicode.ToLower(r)
		}
		key.symbol = symbolOf(r)
	}
	return key, err
}
