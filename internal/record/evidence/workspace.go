package evidence

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const ignoreAll = "# uidebug's runs show what a signed-in user sees.\n*\n"

func makePrivate(dir string) error {
	// What lies above it, such as tmp, is the project's, and is made as any other folder would be.
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), 0o755), os.MkdirAll(dir, FolderMode)); err != nil {
		return err
	}
	// Only a folder's owner may do this, and some file systems have no modes. Each file is private all the same.
	_ = os.Chmod(dir, FolderMode)
	return nil
}

// Claim makes a folder one that only its user can enter and that git ignores, whatever the project's own rules say.
func Claim(dir string) error {
	if err := makePrivate(dir); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, ".gitignore"), os.O_CREATE|os.O_EXCL|os.O_WRONLY, FileMode)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(ignoreAll)
	return errors.Join(err, file.Close())
}

// ClaimWorkspace claims a workspace or, if that is a folder with other things in it, the folders inside it that a run is
// about to write to. own says that the folder is known to be ours.
func ClaimWorkspace(workspace string, own bool, inside ...string) error {
	entries, _ := os.ReadDir(workspace)
	ignored, _ := os.ReadFile(filepath.Join(workspace, ".gitignore"))
	claim := Claim
	if own || len(entries) == 0 || string(ignored) == ignoreAll {
		if err := Claim(workspace); err != nil {
			return err
		}
		claim = makePrivate
	}
	for _, dir := range inside {
		if err := claim(dir); err != nil {
			return err
		}
	}
	return nil
}
