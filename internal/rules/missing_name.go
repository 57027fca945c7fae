package rules

import (
	"slices"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// MissingName is what a screen reader cannot name.
var MissingName = declare(Rule{
	Name: "missing-name", Severity: finding.Medium,
	FiresOn: "A control or picture with no accessible name. Low if only a screen reader meets it, as when it is empty or off the screen",
	NotOn:   "Decoration, or what is hidden from a screen reader too",
	Screen: Screen{OnTree: func(t *flat.Tree, it *flat.Item) *adapters.Flaw {
		names := func(a *flat.Item) bool {
			return a.Control && a.Name != "" || a.Role == "combobox" || a.Role == "spinbutton"
		}
		if it.Name+it.Text+it.Placeholder != "" || !slices.Contains(needsName, it.Role) || it.Editable && it.Value != "" || t.Above(it, names) != nil {
			return nil
		}
		return &adapters.Flaw{What: "has no name for a screen reader to say; give it a label or a description", Excuse: partlySeen(it)}
	}},
	Recheck: Recheck{Standing: true, OnElement: true},
})

var needsName = []string{"button", "link", "textbox", "checkbox", "radio", "switch", "tab", "menuitem"}
