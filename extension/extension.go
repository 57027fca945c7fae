// Package extension holds the Chrome extension that shares a tab.
package extension

import (
	"embed"
	"errors"
	"os"
	"path/filepath"
)

//go:embed manifest.json *.html *.js
var files embed.FS

// Write puts the extension in a folder, for Chrome to load unpacked.
func Write(dir string) error {
	all, _ := files.ReadDir(".")
	err := os.MkdirAll(dir, 0o755)
	for _, file := range all {
		data, _ := files.ReadFile(file.Name())
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, file.Name()), data, 0o644))
	}
	return err
}
