package ci

import (
	"fmt"
	"path"
	"strings"

	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations is a GitHub workflow command for each new finding. prefix is the project's folder in its repository.
func Annotations(doc *finding.Document, prefix string) []byte {
	var b strings.Builder
	for _, f := range doc.Findings() {
		if f.Known {
			continue
		}
		level, place := "warning", ""
		if doc.Blocks(f.Sighting()) {
			level = "error"
		}
		if s := f.Source; s != nil {
			if place = ",file=" + commandProperty.Replace(path.Join(prefix, s.File)); s.Line > 0 {
				place += fmt.Sprintf(",line=%d,col=%d", s.Line, max(s.Column, 1))
			}
		}
		text := textfmt.Lines(strings.Join(append([]string{f.What()}, f.Repro...), "\n"))
		fmt.Fprintf(&b, "::%s title=%s%s::%s\n", level, commandProperty.Replace("uidebug "+f.Rule+f.OnlyIn(", ")), place, commandData.Replace(textfmt.Clip(text, 2000)))
	}
	return []byte(b.String())
}
