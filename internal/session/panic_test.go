package session_test

import (
	"context"
	"testing"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/audit/audittest"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/rules/verdict"
	"github.com/uidebug/uidebug/internal/run"
)

// buggy is a browser that panics as a field is filled, and as the page checks first run.
type buggy struct {
	*cdp.Browser
	examined bool
}

func (b *buggy) Act(ctx context.Context, a adapters.Action) (*adapters.Outcome, error) {
	if a.Verb == adapters.Fill {
		panic("in a step")
	}
	return b.Browser.Act(ctx, a)
}

func (b *buggy) Examine(ctx context.Context, scope adapters.Scope) (*adapters.Examination, error) {
	if !b.examined {
		b.examined = true
		panic("in a rule")
	}
	return b.Browser.Examine(ctx, scope)
}

func TestAPanicIsAGapInTheRunAndTheRestGoesOn(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"": `<input aria-label=Town><hr><p><a href=/gone>Old</a>`})
	s, ending := start(t, "", run.Spec{URL: site.URL, Mode: run.Audit})
	if ending != nil {
		t.Fatal(ending.Why)
	}
	s.Main().Target = &buggy{Browser: s.Main().Target.(*cdp.Browser)}
	end := s.Finish(run.Closing{Ending: audittest.Whole(s)})
	r := record(t, driven{s, site})
	log, _ := s.Folder.Get("logs/agent.log")
	fixture.Match(t, verdict.Decide(run.Audit, r, end).Summary, `^No verdict.*textbox "Town".*has a bug.*1 finding`)
	fixture.Match(t, string(log), "panic: in a rule", "panic: in a step")
}
