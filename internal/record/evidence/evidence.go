// Package evidence stores what runs leave behind, one folder to a run.
package evidence

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// Keys of the files in a run's folder.
const (
	Findings = "findings.json"
	Story    = "story.md"
	Replay   = "replay.mp4"
	Report   = "report.html"
	Flow     = "flow.steps"
	Journal  = "journal.jsonl"
	Screens  = "screens.zip"
	// Unsent marks a run that has yet to reach a team's store.
	Unsent = ".unsent"
	// Replaced marks a run whose lane a new one took.
	Replaced = ".replaced"

	Screenshots   = "screenshots"
	Downloads     = "downloads"
	Changes       = "changes"
	Clips         = "clips"
	AppLog        = "logs/app.log"
	AgentLog      = "logs/agent.log"
	ConsoleLog    = "logs/console.log"
	NetworkLog    = "logs/network.log"
	NavigationLog = "logs/navigation.log"
)

// A run's evidence shows what its user sees when signed in, so nobody else on the machine may read it.
const (
	FileMode   = 0o600
	FolderMode = 0o700
)

// Folder is the absolute path of one run's evidence.
type Folder string

// Path returns the absolute path of a key, or "" for the empty key.
func (f Folder) Path(key string) string {
	if key == "" {
		return ""
	}
	return filepath.Join(string(f), filepath.FromSlash(key))
}

// Put stores data under key, whole or not at all.
func (f Folder) Put(key string, data []byte) error {
	return atomicfile.Write(f.Path(key), data, FileMode)
}

// Get reads what is stored under key.
func (f Folder) Get(key string) ([]byte, error) { return os.ReadFile(f.Path(key)) }

// Has reports whether anything is stored under key.
func (f Folder) Has(key string) bool {
	_, err := os.Stat(f.Path(key))
	return err == nil
}

// Append opens a file that only grows.
func (f Folder) Append(key string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(f.Path(key)), FolderMode); err != nil {
		return nil, err
	}
	return os.OpenFile(f.Path(key), os.O_CREATE|os.O_WRONLY|os.O_APPEND, FileMode)
}

// WrittenWithin reports whether the run has recorded anything in that time.
func (f Folder) WrittenWithin(d time.Duration) bool {
	info, err := os.Stat(f.Path(Journal))
	return err == nil && time.Since(info.ModTime()) < d
}

// Seal writes findings.json, whose presence is what makes a run final.
func (f Folder) Seal(doc *finding.Document) error {
	return atomicfile.Write(f.Path(Findings), doc.JSON(), FileMode)
}

// Sealed reads the findings of a run that is final.
func (f Folder) Sealed() (*finding.Document, error) {
	data, err := f.Get(Findings)
	if err != nil {
		return nil, err
	}
	doc, err := finding.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.Path(Findings), err)
	}
	return doc, nil
}

// Shelf is the folder that holds a project's runs.
type Shelf string

var idPattern = regexp.MustCompile(`^\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d-\d{4,}$`)

// IsID reports whether id has the form of a run's id, and so is safe in a path.
func IsID(id string) bool { return idPattern.MatchString(id) }

// Folder returns the folder of the run with this id.
func (s Shelf) Folder(id string) Folder { return Folder(filepath.Join(string(s), id)) }

// IDs lists the stored runs, oldest first.
func (s Shelf) IDs() []string {
	entries, _ := os.ReadDir(string(s))
	var ids []string
	for _, e := range entries {
		if e.IsDir() && IsID(e.Name()) {
			ids = append(ids, e.Name())
		}
	}
	return ids
}

// Prune removes all but the newest keep runs. It spares those that are not yet sent, and those that are in use.
func (s Shelf) Prune(keep int, inUse func(id string) bool) error {
	ids := s.IDs()
	var errs []error
	for _, id := range ids[:max(0, len(ids)-keep)] {
		if !s.Folder(id).Has(Unsent) && !inUse(id) {
			errs = append(errs, os.RemoveAll(string(s.Folder(id))))
		}
	}
	return errors.Join(errs...)
}
