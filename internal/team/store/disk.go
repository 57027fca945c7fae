package store

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/internal/atomicfile"
)

// Disk is a store in a folder, for servers and workers that share one machine or one volume.
type Disk string

func (d Disk) path(key string) string { return filepath.Join(string(d), filepath.FromSlash(key)) }

// Prepare creates the folder, and removes what has expired by now.
func (d Disk) Prepare(_ context.Context, keep time.Duration) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	var expired []string
	err := filepath.WalkDir(string(d), func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			return ignoreMissing(err)
		}
		if info, _ := e.Info(); info != nil && time.Since(info.ModTime()) > keep && path != string(d) {
			expired = append(expired, path)
		}
		return nil
	})
	for _, path := range slices.Backward(expired) {
		_ = os.Remove(path) // A folder stays if it holds anything newer.
	}
	return err
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Check fails if the folder cannot be made.
func (d Disk) Check(context.Context) error { return os.MkdirAll(string(d), 0o700) }

// Put copies a file in.
func (d Disk) Put(_ context.Context, key, path string) error {
	data, err := os.ReadFile(path)
	if err = errors.Join(err, checkKey(key)); err != nil {
		return err
	}
	return atomicfile.Write(d.path(key), data, 0o600)
}

// Get reads a file.
func (d Disk) Get(_ context.Context, key string, limit int64) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	// No link leads out of the folder.
	file, err := os.OpenInRoot(string(d), filepath.FromSlash(key))
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: key, Err: fs.ErrNotExist}
	}
	defer file.Close()
	switch info, err := file.Stat(); {
	case err != nil || info.IsDir():
		return nil, &fs.PathError{Op: "open", Path: key, Err: fs.ErrNotExist}
	case info.Size() > limit:
		return nil, ErrTooLarge
	}
	return io.ReadAll(file)
}

// List leaves out the files that are still being written.
func (d Disk) List(_ context.Context, folder string) (keys []string, err error) {
	err = fs.WalkDir(os.DirFS(string(d)), folder, func(key string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			keys = append(keys, key)
		}
		return ignoreMissing(err)
	})
	slices.Sort(keys)
	return keys, err
}

// Remove deletes a file.
func (d Disk) Remove(_ context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return ignoreMissing(os.Remove(d.path(key)))
}

// Link returns "", since a folder has no address that another machine could use.
func (Disk) Link(context.Context, string, time.Duration) (string, error) { return "", nil }
