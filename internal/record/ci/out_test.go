package ci

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
)

func from(run evidence.Folder) Open {
	return func(_ context.Context, _, key string) (io.ReadCloser, error) { return os.Open(run.Path(key)) }
}

func text(folder evidence.Folder, key string) string {
	data, _ := folder.Get(key)
	return string(data)
}

func prepare(t *testing.T, dir evidence.Folder, baseline string) Out {
	t.Helper()
	out, err := Prepare(string(dir), ".", baseline)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// published returns a folder that a review has been written to.
func published(t *testing.T) (*finding.Document, evidence.Folder) {
	doc, run := Review(t)
	dir := evidence.Folder(t.TempDir())
	if err := prepare(t, dir, "").Write(t.Context(), doc, from(run)); err != nil {
		t.Fatal(err)
	}
	return doc, dir
}

func TestTheFolderHasAllThatItsFindingsName(t *testing.T) {
	t.Parallel()
	doc, dir := published(t)
	var keys []string
	doc.MovePaths(func(path string) string {
		key := strings.TrimPrefix(path, string(dir)+"/")
		if keys = append(keys, key); !dir.Has(key) {
			t.Errorf("%s is not in the folder", path)
		}
		return path
	})
	Match(t, strings.Join(keys, " "), "screens.zip.*changes/1-before.png.*changes/3-after.png.*clips/f-new.mp4")
	Match(t, text(dir, sarifFile), "uncaught-error")
	prepare(t, dir, "")
	for _, key := range append(keys, sarifFile, evidence.Findings) {
		if dir.Has(key) {
			t.Errorf("%s could pass for the next run's", key)
		}
	}
}

func TestOneFolderIsBothTheBaselineAndTheOutput(t *testing.T) {
	t.Parallel()
	_, dir := published(t)
	baseline := text(dir, evidence.Findings) + text(dir, evidence.Screens)
	kept := func(when string) {
		t.Helper()
		if text(dir, evidence.Findings)+text(dir, evidence.Screens) != baseline {
			t.Fatalf("the baseline is gone %s", when)
		}
	}
	alias := t.TempDir() + "/alias"
	if err := os.Symlink(string(dir), alias); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{string(dir), alias + "/", dir.Path(evidence.Findings)} {
		prepare(t, dir, name)
		kept("for " + name)
	}
	_ = os.Remove(dir.Path(manifestFile)) // As when the two files come from another job.
	cut, run := Review(t)
	cut.Reason, _ = finding.Timeout, run.Put(evidence.Screens, []byte("newer"))
	for _, doc := range []*finding.Document{finding.Unstarted(errors.New("no such ref")), cut} {
		if err := prepare(t, dir, string(dir)).Write(t.Context(), doc, from(run)); err != nil {
			t.Fatal(err)
		}
		kept("after a run with no verdict")
		Match(t, text(dir, summaryFile)+text(dir, sarifFile), `No verdict.*"executionSuccessful": false`)
	}

	next, run := Review(t)
	next.SessionID, _ = "next", run.Put(evidence.Screens, []byte("newer"))
	err := prepare(t, dir, string(dir)).Write(t.Context(), next, from(run))
	if Match(t, text(dir, evidence.Findings)+text(dir, evidence.Screens), `"session_id": "next".*newer$`); err != nil {
		t.Fatal(err)
	}

	next, _ = Review(t)
	broken := func(context.Context, string, string) (io.ReadCloser, error) {
		return io.NopCloser(iotest.TimeoutReader(strings.NewReader("a part"))), nil
	}
	if err := prepare(t, dir, string(dir)).Write(t.Context(), next, broken); !errors.Is(err, iotest.ErrTimeout) || dir.Has(evidence.Screens) || !dir.Has(evidence.Findings) {
		t.Errorf("after a broken download (%v), the screens are %q", err, text(dir, evidence.Screens))
	}
}

func TestSomeoneElsesFilesAreLeftAlone(t *testing.T) {
	t.Parallel()
	for _, key := range []string{evidence.Screens, sarifFile, "changes/1-after.png", "clips/f-new.mp4"} {
		doc, run := Review(t)
		dir := evidence.Folder(t.TempDir())
		_ = dir.Put(key, []byte("mine"))
		out, err := Prepare(string(dir), ".", string(dir))
		if err == nil {
			err = out.Write(t.Context(), doc, from(run))
		}
		if err == nil || !strings.Contains(err.Error(), key) || text(dir, key) != "mine" {
			t.Errorf("%s has %q, and the error is %v", key, text(dir, key), err)
		}
	}
}
