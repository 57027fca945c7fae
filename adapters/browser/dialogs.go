package browser

import (
	"context"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// openDialog is the native dialog that waits for an answer, if session is set.
type openDialog struct {
	session *session
	adapters.Dialog
	preset string
	// unblocked ends when a dialog opens.
	unblocked context.Context
	block     context.CancelCauseFunc
}

func noDialog() openDialog {
	ctx, cancel := context.WithCancelCause(context.Background())
	return openDialog{unblocked: ctx, block: cancel}
}

func (b *Browser) blockingDialog() error {
	return locked(b, func() error { return context.Cause(b.dialog.unblocked) })
}

func (s *session) onDialogOpened(e *proto.PageJavascriptDialogOpening) {
	b := s.page.browser
	dialog := adapters.Dialog{Kind: string(e.Type), Message: e.Message}
	b.work.effect = true
	b.emit(dialog)
	// The step that is leaving the page has already answered this one.
	if e.Type == proto.PageDialogTypeBeforeunload {
		s.post("Page.handleJavaScriptDialog", proto.PageHandleJavaScriptDialog{Accept: true})
		return
	}
	b.dialog.session, b.dialog.Dialog, b.dialog.preset = s, dialog, e.DefaultPrompt
	b.dialog.block(&adapters.DialogError{Dialog: dialog})
}

func (s *session) onDialogClosed(*struct{}) {
	if b := s.page.browser; b.dialog.session == s {
		b.dialog = noDialog()
	}
}

func (b *Browser) answerDialog(ctx context.Context, a adapters.Action) error {
	dialog := locked(b, func() openDialog { return b.dialog })
	if dialog.session == nil {
		return &adapters.NotReadyError{Why: "no dialog is open"}
	}
	if a.Text == "" {
		a.Text = dialog.preset
	}
	answer := proto.PageHandleJavaScriptDialog{Accept: a.Option == "accept", PromptText: a.Text}
	if err := b.wire.call(ctx, dialog.session.id, "Page.handleJavaScriptDialog", answer, nil); err != nil {
		return err
	}
	return b.waitFor(ctx, func() bool { return b.dialog.unblocked != dialog.unblocked })
}
