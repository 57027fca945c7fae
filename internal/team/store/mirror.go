package store

import (
	"context"
	"errors"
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
	// Fence, if set, is asked before each file is sent.
	Fence func() error
	// Largest, if set, is the size above which a download is left out.
	Largest int64
	// TooLarge, if set, is told of each file that the store refuses for its size. It is left out, so that the rest arrive.
	TooLarge func(name string)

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

// Push sends what is new or has changed. Unless final, it holds back the findings, and logs that were sent a moment ago.
func (m *Mirror) Push(ctx context.Context, final bool) error {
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
		}
		return ignoreMissing(err)
	})
	slices.SortStableFunc(names, func(a, b string) int { return rank(a) - rank(b) })
	for _, name := range names {
		early := path.Base(name) == evidence.Findings || path.Ext(name) == ".log" && (time.Since(m.sent[name].at) < logsEvery || due[name].size == 0)
		if early && !final || m.Largest > 0 && isDownload(name) && due[name].size > m.Largest {
			continue
		}
		if err := m.send(ctx, name); err != nil {
			return err
		}
		m.sent[name] = due[name]
	}
	return err
}

func isDownload(name string) bool { return path.Base(path.Dir(name)) == evidence.Downloads }

func (m *Mirror) send(ctx context.Context, name string) error {
	if m.Fence != nil {
		if err := m.Fence(); err != nil {
			return err
		}
	}
	err := ignoreMissing(Upload(ctx, m.Store, m.Folder+"/"+name, filepath.Join(m.Dir, name)))
	// A run is nothing without its journal and its findings.
	if !errors.Is(err, ErrTooLarge) || rank(name) >= 0 {
		return err
	}
	if m.TooLarge != nil {
		m.TooLarge(name)
	}
	return nil
}

// Pull fetches what the store has in one of the folder's folders. Downloads stay there, as a run only names them.
func (m *Mirror) Pull(ctx context.Context, folder string) error {
	if m.sent == nil {
		m.sent = map[string]version{}
	}
	keys, err := m.Store.List(ctx, m.Folder+"/"+folder)
	for _, key := range keys {
		name := strings.TrimPrefix(key, m.Folder+"/")
		if _, has := m.sent[name]; has || isDownload(name) {
			continue
		}
		if err := ignoreMissing(Fetch(ctx, m.Store, key, filepath.Join(m.Dir, name))); err != nil {
			return err
		}
		if info, err := os.Stat(filepath.Join(m.Dir, name)); err == nil {
			m.sent[name] = version{size: info.Size(), changed: info.ModTime()}
		}
	}
	return err
}
