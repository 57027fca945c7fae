package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/record/journal"
	"github.com/uidebug/uidebug/internal/rules/policy"
	"github.com/uidebug/uidebug/internal/urls"
)

// begin signs in and opens the first page, which is the run's step 0.
func (t *Tab) begin(ctx context.Context) error {
	page, err := t.Target.Snapshot(ctx, adapters.Query{Header: true})
	if err != nil {
		return err
	}
	if t.Start == "" {
		t.Start = page.URL
		t.setOrigin(t.Start)
		t.Monitor.SetApp(t.App)
	}
	if t.Spec.As != "" {
		if err := t.signIn(ctx); err != nil {
			return fmt.Errorf("signing in as %q failed: %w", t.Spec.As, err)
		}
	}
	opening := t.newMove(steps.Step{Verb: "open", Value: steps.Literal(t.Start)}, &Author{Patience: Caller.Patience, Waits: true, Unseen: t.Plan.Rechecks}, 0)
	if t.inherited != nil && len(t.inherited.Steps) > 0 {
		if !t.Plan.Restarts && t.Steps() > 0 {
			return errors.New("its checkpoint had not reached the store")
		}
		if t.Steps() > 0 {
			opening.Number, opening.Author.NoFlow = t.nextStep(), true
		}
	}
	// Only a browser is sent to the run's address. The other kinds that have pages show their own.
	showsIt := !t.Settings.IsBrowser() && !t.Settings.Native() || t.Attached() && (t.Plan.Rechecks || urls.SamePage(page.URL, t.Start))
	if t.Spec.As == "" && showsIt {
		t.Ledger.Move(func(now *policy.Moment) { now.URL = t.Secrets.Text(page.URL) })
		opening.written = t.recordable(steps.Step{Verb: "open", Value: steps.Literal(cmp.Or(page.URL, t.Start))})
		opening.do = func(m *Move, ctx context.Context) error { return m.send(ctx, adapters.Action{Verb: adapters.Settle}) }
	}
	t.Guard.Loads(opening.Number, opening.Caption(), t.OnApp(t.Start))
	// A page that hangs or fails as it loads is a finding. Only one that never came keeps the run from starting.
	if err := opening.Take(ctx); err != nil && !IsFaulty(err) {
		return err
	}
	return nil
}

// enter brings the target to where the run begins, or to where it was when it moved.
func (t *Tab) enter(ctx context.Context) error {
	reopened, err := t.reopen(ctx)
	if !reopened && err == nil {
		err = t.begin(ctx)
	}
	if err != nil {
		return err
	}
	page, err := t.Read(ctx)
	if err != nil {
		return err
	}
	// An app may answer at its bare address with a move to https or to www.
	if landed := urls.Origin(page.URL); !t.forTeam() && len(t.Settings.AllowedOrigins) == 0 && strings.HasPrefix(landed, "http") && urls.SameSite(landed, t.App.Origin) {
		t.App.Allowed = append(t.App.Allowed, landed)
	}
	t.confined.Store(t.Plan.Confined || t.forTeam())
	t.sight.shown = page
	if t.Monitor.TakeNews(); reopened {
		t.Monitor.Tell(movedNotice)
	}
	t.Header.URL = t.Secrets.Text(t.Start)
	t.Header.Viewport = cmp.Or(t.Header.Viewport, fmt.Sprintf("%.0fx%.0f", page.Viewport.W, page.Viewport.H))
	t.Journal.Add(journal.Entry{Header: &t.Header})
	if t.Plan.Entered != nil {
		t.Plan.Entered(ctx, t, page)
	}
	t.saveStep(ctx)
	if !t.Plan.Restarts && !t.Plan.Rechecks {
		t.examineWhenIdle()
	}
	return nil
}
