package session

import (
	"context"
	"strconv"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
)

// A page whose styles change between the widths of a small phone and of a tablet is made for phones.
const (
	phoneWidth  = 375
	tabletWidth = 1024
)

// Vary checks the screen that has just been examined at a phone's width and in the dark scheme, if it is made for those.
// It reports whether it did anything to the page.
func (t *Tab) Vary(ctx context.Context) bool {
	width, height, _ := steps.ParseViewport(t.Header.Viewport)
	darkens := t.screens.dark && t.around.now.Scheme != "dark"
	narrows := t.screens.forPhones && t.Spec.Widths == "" && width > phoneWidth
	if !narrows && !darkens || !t.Settings.IsBrowser() || t.Attached() || t.Guard.Touches(ctx, "trying a phone's width and the dark scheme") != nil {
		return false
	}
	if narrows {
		t.examineAs(ctx, steps.Step{Verb: "viewport", Width: phoneWidth, Height: height}, adapters.Action{Verb: adapters.Resize, Width: width, Height: height})
	}
	if darkens {
		t.examineAs(ctx, steps.Step{Verb: "emulate", Option: "dark"}, adapters.Action{Verb: adapters.Emulate, Surroundings: t.around.now})
	}
	t.AnswerHeld(ctx)
	return true
}

// examineAs runs the page checks after a step that is no part of the flow, and then undoes it.
func (t *Tab) examineAs(ctx context.Context, step steps.Step, undo adapters.Action) {
	defer func() { _, _ = t.Target.Act(ctx, undo) }()
	action := (&Move{Step: step}).action()
	action.Surroundings = step.Change(t.around.now, time.Now())
	if _, err := t.Target.Act(ctx, action); err != nil {
		return
	}
	seen, err := t.insist(ctx, adapters.Scope{LayoutOnly: step.Width > 0})
	if err != nil {
		return
	}
	portraits := 0
	for _, flaw := range seen.Flaws {
		f := t.findingOf(flaw)
		switch f.Repro = []string{step.String()}; {
		case flaw.Lasting, t.screens.cleared[f.ID] && step.Width > 0, t.Ledger.Excuse(f), t.recounted(f):
		default:
			if step.Width > 0 {
				f.Widths = strconv.Itoa(step.Width)
			}
			t.enterFlaw(ctx, flaw, f, &portraits)
			t.Explain(ctx)
		}
	}
}
