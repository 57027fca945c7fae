package rules

import (
	"regexp"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// BlockedControl is a control that a pointer cannot reach.
var BlockedControl = declare(Rule{
	Name: "blocked-control", Kind: flow, Severity: finding.High, Pictured: true, OfState: true,
	FiresOn: "A control that a pointer cannot reach. Low if a class calls it disabled, or calls its cover a menu or a wait",
	NotOn:   "One behind a dialog, a menu, a banner or a spinner",
	Recheck: Recheck{
		Standing: true, OnElement: true,
		Before: func(t *Retrial) *finding.Result {
			if reach := t.Reach(); reach.Verdict != finding.VerifiedPass {
				return reach
			}
			return nil
		},
		Proof: func(t *Retrial) *finding.Result {
			if t.AsItStands || !t.Was.Recheck.Acted {
				return t.Reach()
			}
			return responds(t)
		},
	},
})

var anyRef = regexp.MustCompile(` \[ref=e\d+\]`)

// Blocked is the sighting for a control that a step could not reach.
func Blocked(n adapters.Node, blocked *adapters.BlockedError) finding.Finding {
	f := BlockedControl.on(n, tree.Label(n)+" cannot be clicked: "+anyRef.ReplaceAllString(blocked.Error(), ""), "")
	// One cover is one cause, however many controls lie under it.
	if f.Clues.Covered = true; blocked.Cover != "" {
		f.ID = finding.ID(f.Rule, urls.Stable(anyRef.ReplaceAllString(blocked.Cover, "")))
	}
	if blocked.Deliberate {
		f.Clues.Excuse = "a user would see why"
	} else if blocked.Mild {
		f.Severity = finding.Low
	}
	return f
}
