package adapters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uidebug/uidebug/internal/textfmt"
)

var (
	keyAliases = map[string]string{
		"return": "Enter", "esc": "Escape", "del": "Delete", "ctrl": "Control", "cmd": "Meta", "command": "Meta", "option": "Alt",
		"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
	}
	modifierKeys = []string{"Shift", "Control", "Alt", "Meta"}
)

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
