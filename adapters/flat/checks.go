package flat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// leastTarget is WCAG 2.2's size for what must be hit.
const leastTarget = 24

var (
	leaked = regexp.MustCompile(`\[object [A-Z]\w+\]|\(null\)|\bInvalid Date\b|Instance of '\w+'|\b[a-z]+(?:\.\w+)+@[0-9a-f]{6,8}\b|<[\w.]+ object at 0x[0-9a-f]+>|` +
		`\{\{\s*[\w.$]+\s*\}\}|\$\{[\w.]+\}|[$€£]\s?-?(?:nan|inf|None|Infinity)\b|(?:^|[\s:$€£])(NaN|undefined|null)(?:$|[\s,.!%])`)
	// talk is text about such a value, as opposed to one that has leaked.
	talk      = regexp.MustCompile(`(?i)\b(an?|the|or|not|if|is|are|be|as|allow|value|default)\s+(NaN|undefined|null)\b|\b(NaN|undefined|null)\s+(is|or|values?|pointer|behaviou?r|reference)`)
	needsName = []string{"button", "link", "textbox", "checkbox", "radio", "switch", "tab", "menuitem"}
	digits    = regexp.MustCompile(`:nth[\w-]*\(\d+\)`)
)

// checks are the rules that need only a tree. Each says what is wrong with an item, or returns "".
var checks = map[string]func(*Tree, *Item) (what, other string){
	finding.BadValue: func(_ *Tree, it *Item) (string, string) {
		text := cmp.Or(it.Text, it.Name)
		if m := leaked.FindStringSubmatch(text); m != nil && !talk.MatchString(text) && len(strings.Fields(text)) <= 12 {
			return "has a broken value:", cmp.Or(m[1], m[0])
		}
		return "", ""
	},
	finding.MissingName: func(t *Tree, it *Item) (string, string) {
		if it.Name+it.Text+it.Placeholder != "" || !slices.Contains(needsName, it.Role) || it.Editable && it.Value != "" ||
			t.Above(it, func(a *Item) bool { return a.Control && a.Name != "" || a.Role == "combobox" || a.Role == "spinbutton" }) != nil {
			return "", ""
		}
		return "has no name for a screen reader to say; give it a label or a description", ""
	},
	finding.SmallTarget: func(t *Tree, it *Item) (string, string) {
		b := it.Box
		if !isTarget(it) || b != b.Intersect(it.View) || max(b.W, b.H) >= leastTarget && min(b.W, b.H) >= 16 {
			return "", ""
		}
		centre := b.Centre()
		for _, other := range t.Items {
			r := other.Box
			gap := math.Hypot(max(r.X-centre.X, 0, centre.X-r.X-r.W), max(r.Y-centre.Y, 0, centre.Y-r.Y-r.H))
			if isTarget(&other) && gap > 0 && gap < leastTarget/2-0.5 {
				return fmt.Sprintf("is %.0fx%.0f and crowded by its neighbour; a target needs 24x24, or room around it", b.W, b.H), ""
			}
		}
		return "", ""
	},
}

func isTarget(it *Item) bool {
	return it.Control && !it.Disabled && !it.Hidden && !it.Inert && min(it.Box.W, it.Box.H) > 3 && slices.Contains(needsName, it.Role)
}

// kindOf is the same for look-alikes, such as the buttons of a list's rows.
func kindOf(it *Item) string { return digits.ReplaceAllString(it.Selector, "") + " " + it.TestID }

// Examine runs the rules that need only a tree.
func (t *Target) Examine(ctx context.Context, scope adapters.Scope) (*adapters.Examination, error) {
	tree, err := t.Tree(ctx)
	if err != nil {
		return nil, err
	}
	seen, rules := &adapters.Examination{}, slices.Sorted(maps.Keys(checks))
	for i := range tree.Items {
		it := &tree.Items[i]
		for _, rule := range rules {
			what, other := checks[rule](tree, it)
			if what == "" || it.Hidden || it.Inert || it.Foreign || it.Unlisted {
				continue
			}
			flaw := adapters.Flaw{Rule: rule, Key: other + kindOf(it), Node: tree.described(i), Count: 1, What: what, Other: other}
			flaw.Watched = it.Ref == scope.Watch || slices.Contains(it.Path, scope.Watch)
			if twin := slices.IndexFunc(seen.Flaws, func(f adapters.Flaw) bool { return f.Rule == rule && f.Key == flaw.Key }); twin < 0 {
				seen.Flaws = append(seen.Flaws, flaw)
			} else {
				seen.Flaws[twin].Count++
				seen.Flaws[twin].Watched = seen.Flaws[twin].Watched || flaw.Watched
			}
		}
	}
	return seen, nil
}

// Controls lists what can be operated. The fields that a button may read are those before it in its window.
func (t *Target) Controls(ctx context.Context) (all []adapters.Control, err error) {
	tree, err := t.Tree(ctx)
	if err == nil && tree.Blind != "" {
		err = errors.New(tree.Blind)
	}
	if err != nil {
		return nil, err
	}
	var fields []int
	for i := range tree.Items {
		it := &tree.Items[i]
		if it.Role == "dialog" || it.Role == "alertdialog" || it.Role == "form" {
			fields = nil
		}
		if !it.Control || it.Hidden || it.Inert || it.Foreign {
			continue
		}
		c := adapters.Control{Node: it.Node, Kind: kindOf(it), Confirms: it.Confirms, Hints: it.TestID, Address: it.Href, HasSubmit: true}
		if it.Editable {
			fields = append(fields, it.Ref)
		} else if it.Role == "button" {
			c.Fields = slices.Clone(fields[max(0, len(fields)-4):])
		}
		all = append(all, c)
	}
	return all, nil
}

// Portrait takes a picture of the screen, with where a node is in it.
func (t *Target) Portrait(ctx context.Context, ref int) (*adapters.Portrait, error) {
	tree, err := t.Tree(ctx)
	if err != nil {
		return nil, err
	}
	it, err := tree.Find(ref)
	if err != nil || it.Box.Intersect(it.View).W == 0 {
		return nil, adapters.ErrStale
	}
	return &adapters.Portrait{Frame: t.Frame(ctx), Box: it.Box}, nil
}
