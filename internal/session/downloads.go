package session

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/textfmt"
)

func (w *watch) download(d adapters.Download) {
	if d.Begun {
		return
	}
	name := w.s.Secrets.Known(d.Name)
	if d.Path == "" {
		w.tell("the download of %s failed", textfmt.Quote(name))
		return
	}
	w.saved++
	extension := filepath.Ext(name)
	key := fmt.Sprintf("%s/%03d-%s", evidence.Downloads, w.saved, textfmt.Slug(strings.TrimSuffix(name, extension)))
	if extension != "" {
		key += "." + textfmt.Slug(extension)
	}
	if err := moveFile(d.Path, w.s.Folder.Path(key)); err != nil {
		w.tell("the download of %s could not be kept: %v", textfmt.Quote(name), err)
		return
	}
	w.s.journal.Add(journal.Entry{File: key})
	w.tell("downloaded %s to %s", textfmt.Quote(name), w.s.Folder.Path(key))
}

func moveFile(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), evidence.FolderMode); err != nil || os.Chmod(from, evidence.FileMode) == nil && os.Rename(from, to) == nil {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_CREATE|os.O_WRONLY|os.O_TRUNC, evidence.FileMode)
	if err != nil {
		return err
	}
	_, err = copied.ReadFrom(source)
	return cmp.Or(err, copied.Close())
}
