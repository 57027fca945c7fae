package rules

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/urls"
)

// DeadControl is a control that does nothing.
var DeadControl = declare(Rule{
	Name: "dead-control", Kind: flow, Severity: finding.High, Pictured: true, OfState: true,
	FiresOn: "A click with no effect in 500 ms, analytics apart. Low if it has no role, is faded, has a class such as `active`, or has a handler and a name such as \"Reset\"",
	NotOn:   "The open tab, a drag handle, a copy button, a late answer, one that has worked and still listens, one that works once the audit has used its neighbour",
	Recheck: Recheck{AtOnce: true, Proof: func(t *Retrial) *finding.Result {
		if t.Last.Unseen {
			return finding.Unproven("the %s now does something, but nothing that a user could perceive", t.Was.Subject())
		}
		return responds(t)
	}},
})

const tallestControl = 80

var (
	mustRespond = []string{"button", "link", "tab", "menuitem", "menuitemcheckbox", "switch", "checkbox"}
	looksChosen = regexp.MustCompile(`([._-](active|selected|current|disabled)|[a-z](Active|Selected|Current|Disabled))([._:#[-][^ ]*)?$`)
	idleName    = regexp.MustCompile(`(?i)^\W*((clear|reset|cancel|undo|redo|prev(ious)?|first)\b|(all|today|stop|(back |scroll |go )?(to )?top)\W*$)`)
	// pressEvents are those by which a script may hear of a click.
	pressEvents = []string{"click", "pointerdown", "mousedown", "pointerup", "mouseup", "change", "submit"}
)

// OwesResponse reports whether a click on n that has no effect at all is a fault.
func OwesResponse(n adapters.Node) bool {
	// A large area with a listener may only be hearing of clicks on what is in it.
	looksLikeOne := n.Role == "clickable" && n.Name+n.Text != "" && n.Box.H <= tallestControl
	return (looksLikeOne || slices.Contains(mustRespond, n.Role)) && (!n.Grip || n.Role == "link") && !n.Selected && n.Pressed != "true" && n.Expanded != "true"
}

// MayBeIdle reports whether a control is named like one that rightly does nothing when things are as it would make them.
func MayBeIdle(n adapters.Node) bool { return idleName.MatchString(n.Name) }

// Dead is the sighting for a click on a control that OwesResponse and gave none. listeners are its own
// and its ancestors', if known says that they could be read.
func Dead(n adapters.Node, listeners []adapters.Listener, known bool) finding.Finding {
	f := DeadControl.on(n, "Clicking "+tree.Label(n)+" does nothing",
		"no change on the page, no request to the app, no navigation and no error followed the click")
	heard := slices.IndexFunc(listeners, HearsPress)
	if heard >= 0 && listeners[heard].On == "" {
		f.Clues.Root = fmt.Sprint(n.Role, urls.Stable(n.Name), listeners[heard].At)
	}
	// With no script to hear of the click, there is no state in which it would do something.
	if f.Clues.Handlers = pressEvents; MayBeIdle(n) && (heard >= 0 || !known) || n.Role == "clickable" || n.Faded || looksChosen.MatchString(n.Selector) {
		f.Severity = finding.Low
	}
	return f
}

// OnlyCounts reports whether a request can do nothing for the user: a beacon, or a write to a third party.
func (a App) OnlyCounts(x adapters.Exchange) bool {
	return x.Type == "ping" || x.Type == "preflight" || x.Method == "POST" && !a.Serves(x.URL, x.RequestHeaders)
}

// HearsPress reports whether a listener may hear of a click.
func HearsPress(l adapters.Listener) bool { return slices.Contains(pressEvents, l.Type) }
