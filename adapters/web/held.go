package web

import (
	"context"
	"runtime"
	"slices"

	"github.com/uidebug/uidebug/adapters"
)

// This file is the keys that are held during a pointer's action.

// spellMod names the key that shortcuts use on this machine.
func spellMod(chord string) string {
	if runtime.GOOS == "darwin" {
		return adapters.SpellMod(chord, "Meta")
	}
	return adapters.SpellMod(chord, "Control")
}

// holdKeys presses them, or lets them go. A page that misses this has a dialog open or has gone, and the action says so.
func (a *Act) holdKeys(ctx context.Context, up bool) {
	var keys []Key
	for _, name := range a.Held {
		keys = append(keys, Key{Name: spellMod(name), Up: up})
	}
	if up {
		slices.Reverse(keys)
	}
	if len(keys) > 0 {
		_ = a.Window.Context.Press(ctx, keys)
	}
}
