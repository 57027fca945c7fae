// Package ci is what a pipeline needs of a run: a folder of files to publish.
package ci

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/atomicfile"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/report"
)

// The files that only an output folder has.
const (
	summaryFile     = "summary.md"
	junitFile       = "junit.xml"
	sarifFile       = "results.sarif"
	annotationsFile = "annotations.txt"
	// manifestFile has a digest of each file that we wrote, by which one that is someone else's, or was edited, is told.
	manifestFile = ".uidebug-out.json"
)

// baselineFiles are what a later run is held against.
var baselineFiles = []string{evidence.Findings, evidence.Screens}

// Open opens one file of a run.
type Open func(ctx context.Context, id, key string) (io.ReadCloser, error)

// Out is the folder that --out names.
type Out struct {
	Folder evidence.Folder
	// Runs is the address of the project's page of runs, if the run is on a team's server.
	Runs string
	// IsBaseline is set if the folder has the baseline of the run that is to be written there.
	IsBaseline bool

	checkout checkout
	written  map[string]string
}

// Prepare makes the folder, and removes an earlier run's files, which could pass for this one's. The baseline and the
// flow stay until they are replaced. It refuses a folder in which someone else's file has a name that a run needs.
func Prepare(dir, project, baseline string) (Out, error) {
	dir, err := filepath.Abs(dir)
	out := Out{Folder: evidence.Folder(dir), checkout: checkoutOf(project)}
	if data, _ := out.Folder.Get(manifestFile); json.Unmarshal(data, &out.written) != nil || out.written == nil {
		out.written = map[string]string{}
	}
	out.adoptBaseline()
	foreign := slices.DeleteFunc(append([]string{summaryFile, junitFile, sarifFile, annotationsFile, evidence.Report, evidence.Replay, evidence.Flow}, baselineFiles...), out.mayWrite)
	if len(foreign) > 0 {
		return out, fmt.Errorf("--out would replace %s in %s, which uidebug did not write or which has been edited since; name another folder, or move that away",
			strings.Join(foreign, ", "), dir)
	}
	out.IsBaseline = out.Folder.Has(evidence.Findings) && (sameFile(baseline, dir) || sameFile(baseline, out.Folder.Path(evidence.Findings)))
	for key := range out.written {
		if key != evidence.Flow && (!out.IsBaseline || !slices.Contains(baselineFiles, key)) {
			out.remove(key)
		}
	}
	if err = errors.Join(err, out.saveManifest()); err != nil {
		return out, fmt.Errorf("cannot write to --out: %w", err)
	}
	return out, nil
}

func sameFile(a, b string) bool {
	first, _ := os.Stat(a)
	second, _ := os.Stat(b)
	return os.SameFile(first, second)
}

// adoptBaseline takes a baseline for our own. It comes from another job, without its manifest, and says itself what it is.
func (o Out) adoptBaseline() {
	doc, _ := o.Folder.Sealed()
	if doc == nil || doc.Status == "" || doc.Bugs == nil {
		return
	}
	o.written[evidence.Findings] = o.digest(evidence.Findings)
	if filepath.Base(doc.Screens) == evidence.Screens {
		o.written[evidence.Screens] = o.digest(evidence.Screens)
	}
}

// digest returns that of a file in the folder, or "".
func (o Out) digest(key string) string {
	file, err := os.Open(o.Folder.Path(key))
	if err != nil {
		return ""
	}
	defer file.Close()
	sum := sha256.New()
	_, _ = io.Copy(sum, file) // A part of a file has another digest.
	return hex.EncodeToString(sum.Sum(nil))
}

// mayWrite reports whether a name is free, or is that of a file as we wrote it.
func (o Out) mayWrite(key string) bool {
	info, err := os.Lstat(o.Folder.Path(key))
	return err != nil || info.Mode().IsRegular() && o.written[key] != "" && o.written[key] == o.digest(key)
}

// remove deletes a file if it is ours.
func (o Out) remove(key string) {
	if fs.ValidPath(key) && o.mayWrite(key) {
		_ = os.Remove(o.Folder.Path(key))
		delete(o.written, key)
	}
}

// put writes a file for others to read, as these are made to be published.
func (o Out) put(key string, from io.Reader) error {
	if !o.mayWrite(key) {
		return fmt.Errorf("%s was left as it is, since uidebug did not write it", o.Folder.Path(key))
	}
	sum := sha256.New()
	err := atomicfile.Copy(o.Folder.Path(key), io.TeeReader(from, sum), 0o644)
	if err == nil {
		o.written[key] = hex.EncodeToString(sum.Sum(nil))
	}
	return err
}

func (o Out) saveManifest() error {
	data, _ := json.Marshal(o.written)
	return atomicfile.Write(o.Folder.Path(manifestFile), data, 0o644)
}

// KeepsBaseline reports whether Write leaves the folder's baseline in place of the run's own findings. A run with no
// verdict saw too little to be one.
func (o Out) KeepsBaseline(doc *finding.Document) bool { return o.IsBaseline && !hasVerdict(doc) }

func hasVerdict(doc *finding.Document) bool {
	return doc.Status == finding.Passed || doc.Reason.AppFault()
}

// Write fetches a run's files, and makes the document name the copies. The verdict is written even if a file is missing.
func (o Out) Write(ctx context.Context, doc *finding.Document, open Open) error {
	venue := o.checkout.venue()
	venue.Runs = o.Runs
	made := map[string]func() []byte{
		summaryFile: func() []byte { return report.Summary(doc, venue) }, junitFile: func() []byte { return JUnit(doc) },
		sarifFile: func() []byte { return SARIF(doc, o.checkout.prefix) }, annotationsFile: func() []byte { return Annotations(doc, o.checkout.prefix) },
	}
	keeps := o.KeepsBaseline(doc)
	if keeps {
		doc.Screens = ""
	}
	err := o.fetch(ctx, doc, open)
	if !keeps {
		// The baseline's screens are not those of the findings that replace its own.
		if made[evidence.Findings] = doc.JSON; doc.Screens == "" {
			o.remove(evidence.Screens)
		}
	}
	for key, text := range made {
		err = errors.Join(err, o.put(key, bytes.NewReader(text())))
	}
	return errors.Join(err, o.saveManifest())
}

func (o Out) fetch(ctx context.Context, doc *finding.Document, open Open) error {
	var errs []error
	copies := map[string]string{}
	keys := map[string]string{doc.Evidence: evidence.Replay, doc.Report: evidence.Report, doc.Flow: evidence.Flow, doc.Screens: evidence.Screens}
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
		if _, tried := copies[key]; tried || !fs.ValidPath(key) {
			return copies[key]
		}
		file, err := open(ctx, doc.SessionID, key)
		if err == nil {
			err = errors.Join(o.put(key, file), file.Close())
		}
		if copies[key] = ""; err == nil {
			copies[key] = o.Folder.Path(key)
		} else if !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, fmt.Errorf("cannot copy %s: %w", key, err))
		}
		return copies[key]
	})
	return errors.Join(errs...)
}
