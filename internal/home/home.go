// Package home finds the per-user folder that holds the engine and the list of open runs.
package home

import (
	"fmt"
	"os"
	"path/filepath"
)

// Dir returns the folder, and creates it so that only this user can read it.
func Dir() (string, error) {
	dir := os.Getenv("UIDEBUG_HOME")
	if dir == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("no folder for uidebug's state: %w; set UIDEBUG_HOME", err)
		}
		dir = filepath.Join(cache, "uidebug")
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("cannot use the state folder: %w; set UIDEBUG_HOME to a writable folder", err)
	}
	return dir, nil
}
