package rules

import (
	"slices"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/steps"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// NoKeyboard is something that only a pointer can work.
var NoKeyboard = declare(Rule{
	Name: "no-keyboard", Kind: flow, Severity: finding.Medium, Pictured: true,
	FiresOn: "A control that Tab does not reach, or that neither Enter nor Space works; a modal dialog that Escape does not close, low if it has a button that a keyboard can work",
	NotOn:   "A row or card with a link or button of its own, a widget that the arrow keys work, a backdrop, or a second way to a link",
})

var _ = declareOracle(Oracle{
	Name: "keys", Subject: "a keyboard can work it",
	Match: func(t *Trial) bool {
		c := t.Control
		linked := t.Before.URL != t.After.URL && slices.ContainsFunc(t.Before.Controls, func(other adapters.Control) bool { return other.Address == t.After.URL })
		// What closes when its own box is clicked is a backdrop or a popup, which have other ways out.
		_, stays := t.After.control(c.Ref)
		_, row := t.Before.rowOf(c)
		popup := !stays && t.Before.URL == t.After.URL && (c.Box.H > 2*tallestControl || row >= 0 && slices.ContainsFunc(t.Before.Controls, func(f adapters.Control) bool { return f.Focused && f.Editable }))
		return c.Keys != "" && c.Name+c.Text != "" && t.changed() && !t.Faulty && !linked && !popup
	},
	Test: func(lab Lab, c adapters.Control) {
		what := tree.Label(c.Node)
		lab.On(c, "focus", "")
		if now, _ := lab.Find(c); !now.Focused && c.Keys != "" {
			lab.Broken(NoKeyboard, Breach{What: "A click works " + what + ", and the Tab key does not reach it", Expect: steps.Cond{Kind: "focused", Target: &steps.Locator{Ref: c.Ref}}})
			return
		}
		for _, key := range []string{"Enter", "Space"} {
			if t := lab.Do(steps.Step{Verb: "press", Value: steps.Literal(key)}); t.changed() || len(t.Requests) > 0 {
				lab.Kept(NoKeyboard)
				return
			}
		}
		if news := lab.Use(lab.Afresh(), Input{}).news(); len(news) > 0 {
			lab.On(lab.Afresh(), "focus", "")
			lab.Do(pressEnter)
			lab.Broken(NoKeyboard, Breach{What: "A click works " + what + ", and neither Enter nor Space does", Expect: listed(news[0].Text, false)})
		}
	},
})

var _ = declareOracle(Oracle{
	Name: "escaping", Subject: "Escape closes its dialog",
	Match: func(t *Trial) bool {
		return t.Before.Modal == 0 && t.After.Modal != 0 && !t.After.NativeModal && t.Before.URL == t.After.URL && len(t.Writes) == 0
	},
	Test: func(lab Lab, c adapters.Control) {
		open := lab.Use(c, Input{}).After
		if open.Modal == 0 {
			return
		}
		// The first may only close a list in it, and a dialog may take a moment to fade.
		escape := steps.Step{Verb: "press", Value: steps.Literal("Escape")}
		for _, step := range []steps.Step{escape, escape, {Verb: "wait", Pause: 500 * time.Millisecond}} {
			if lab.Do(step).After.Modal != open.Modal {
				lab.Kept(NoKeyboard)
				return
			}
		}
		lab.Broken(NoKeyboard, Breach{
			What: "Escape does not close the dialog that " + tree.Label(c.Node) + " opens", Expect: steps.Cond{Kind: "hidden", Target: &steps.Locator{Ref: open.Modal}},
			Mild: slices.ContainsFunc(open.Controls, func(c adapters.Control) bool { return c.Keys != adapters.NoKeys && !c.Editable }),
		})
	},
})
