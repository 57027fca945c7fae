package rules

import (
	"path"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// BuildError is what a dev server could not compile.
var BuildError = declare(Rule{
	Name: "build-error", Kind: console, Severity: finding.High, Blinds: true,
	FiresOn: "A module that Vite, webpack or Turbopack cannot compile",
	Recheck: Recheck{Standing: true, MayComeLater: true, Same: func(was, now finding.Finding) bool { return now.Rule == was.Rule }},
})

// Unbuilt is the sighting for a dev server's error.
func Unbuilt(message string, at adapters.Location) finding.Finding {
	f := BuildError.New(path.Base(strings.Split(at.URL, "?")[0]), "The app does not build: "+message, "")
	f.Clues.File = at
	return f
}
