package store

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/record/evidence"
)

// logsEvery is how often a log that keeps growing is sent again while its run goes on.
const logsEvery = 3 * time.Second

// Mirror keeps a copy of a folder of this machine in a store. A run writes only to the folder, so an outage of the
// store delays its evidence and loses none. It is not safe for concurrent use.
type Mirror struct {
	Store Store
	// Dir is copied to the keys in Folder.
	Dir, Folder string

	sent map[string]version
}

type version struct {
	size        int64
	changed, at time.Time
}

// rank puts a file after those that it speaks of, so that a reader of it finds them.
func rank(name string) int {
	return slices.Index([]string{evidence.Journal, evidence.Findings}, path.Base(name))
}

// Push sends what is new or has changed. With all, that includes the logs that were sent a moment ago.
func (m *Mirror) Push(ctx context.Context, all bool) error {
	if m.sent == nil {
		m.sent = map[string]version{}
	}
	due := map[string]version{}
	var names []string
	err := fs.WalkDir(os.DirFS(m.Dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() || strings.HasPrefix(e.Name(), ".") {
			return ignoreMissing(err)
		}
		info, err := e.Info()
		if was, known := m.sent[name]; err == nil && (!known || was.size != info.Size() || !was.changed.Equal(info.ModTime())) {
			due[name], names = version{info.Size(), info.ModTime(), time.Now()}, append(names, name)
			all = all || e.Name() == evidence.Findings
		}
		return ignoreMissing(err)
	})
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	for _, name := range names {
		if isLog := path.Ext(name) == ".log"; isLog && !all && (time.Since(m.sent[name].at) < logsEvery || due[name].size == 0) {
			continue
		}
		if err := ignoreMissing(Upload(ctx, m.Store, m.Folder+"/"+name, filepath.Join(m.Dir, name))); err != nil {
			return err
		}
		m.sent[name] = due[name]
	}
	return err
}

// Pull fetches what the store has in one of the folder's folders.
func (m *Mirror) Pull(ctx context.Context, folder string) error {
	if m.sent == nil {
		m.sent = map[string]version{}
	}
	keys, err := m.Store.List(ctx, m.Folder+"/"+folder)
	for _, key := range keys {
		name := strings.TrimPrefix(key, m.Folder+"/")
		if err := ignoreMissing(Fetch(ctx, m.Store, key, filepath.Join(m.Dir, name))); err != nil {
			return err
		}
		if info, err := os.Stat(filepath.Join(m.Dir, name)); err == nil {
			m.sent[name] = version{size: info.Size(), changed: info.ModTime()}
		}
	}
	return err
}
