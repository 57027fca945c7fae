package web

import (
	"cmp"
	"context"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// Prompt is a native dialog that waits for its answer (browsingContext.handleUserPrompt).
type Prompt struct {
	adapters.Dialog
	Preset string
	Answer func(ctx context.Context, accept bool, text string) error
}

// openDialog is the native dialog that is in the way, if window is set.
type openDialog struct {
	Prompt
	window *Window
	// unblocked ends when a dialog opens.
	unblocked context.Context
	block     context.CancelCauseFunc
}

func noDialog() openDialog {
	ctx, cancel := context.WithCancelCause(context.Background())
	return openDialog{unblocked: ctx, block: cancel}
}

// Unblocked ends, with a DialogError, when a dialog opens. Behind one a page answers nothing.
func (b *Browser) Unblocked() context.Context {
	return Locked(b, func() context.Context { return b.dialog.unblocked })
}

func (b *Browser) blockingDialog() error { return context.Cause(b.Unblocked()) }

// DialogOpened tells of a native dialog (browsingContext.userPromptOpened).
func (w *Window) DialogOpened(p Prompt) {
	b := w.browser
	b.work.effect = true
	if b.Emit(p.Dialog); p.Kind == adapters.LeaveDialog && !b.mayStay {
		go func() { _ = p.Answer(b.alive, true, "") }()
		return
	}
	b.dialog.window, b.dialog.Prompt = w, p
	b.dialog.block(&adapters.DialogError{Dialog: p.Dialog})
}

// DialogClosed tells that it has been answered (browsingContext.userPromptClosed).
func (w *Window) DialogClosed() {
	if w.browser.dialog.window == w {
		w.browser.dialog = noDialog()
	}
}

func (a *Act) answerDialog(ctx context.Context) error {
	b := a.browser
	dialog := Locked(b, func() openDialog { return b.dialog })
	if dialog.window == nil {
		return &adapters.NotReadyError{Why: "no dialog is open"}
	}
	if err := dialog.Answer(ctx, a.Option == "accept", cmp.Or(a.Text, dialog.Preset)); err != nil {
		return err
	}
	if dialog.Kind == adapters.LeaveDialog {
		dialog.window.decided(a.Option == "accept")
	}
	return b.WaitFor(ctx, func() bool { return b.dialog.unblocked != dialog.unblocked })
}

// decided notes whether the move that a page asked about now begins, or never will.
func (w *Window) decided(leaves bool) {
	w.browser.Mu.Lock()
	defer w.browser.Mu.Unlock()
	if leaves {
		w.Top().asked = time.Now()
	} else {
		w.Top().asked = time.Time{}
		w.LoadEnded(w.ID)
	}
}
