package session

import (
	"context"

	"github.com/uidebug/uidebug/adapters"
)

// This file is a page that asks before it is left. It is left, unless the next step is `dialog dismiss`.

// mayStay reports whether that question is to wait for the next step. A caller who only opens an address means to go there.
func (m *Move) mayStay() bool {
	if len(m.Later) > 0 {
		return m.Later[0].Verb == "dialog"
	}
	return m.Author.Answers && m.Number > 0 && (m.Step.Verb != "open" || !m.Author.Waits)
}

// leaveIfAsked answers that question, if it is still open.
func (t *Tab) leaveIfAsked(ctx context.Context) {
	if !t.heard.askedToStay.Swap(false) {
		return
	}
	if page, _ := t.Target.Snapshot(ctx, adapters.Query{Header: true}); page != nil && page.Dialog != nil && page.Dialog.Kind == adapters.LeaveDialog {
		_, _ = t.Target.Act(ctx, adapters.Action{Verb: adapters.AnswerDialog, Option: "accept"})
		t.sight.current, t.screens.stale = nil, true
	}
}
