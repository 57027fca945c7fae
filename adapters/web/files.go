package web

import (
	"context"
	"errors"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// Picker gives a file to the picker that a page has asked for.
type Picker func(ctx context.Context, path string) error

// PickerOpened tells of a file picker that was kept from showing (input.fileDialogOpened).
func (b *Browser) PickerOpened(p Picker) {
	if b.work.effect, b.picker = true, p; !b.work.uploading {
		b.Emit(adapters.Dialog{Kind: "file chooser", Message: "use the upload step on this control"})
	}
}

// upload gives a file to an input, or to the picker that a click on the element opens.
func (a *Act) upload(ctx context.Context) error {
	b := a.browser
	d, err := holder(ctx, a.docs, a.Ref)
	if err != nil {
		return err
	}
	a.Begin(ctx)
	if isInput, err := d.Realm.SetFile(ctx, a.Ref, a.Text); isInput || err != nil {
		return err
	}
	defer d.Realm.CatchPicker()()
	if err := a.click(ctx); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeoutCause(ctx, 2*time.Second, errors.New("it is not a file input, and a click on it opened no file picker"))
	defer cancel()
	var pick Picker
	if err := b.WaitFor(waiting, func() bool { pick = b.picker; return pick != nil }); err != nil {
		return err
	}
	return pick(ctx, a.Text)
}

type download struct {
	name, url string
	started   time.Time
}

// DownloadBegan tells of a download that a frame asked for (browsingContext.downloadWillBegin).
func (b *Browser) DownloadBegan(id, frame, name, address string) {
	b.work.effect, b.work.downloaded, b.work.popupAsked = true, true, time.Time{}
	b.network.downloads[id] = &download{name: name, url: address, started: time.Now()}
	b.Emit(adapters.Download{Name: name, URL: address, Begun: true})
	for _, w := range b.windows {
		if f := w.frames[frame]; f != nil {
			f.asked, f.loading, f.awaiting = time.Time{}, time.Time{}, ""
		}
	}
}

// DownloadEnded tells where it was saved, or with "" that it failed (browsingContext.downloadEnd).
func (b *Browser) DownloadEnded(id, path string) {
	if d := b.network.downloads[id]; d != nil {
		delete(b.network.downloads, id)
		b.Emit(adapters.Download{Name: d.name, URL: d.url, Path: path})
	}
}
