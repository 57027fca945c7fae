package monitor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/awake"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// downloadPatience is how long the end of a run waits for a download.
const downloadPatience = 30 * time.Second

// maxDownloaded is how much a run keeps of all its downloads together.
const maxDownloaded = 1 << 30

// downloads names the files that are on their way.
type downloads struct{ open []string }

// AwaitDownloads keeps a run from passing without a file that it asked for.
func (m *Monitor) AwaitDownloads(ctx context.Context) {
	for began := time.Now(); ; {
		var open []string
		if m.with(func() { open = slices.Clone(m.downloads.open) }); len(open) == 0 {
			return
		}
		if awake.Since(began) > downloadPatience || adapters.Sleep(ctx, 20*time.Millisecond) != nil {
			m.Journal.Add(journal.Entry{Doubt: fmt.Sprintf("the download of %s had not ended; wait for it with a step", textfmt.Quote(textfmt.Clip(open[0], 100)))})
			return
		}
	}
}

func (m *Monitor) download(d adapters.Download) {
	name, open := m.Secrets.Known(d.Name), &m.downloads.open
	if d.Begun {
		*open = append(*open, name)
		return
	}
	if i := slices.Index(*open, name); len(*open) > 0 {
		*open = slices.Delete(*open, max(i, 0), max(i, 0)+1)
	}
	var size int64
	if info, err := os.Stat(d.Path); err == nil {
		size = info.Size()
	}
	switch {
	case d.TooLarge || size > adapters.MaxDownload:
		m.refuse(d, TooLarge(name).Error())
		return
	case d.Path == "":
		m.tell("the download of %s failed", textfmt.Quote(name))
		return
	}
	var number int
	m.Common.with(func() {
		if c := m.Common; c.downloaded+size <= maxDownloaded {
			c.downloads, c.downloaded = c.downloads+1, c.downloaded+size
			number = c.downloads
		}
	})
	if number == 0 {
		m.refuse(d, fmt.Sprintf("the download of %s was not kept, as a run keeps at most %d GB of them", textfmt.Quote(textfmt.Clip(name, 100)), maxDownloaded>>30))
		return
	}
	extension := filepath.Ext(name)
	key := fmt.Sprintf("%s/%03d-%s", evidence.Downloads, number, textfmt.Slug(strings.TrimSuffix(name, extension)))
	if extension != "" {
		key += "." + textfmt.Slug(extension)
	}
	if err := moveFile(d.Path, m.Folder.Path(key)); err != nil {
		m.tell("the download of %s could not be kept: %v", textfmt.Quote(name), err)
		return
	}
	m.Journal.Add(journal.Entry{File: key})
	m.tell("downloaded %s to %s", textfmt.Quote(name), m.Folder.Path(key))
}

// TooLarge says why a download was given up.
func TooLarge(name string) error {
	return fmt.Errorf("the download of %s was refused, as it is over the limit of %d MB", textfmt.Quote(textfmt.Clip(name, 100)), adapters.MaxDownload>>20)
}

func (m *Monitor) refuse(d adapters.Download, why string) {
	_ = os.Remove(d.Path)
	m.Journal.Add(journal.Entry{Note: why})
	m.tell("%s", why)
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
