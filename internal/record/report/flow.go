package report

import (
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// flow is the run as a steps file.
func flow(spec run.Spec, record *journal.Record) []byte {
	lines := []string{"# Replay with: uidebug run URL --steps flow.steps", "# url: " + textfmt.Line(record.Header.URL)}
	if spec.As != "" {
		lines = append(lines, "# It ran signed in, so add --as with the same persona.")
	}
	if spec.Mode == run.Audit {
		lines = append(lines, "# Unlike the audit that found them, these steps send whatever they make the app write.")
	}
	if lines = append(lines, record.Header.Surroundings...); spec.Viewport != "" || len(record.Header.Surroundings) > 0 {
		lines = append(lines, "viewport "+record.Header.Viewport)
	}
	taken := withoutDetours(record.Steps)
	for _, step := range taken {
		// A script that opens its own first page needs no other.
		ownOpening := step.Number == 0 && len(taken) > 1 && strings.HasPrefix(taken[1].Flow, "open ")
		if step.Flow != "" && !ownOpening {
			lines = append(lines, step.Flow)
		}
	}
	if spec.Mode == run.Audit {
		lines = append(lines, repros(record)...)
	}
	if record.Account != nil {
		lines = append(lines, record.Account.LastChecks(lines)...)
	}
	return []byte(strings.Join(append(lines, sealedFor(lines, record.Sealed)...), "\n") + "\n")
}

// sealedFor returns the comments that let a flow's own user replay its secrets, and that tell others how to give them.
func sealedFor(lines, sealed []string) (comments []string) {
	for _, entry := range sealed {
		name, _, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, "{{"+name+"}}") }) {
			comments = append(comments, steps.SealedComment+entry)
		}
	}
	if len(comments) == 0 {
		return nil
	}
	return append([]string{`# Only the user who made this flow can open these. Elsewhere, give each under the target's "secrets" in the config.`}, comments...)
}

// withoutDetours leaves out each stroll that led back to the screen that it began on, where the driver then went another way.
func withoutDetours(all []journal.Step) (kept []journal.Step) {
	all = slices.DeleteFunc(slices.Clone(all), func(s journal.Step) bool { return s.Flow == "" })
	for i, step := range all {
		kept = append(kept, step)
		// Going away and coming back to check that something has lasted is no detour.
		if i+1 == len(all) || strings.HasPrefix(all[i+1].Flow, "expect ") || strings.HasPrefix(all[i+1].Flow, "wait ") {
			continue
		}
		for from := len(kept) - 1; from > 0 && kept[from].Stroll && step.Screen != ""; from-- {
			if kept[from-1].Screen == step.Screen && from < len(kept)-1 {
				kept = kept[:from]
				break
			}
		}
	}
	return kept
}

// repros returns the ways to an audit's findings. Outside the audit no write is held back, so the ways that
// made one, or that read as destructive, are left out.
func repros(record *journal.Record) (lines []string) {
	told := map[string]bool{}
	for _, f := range record.Findings {
		if way := strings.Join(f.Repro, "\n"); len(f.Repro) > 1 && f.Recheck != nil && len(f.Recheck.Risky)+len(f.Recheck.Held) == 0 && !told[way] {
			told[way], lines = true, append(lines, "# "+f.ID+": "+f.Rule, way)
		}
	}
	return append(lines, "expect no errors")
}
