// Package store keeps evidence where every server and worker of a team can reach it: in MinIO or S3, or in a folder.
package store

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/uidebug/uidebug/internal/statedir"
)

// Store holds files by key. A key is a path with slashes, and a folder is what keys begin with, up to a slash.
type Store interface {
	// Prepare makes the store ready for use, and has it drop what is older than keep. It may be called again.
	Prepare(ctx context.Context, keep time.Duration) error
	// Check fails if the store cannot be reached.
	Check(ctx context.Context) error
	// Put stores size bytes, whole or not at all.
	Put(ctx context.Context, key string, body io.Reader, size int64) error
	// Open fails with fs.ErrNotExist if nothing is stored under key. The file can be read until ctx ends.
	Open(ctx context.Context, key string) (*File, error)
	// List returns the keys in a folder and below it, in order.
	List(ctx context.Context, folder string) ([]string, error)
	// Remove succeeds for a key that is not there.
	Remove(ctx context.Context, key string) error
	// Link returns an address that needs no other credentials until it expires, or "" if the store has no addresses.
	Link(ctx context.Context, key string, valid time.Duration) (string, error)
	// Kept returns the store beside this one, which retention leaves alone.
	Kept() Store
}

// Settings are a store and its policy.
type Settings struct {
	Store
	// Keep is how long evidence is kept, and LinkLife how long a link to it works.
	Keep, LinkLife time.Duration
}

// Remote reports whether the environment names a bucket.
func Remote() bool { return os.Getenv("UIDEBUG_S3_ENDPOINT") != "" }

// FromEnv returns the bucket that the environment names, or else a folder in uidebug's state folder.
func FromEnv() (s Settings, err error) {
	if s.Keep, err = days("UIDEBUG_RETENTION_DAYS", 14, 3650); err != nil {
		return s, err
	}
	// S3 signs nothing for longer than a week.
	if s.LinkLife, err = days("UIDEBUG_LINK_DAYS", 7, 7); err != nil {
		return s, err
	}
	if Remote() {
		s.Store, err = bucketFromEnv()
		return s, err
	}
	dir, err := statedir.Dir()
	s.Store = Disk(filepath.Join(dir, "store"))
	return s, err
}

const day = 24 * time.Hour

func days(variable string, usual, most int) (time.Duration, error) {
	text := os.Getenv(variable)
	if text == "" {
		return time.Duration(usual) * day, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > most {
		return 0, fmt.Errorf("%s is %q; it must be a whole number from 1 to %d", variable, text, most)
	}
	return time.Duration(n) * day, nil
}

// checkKey refuses a key that could lead out of its folder.
func checkKey(key string) error {
	if !fs.ValidPath(key) || !filepath.IsLocal(filepath.FromSlash(key)) || key == "." {
		return missing(key)
	}
	return nil
}

func missing(key string) error { return &fs.PathError{Op: "open", Path: key, Err: fs.ErrNotExist} }
