package browser

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// fileChooser is a file picker that the page asked for and that we kept from opening.
type fileChooser struct {
	session *session
	input   proto.DOMBackendNodeID
}

func (s *session) onFileChooser(e *proto.PageFileChooserOpened) {
	b := s.page.browser
	b.work.effect = true
	b.chooser = &fileChooser{session: s, input: e.BackendNodeID}
	if !b.work.uploading {
		b.emit(adapters.Dialog{Kind: "file chooser", Message: "use the upload step on this control"})
	}
}

// upload gives a file to an input, or to the picker that a click on the element opens.
func (a *act) upload(ctx context.Context) error {
	d, err := holder(ctx, a.docs, a.Ref)
	if err != nil {
		return err
	}
	var input struct{ Result proto.RuntimeRemoteObject }
	err = d.call(ctx, "Runtime.callFunctionOn", map[string]any{
		"functionDeclaration": `(ref) => globalThis[Symbol.for('uidebug')].fileInput({ref})`,
		"uniqueContextId":     d.uniqueID, "arguments": []map[string]any{{"value": a.Ref}},
	}, &input)
	if err != nil {
		return err
	}
	files := proto.DOMSetFileInputFiles{Files: []string{a.Text}}
	if input.Result.Subtype == proto.RuntimeRemoteObjectSubtypeNode {
		files.ObjectID = input.Result.ObjectID
		a.begin(ctx)
		return d.call(ctx, "DOM.setFileInputFiles", files, nil)
	}

	b := a.browser
	if b.process == nil {
		d.session.post("Page.setInterceptFileChooserDialog", map[string]any{"enabled": true})
		defer d.session.post("Page.setInterceptFileChooserDialog", map[string]any{"enabled": false})
	}
	if err := a.click(ctx); err != nil {
		return err
	}
	waiting, cancel := context.WithTimeoutCause(ctx, 2*time.Second, errors.New("it is not a file input, and a click on it opened no file picker"))
	defer cancel()
	var chooser *fileChooser
	if err := b.waitFor(waiting, func() bool { chooser = b.chooser; return chooser != nil }); err != nil {
		return err
	}
	files.BackendNodeID = chooser.input
	return chooser.session.call(ctx, "DOM.setFileInputFiles", files, nil)
}

type download struct {
	name, url string
	started   time.Time
}

func (b *Browser) onDownloadBegins(_ *session, e *proto.BrowserDownloadWillBegin) {
	b.work.effect, b.work.downloaded, b.work.popupAsked = true, true, time.Time{}
	b.network.downloads[e.GUID] = &download{name: e.SuggestedFilename, url: e.URL, started: time.Now()}
	for _, p := range b.pages {
		if f := p.frames[e.FrameID]; f != nil {
			f.asked, f.loading, f.awaiting = time.Time{}, time.Time{}, ""
		}
	}
}

func (b *Browser) onDownloadProgress(_ *session, e *proto.BrowserDownloadProgress) {
	d := b.network.downloads[e.GUID]
	if d == nil || e.State == proto.BrowserDownloadProgressStateInProgress {
		return
	}
	delete(b.network.downloads, e.GUID)
	done := adapters.Download{Name: d.name, URL: d.url}
	if e.State == proto.BrowserDownloadProgressStateCompleted {
		done.Path = filepath.Join(b.downloads(), e.GUID)
	}
	b.emit(done)
}
