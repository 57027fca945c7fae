package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/lang/tree"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// LostInput is text that is typed and lost.
var LostInput = declare(Rule{
	Name: "lost-input", Kind: flow, Severity: finding.High, Pictured: true,
	FiresOn: "A field that drops its text, at once or on Tab; a submit that only reloads. Low for letters in a field that is named for a number",
	NotOn:   "A mask, a length limit, a picker, a field for tags",
	Recheck: Recheck{Proof: func(t *Retrial) *finding.Result {
		if t.Element == nil || !t.Element.Node.Editable {
			return nil
		}
		if now := t.Press("Tab"); now != nil && now.Node.Value == "" {
			return finding.NotFixed("the %s loses its text when it loses the focus", t.Was.Subject())
		}
		return nil
	}},
})

// Typing is what became of text that was typed into a field.
type Typing int

// The fates of typed text.
const (
	// Kept means that the field holds the text.
	Kept Typing = iota
	// Reshaped means that it holds the same letters and digits, in a mask's format, or that the page took the text on.
	Reshaped
	// Refused means that the field is entitled not to take this text.
	Refused
	// Lost is the rule lost-input.
	Lost
)

var numericField = regexp.MustCompile(`(?i)\b((tele)?phone|mobile|tel|zip|post.?(al|code)|card|cvc|cvv|pin|code|amount|price|quantity|qty|number|year|date|expir\w*|age)\b|\d`)

// Typed judges a field after text was typed into it.
func Typed(text string, field adapters.Field) Typing {
	typed, after := essence(text), essence(field.After)
	switch {
	case field.After == text && !field.Gone, field.Editor && slices.Equal(strings.Fields(field.After), strings.Fields(text)) && !field.Gone:
		return Kept
	case field.Exact && !field.Gone, field.Spread && !strings.Contains(after, typed):
		return Refused
	case field.Editor && strings.Count(text, "\n") > 3 && len(after) > len(essence(text[strings.LastIndex(text, "\n"):])) && strings.Contains(typed, after) && field.After != field.Before:
		return Reshaped
	// An input for tags, or one box of a code, hands the text on.
	case field.Left, field.Gone, field.After == "" && strings.ContainsAny(text, ",;\n") && field.Before == "":
		return Reshaped
	case typed == after, typed != "" && strings.Contains(after, typed) && (field.Before == "" || !strings.Contains(after, essence(field.Before)+typed) || essence(field.Before) == ""):
		return Reshaped
	case text == "" && field.After != field.Before:
		return Reshaped // A number field may fall back to 0.
	case field.MaxLength > 0 && utf8.RuneCountInString(text) > field.MaxLength, field.Restricted:
		return Refused
	case text == "":
		return Refused
	case field.After == field.Before, utf8.RuneCountInString(after) <= 1 && utf8.RuneCountInString(typed) > 2:
		return Lost
	}
	return Refused
}

// essence is the letters and digits of s, which a mask leaves alone.
func essence(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

// EmptiedOnLeaving reports whether a field lost its text with the focus, and the page gave no sign of why. A picker or a
// list of suggestions closes as it does so, and a field for tags shows the text beside it.
func EmptiedOnLeaving(field adapters.Node, before, after *adapters.Snapshot) bool {
	if field.Role != "textbox" || field.Value == "" {
		return false
	}
	emptied := slices.ContainsFunc(after.Nodes, func(n adapters.Node) bool { return n.Ref == field.Ref && n.Value == "" })
	was, now := before.Nodes, after.Nodes
	// The next field may have been scrolled to, and a read has only what is near the viewport.
	if before.Viewport != after.Viewport {
		was, now = alsoIn(was, now), alsoIn(now, was)
	}
	return emptied && slices.EqualFunc(was, now, func(a, b adapters.Node) bool {
		return a.Role == b.Role && a.Name == b.Name && a.Text == b.Text && (a.Value == b.Value || a.Ref == field.Ref)
	})
}

func alsoIn(nodes, others []adapters.Node) []adapters.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n adapters.Node) bool {
		return n.Ref == 0 || !slices.ContainsFunc(others, func(other adapters.Node) bool { return other.Ref == n.Ref })
	})
}

// Dropped is the sighting for a field that lost what was typed. shows is what it holds, fit to be shown.
func Dropped(n adapters.Node, typed, shows string) finding.Finding {
	f := LostInput.on(n, fmt.Sprintf("%s does not keep what is typed into it: it shows %s", tree.Label(n), textfmt.Quote(textfmt.Clip(shows, 80))), "")
	f.Clues.Handlers = []string{"input", "change", "keydown", "keyup", "beforeinput"}
	if numericField.MatchString(n.Name+" "+n.Placeholder) && strings.ContainsFunc(typed, unicode.IsLetter) {
		f.Severity = finding.Low
	}
	return f
}

// CameBackEmpty reports whether a form that was sent to its own page achieved nothing but the loss of what was typed.
// untouched is the page as it first loaded, and before is the page as the form was sent.
func CameBackEmpty(untouched, before, after *adapters.Snapshot) bool {
	lost := false
	for _, field := range before.Nodes {
		if !field.Editable || field.Value == "" {
			continue
		}
		shows := func(n adapters.Node) bool { return strings.Contains(n.Name+n.Text+n.Value, field.Value) }
		count := func(page *adapters.Snapshot) int {
			return len(slices.DeleteFunc(slices.Clone(page.Nodes), func(n adapters.Node) bool { return !shows(n) }))
		}
		lost = lost || count(after) < count(before)
	}
	unchanged := func(from *adapters.Snapshot) bool {
		return from != nil && slices.EqualFunc(from.Nodes, after.Nodes, func(a, b adapters.Node) bool {
			return a.Role == b.Role && a.Name == b.Name && a.Text == b.Text
		})
	}
	// Fields without names send nothing, so the server cannot have made use of them.
	return lost && (unchanged(before) || unchanged(untouched) || strings.HasSuffix(strings.Split(after.URL, "#")[0], "?"))
}

// OnlyReloads is lost-input for a form that answers its submit by loading the same page again, empty.
func OnlyReloads(n adapters.Node) finding.Finding {
	f := LostInput.on(n, "Submitting with "+tree.Label(n)+" only reloads the page, and what was typed is lost",
		"the form was sent by GET to its own page, which came back unchanged; its handler may lack preventDefault()")
	f.Clues.Handlers = []string{"submit"}
	return f
}
