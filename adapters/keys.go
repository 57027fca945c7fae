package adapters

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uidebug/uidebug/internal/textfmt"
)

var (
	keyAliases = map[string]string{
		"return": "Enter", "esc": "Escape", "del": "Delete", "ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt", "mod": "Control",
		"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
	}
	modifierKeys = []string{"Shift", "Control", "Alt", "Meta"}
)

var modPattern = regexp.MustCompile(`(?i)\bmod\b`)

// SpellMod replaces the key Mod, which is the one that shortcuts use, in a chord. ParseChord takes it for Control.
func SpellMod(chord, key string) string { return modPattern.ReplaceAllLiteralString(chord, key) }

// ParseHeld reads keys that are held, such as Control+Shift. It leaves Mod as it is.
func ParseHeld(text string) (held []string, err error) {
	names := append([]string{"Mod"}, modifierKeys...)
	for part := range strings.SplitSeq(text, "+") {
		at := slices.IndexFunc(names, func(name string) bool {
			return strings.EqualFold(name, part) || name == keyAliases[strings.ToLower(part)]
		})
		if at < 0 {
			return nil, fmt.Errorf("%s is not a key that can be held; the nearest is %s", textfmt.Quote(textfmt.Clip(part, 40)), textfmt.Nearest(part, names))
		}
		held = append(held, names[at])
	}
	return held, nil
}

// ParseChord reads the key of a press step, such as Control+Shift+K. Its last part is one character or one of names,
// and is returned as names spells it.
func ParseChord(text string, names []string) (held []string, last string, err error) {
	parts := strings.Split(text, "+")
	if text == "+" || strings.HasSuffix(text, "++") {
		parts = append(parts[:len(parts)-2], "+")
	}
	for i, part := range parts {
		choices, isLast := modifierKeys, i == len(parts)-1
		if isLast {
			choices = names
		}
		name := cmp.Or(keyAliases[strings.ToLower(part)], part)
		if at := slices.IndexFunc(choices, func(c string) bool { return strings.EqualFold(c, name) }); at >= 0 {
			name = choices[at]
		} else if !isLast || utf8.RuneCountInString(name) != 1 {
			return nil, "", fmt.Errorf("%s is not a key; the nearest is %s (to enter text, use type or fill)", textfmt.Quote(part), textfmt.Nearest(part, choices))
		}
		held = append(held, name)
	}
	return held[:len(held)-1], held[len(held)-1], nil
}
