package evidence

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Claim makes a folder one that only its user can enter and that git ignores, whatever the project's own rules say.
func Claim(dir string) error {
	// What lies above it, such as tmp, is the project's, and is made as any other folder would be.
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o755), os.MkdirAll(dir, FolderMode)); err != nil {
		return err
	}
	// Only a folder's owner may do this, and some file systems have no modes. Each file is private all the same.
	_ = os.Chmod(dir, FolderMode)
	file, err := os.OpenFile(filepath.Join(dir, ".gitignore"), os.O_CREATE|os.O_EXCL|os.O_WRONLY, FileMode)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString("# uidebug's runs show what a signed-in user sees.\n*\n")
	return errors.Join(err, file.Close())
}

// ClaimWorkspace claims a workspace, unless that is a folder with other things in it, and then the folders inside it
// that a run is about to write to. own says that the folder is known to be ours.
func ClaimWorkspace(workspace string, own bool, inside ...string) error {
	if entries, _ := os.ReadDir(workspace); own || len(entries) == 0 {
		inside = append([]string{workspace}, inside...)
	}
	for _, dir := range inside {
		if err := Claim(dir); err != nil {
			return err
		}
	}
	return nil
}
