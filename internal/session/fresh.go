package session

import (
	"cmp"
	"context"
	"strings"

	"github.com/uidebug/uidebug/adapters"
)

// This file is how a tab starts afresh.

// Keep notes what the page has stored, if a fresh start is to put that back. It is called before the page is touched.
func (t *Tab) Keep(ctx context.Context) (err error) {
	if t.KeepsState() && t.Can(adapters.CanHold) {
		_, err = t.Target.Act(ctx, adapters.Action{Verb: adapters.Keep})
	}
	return err
}

// Restart forgets what has been done to the app, as far as the browser holds it. An open step must follow.
func (t *Tab) Restart(address string) error {
	return t.Exclusively(func(ctx context.Context) error {
		if !t.Plan.Rechecks {
			t.Explain(ctx)
		}
		t.camera.Flush()
		t.flow = flow{}
		if err := cmp.Or(t.Leave(ctx, address), t.restoreSurroundings(ctx, t.usual)); err != nil || !t.signedOut {
			return err
		}
		t.signedOut = false
		err := t.seed(ctx)
		if err == nil && t.Spec.As != "" {
			err = t.signInFreely(ctx)
		}
		if err != nil {
			return err
		}
		return t.Leave(ctx, address)
	})
}

// Leave takes the window off the app, and the browser back to how the run found it. Whatever the page sends on its way
// out is held, and whatever it has stored to send later is gone before the next page loads.
func (t *Tab) Leave(ctx context.Context, address string) error {
	defer t.Monitor.Mute()()
	t.DismissDialogs(ctx, func(adapters.Dialog) {
		_, _ = t.Target.Act(ctx, adapters.Action{Verb: adapters.AnswerDialog, Option: "dismiss"})
	})
	var actions []adapters.Action
	if !t.Attached() {
		actions = append(actions, adapters.Action{Verb: adapters.Tidy})
	}
	guarded := t.Plan.Guard != nil && t.Can(adapters.CanHold)
	if !t.KeepsState() {
		actions = append(actions, adapters.Action{Verb: adapters.Forget, Text: t.App.Origin})
	} else if t.Can(adapters.CanHold) {
		actions = append(actions, adapters.Action{Verb: adapters.Revert, Text: t.App.Origin})
	}
	// Opening a fragment of the page in hand would not load it anew.
	if guarded && !strings.HasPrefix(t.App.Origin, "http") || !guarded && t.Settings.IsBrowser() && strings.Contains(address, "#") {
		actions = append(actions, adapters.Action{Verb: adapters.Open, Text: "about:blank"})
	}
	t.Guard.Leave()
	for _, action := range actions {
		if _, err := t.Target.Act(ctx, action); err != nil && (guarded || t.Monitor.Ending() != nil) {
			return err
		}
	}
	t.mocks.clear()
	t.Guard.Left()
	t.Monitor.Left()
	return nil
}

// DismissDialogs calls dismiss for each native dialog that is in the way.
func (t *Tab) DismissDialogs(ctx context.Context, dismiss func(adapters.Dialog)) {
	for range 5 {
		page, _ := t.Target.Snapshot(ctx, adapters.Query{Header: true})
		if page == nil || page.Dialog == nil {
			return
		}
		dismiss(*page.Dialog)
	}
}

// Forget drops all that has been found, so that it can be found anew. The page checks then pass over the known faults.
func (t *Tab) Forget(known map[string]bool) {
	t.Monitor.Afresh(!t.Attached())
	t.Ledger.Forget()
	t.Ledger.Excused()
	clear(t.screens.cleared)
	t.screens.known, t.screens.lasting, t.clicks = known, nil, newClicks()
}

// AnswerHeld lets the app have the answers that the guard has held back. That waits until the step's other work is done
// and the screen has been checked, so that only what comes afterwards can be owed to them.
func (t *Tab) AnswerHeld(ctx context.Context) {
	// An app may answer a failure with another try, or with another write.
	for round := 0; round < 3 && t.Guard.Waiting(); round++ {
		if t.screens.stale {
			t.examine(ctx)
		}
		t.Guard.Answer()
		_, _ = t.Target.Act(ctx, adapters.Action{Verb: adapters.Settle})
		t.sight.current, t.screens.stale = nil, true
	}
}
