package finding

import (
	"slices"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// AfterHeldWrite is the excuse of a fault that an audit's own guard brought on.
const AfterHeldWrite = "it followed from a write that was held back"

// Sighting is a fault that was seen and is not among a run's findings: it has an excuse, or there were too many like it.
type Sighting struct {
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	What     string   `json:"what"`
	Step     int      `json:"step,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	// Known marks one that a baseline has too.
	Known bool `json:"known,omitempty"`
}

// Sighting returns what is kept of f if it does not become a finding.
func (f Finding) Sighting() Sighting {
	return Sighting{ID: f.ID, Rule: f.Rule, Severity: f.Severity, What: textfmt.Clip(textfmt.Line(f.What()), 200), Step: f.Step, Reason: f.Clues.Excuse, Known: f.Known}
}

// Excuse is the sightings of one rule that were put down to one reason.
type Excuse struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
	Count  int    `json:"count"`
	// Example is the first of them, and Others some of the rest.
	Example string   `json:"example"`
	Others  []string `json:"others,omitempty"`
}

const maxOthers = 20

// Excuses groups excused sightings.
func Excuses(sightings []Sighting) (all []Excuse) {
	for _, s := range sightings {
		i := slices.IndexFunc(all, func(e Excuse) bool { return e.Rule == s.Rule && e.Reason == s.Reason })
		if i < 0 {
			all = append(all, Excuse{Rule: s.Rule, Reason: s.Reason, Count: 1, Example: s.What})
		} else if all[i].Count++; len(all[i].Others) < maxOthers {
			all[i].Others = append(all[i].Others, s.What)
		}
	}
	return all
}
