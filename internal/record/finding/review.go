package finding

import (
	"fmt"
	"strings"
)

// Base is what a run was held against. Its findings that the base has too are marked Known.
type Base struct {
	// URL is the base's address, and Run the id of the earlier run that stood in for it, if one did.
	URL string `json:"url,omitempty"`
	Run string `json:"run,omitempty"`
	// Fixed is the base's findings that were seen to be gone.
	Fixed []Sighting `json:"fixed,omitempty"`
	// Screens counts those that were compared, and Notes are sentences on what could not be.
	Screens int      `json:"screens"`
	Notes   []string `json:"notes,omitempty"`
}

// Change is one cause of a difference from the base, on the first screen that shows it.
type Change struct {
	URL string `json:"url"`
	// Steps lead to the screen from a fresh start.
	Steps    []string         `json:"steps"`
	Summary  string           `json:"summary"`
	Elements []ChangedElement `json:"elements"`
	// Before, After and Diff are pictures of one size. A screen that is new has no Before, and one that is gone may have no After.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Diff   string `json:"diff,omitempty"`
	// Also names the other screens that differ in the same way.
	Also []string `json:"also,omitempty"`
}

// ChangedElement is an element that differs. What is a whole sentence, which names it.
type ChangedElement struct {
	Role   string  `json:"role,omitempty"`
	Name   string  `json:"name,omitempty"`
	What   string  `json:"what"`
	Source *Source `json:"source,omitempty"`
}

// Diff counts the lines that differ from a git ref and that hold code for the browser, and says which of them ran.
type Diff struct {
	Ref    string `json:"ref"`
	Lines  int    `json:"lines"`
	Ran    int    `json:"ran"`
	Missed []Line `json:"missed"`
	// Notes are sentences on what could not be counted.
	Notes []string `json:"notes,omitempty"`
}

// Line is a line of a file, which is relative to the project.
type Line struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Gaps returns the missed lines as ranges, such as "Cart.tsx:88-98".
func (d *Diff) Gaps() (gaps []string) {
	for i := 0; i < len(d.Missed); i++ {
		first := d.Missed[i]
		for i+1 < len(d.Missed) && d.Missed[i+1] == (Line{first.File, d.Missed[i].Line + 1}) {
			i++
		}
		gap := fmt.Sprint(first.File, ":", first.Line)
		if d.Missed[i] != first {
			gap += fmt.Sprint("-", d.Missed[i].Line)
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

const mostGaps = 12

// String says in one line how many of the lines ran.
func (d *Diff) String() string {
	said := fmt.Sprintf("%d of %d changed lines ran", d.Ran, d.Lines)
	gaps := d.Gaps()
	if len(gaps) > mostGaps {
		gaps = append(gaps[:mostGaps], fmt.Sprintf("and %d more places", len(gaps)-mostGaps))
	}
	if len(gaps) > 0 {
		said += "; not: " + strings.Join(gaps, ", ")
	}
	return said
}
