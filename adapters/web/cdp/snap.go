package cdp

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

// This file is what differs for a browser that is a snap, as Ubuntu's Chromium is. A snap has a /tmp of its own, and
// reaches only what is in the home folder and not under a name there that begins with a dot.

var snapCommand = regexp.MustCompile(`/snap/bin/([a-z0-9][a-z0-9_-]*)`)

// snapOf returns the name of the snap that a program is, links to or is a script for, or "".
func snapOf(program string) string {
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

// moveIntoSnap gives the browser a folder in the snap's own, which only this user can read. It will hold cookies, and
// is outside the run's scratch folder, so a guard removes it however we end.
func (p *chrome) moveIntoSnap(name string) error {
	home, err := os.UserHomeDir()
	common := filepath.Join(home, "snap", name, "common")
	if err == nil {
		err = os.MkdirAll(common, 0o700)
	}
	if err == nil {
		p.dir, err = os.MkdirTemp(common, "uidebug-")
	}
	if err != nil {
		return fmt.Errorf("the browser is a snap, and needs a folder in %s: %w", common, err)
	}
	if p.snap, err = process.NewGroup(p.dir); err != nil {
		return errors.Join(err, os.Remove(p.dir))
	}
	return nil
}

// readable returns a path at which the browser can read a file or a folder. For a snap, that is a copy.
func (b *Browser) readable(path string) (string, error) {
	if b.process == nil || b.process.snap == nil {
		return path, nil
	}
	dir, err := os.MkdirTemp(b.process.dir, "upload-")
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
