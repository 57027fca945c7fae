package ci

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/internal/evidence"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/report"
	"github.com/uidebug/uidebug/internal/store"
)

// The files that only an output folder has.
const (
	summaryFile     = "summary.md"
	junitFile       = "junit.xml"
	annotationsFile = "annotations.txt"
)

// Read reads one file of a run.
type Read func(ctx context.Context, id, key string, limit int64) ([]byte, error)

// Out is the folder that --out names.
type Out struct {
	Folder evidence.Folder
	// Prefix is the project's folder in its repository.
	Prefix string
}

var ourScreenshot = regexp.MustCompile(`^\d{3,}-[a-z0-9-]+\.jpg$`)

// Prepare makes the folder, and removes an earlier run's files, which could pass for this one's. Others stay,
// and so does the baseline.
func Prepare(dir, project, baseline string) (Out, error) {
	dir, err := filepath.Abs(dir)
	out := Out{Folder: evidence.Folder(dir)}
	if err == nil {
		err = out.Folder.Put(summaryFile, nil)
	}
	if err != nil {
		return out, fmt.Errorf("cannot write to --out: %w", err)
	}
	stale := []string{summaryFile, junitFile, annotationsFile, evidence.Report, evidence.Replay}
	if baseline, _ = filepath.Abs(baseline); baseline != out.Folder.Path(evidence.Findings) {
		stale = append(stale, evidence.Findings)
	}
	pictures, _ := os.ReadDir(out.Folder.Path(evidence.Screenshots))
	for _, e := range pictures {
		if ourScreenshot.MatchString(e.Name()) {
			stale = append(stale, evidence.Screenshots+"/"+e.Name())
		}
	}
	for _, key := range stale {
		_ = os.Remove(out.Folder.Path(key))
	}
	project, _ = filepath.Abs(project)
	if prefix, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), project); err == nil && filepath.IsLocal(prefix) {
		out.Prefix = filepath.ToSlash(prefix)
	}
	return out, nil
}

// Write fetches a run's files, and makes the document name the copies. The verdict is written even if a file is missing.
func (o Out) Write(ctx context.Context, doc *finding.Document, read Read) error {
	var errs []error
	fetched := map[string]string{}
	fetch := func(key string) string {
		if _, tried := fetched[key]; !tried && fs.ValidPath(key) {
			data, err := read(ctx, doc.SessionID, key, store.MaxFile)
			if err == nil {
				err = o.Folder.Put(key, data)
			}
			if fetched[key] = ""; err == nil {
				fetched[key] = o.Folder.Path(key)
			} else if !errors.Is(err, fs.ErrNotExist) {
				errs = append(errs, fmt.Errorf("cannot copy %s: %w", key, err))
			}
		}
		return fetched[key]
	}
	keys := map[string]string{doc.Evidence: evidence.Replay, doc.Report: evidence.Report, doc.Flow: evidence.Flow}
	doc.MovePaths(func(path string) string {
		key, main := keys[path]
		if !main {
			key = filepath.Base(filepath.Dir(path)) + "/" + filepath.Base(path)
		} else if strings.HasPrefix(path, "http") {
			if doc.Links == nil {
				doc.Links = map[string]string{}
			}
			doc.Links[key] = path
		}
		return fetch(key)
	})
	return errors.Join(append(errs,
		o.Folder.Put(summaryFile, report.Summary(doc)), o.Folder.Put(junitFile, JUnit(doc)),
		o.Folder.Put(annotationsFile, Annotations(doc, o.Prefix)), o.Folder.Seal(doc),
	)...)
}
