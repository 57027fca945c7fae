package audit

import (
	"context"
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/rules"
	"github.com/uidebug/uidebug/internal/session"
	"github.com/uidebug/uidebug/internal/urls"
)

// Onlooker shows the oracles what another driver does with the app. It makes no experiment, and sends nothing.
type Onlooker struct {
	kinds  listKinds
	before Screen
}

// Before reads the screen as a step finds it. The turn is held.
func (o *Onlooker) Before(ctx context.Context, t *session.Tab) {
	o.before, _ = tab{Tab: t, kinds: &o.kinds}.read(ctx)
}

// late is how long the app has to put a breach right, as after a slow answer or a timer.
const late = 1500 * time.Millisecond

// After judges a step that has used a control. A breach is a finding if its check then fails for a while, on a page that stands still.
func (o *Onlooker) After(ctx context.Context, m *session.Move) {
	t, before := tab{Tab: m.Tab, kinds: &o.kinds}, o.before
	used := slices.IndexFunc(before.Controls, func(c adapters.Control) bool { return m.Node != nil && c.Ref == m.Node.Ref })
	if o.before = (Screen{}); used < 0 || len(before.Lists) == 0 || len(m.Outcome.Pending) > 0 {
		return
	}
	after, err := t.read(ctx)
	if err != nil {
		return
	}
	trial := &rules.Trial{Control: before.Controls[used], Before: &before, After: &after, Requests: m.Sent()}
	if m.Step.Verb == "select" {
		trial.Option = m.Secrets.Known(m.Step.Value.Text())
	}
	trial.Writes = slices.DeleteFunc(m.Sent(), func(x adapters.Exchange) bool { return !m.IsWrite(x) })
	for _, oracle := range rules.Oracles() {
		if oracle.Watch == nil {
			continue
		}
		if rule, b := oracle.Watch(trial); b != nil && adapters.Sleep(ctx, late) == nil {
			if now, err := t.read(ctx); err == nil && now.Content() == after.Content() {
				report(ctx, m, rule, *b)
			}
			return
		}
	}
}

func report(ctx context.Context, m *session.Move, rule *rules.Rule, b rules.Breach) {
	result, err := m.World(m.View, &b.Expect, 0).Check(ctx, &b.Expect)
	if err != nil || result.Held {
		return
	}
	if b.Expect.Target != nil && b.Expect.Target.Ref != 0 {
		b.Expect.Target = &steps.Locator{CSS: result.Node.Selector}
	}
	check := m.Secrets.Known("expect " + b.Expect.String())
	f := rule.Broke(urls.Stable(m.Caption()), m.Node, b)
	m.Ledger.Now().Stamp(&f)
	f.Repro, f.Evidence, f.Clues.Late = append(slices.Clip(f.Repro), check), check+": "+m.Secrets.Text(result.Saw), 0
	m.Ledger.Add(f)
}
