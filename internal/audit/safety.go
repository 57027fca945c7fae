package audit

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/locate"
)

var (
	destructive = regexp.MustCompile(`(?i)\b(delete|del|remove|destroy|erase|wipe|purge|drop|trash|bin|discard|clear (all|data|history|cache)|empty|reset|revoke|` +
		`deactivate|disable|suspend|ban|block|terminate|kill|shut ?down|restart|reboot|unsubscribe|unlink|disconnect|leave|archive|overwrite|` +
		`(cancel|close) (\w+ )?(account|order|subscription|plan|booking|reservation|membership)|löschen|entfernen|supprimer|eliminar|borrar|excluir)\b|🗑|删除|削除|Удалить`)
	costly    = regexp.MustCompile(`(?i)\b(pay|buy|purchase|place (\w+ )?order|order now|check ?out|charge|refund|transfer|withdraw|donate|upgrade|publish|deploy|send|invite|merge)\b`)
	signsOut  = regexp.MustCompile(`(?i)\b((log|sign) ?(me )?(out|off)|abmelden|déconnexion|cerrar sesión)\b`)
	quits     = regexp.MustCompile(`(?i)^\W*(quit|exit)\b`)
	dismissal = regexp.MustCompile(`(?i)^\W*(close|cancel|dismiss|back|no|not now|keep\b.*|got it)\W*$|^\W*(close|dismiss) |^[×✕✖x]$`)
	searching = regexp.MustCompile(`(?i)search|filter|find|query`)
	camelCase = regexp.MustCompile(`([a-z])([A-Z])`)
)

// wordsOf is all that a control's name, markup and address say of what it does.
func wordsOf(c adapters.Control) string {
	words := c.Hints + " " + c.TestID
	if u, err := url.Parse(c.Address); err == nil {
		words += " " + u.Path + " " + u.RawQuery
	}
	if c.Name == "" {
		words += " " + c.Kind[strings.LastIndex(c.Kind, ">")+1:]
	}
	return c.Name + " " + strings.NewReplacer("_", " ", "-", " ").Replace(camelCase.ReplaceAllString(words, "$1 $2"))
}

// risky reports whether a control reads as destructive or costly. The words only add to the guard: they put such a
// control last, and keep the audit from a link or a native control, which no guard can hold.
func risky(c adapters.Control) bool {
	return !c.Editable && (destructive.MatchString(wordsOf(c)) || costly.MatchString(wordsOf(c)) && !navigates(c))
}

// Risky reports whether an element, under whatever name it now has, reads as destructive or costly.
func Risky(n adapters.Node) bool {
	return risky(adapters.Control{Node: n, Hints: n.Selector[strings.LastIndex(n.Selector, " ")+1:]})
}

func dismisses(c adapters.Control) bool { return c.Role == "button" && dismissal.MatchString(c.Name) }

func searches(c adapters.Control) bool {
	return c.Role == "searchbox" || (c.Editable || c.Type == "select") && searching.MatchString(c.Name+c.Hints)
}

// whyNot says why a control must not be tried, or returns "".
func whyNot(s tab, c adapters.Control, afterRisk bool) string {
	avoided := func(part string) bool {
		return locate.Contains(c.Name, part) || strings.Contains(c.Address, part) || strings.Contains(c.Selector, part) || c.TestID == part
	}
	// A route in the fragment asks nothing of the server.
	asksServer := navigates(c) && !strings.HasPrefix(c.Href, "#")
	switch {
	case slices.ContainsFunc(s.Settings.Audit.Avoid, avoided):
		return "listed in audit.avoid"
	case navigates(c) && !s.InBounds(c.Address), strings.HasPrefix(c.Origin, "http") && !s.InBounds(c.Origin):
		return "outside the app"
	case signsOut.MatchString(wordsOf(c)):
		return "would sign out"
	case !s.holds() && !mayWrite(s.Run):
		return cannotHold
	case !s.holds() && risky(c):
		return "controls that read as destructive, since this target's writes cannot be held back"
	case s.Settings.Adapter != "browser" && quits.MatchString(c.Name):
		return "would quit the app"
	case asksServer && risky(c):
		return "links that read as destructive"
	case c.Confirms && !dismisses(c), afterRisk && !dismisses(c) && !navigates(c) && confirmation.MatchString(c.Name):
		return "confirmations, which are only dismissed"
	case c.Foreign && s.KeepsState():
		return "would change the language, which a fresh start cannot put back"
	case c.Type == "file":
		return "would upload a file"
	}
	return ""
}

var confirmation = regexp.MustCompile(`(?i)\b(yes|confirm|continue|proceed|sure|anyway|delete|remove)\b`)
