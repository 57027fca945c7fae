// Package atomicfile writes files that a reader sees whole or not at all.
package atomicfile

import (
	"errors"
	"github.com/google/renameio/v2/maybe"
	"io"
	"os"
	"path/filepath"
)

// Write replaces path with data, creating its folder if need be.
func Write(path string, data []byte, perm os.FileMode) error {
	// Whoever may read the file may enter the folders that are made for it.
	if err := os.MkdirAll(filepath.Dir(path), perm|perm&0o444>>2); err != nil {
		return err
	}
	return maybe.WriteFile(path, data, perm)
}

// Copy is Write for what may not fit in memory.
func Copy(path string, from io.Reader, perm os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), perm|perm&0o444>>2); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".tmp-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = io.Copy(f, from)
	if err = errors.Join(err, f.Chmod(perm), f.Sync(), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// Probe writes in a folder and leaves nothing there. A folder that exists may be read-only, or on a full disk.
func Probe(dir string) error {
	f, err := os.CreateTemp(dir, ".tmp-*")
	if err != nil {
		return err
	}
	_, err = f.Write(make([]byte, 8<<10))
	return errors.Join(err, f.Close(), os.Remove(f.Name()))
}
