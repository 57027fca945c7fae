package review

import (
	"testing"

	"github.com/uidebug/uidebug/internal/record/finding"
)

func TestAnErrorThatBrowsersWordDifferentlyIsNotTakenForOnesAlone(t *testing.T) {
	thrown := func(id, what, step string, line int) finding.Finding {
		f := finding.Finding{ID: id, Rule: "uncaught-error", Kind: "console", Detail: what, Repro: []string{"open /", step}}
		if line > 0 {
			f.Source = &finding.Source{File: "app.js", Line: line}
		}
		return f
	}
	inChrome := thrown("f-1", "Cannot destructure", `click "Pay"`, 4)
	for name, c := range map[string]struct {
		inFirefox    finding.Finding
		same, unsure bool
	}{
		"its line":           {thrown("f-2", "cart is undefined", `click "Pay"`, 4), true, false},
		"its words":          {thrown("f-2", "Cannot destructure", `click "Pay"`, 0), true, false},
		"no line to tell by": {thrown("f-2", "cart is undefined", `click "Pay"`, 0), false, true},
		"another line":       {thrown("f-2", "cart is undefined", `click "Pay"`, 2), false, false},
		"another step":       {thrown("f-2", "cart is undefined", `click "Add"`, 4), false, false},
	} {
		first, second := &finding.Document{Bugs: []finding.Finding{inChrome}}, &finding.Document{Bugs: []finding.Finding{c.inFirefox}}
		if same, unsure := has(first, c.inFirefox), mayHave(first, c.inFirefox, second); same != c.same || unsure != c.unsure {
			t.Errorf("%s: the same is %t, and unsure %t", name, same, unsure)
		}
	}
}
