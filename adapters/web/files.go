package web

import (
	"cmp"
	"context"
	"errors"
	"slices"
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

// upload gives a file to an input, to the picker that a click on the element opens, or to the element as a drop.
func (a *Act) upload(ctx context.Context) error {
	d, err := holder(ctx, a.docs, a.Ref)
	if err != nil {
		return err
	}
	a.Begin(ctx)
	if isInput, err := d.Realm.SetFile(ctx, a.Ref, a.Text); isInput || err != nil {
		return err
	}
	var isZone bool
	if err := d.Ask(ctx, "offerFile", a.Ref, &isZone); err != nil {
		return err
	}
	defer d.tell("withdrawOffer", nil)
	ways := []func(context.Context, *Document) (bool, error){a.pickFile, a.dropFile}
	if isZone {
		slices.Reverse(ways)
	}
	for _, way := range ways {
		if given, err := way(ctx, d); given || err != nil {
			return err
		}
	}
	return errors.New("it is not a file input, a click on it opened no file picker, and it takes no dropped file")
}

// fileOffer is what a page has made of a file. See page/files.js.
type fileOffer struct{ Taken, DropsHere bool }

// pickerLimit is how long after a click a page may ask for its picker.
const pickerLimit = 2 * time.Second

func (a *Act) pickFile(ctx context.Context, d *Document) (bool, error) {
	b := a.browser
	defer d.Realm.CatchPicker()()
	if _, err := d.Realm.SetFile(ctx, 0, a.Text); err != nil {
		return false, err
	}
	if err := a.click(ctx); err != nil {
		return false, err
	}
	for began := time.Now(); time.Since(began) < pickerLimit; {
		if pick := Locked(b, func() Picker { return b.picker }); pick != nil {
			return true, pick(ctx, a.Text)
		}
		var offer fileOffer
		if err := d.Ask(ctx, "readOffer", nil, &offer); err != nil || offer.Taken {
			return offer.Taken, err
		}
		if err := adapters.Sleep(ctx, 10*time.Millisecond); err != nil {
			return false, err
		}
	}
	return false, nil
}

// dropFile lets go only where the page takes the file. Anywhere else the browser would open it.
func (a *Act) dropFile(ctx context.Context, d *Document) (bool, error) {
	t, err := a.aim(ctx, aiming{Ref: a.Ref}, nil)
	if err != nil {
		return false, err
	}
	a.Outcome.Box, a.then = &t.Box, nil
	send := func(event string) error { return a.docs[0].Realm.DragFile(ctx, event, t.Point, a.Text) }
	var offer fileOffer
	// A zone may put up a layer for the drop, which is entered in its turn.
	if err := cmp.Or(send("dragEnter"), send("dragOver"), d.Ask(ctx, "keepPace", 0, nil), send("dragOver"), send("dragOver"), d.Ask(ctx, "readOffer", nil, &offer)); err != nil {
		return false, err
	}
	if !offer.DropsHere {
		return false, send("dragCancel")
	}
	return true, send("drop")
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

// DownloadGrew tells the size that a download has, or is going to have. If that is too large, the delegate must cancel it.
func (b *Browser) DownloadGrew(id string, size int64) (tooLarge bool) {
	d := b.network.downloads[id]
	if tooLarge = size > adapters.MaxDownload; tooLarge && d != nil {
		delete(b.network.downloads, id)
		b.Emit(adapters.Download{Name: d.name, URL: d.url, TooLarge: true})
	}
	return tooLarge
}

// DownloadEnded tells where it was saved, or with "" that it failed (browsingContext.downloadEnd).
func (b *Browser) DownloadEnded(id, path string) {
	if d := b.network.downloads[id]; d != nil {
		delete(b.network.downloads, id)
		b.Emit(adapters.Download{Name: d.name, URL: d.url, Path: path})
	}
}
