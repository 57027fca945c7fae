package finding

import "github.com/uidebug/uidebug/internal/textfmt"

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
