// Package statedir finds the per-user folder that holds the engine and the list of open runs.
package statedir

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/uidebug/uidebug/internal/atomicfile"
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

// ID returns a name that tells this user on this machine from everyone else who shares a Temporal or a store.
func ID() (string, error) { return kept("id", strings.ToLower(rand.Text()[:12])) }

// Key returns a secret that only this user on this machine has.
func Key() (string, error) { return kept("key", rand.Text()+rand.Text()) }

// kept returns the text of one of the folder's files, which is fresh the first time.
func kept(name, fresh string) (string, error) {
	dir, err := Dir()
	if err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, name+".lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	path := filepath.Join(dir, name)
	if text, _ := os.ReadFile(path); len(text) > 0 {
		return string(text), nil
	}
	return fresh, atomicfile.Write(path, []byte(fresh), 0o600)
}
