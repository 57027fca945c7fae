package session

import (
	"slices"

	"github.com/uidebug/uidebug/internal/lang/expect"
	"github.com/uidebug/uidebug/internal/lang/locate"
)

// entries is what a script has typed. A field that still has such a text says nothing of what a later action did with it.
type entries struct {
	all []entry
	// followed counts those after which something else has been done, and last is the element that was last acted on.
	followed, last int
}

type entry struct {
	ref  int
	text string
}

// note takes in an action that has been taken.
func (e *entries) note(m *Move) {
	// What a field has once the app has been loaded again is the app's. Only a page's refs tell of that by themselves.
	if m.Step.Verb == "reload" || m.Step.Verb == "open" && m.Settings.Native() {
		*e = entries{}
	}
	if m.Node != nil {
		e.last = m.Node.Ref
	}
	if m.Step.Verb == "fill" || m.Step.Verb == "type" {
		e.all = append(e.all, entry{e.last, m.Step.Value.Text()})
	} else {
		e.followed = len(e.all)
	}
}

// echo reports whether a text was found only where it had been typed before some other action.
func (e *entries) echo(text string, found expect.Result) bool {
	return found.InField && slices.ContainsFunc(e.all[:e.followed], func(typed entry) bool {
		return typed.ref == found.Node.Ref && locate.Contains(typed.text, text)
	})
}
