package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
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
func (d Disk) Put(_ context.Context, key string, body io.Reader, size int64) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return write(d.path(key), body, size)
}

func write(path string, body io.Reader, size int64) error {
	return local(atomicfile.Copy(path, exactly(body, size), 0o600))
}

// local marks the errors of a file system that time does not mend. A disk that is full may be cleared.
func local(err error) error {
	if errors.Is(err, syscall.EFBIG) {
		return lasting{ErrTooLarge}
	}
	for _, refusal := range []error{fs.ErrPermission, fs.ErrExist, syscall.EROFS, syscall.ENOTDIR, syscall.EISDIR, syscall.ENAMETOOLONG} {
		if errors.Is(err, refusal) {
			return lasting{err}
		}
	}
	return err
}

// Open opens a file.
func (d Disk) Open(_ context.Context, key string) (*File, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	// No link leads out of the folder.
	file, err := os.OpenInRoot(string(d), filepath.FromSlash(key))
	if err != nil {
		return nil, missing(key)
	}
	info, err := file.Stat()
	if err != nil || info.IsDir() {
		_ = file.Close()
		return nil, missing(key)
	}
	return &File{ReadSeekCloser: file, Size: info.Size(), Version: fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())}, nil
}

// Kept returns a folder beside this one.
func (d Disk) Kept() Store { return d + "-kept" }

// List leaves out the files that are still being written.
func (d Disk) List(_ context.Context, folder string) (keys []string, err error) {
	err = fs.WalkDir(os.DirFS(string(d)), folder, func(key string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			keys = append(keys, key)
		}
		return ignoreMissing(err)
	})
	slices.Sort(keys)
	return keys, local(err)
}

// Remove deletes a file.
func (d Disk) Remove(_ context.Context, key string) error {
	if err := checkKey(key); err != nil {
		return err
	}
	return local(ignoreMissing(os.Remove(d.path(key))))
}

// Link returns "", since a folder has no address that another machine could use.
func (Disk) Link(context.Context, string, time.Duration) (string, error) { return "", nil }
