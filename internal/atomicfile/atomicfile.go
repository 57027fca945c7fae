// Package atomicfile writes files that a reader sees whole or not at all.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Write replaces path with data, creating its folder if need be.
func Write(path string, data []byte, perm os.FileMode) error {
	return write(path, data, perm, false)
}

// WriteSynced is Write for a file that must also survive a power cut.
func WriteSynced(path string, data []byte, perm os.FileMode) error {
	return write(path, data, perm, true)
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

func write(path string, data []byte, perm os.FileMode, sync bool) error {
	dir := filepath.Dir(path)
	// Whoever may read the file may enter the folders that are made for it.
	if err := os.MkdirAll(dir, perm|perm&0o444>>2); err != nil {
		return err
	}
	f, err := os.CreateTemp(dir, ".tmp-*")
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err == nil && sync {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Chmod(perm), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}
