package cdp

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxContexts bounds the script contexts that a session remembers.
const maxContexts = 120

// readFrameTree learns of the frames that were there before we attached.
func (s *session) readFrameTree() {
	var result proto.PageGetFrameTreeResult
	if s.call(s.alive, "Page.getFrameTree", nil, &result) != nil {
		return
	}
	s.Mu.Lock()
	defer s.Mu.Unlock()
	for queue := []*proto.PageFrameTree{result.FrameTree}; len(queue) > 0; queue = queue[1:] {
		s.window.FrameAttached(string(queue[0].Frame.ID), string(queue[0].Frame.ParentID))
		queue = append(queue, queue[0].ChildFrames...)
	}
}

// frameEvent has the fields of all events about one frame.
type frameEvent struct{ FrameID, ParentFrameID, URL, Reason, Disposition string }

func (s *session) onFrameAttached(e *frameEvent)   { s.window.FrameAttached(e.FrameID, e.ParentFrameID) }
func (s *session) onStartedLoading(e *frameEvent)  { s.window.LoadStarted(e.FrameID) }
func (s *session) onStoppedLoading(e *frameEvent)  { s.window.LoadEnded(e.FrameID) }
func (s *session) onNavigatedWithin(e *frameEvent) { s.window.NavigatedWithin(e.FrameID, e.URL) }
func (s *session) onWindowOpen(e *frameEvent)      { s.WindowAsked(e.URL) }

func (s *session) onFrameDetached(e *frameEvent) {
	if e.Reason != "swap" {
		s.window.FrameDetached(e.FrameID)
	}
}

func (s *session) onNavigationRequested(e *frameEvent) {
	if e.Disposition != "currentTab" {
		s.WindowAsked(e.URL)
	} else {
		s.window.NavigationAsked(e.FrameID, e.Reason == "formSubmissionGet")
	}
}

func (s *session) onNavigated(e *proto.PageFrameNavigated) {
	f := e.Frame
	s.window.Navigated(string(f.ID), string(f.ParentID), cmp.Or(f.UnreachableURL, f.URL+f.URLFragment), string(f.LoaderID))
}

type contextCreated struct {
	Context struct {
		ID               proto.RuntimeExecutionContextID
		UniqueID, Origin string
		AuxData          struct {
			IsDefault bool
			FrameID   string
		}
	}
}

func (s *session) onContextCreated(e *contextCreated) {
	c := e.Context
	if c.AuxData.IsDefault || c.AuxData.FrameID == "" {
		s.contexts = append(s.contexts[max(0, len(s.contexts)-maxContexts):], c.ID)
	}
	if c.AuxData.IsDefault && c.AuxData.FrameID != "" && s.window != nil {
		s.window.RealmCreated(c.AuxData.FrameID, &web.Document{ID: c.UniqueID, Origin: c.Origin, Process: s, Realm: &realm{s, c.AuxData.FrameID, c.UniqueID, c.ID}})
	}
}

func (s *session) onContextDestroyed(e *proto.RuntimeExecutionContextDestroyed) {
	if s.window != nil {
		s.window.RealmsDestroyed(func(d *web.Document) bool { return d.ID == e.ExecutionContextUniqueID })
	}
}

func (s *session) onContextsCleared(*struct{}) {
	if s.debugger.scripts, s.contexts = nil, nil; s.window != nil {
		s.window.RealmsDestroyed(func(d *web.Document) bool { return d.Process == any(s) })
	}
}

func (s *session) onDialogOpened(e *proto.PageJavascriptDialogOpening) {
	s.window.DialogOpened(web.Prompt{
		Dialog: adapters.Dialog{Kind: string(e.Type), Message: e.Message}, Preset: e.DefaultPrompt,
		Answer: func(ctx context.Context, accept bool, text string) error {
			return s.wire.call(ctx, s.id, "Page.handleJavaScriptDialog", proto.PageHandleJavaScriptDialog{Accept: accept, PromptText: text}, nil)
		},
	})
}

func (s *session) onDialogClosed(*struct{}) { s.window.DialogClosed() }

func (s *session) onFileChooser(e *proto.PageFileChooserOpened) {
	s.PickerOpened(func(ctx context.Context, path string) error {
		path, err := s.readable(path)
		if err != nil {
			return err
		}
		return s.call(ctx, "DOM.setFileInputFiles", proto.DOMSetFileInputFiles{Files: []string{path}, BackendNodeID: e.BackendNodeID}, nil)
	})
}

func (b *Browser) onDownloadBegins(_ *session, e *proto.BrowserDownloadWillBegin) {
	b.DownloadBegan(e.GUID, string(e.FrameID), e.SuggestedFilename, e.URL)
}

func (b *Browser) onDownloadProgress(_ *session, e *proto.BrowserDownloadProgress) {
	path := filepath.Join(b.downloads(), e.GUID)
	switch {
	case e.State != proto.BrowserDownloadProgressStateCanceled && b.DownloadGrew(e.GUID, int64(max(e.TotalBytes, e.ReceivedBytes))):
		b.wire.post("", "Browser.cancelDownload", proto.BrowserCancelDownload{GUID: e.GUID})
		_ = os.Remove(path) // It may have ended before it could be cancelled.
	case e.State == proto.BrowserDownloadProgressStateCompleted:
		b.DownloadEnded(e.GUID, path)
	case e.State == proto.BrowserDownloadProgressStateCanceled:
		b.DownloadEnded(e.GUID, "")
	}
}

func (s *session) onStored(e *struct{ Key, NewValue string }) {
	s.Emit(adapters.Carried{Name: e.Key, Value: textfmt.Head(e.NewValue, web.MaxBody)})
}
