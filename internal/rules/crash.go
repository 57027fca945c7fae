package rules

import (
	"cmp"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// Crash is the rule uncaught-error for an app that has died.
func Crash(c adapters.Crash) finding.Finding {
	f := finding.New(finding.UncaughtError, "crash "+urls.Stable(c.What), "The app crashed: "+textfmt.Clip(textfmt.Line(c.What), 400), cmp.Or(c.Detail, App{}.trace(c.Stack)))
	f.Clues.Stack = c.Stack
	return f
}
