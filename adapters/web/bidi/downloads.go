package bidi

import "os"

// downloads is guarded by the browser's lock.
type downloads struct {
	// ids holds that of the last download from each address, since the host knows no other name for one.
	ids map[string]string
	// refused holds the size of each that the host has cancelled, by its address. Its word may come before the protocol's.
	refused map[string]int64
}

func (b *Browser) onDownloadBegins(e *frameEvent) {
	if f := b.frames[e.Context]; f != nil {
		f.leaving = false
	}
	put(b.saving.ids, e.URL, e.Navigation+e.URL)
	b.DownloadBegan(e.Navigation+e.URL, e.Context, e.SuggestedFilename, e.URL)
	b.DownloadGrew(e.Navigation+e.URL, b.saving.refused[e.URL])
}

func (b *Browser) onLargeDownload(e hostNews) {
	put(b.saving.refused, e.URL, e.Size)
	b.DownloadGrew(b.saving.ids[e.URL], e.Size)
}

func (b *Browser) onDownloadEnds(e *frameEvent) {
	// It may have ended before it could be cancelled.
	if b.DownloadGrew(e.Navigation+e.URL, b.saving.refused[e.URL]) {
		_ = os.Remove(e.Filepath)
	}
	delete(b.saving.refused, e.URL)
	b.DownloadEnded(e.Navigation+e.URL, e.Filepath)
}
