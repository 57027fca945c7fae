package session

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/secrets/redact"
)

// This file takes out of a run's record the secrets that were written before anything showed them to be secrets.

// scrubSteps records anew each step and repro that spells out such a secret, so that it still replays.
func (r *Run) scrubSteps(record *journal.Record) map[string]string {
	better := map[string]string{}
	lines := []string{}
	for _, step := range record.Steps {
		lines = append(lines, step.Step.Step)
	}
	for _, line := range slices.Compact(slices.Sorted(slices.Values(lines))) {
		if parsed, err := steps.Parse(line, 1); err == nil && r.Secrets.Known(line) != line {
			better[line] = r.recordable(parsed[0]).String()
		}
	}
	return better
}

// scrub closes the journal, and goes over it, the logs and the pictures once more.
func (r *Run) scrub() {
	record, err := journal.Read(r.Folder)
	if err != nil || !r.Secrets.KnowsAny() {
		r.Journal.Close()
		return
	}
	better := r.scrubSteps(record)
	r.Journal.Close()
	clean := func(text string) string {
		if line, isStep := better[text]; isStep {
			text = line
		}
		if slices.Contains(record.Sealed, text) {
			return text
		}
		return r.Secrets.Learnt(text)
	}
	for e := range r.exposures.Range {
		e.(*exposure).scrub()
	}
	// No event is logged meanwhile.
	r.main.Monitor.Still(func() { r.scrubFiles(clean) })
}

func (r *Run) scrubFiles(clean func(string) string) {
	_ = fs.WalkDir(os.DirFS(r.Folder.Path(".")), ".", func(key string, _ fs.DirEntry, _ error) error {
		extension := path.Ext(key)
		if strings.HasPrefix(key, evidence.Downloads) || !slices.Contains([]string{".log", ".json", ".jsonl"}, extension) {
			return nil
		}
		data, _ := r.Folder.Get(key)
		if extension != ".log" {
			if cleaned := []byte(redact.EachString(string(data), clean)); !bytes.Equal(cleaned, data) {
				_ = r.Folder.Put(key, cleaned)
			}
		} else if cleaned := r.Secrets.Learnt(string(data)); cleaned != string(data) {
			_ = os.WriteFile(r.Folder.Path(key), []byte(cleaned), evidence.FileMode) // In place, as it is still open.
		}
		return nil
	})
}
