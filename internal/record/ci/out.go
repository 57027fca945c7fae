// Package ci is what a pipeline needs of a run: a folder of files to publish.
package ci

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/report"
	"github.com/uidebug/uidebug/internal/team/store"
)

// The files that only an output folder has.
const (
	summaryFile     = "summary.md"
	junitFile       = "junit.xml"
	annotationsFile = "annotations.txt"
	// manifestFile has a digest of each file that we wrote, by which one that is someone else's, or was edited, is told.
	manifestFile = ".uidebug-out.json"
)

// Read reads one file of a run.
type Read func(ctx context.Context, id, key string, limit int64) ([]byte, error)

// Out is the folder that --out names.
type Out struct {
	Folder evidence.Folder
	// Prefix is the project's folder in its repository.
	Prefix string

	written map[string]string
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Prepare makes the folder, and removes an earlier run's files, which could pass for this one's. The baseline and the
// flow stay until they are replaced. It refuses a folder in which someone else's file has a name that a run needs.
func Prepare(dir, project, baseline string) (Out, error) {
	dir, err := filepath.Abs(dir)
	out := Out{Folder: evidence.Folder(dir), written: map[string]string{}}
	if data, _ := out.Folder.Get(manifestFile); json.Unmarshal(data, &out.written) != nil || out.written == nil {
		out.written = map[string]string{}
	}
	var foreign []string
	for _, key := range []string{summaryFile, junitFile, annotationsFile, evidence.Report, evidence.Replay, evidence.Flow, evidence.Findings} {
		if !out.mayWrite(key) {
			foreign = append(foreign, key)
		}
	}
	if len(foreign) > 0 {
		return out, fmt.Errorf("--out would replace %s in %s, which uidebug did not write or which has been edited since; name another folder, or move that away",
			strings.Join(foreign, ", "), dir)
	}
	baseline, _ = filepath.Abs(baseline)
	out.written[evidence.Findings] += "" // One that another job left is stale too.
	for key := range out.written {
		if fs.ValidPath(key) && key != evidence.Flow && out.Folder.Path(key) != baseline && out.mayWrite(key) {
			_ = os.Remove(out.Folder.Path(key))
			delete(out.written, key)
		}
	}
	if err = errors.Join(err, out.saveManifest()); err != nil {
		return out, fmt.Errorf("cannot write to --out: %w", err)
	}
	project, _ = filepath.Abs(project)
	if prefix, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), project); err == nil && filepath.IsLocal(prefix) {
		out.Prefix = filepath.ToSlash(prefix)
	}
	return out, nil
}

// mayWrite reports whether a name is free, or is that of a file as we wrote it.
func (o Out) mayWrite(key string) bool {
	info, err := os.Lstat(o.Folder.Path(key))
	if err != nil || !info.Mode().IsRegular() {
		return err != nil
	}
	data, _ := o.Folder.Get(key)
	// A baseline comes from another job, without its manifest, and says itself what it is.
	doc, _ := finding.Parse(data)
	return o.written[key] == digest(data) || key == evidence.Findings && doc != nil && doc.Status != "" && doc.Bugs != nil
}

// put writes a file for others to read, as these are made to be published.
func (o Out) put(key string, data []byte) error {
	if !o.mayWrite(key) {
		return fmt.Errorf("%s was left as it is, since uidebug did not write it", o.Folder.Path(key))
	}
	o.written[key] = digest(data)
	return atomicfile.Write(o.Folder.Path(key), data, 0o644)
}

func (o Out) saveManifest() error {
	data, _ := json.Marshal(o.written)
	return atomicfile.Write(o.Folder.Path(manifestFile), data, 0o644)
}

// Write fetches a run's files, and makes the document name the copies. The verdict is written even if a file is missing.
func (o Out) Write(ctx context.Context, doc *finding.Document, read Read) error {
	var errs []error
	fetched := map[string]string{}
	fetch := func(key string) string {
		if _, tried := fetched[key]; !tried && fs.ValidPath(key) {
			data, err := read(ctx, doc.SessionID, key, store.MaxFile)
			if err == nil {
				err = o.put(key, data)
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
		o.put(summaryFile, report.Summary(doc)), o.put(junitFile, JUnit(doc)),
		o.put(annotationsFile, Annotations(doc, o.Prefix)), o.put(evidence.Findings, doc.JSON()), o.saveManifest(),
	)...)
}

// Blocks reports whether a finding is one that fails its run.
func Blocks(doc *finding.Document, f finding.Finding) bool {
	return !f.Known && f.Severity.Rank() >= doc.FailOn.Rank()
}
