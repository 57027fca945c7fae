package web

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ClaimProfile keeps a second run off a profile that outlives the run, until the lock is closed.
func ClaimProfile(dir string) (*flock.Flock, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the browser profile: %w", err)
	}
	lock := flock.New(filepath.Join(dir, "uidebug.lock"))
	if ok, err := lock.TryLock(); !ok {
		return nil, errors.Join(fmt.Errorf("another run is using the browser profile %s; end it, or drop `profile` from the target to get a fresh one for each run", dir), err)
	}
	return lock, nil
}
