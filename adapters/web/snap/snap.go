// Package snap is what differs for a browser that is a snap, as Ubuntu's Chromium and Firefox are. A snap has a /tmp of
// its own, and reaches only what is in the home folder and not under a name there that begins with a dot.
package snap

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/uidebug/uidebug/adapters/process"
)

var snapCommand = regexp.MustCompile(`/snap/bin/([a-z0-9][a-z0-9_-]*)`)

// nameOf returns the name of the snap that a program is, links to or is a script for, or "".
func nameOf(program string) string {
	for path, hops := program, 0; hops < 8; hops++ {
		if m := snapCommand.FindStringSubmatch(path); m != nil {
			return m[1]
		}
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = next
	}
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16<<10))
	if m := snapCommand.FindSubmatch(start); m != nil && string(start[:2]) == "#!" {
		return string(m[1])
	}
	return ""
}

// Folder is a place in a snap's own folder, which only this user can read. It will hold cookies, and is outside the
// run's scratch folder, so a guard removes it however we end. A browser that is no snap has a nil one.
type Folder struct {
	Dir   string
	guard *process.Group
}

// FolderFor returns a new folder if a program is a snap, and otherwise nil.
func FolderFor(program string) (*Folder, error) {
	name := nameOf(program)
	if name == "" {
		return nil, nil
	}
	home, err := os.UserHomeDir()
	f, common := &Folder{}, filepath.Join(home, "snap", name, "common")
	if err == nil {
		err = os.MkdirAll(common, 0o700)
	}
	if err == nil {
		f.Dir, err = os.MkdirTemp(common, "uidebug-")
	}
	if err != nil {
		return nil, fmt.Errorf("the browser is a snap, and needs a folder in %s: %w", common, err)
	}
	if f.guard, err = process.NewGroup(f.Dir); err != nil {
		return nil, errors.Join(err, os.Remove(f.Dir))
	}
	return f, nil
}

// Remove removes the folder.
func (f *Folder) Remove() {
	if f != nil {
		f.guard.Close()
	}
}

// Hint says what to do about a profile that the snap cannot reach.
func (f *Folder) Hint(profile string) string {
	return "it is a snap, which cannot write in " + profile + "; set `profile` to a folder in " + filepath.Dir(f.Dir)
}

// Readable returns a path at which the browser can read a file or a folder. For a snap, that is a copy.
func (f *Folder) Readable(path string) (string, error) {
	if f == nil {
		return path, nil
	}
	dir, err := os.MkdirTemp(f.Dir, "upload-")
	if err != nil {
		return "", err
	}
	copied := filepath.Join(dir, filepath.Base(path))
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return copied, os.CopyFS(copied, os.DirFS(path))
	}
	from, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer from.Close()
	to, err := os.Create(copied)
	if err != nil {
		return "", err
	}
	_, err = to.ReadFrom(from)
	return copied, cmp.Or(err, to.Close())
}
