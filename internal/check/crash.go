package check

import (
	"cmp"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/plain"
)

// Crash is the rule uncaught-error for an app that has died.
func Crash(c adapters.Crash) finding.Finding {
	f := finding.New(finding.UncaughtError, "crash "+Stable(c.What), "The app crashed: "+plain.Clip(plain.Line(c.What), 400), cmp.Or(c.Detail, App{}.trace(c.Stack)))
	f.Clues.Stack = c.Stack
	return f
}
