package check

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/finding"
	"github.com/uidebug/uidebug/internal/tree"
)

var (
	mustRespond = []string{"button", "link", "tab", "menuitem", "menuitemcheckbox", "switch", "checkbox"}
	looksChosen = regexp.MustCompile(`(?i)\.[\w-]*(active|selected|current|disabled)[^ ]*$`)
	// mayHaveNothingToDo names controls that rightly do nothing when things are already as they would make them.
	mayHaveNothingToDo = regexp.MustCompile(`(?i)^\W*(clear|reset|cancel|undo|redo|all$|today$|prev|first|(back |scroll |go )?(to )?top$|stop$)`)
)

// OwesResponse reports whether a click on n that has no effect at all is a fault.
func OwesResponse(n adapters.Node) bool {
	return slices.Contains(mustRespond, n.Role) && !n.Selected && n.Pressed != "true" && n.Expanded != "true" &&
		!looksChosen.MatchString(n.Selector) && !mayHaveNothingToDo.MatchString(n.Name)
}

// DeadControl is the rule dead-control, for a click on a control that OwesResponse and gave none.
func DeadControl(n adapters.Node) finding.Finding {
	return aboutElement(finding.DeadControl, n, "Clicking "+tree.Label(n)+" does nothing",
		"no change on the page, no request, no navigation and no error followed the click")
}

// BlockedControl is the rule blocked-control.
func BlockedControl(n adapters.Node, blocked *adapters.BlockedError) (finding.Finding, bool) {
	why := anyRef.ReplaceAllString(blocked.Error(), "")
	// One cover is one cause, however many controls lie under it.
	key := cmp.Or(Stable(anyRef.ReplaceAllString(blocked.Cover, "")), ElementKey(n))
	f := finding.New(finding.BlockedControl, key, tree.Label(n)+" cannot be clicked: "+why, "")
	f.Element = ElementOf(n)
	return f, n.Control && !blocked.Deliberate
}

var anyRef = regexp.MustCompile(` \[ref=e\d+\]`)

// ElementKey tells an element from others across runs. Look-alikes in a list share one, as they share their code.
func ElementKey(n adapters.Node) string {
	return n.Role + " " + Stable(n.Name) + " " + Stable(n.Selector)
}

func aboutElement(rule string, n adapters.Node, what, evidence string) finding.Finding {
	f := finding.New(rule, ElementKey(n), what, evidence)
	f.Element = ElementOf(n)
	return f
}
