package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

const tallestControl = 80

var (
	mustRespond = []string{"button", "link", "tab", "menuitem", "menuitemcheckbox", "switch", "checkbox"}
	looksChosen = regexp.MustCompile(`([._-](active|selected|current|disabled)|[a-z](Active|Selected|Current|Disabled))([._:#[-][^ ]*)?$`)
	idleName    = regexp.MustCompile(`(?i)^\W*((clear|reset|cancel|undo|redo|prev(ious)?|first)\b|(all|today|stop|(back |scroll |go )?(to )?top)\W*$)`)
	// PressEvents are those by which a script may hear of a click.
	PressEvents = []string{"click", "pointerdown", "mousedown", "pointerup", "mouseup", "change", "submit"}
)

// OwesResponse reports whether a click on n that has no effect at all is a fault.
func OwesResponse(n adapters.Node) bool {
	// A large area with a listener may only be hearing of clicks on what is in it.
	looksLikeOne := n.Role == "clickable" && n.Name+n.Text != "" && n.Box.H <= tallestControl
	return (looksLikeOne || slices.Contains(mustRespond, n.Role)) && !n.Selected && n.Pressed != "true" && n.Expanded != "true"
}

// MayBeIdle reports whether a control is named like one that rightly does nothing when things are as it would make them.
func MayBeIdle(n adapters.Node) bool { return idleName.MatchString(n.Name) }

// DeadControl is the rule dead-control, for a click on a control that OwesResponse and gave none. listeners are its own
// and its ancestors', if known says that they could be read.
func DeadControl(n adapters.Node, listeners []adapters.Listener, known bool) finding.Finding {
	f := aboutElement(finding.DeadControl, n, "Clicking "+tree.Label(n)+" does nothing",
		"no change on the page, no request to the app, no navigation and no error followed the click")
	heard := slices.IndexFunc(listeners, func(l adapters.Listener) bool { return slices.Contains(PressEvents, l.Type) })
	if heard >= 0 && listeners[heard].On == "" {
		f.Clues.Root = fmt.Sprint(n.Role, urls.Stable(n.Name), listeners[heard].At)
	}
	switch {
	case looksChosen.MatchString(n.Selector):
		f.Clues.Excuse = "its class marks it as chosen or switched off"
	// With no script to hear of the click, there is no state in which it would do something.
	case MayBeIdle(n) && (heard >= 0 || !known), n.Role == "clickable":
		f.Severity = finding.Low
	}
	return f
}

// OnlyCounts reports whether a request can do nothing for the user: a beacon, or a write to a third party.
func (a App) OnlyCounts(x adapters.Exchange) bool {
	return x.Type == "ping" || x.Type == "preflight" || x.Method == "POST" && !a.Serves(x.URL, x.RequestHeaders)
}

// BlockedControl is the rule blocked-control.
func BlockedControl(n adapters.Node, blocked *adapters.BlockedError) (finding.Finding, bool) {
	why := anyRef.ReplaceAllString(blocked.Error(), "")
	// One cover is one cause, however many controls lie under it.
	key := cmp.Or(urls.Stable(anyRef.ReplaceAllString(blocked.Cover, "")), ElementKey(n))
	f := finding.New(finding.BlockedControl, key, tree.Label(n)+" cannot be clicked: "+why, "")
	f.Element = ElementOf(n)
	return f, n.Control && !blocked.Deliberate
}

var anyRef = regexp.MustCompile(` \[ref=e\d+\]`)

// ElementKey tells an element from others across runs. Look-alikes in a list share one, as they share their code.
func ElementKey(n adapters.Node) string {
	return n.Role + " " + urls.Stable(n.Name) + " " + urls.Stable(n.Selector)
}

func aboutElement(rule string, n adapters.Node, what, evidence string) finding.Finding {
	f := finding.New(rule, ElementKey(n), what, evidence)
	f.Element = ElementOf(n)
	return f
}
