// Package baseline keeps what a team's runs are held against: the newest run of each lane, and what callers send up.
package baseline

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/team/store"
)

// File is one of a baseline's files, and the most bytes of it that a caller may send.
type File struct {
	Name  string
	Limit int64
}

// Files are stored in this order. The findings are last, since a baseline is whole once it has them.
var Files = []File{{evidence.Screens, 256 << 20}, {evidence.Findings, 32 << 20}}

// Check refuses a size that is over the file's limit.
func (f File) Check(size int64) error {
	if size > f.Limit {
		return fmt.Errorf("%s is over the limit of %d MB; name a lane as the baseline, or use a smaller run", f.Name, f.Limit>>20)
	}
	return nil
}

// No lane's name has a colon.
const uploadPrefix = "upload:"

var uploadPattern = regexp.MustCompile(`^` + uploadPrefix + `[A-Za-z0-9]{16,64}$`)

// NewUpload returns a name under which to send a baseline.
func NewUpload() string { return uploadPrefix + rand.Text() }

// IsUpload reports whether a baseline's name is that of one that a caller sends, and no lane's.
func IsUpload(name string) bool { return uploadPattern.MatchString(name) }

// Shelf is one project's baselines.
type Shelf struct {
	Store   store.Store
	Project string
}

func (s Shelf) uploadFolder(name string) string {
	return s.Project + "/uploads/" + strings.TrimPrefix(name, uploadPrefix)
}

// laneFolder is one folder whatever the name has, be that slashes or only dots.
func (s Shelf) laneFolder(lane string) string { return s.Project + "/lane-" + url.PathEscape(lane) }

// Receive stores a file that a caller sends. It expires as evidence does.
func (s Shelf) Receive(ctx context.Context, name string, file File, body io.Reader, size int64) error {
	return s.Store.Put(ctx, s.uploadFolder(name)+"/"+file.Name, body, size)
}

// Keep makes a run its lane's baseline, unless a later one is that already. The one before it goes once this one is whole.
func (s Shelf) Keep(ctx context.Context, lane, id string, from evidence.Folder) error {
	kept, folder := s.Store.Kept(), s.laneFolder(lane)
	for _, file := range Files {
		if from.Has(file.Name) {
			if err := store.Upload(ctx, kept, folder+"/"+id+"."+file.Name, from.Path(file.Name)); err != nil {
				return err
			}
		}
	}
	keys, err := kept.List(ctx, folder)
	newest := newestOf(keys)
	// The findings sort before the screens, so no reader finds half of a baseline.
	for _, key := range keys {
		if err == nil && runOf(key) < newest {
			err = kept.Remove(ctx, key)
		}
	}
	return err
}

// runOf reads a kept key, which is named ID.FILE.
func runOf(key string) string {
	id, _, _ := strings.Cut(path.Base(key), ".")
	return id
}

func newestOf(keys []string) (id string) {
	for _, key := range keys {
		if strings.HasSuffix(key, evidence.Findings) {
			id = max(id, runOf(key))
		}
	}
	return id
}

// Newest returns the id of the run that is a lane's baseline, or "".
func (s Shelf) Newest(ctx context.Context, lane string) (string, error) {
	keys, err := s.Store.Kept().List(ctx, s.laneFolder(lane))
	return newestOf(keys), err
}

// FetchUpload copies what a caller sent into a folder. It fails with fs.ErrNotExist if there is none.
func (s Shelf) FetchUpload(ctx context.Context, name string, to evidence.Folder) error {
	return fetch(ctx, s.Store, s.uploadFolder(name)+"/", to)
}

// FetchRun copies the files of a lane's run into a folder. Once a later run has taken its place, they come from its evidence.
func (s Shelf) FetchRun(ctx context.Context, lane, id string, to evidence.Folder) error {
	err := fetch(ctx, s.Store.Kept(), s.laneFolder(lane)+"/"+id+".", to)
	if errors.Is(err, fs.ErrNotExist) {
		err = fetch(ctx, s.Store, s.Project+"/"+evidence.SessionsDir+"/"+id+"/", to)
	}
	return err
}

func fetch(ctx context.Context, from store.Store, prefix string, to evidence.Folder) error {
	if err := os.RemoveAll(string(to)); err != nil {
		return err
	}
	for _, file := range Files {
		err := store.Fetch(ctx, from, prefix+file.Name, to.Path(file.Name))
		if err != nil && (file.Name == evidence.Findings || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	return nil
}
