package rules

import (
	"path"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// BuildError is the rule build-error, for what a dev server could not compile.
func BuildError(message string, at adapters.Location) finding.Finding {
	f := finding.New(finding.BuildError, path.Base(strings.Split(at.URL, "?")[0]), "The app does not build: "+message, "")
	f.Clues.File = at
	return f
}
