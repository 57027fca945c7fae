package screens

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// mostStyles bounds the properties that one sentence names.
const mostStyles = 3

func quoted(text string) string { return textfmt.Quote(textfmt.Clip(text, 80)) }

// Label is what a user would call the edit's feature.
func (e *Edit) Label() string { return textfmt.Clip(cmp.Or(e.Feature.Name, e.Feature.Text), 80) }

func subject(f adapters.Feature) string {
	switch label := cmp.Or(f.Name, f.Text); {
	case f.Tag == "html" || f.Tag == "body":
		return "The page"
	case label == "":
		return "The " + cmp.Or(f.Role, "element") + " " + f.Selector
	case f.Control || f.Role == "heading" || f.Role == "img":
		return "The " + f.Role + " " + quoted(label)
	default:
		return "The text " + quoted(label)
	}
}

// String says the edit in a sentence, such as: The button "Pay" moved 40 px down; its text was "Pay now".
func (e *Edit) String() string {
	var parts []string
	switch {
	case e.was < 0:
		parts = append(parts, "is new")
	case e.now < 0:
		parts = append(parts, "is gone")
	case e.moved != delta{}:
		parts = append(parts, "moved "+both(e.moved, "left", "right", "up", "down"))
	case e.repainted:
		parts = append(parts, "looks different")
	case e.grown != delta{} && !e.isOwn():
		parts = append(parts, "is "+both(e.grown, "narrower", "wider", "shorter", "taller"))
	default:
		parts = append(parts, "changed")
	}
	if e.moved != (delta{}) && e.repainted {
		parts = append(parts, "it looks different")
	}
	if e.grown != (delta{}) && !e.reworded && (e.moved != delta{} || e.isOwn()) {
		parts = append(parts, "it is "+both(e.grown, "narrower", "wider", "shorter", "taller"))
	}
	if e.reworded {
		parts = append(parts, e.rewording())
	}
	for _, property := range e.Restyled[:min(len(e.Restyled), mostStyles)] {
		parts = append(parts, fmt.Sprintf("its %s went from %s to %s", property, value(e.before, property), value(e.Feature, property)))
	}
	said := subject(e.Feature) + " " + strings.Join(parts, "; ")
	switch {
	case e.along == 0:
		return said
	case e.was < 0 || e.now < 0:
		return said + ", with " + textfmt.Count(e.along, "element") + " in it"
	}
	return said + " (with " + textfmt.Count(e.along, "other element") + ")"
}

// rewording says what a text was. Of a long one, it gives the part where the two differ.
func (e *Edit) rewording() string {
	was, now := []rune(cmp.Or(e.before.Text, e.before.Name)), []rune(cmp.Or(e.Feature.Text, e.Feature.Name))
	same := 0
	for same < min(len(was), len(now)) && was[same] == now[same] {
		same++
	}
	switch {
	case len(was) == 0:
		return "it had no text"
	case same > 50:
		return "it says " + quoted("…"+string(now[same-20:])) + " where it said " + quoted("…"+string(was[same-20:]))
	case e.Feature.Name != "" && e.Feature.Name != e.Feature.Text:
		return "it says " + quoted(string(now)) + " where it said " + quoted(string(was))
	}
	return "its text was " + quoted(string(was))
}

func both(d delta, left, right, up, down string) string {
	var parts []string
	for _, axis := range []struct {
		by         int
		less, more string
	}{{d.y, up, down}, {d.x, left, right}} {
		if axis.by < 0 {
			parts = append(parts, fmt.Sprint(-axis.by, " px ", axis.less))
		} else if axis.by > 0 {
			parts = append(parts, fmt.Sprint(axis.by, " px ", axis.more))
		}
	}
	return strings.Join(parts, " and ")
}

var rgb = regexp.MustCompile(`rgb\((\d+), (\d+), (\d+)\)`)

// value writes a property's value as a style sheet would.
func value(f adapters.Feature, property string) string {
	usual := "none"
	if property == "opacity" {
		usual = "1"
	}
	return textfmt.Clip(rgb.ReplaceAllStringFunc(cmp.Or(f.Style[property], usual), func(colour string) string {
		hex := "#"
		for _, part := range rgb.FindStringSubmatch(colour)[1:] {
			n, _ := strconv.Atoi(part)
			hex += fmt.Sprintf("%02x", n)
		}
		return hex
	}), 60)
}

// causes names what has happened, in the same way on each screen where it has.
func (e *Edit) causes() (all []string) {
	f := e.Feature
	switch {
	case e.was < 0:
		return []string{fmt.Sprintf("new %s %q %q", f.Selector, f.Name, f.Text)}
	case e.now < 0:
		return []string{fmt.Sprintf("gone %s %q %q", f.Selector, f.Name, f.Text)}
	case e.reworded:
		return []string{fmt.Sprintf("text %q %q", e.before.Text+e.before.Name, f.Text+f.Name)}
	case e.repainted:
		return []string{"pixels " + f.Kind}
	case !e.isOwn() && e.moved != delta{}:
		return []string{fmt.Sprint("moved ", e.moved)}
	case !e.isOwn():
		return []string{fmt.Sprint("grown ", f.Selector, e.grown)}
	}
	for _, property := range e.Restyled {
		all = append(all, fmt.Sprint(property, ": ", e.before.Style[property], " to ", f.Style[property]))
	}
	return slices.Clip(all)
}
