package evidence

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// keptInArchive is how many runs and inspections can still be verified once their folders have been pruned.
const keptInArchive = 200

// Archive is the folder, beside a project's runs, that keeps what it takes to verify their findings.
type Archive string

// Archive returns the project's archive.
func (s Shelf) Archive() Archive {
	return Archive(filepath.Join(filepath.Dir(string(s)), ArchiveDir))
}

// ArchiveOf returns the archive of the project that a run's folder is in.
func ArchiveOf(f Folder) Archive { return Shelf(filepath.Dir(string(f))).Archive() }

// Keep stores a document's findings under a name.
func (a Archive) Keep(name string, doc *finding.Document) error {
	kept := *doc
	kept.Steps, kept.Coverage = nil, nil
	path := filepath.Join(string(a), time.Now().UTC().Format("20060102-150405.000-")+name+".json")
	err := atomicfile.Write(path, kept.JSON(), FileMode)
	paths := a.paths()
	for _, old := range paths[:max(0, len(paths)-keptInArchive)] {
		_ = os.Remove(old) // Another run may be pruning too.
	}
	return err
}

// paths lists the documents, oldest first.
func (a Archive) paths() (all []string) {
	entries, _ := os.ReadDir(string(a))
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".json") {
			all = append(all, filepath.Join(string(a), e.Name()))
		}
	}
	return all
}

// Find returns the newest document that has a finding or an inspection with this id, or nil.
func (a Archive) Find(id string) *finding.Document {
	for _, path := range slices.Backward(a.paths()) {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), `"id": "`+id+`"`) {
			if doc, err := finding.Parse(data); err == nil {
				return doc
			}
		}
	}
	return nil
}
